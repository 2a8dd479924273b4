use ttnn_ir::Late;
use ttnn_ir::prelude::*;

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "toy.named", format = "`<` $name `,` $body `>`")]
pub struct Named {
    pub name: String,
    pub body: Late<Type>,
}

fn main() {}

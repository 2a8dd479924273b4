use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash)]
#[ttnn_attr(name = "toy.number", format = "`<` $value `:` $ty `>`")]
struct Number {
    value: i64,
    #[ttnn_attr(self_type)]
    ty: Type,
}

fn main() {}

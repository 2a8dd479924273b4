use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", format = "$rows")]
struct Shape {
    #[ttnn_attr(default = Some(1))]
    rows: Option<u32>,
}

fn main() {}

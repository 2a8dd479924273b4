use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", format = "$span")]
struct Shape {
    span: std::time::Duration,
}

fn main() {}

use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "shape", format = "$sizes")]
struct Shape {
    sizes: Vec<i64>,
}

fn main() {}

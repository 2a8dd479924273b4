use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", class = SizesAttr, fromat = "$sizes")]
struct Shape {
    sizes: Vec<i64>,
}

fn uses_the_handle(_: SizesAttr) {}

fn main() {}

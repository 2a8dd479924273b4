use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", format = "`<` $sizes `>`", custom_format)]
struct Shape {
    sizes: Vec<i64>,
}

fn main() {}

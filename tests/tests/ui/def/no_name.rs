use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(format = "`<` $sizes `>`")]
struct Shape {
    sizes: Vec<i64>,
}

dialect! { Toy { name: "toy", attrs: [ShapeAttr] } }

fn main() {}

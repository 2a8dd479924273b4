use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32)]
enum Order {
    Rows,
}

dialect! { Toy { name: "toy", attrs: [OrderAttr] } }

fn main() {}

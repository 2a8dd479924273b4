use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.access", flags)]
enum Access {
    Read = 1,
    Write,
}

fn main() {}

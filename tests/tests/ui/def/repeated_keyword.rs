use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32)]
enum Order {
    RowMajor,
    #[ttnn_attr(name = "row_major")]
    Rows,
}

fn main() {}

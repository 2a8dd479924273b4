use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", format = "`<` struct($columns) `,` $rows `>`")]
struct Shape {
    rows: u32,
    columns: Option<u32>,
}

fn main() {}

use ttnn_ir::prelude::*;

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "toy.shape", format = "custom<Rows>($rows)")]
struct Shape {
    rows: u32,
}

fn parse_rows(parser: &mut ttnn_ir::text::Parser<'_>) -> Result<u32, Diagnostic> {
    parser.integer()
}

fn main() {}

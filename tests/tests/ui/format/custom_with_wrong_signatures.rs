use ttnn_ir::builtin::I32Attr;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "custom<Count>($count) attr-dict")]
struct Toy {
    count: I32Attr,
}

fn parse_count(parser: &mut OpParser<'_>) -> Result<i32, Diagnostic> {
    parser.integer()
}

fn print_count(printer: &mut OpPrinter<'_>, count: i32) {
    printer.integer(count);
}

fn main() {}

use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState};
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "attr-dict")]
struct Toy;

impl OpSyntax for ToyOp {
    fn parse(_: &mut OpParser<'_>, _: &mut OperationState) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn print(self, _: &mut OpPrinter<'_>) {}
}

fn main() {}

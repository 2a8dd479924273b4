//! `func.func private @name(%a: i32 {attrs}) -> (i32 {attrs}) attributes {...} { body }`

use super::FuncOp;
use crate::text::{OpParser, OpPrinter};
use crate::{Diagnostic, OpSyntax, OperationState};

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        parser.function_op(state)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        printer.function_op(self.operation());
    }
}

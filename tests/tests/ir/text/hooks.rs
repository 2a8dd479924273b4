//! An author's own syntax, default dialect and result names.

use std::borrow::Cow;

use ttnn_ir::prelude::*;
use ttnn_ir::text::{Argument, OpParser, OpPrinter, PrintOptions};
use ttnn_ir::{OpSyntax, OperationState, ResultNames};

use super::reprint_in;

/// Binds a value to a name within its body.
#[derive(OpDef)]
#[ttnn_op(name = "toy.let", traits(NoTerminator), custom_format, default_dialect = "toy")]
pub struct Let {
    /// The value.
    pub input: Operand<Type>,
    /// Where the name holds.
    pub body: Region,
}

impl OpSyntax for LetOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let name = parser.operand()?;
        parser.expect("=")?;
        let input = parser.operand()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        state.operands.push(parser.resolve(input, ty)?);
        state.regions.push(parser.region(&[Argument::new(name, ty)])?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.write(" ");
        printer.operand(self.body(ctx).entry_block(ctx).unwrap().arguments(ctx)[0]);
        printer.write(" = ");
        printer.operand(self.input(ctx));
        printer.write(" : ");
        printer.ty(self.input(ctx).ty(ctx));
        printer.write(" ");
        printer.region_without_arguments(self.body(ctx));
    }
}

/// Makes several values.
#[derive(OpDef)]
#[ttnn_op(name = "toy.many", format = "attr-dict `:` type($outputs)", result_names)]
pub struct Many {
    /// The values.
    pub outputs: Vec<OpResult<Type>>,
}

impl ResultNames for ManyOp {
    fn result_name(self, _: &Context, index: usize) -> Option<Cow<'static, str>> {
        (index == 1).then_some("2nd one".into())
    }
}

dialect! { pub Toy { name: "toy", ops: [LetOp, ManyOp] } }

#[test]
fn names_are_made_legal_and_unique_within_their_scope() {
    let mut ctx = Context::new();
    ctx.register::<Toy>();
    let source = "%a:3 = toy.many : i1, i1, i8
        toy.let %x = %a#2 : i8 { %b:2 = toy.many : i1, i1 }
        toy.let %x = %a#0 : i1 { %b:2 = many : i1, i1 }";
    let expected = "module {
  %0, %_2nd_one:2 = toy.many : i1, i1, i8
  toy.let %arg0 = %_2nd_one#1 : i8 {
    %1, %_2nd_one_0 = many : i1, i1
  }
  toy.let %arg0 = %0 : i1 {
    %1, %_2nd_one_0 = many : i1, i1
  }
}
";
    assert_eq!(reprint_in(&mut ctx, source, PrintOptions::new()).unwrap(), expected);
}

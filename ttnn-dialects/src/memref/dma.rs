//! Copies that run beside the program. Their effects are left unknown, since they happen between the two ops.

use ttnn_ir::builtin::{IndexType, MemRefType};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};
use ttnn_ir::{OpSyntax, OperationState};

use crate::indexing::{are_indices, verify_indices};

/// Starts to copy elements from one buffer to another. An element of a third, the tag, tells when it is done.
///
/// Its operands are the source and its indices, the target and its indices, the number of elements, the tag and its
/// indices, and optionally a stride and the number of elements for each stride.
#[derive(OpDef)]
#[ttnn_op(name = "memref.dma_start", custom_format)]
pub struct DmaStart {
    pub operands: Vec<Operand>,
}

/// The operands of a [`DmaStartOp`] by name. Each memref is followed by its indices.
struct Transfer<'c> {
    source: &'c [Value],
    target: &'c [Value],
    count: Value,
    tag: &'c [Value],
    stride: &'c [Value],
}

/// Takes a memref and its indices off the front of `operands`.
fn take_element<'c>(ctx: &Context, role: &str, operands: &mut &'c [Value]) -> Result<&'c [Value], Diagnostic> {
    let Some(memref) = operands.first().and_then(|first| first.ty(ctx).cast::<MemRefType>(ctx)) else {
        bail!("needs a ranked memref as its {role}");
    };
    let element = operands.split_off(..=memref.rank(ctx)).filter(|element| are_indices(ctx, &element[1..]));
    element.ok_or_else(|| Diagnostic::error(format!("needs {} indices after its {role}", memref.rank(ctx))))
}

impl DmaStartOp {
    fn transfer(self, ctx: &Context) -> Result<Transfer<'_>, Diagnostic> {
        let mut rest = self.operands(ctx);
        let source = take_element(ctx, "source", &mut rest)?;
        let target = take_element(ctx, "target", &mut rest)?;
        let Some(&count) = rest.split_off_first().filter(|count| count.ty(ctx).is::<IndexType>(ctx)) else {
            bail!("needs a number of elements, of type index, after its target");
        };
        let tag = take_element(ctx, "tag", &mut rest)?;
        ensure!(
            matches!(rest.len(), 0 | 2) && are_indices(ctx, rest),
            "takes no more after its tag, or two indices for a stride"
        );
        Ok(Transfer { source, target, count, tag, stride: rest })
    }
}

impl Verify for DmaStartOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        self.transfer(ctx).map(drop)
    }
}

/// Reads `%memref[%i, %j]`.
fn parse_element(parser: &mut OpParser<'_>) -> Result<(OperandName, Vec<OperandName>), Diagnostic> {
    Ok((parser.operand()?, parser.delimited("[", "]", OpParser::operand)?))
}

fn print_element(printer: &mut OpPrinter<'_>, element: &[Value]) {
    printer.operand(element[0]);
    printer.write("[");
    printer.operands(element[1..].iter().copied());
    printer.write("]");
}

/// Reads `: source, target, tag`.
pub(crate) fn parse_transfer_types(parser: &mut OpParser<'_>) -> Result<[Type; 3], Diagnostic> {
    let start = parser.position();
    let types = parser.colon_types()?;
    types.try_into().map_err(|_| parser.error_at(start, "expected the types of the source, the target and the tag"))
}

impl OpSyntax for DmaStartOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let source = parse_element(parser)?;
        parser.expect(",")?;
        let mut target = parse_element(parser)?;
        parser.expect(",")?;
        target.1.push(parser.operand()?);
        parser.expect(",")?;
        let mut tag = parse_element(parser)?;
        while parser.eat(",") {
            tag.1.push(parser.operand()?);
        }
        state.attributes.extend(parser.attr_dict()?);
        let index = IndexType::new(parser.ctx());
        for ((memref, indices), ty) in [source, target, tag].into_iter().zip(parse_transfer_types(parser)?) {
            state.operands.push(parser.resolve(memref, ty)?);
            state.operands.extend(parser.resolve_each(&indices, index)?);
        }
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let Ok(transfer) = self.transfer(printer.ctx()) else { return };
        printer.write(" ");
        print_element(printer, transfer.source);
        printer.write(", ");
        print_element(printer, transfer.target);
        printer.write(", ");
        printer.operand(transfer.count);
        printer.write(", ");
        print_element(printer, transfer.tag);
        for &value in transfer.stride {
            printer.write(", ");
            printer.operand(value);
        }
        printer.attr_dict(self.into(), &[]);
        printer.write(" : ");
        printer.types_of(&[transfer.source[0], transfer.target[0], transfer.tag[0]]);
    }
}

/// Waits until the copy that has this element of `tag` is done.
#[derive(OpDef)]
#[ttnn_op(name = "memref.dma_wait", format = "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)")]
pub struct DmaWait {
    pub tag: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    /// The number of elements that are copied.
    pub count: Operand<IndexType>,
}

impl Verify for DmaWaitOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.tag(ctx).ty(ctx).rank(ctx))
    }
}

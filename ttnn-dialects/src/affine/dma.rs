//! Copies that run beside the program. Their effects are left unknown, since they happen between the two ops.
//!
//! MLIR keeps the maps of these two ops among their discardable attributes, so they are no fields.

use ttnn_ir::builtin::{AffineMap, AffineMapAttr, IndexType, MemRefType};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};
use ttnn_ir::{OpSyntax, OperationState};

use super::validity::verify_roles;
use crate::indexing::are_indices;
use crate::memref::parse_transfer_types;

const START_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];
const WAIT_MAPS: [&str; 1] = ["tag_map"];

/// A `memref.dma_start` whose positions are affine functions.
///
/// Its operands are the source, the target and the tag, each followed by what its map `src_map`, `dst_map` or `tag_map`
/// is applied to; then the number of elements, and optionally a stride and the number of elements for each stride.
#[derive(OpDef)]
#[ttnn_op(name = "affine.dma_start", traits(MemRefsNormalizable), custom_format)]
pub struct DmaStart {
    pub operands: Vec<Operand>,
}

/// A `memref.dma_wait` whose position is an affine function.
///
/// Its operands are the tag, what its map `tag_map` is applied to, and the number of elements.
#[derive(OpDef)]
#[ttnn_op(name = "affine.dma_wait", traits(MemRefsNormalizable), custom_format)]
pub struct DmaWait {
    pub operands: Vec<Operand>,
}

/// An element of a memref, named by an affine function.
#[derive(Clone, Copy, Debug)]
pub struct DmaPosition<'c> {
    pub memref: Value,
    pub map: &'c AffineMap,
    /// What `map` is applied to.
    pub indices: &'c [Value],
}

/// The position for each of `maps`, and the operands that follow those.
fn positions<'c>(
    ctx: &'c Context,
    op: Operation,
    maps: &[&str],
) -> Result<(Vec<DmaPosition<'c>>, &'c [Value]), Diagnostic> {
    let mut rest = op.operands(ctx);
    let mut positions = Vec::new();
    for name in maps {
        let Some(map) = op.attr(ctx, name).and_then(|attr| attr.cast::<AffineMapAttr>(ctx)) else {
            bail!("needs an affine map as its attribute '{name}'");
        };
        let map = map.value(ctx);
        let inputs = map.num_dims() as usize + map.num_symbols() as usize;
        match rest.split_off(..=inputs) {
            Some([memref, indices @ ..]) if memref.ty(ctx).is::<MemRefType>(ctx) => {
                positions.push(DmaPosition { memref: *memref, map, indices })
            }
            _ => bail!("needs a ranked memref and {inputs} indices for '{name}'"),
        }
    }
    Ok((positions, rest))
}

impl DmaStartOp {
    /// The source, the target and the tag, and the operands after them. `None` only if the op does not verify.
    pub fn positions(self, ctx: &Context) -> Option<(Vec<DmaPosition<'_>>, &[Value])> {
        positions(ctx, self.into(), &START_MAPS).ok()
    }
}

impl DmaWaitOp {
    /// The tag, and the operand after it. `None` only if the op does not verify.
    pub fn positions(self, ctx: &Context) -> Option<(Vec<DmaPosition<'_>>, &[Value])> {
        positions(ctx, self.into(), &WAIT_MAPS).ok()
    }
}

fn verify_dma(ctx: &Context, op: Operation, maps: &[&str], may_have_stride: bool) -> Result<(), Diagnostic> {
    let (positions, rest) = positions(ctx, op, maps)?;
    let is_complete = rest.len() == 1 || (may_have_stride && rest.len() == 3);
    ensure!(is_complete && are_indices(ctx, rest), "needs a number of elements of type index after its tag");
    positions.iter().try_for_each(|position| verify_roles(ctx, op, position.indices.len(), position.indices))
}

impl Verify for DmaStartOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_dma(ctx, self.into(), &START_MAPS, true)
    }
}

impl Verify for DmaWaitOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_dma(ctx, self.into(), &WAIT_MAPS, false)
    }
}

/// A memref, and the indices that follow it among the operands.
type Names = (OperandName, Vec<OperandName>);

/// Reads `%memref[%i + 1],` for each of `maps`, and then the other indices.
fn parse_positions(
    parser: &mut OpParser<'_>,
    state: &mut OperationState,
    maps: &[&str],
) -> Result<Vec<Names>, Diagnostic> {
    let mut positions = Vec::new();
    for (index, name) in maps.iter().enumerate() {
        let memref = parser.operand()?;
        let (map, mut indices) = parser.affine_map_of_values("[", "]")?;
        state.set_attr(parser.ctx(), name, AffineMapAttr::get(parser.ctx(), &map));
        parser.expect(",")?;
        if index + 1 == maps.len() {
            indices.extend(parser.separated(OpParser::operand)?);
        }
        positions.push((memref, indices));
    }
    Ok(positions)
}

fn resolve(
    parser: &mut OpParser<'_>,
    state: &mut OperationState,
    positions: &[Names],
    types: &[Type],
) -> Result<(), Diagnostic> {
    let index = IndexType::new(parser.ctx());
    for ((memref, indices), &ty) in positions.iter().zip(types) {
        state.operands.push(parser.resolve(*memref, ty)?);
        state.operands.extend(parser.resolve_each(indices, index)?);
    }
    Ok(())
}

fn print_dma(printer: &mut OpPrinter<'_>, op: Operation, maps: &[&str]) {
    let Ok((positions, rest)) = positions(printer.ctx(), op, maps) else { return };
    printer.write(" ");
    for position in &positions {
        printer.operand(position.memref);
        printer.write("[");
        printer.affine_map_of_values(position.map, position.indices);
        printer.write("], ");
    }
    printer.operands(rest.iter().copied());
    printer.write(" : ");
    printer.types_of(&positions.iter().map(|position| position.memref).collect::<Vec<_>>());
}

impl OpSyntax for DmaStartOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let positions = parse_positions(parser, state, &START_MAPS)?;
        let types = parse_transfer_types(parser)?;
        resolve(parser, state, &positions, &types)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_dma(printer, self.into(), &START_MAPS);
    }
}

impl OpSyntax for DmaWaitOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let positions = parse_positions(parser, state, &WAIT_MAPS)?;
        let ty = parser.colon_type()?;
        resolve(parser, state, &positions, &[ty])
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_dma(printer, self.into(), &WAIT_MAPS);
    }
}

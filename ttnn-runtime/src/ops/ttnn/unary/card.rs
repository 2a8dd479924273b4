//! What a card does for an elementwise op with one operand.

use ttnn_tensor::DType::{self, I32, U16, U32};
use ttnn_tensor::compute::unary::Unary;

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{FLOATS, INTEGERS, ensure_type};
use crate::ops::ttnn::movement::card::is_evenly_sharded;

pub(super) fn unary_rule(card: &mut Card<'_>, function: Unary) -> Result<()> {
    let integers: &[DType] = match function {
        Unary::Abs | Unary::Relu | Unary::Relu6 => INTEGERS,
        Unary::LogicalNot => &[I32, U32, U16],
        Unary::Neg => &[I32],
        // The library picks among several functions by the parameters, and some of those take integers.
        Unary::Clamp(..) | Unary::LeakyRelu(_) | Unary::Power(_) => INTEGERS,
        _ => &[],
    };
    run(card, integers)
}

pub(super) fn bitwise_not_rule(card: &mut Card<'_>) -> Result<()> {
    run(card, &[I32, U32])
}

/// The one program of all these ops. It takes any float, and `integers`.
fn run(card: &mut Card<'_>, integers: &[DType]) -> Result<()> {
    let input = &card.operands()[0];
    card.vector_flops(input.element_count() as u64);
    let output = input.placed_like(card.result());
    output.ensure_placeable()?;
    card.allocate_results();
    ensure_type("input", input, &[FLOATS, integers])?;
    ensure!(
        !(input.is_sharded() && output.is_sharded()) || input.is_tiled() || input.rank() >= 2,
        Refused: "its input and its result are row-major and sharded, so they need at least two dimensions"
    );

    let works_on_shards = input.is_in_l1() && input.same_memory_config(&output) && is_evenly_sharded(input);
    card.run(if works_on_shards { 0 } else { 4 * input.tile_bytes() });
    Ok(())
}

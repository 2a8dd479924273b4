//! What a card does for an elementwise op with two or three operands.

use ttnn_tensor::DType::{self, Bf16, F32, I32, U8, U16, U32};
use ttnn_tensor::compute::binary::{Binary, Bitwise};

use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::{FLOATS, INTEGERS, ensure_type, is_known};
use crate::ops::ttnn::movement::card::Route;
use crate::target::TensorSpec;

/// The last dimensions, along which an operand can be repeated.
const BROADCAST_RANK: usize = 6;

/// What the library's program for one function takes and needs.
#[derive(Clone, Copy)]
pub(super) struct Program {
    floats: &'static [DType],
    integers: &'static [DType],
    /// Whether the operands may be floats of two types.
    mixes_floats: bool,
    widening: Widening,
    /// Whether each operand is first compared with zero, in a buffer of its own.
    tests_operands: bool,
}

/// The operands that the library converts before its program runs.
#[derive(Clone, Copy)]
enum Widening {
    None,
    /// Bytes become 16-bit integers.
    Bytes,
    /// A 32-bit integer beside a float becomes a float.
    IntegerBesideFloat,
}

impl Program {
    const ARITHMETIC: Self = Self {
        floats: FLOATS,
        integers: &[I32, U32, U16],
        mixes_floats: true,
        widening: Widening::None,
        tests_operands: false,
    };

    pub(super) fn of(function: Binary) -> Self {
        let usual = Self::ARITHMETIC;
        match function {
            Binary::Multiply => Self { widening: Widening::IntegerBesideFloat, ..usual },
            Binary::Divide => Self { integers: &[I32], widening: Widening::IntegerBesideFloat, ..usual },
            Binary::Remainder | Binary::Maximum | Binary::Minimum => {
                Self { integers: &[I32, U32], mixes_floats: false, ..usual }
            }
            Binary::Power => Self { mixes_floats: false, ..usual },
            Binary::Atan2 => Self { integers: &[], mixes_floats: false, ..usual },
            Binary::Equal
            | Binary::NotEqual
            | Binary::Greater
            | Binary::GreaterEqual
            | Binary::Less
            | Binary::LessEqual => Self { widening: Widening::Bytes, ..usual },
            Binary::LogicalAnd | Binary::LogicalOr | Binary::LogicalXor => Self { tests_operands: true, ..usual },
            _ => usual,
        }
    }

    pub(super) fn on_bits(function: Bitwise) -> Self {
        let integers: &[DType] = if matches!(function, Bitwise::ShiftRight) { &[I32, U32] } else { &[I32, U32, U16] };
        Self { floats: &[], integers, ..Self::ARITHMETIC }
    }

    pub(super) fn rule(self, card: &mut Card<'_>) -> Result<()> {
        let result = card.result();
        card.vector_flops(result.element_count() as u64);
        let given = card.operands();
        let lhs = cast(card, &given[0], self.widening.applied(given[0].dtype(), given[1].dtype()))?;
        let rhs = cast(card, &given[1], self.widening.applied(given[1].dtype(), given[0].dtype()))?;

        let has_only_rows = !lhs.is_tiled() && !rhs.is_tiled();
        let reads_rows = has_only_rows && !lhs.is_sharded() && !rhs.is_sharded();
        let lhs = if reads_rows { lhs } else { tilize(card, &lhs)? };
        let rhs = if reads_rows { rhs } else { tilize(card, &rhs)? };
        let mut route = Route::new(&lhs);
        route.then(result.with_tiles(!reads_rows), |card, lhs, output| {
            self.ensure_types(lhs, &rhs)?;
            ensure_broadcast(lhs, &rhs)?;
            card.run(self.buffers(lhs, &rhs, output));
            Ok(())
        });
        if has_only_rows {
            route.untilize();
        }
        route.into_result(card)
    }

    fn ensure_types(self, lhs: &TensorSpec, rhs: &TensorSpec) -> Result<()> {
        ensure_type("first operand", lhs, &[self.floats, self.integers])?;
        ensure_type("second operand", rhs, &[self.floats, self.integers])?;
        let [left, right] = [lhs.dtype(), rhs.dtype()];
        let may_differ = self.mixes_floats && left.is_float() && right.is_float();
        ensure!(
            left == right || may_differ || !is_known(left) || !is_known(right),
            Refused: "its operands hold {left} and {right}, but have to be of one type{}",
            if self.mixes_floats && !self.floats.is_empty() { ", or both floats" } else { "" }
        );
        Ok(())
    }

    fn buffers(self, lhs: &TensorSpec, rhs: &TensorSpec, output: &TensorSpec) -> u64 {
        let operands = [lhs, rhs];
        let tested = if self.tests_operands { lhs.tile_bytes() + rhs.tile_bytes() } else { 0 };
        // One operand is spread over whole tiles in a buffer of its own.
        let is_spread = |operand: &TensorSpec| repeats(operand, output, -1) || repeats(operand, output, -2);
        let spread = operands.into_iter().filter(|it| is_spread(it)).map(|it| 2 * it.tile_bytes()).min();
        let streamed = if lies_alike(&operands, output) {
            unsharded_buffers(&operands)
        } else if spread.is_some() && output.is_sharded() && operands.iter().any(|it| it.same_memory_config(output)) {
            // For some shardings the whole operand and the output stay where they are.
            spread.unwrap_or(0)
        } else {
            2 * (lhs.tile_bytes() + rhs.tile_bytes() + output.tile_bytes())
        };
        streamed + tested + spread.unwrap_or(0)
    }
}

impl Widening {
    /// The type that an operand of type `own` is given beside one of type `other`.
    fn applied(self, own: DType, other: DType) -> DType {
        match (self, own) {
            (Self::Bytes, U8) => U16,
            (Self::IntegerBesideFloat, I32 | U32) if other == F32 => F32,
            (Self::IntegerBesideFloat, I32 | U32) if other.is_float() => Bf16,
            _ => own,
        }
    }
}

pub(super) fn where_rule(card: &mut Card<'_>, [condition, if_true, if_false]: [&TensorSpec; 3]) -> Result<()> {
    let result = card.result();
    card.vector_flops(result.element_count() as u64);
    let becomes_float = INTEGERS.contains(&condition.dtype()) && if_true.dtype().is_float();
    let condition = cast(card, condition, if becomes_float { if_true.dtype() } else { condition.dtype() })?;
    let output = result.with_tiles(condition.is_tiled());
    output.ensure_placeable()?;
    card.allocate_results();
    ensure!(
        condition.is_tiled() || condition.is_sharded(),
        Refused: "its condition is row-major and interleaved, but has to be tiled"
    );

    let operands = [&condition, if_true, if_false];
    let read: u64 = operands.iter().map(|operand| 2 * operand.tile_bytes()).sum();
    let any_repeats = |dim| operands.iter().any(|operand| repeats(operand, &output, dim));
    // Only rows are spread over tiles in further buffers, one for each operand.
    let spread = if any_repeats(-2) && !any_repeats(-1) { read } else { 0 };
    card.run(if lies_alike(&operands, &output) {
        unsharded_buffers(&operands)
    } else {
        read + spread + 2 * output.tile_bytes()
    });
    Ok(())
}

/// For an op that the library makes from several others. Only its arithmetic is known, from below.
pub(super) fn composite_rule(card: &mut Card<'_>) -> Result<()> {
    card.vector_flops(card.result().element_count() as u64);
    card.unchecked();
    Ok(())
}

fn cast(card: &mut Card<'_>, operand: &TensorSpec, dtype: DType) -> Result<TensorSpec> {
    let mut route = Route::new(operand);
    route.cast(dtype);
    route.into_temporary(card)
}

fn tilize(card: &mut Card<'_>, operand: &TensorSpec) -> Result<TensorSpec> {
    let mut route = Route::new(operand);
    route.tilize();
    route.into_temporary(card)
}

fn ensure_broadcast(lhs: &TensorSpec, rhs: &TensorSpec) -> Result<()> {
    for depth in BROADCAST_RANK + 1..=lhs.rank().max(rhs.rank()) {
        let dim = -(depth as isize);
        ensure!(
            lhs.dim(dim) == rhs.dim(dim),
            Refused: "its operands differ in dimension {dim}, but only the last {BROADCAST_RANK} can be broadcast"
        );
    }
    Ok(())
}

/// Whether `operand` is repeated along `dim` to fill `output`.
fn repeats(operand: &TensorSpec, output: &TensorSpec, dim: isize) -> bool {
    operand.dim(dim) < output.dim(dim)
}

/// Whether each core can work on its own shard of the output, so that buffers lie over all that is sharded.
fn lies_alike(operands: &[&TensorSpec], output: &TensorSpec) -> bool {
    let first = operands[0];
    first.is_in_l1()
        && output.is_in_l1()
        && output.is_sharded()
        && operands.iter().all(|it| it.shape() == first.shape() && it.same_memory_config(first))
}

/// Two tiles for each operand that is not sharded.
fn unsharded_buffers(operands: &[&TensorSpec]) -> u64 {
    operands.iter().filter(|it| !it.is_sharded()).map(|it| 2 * it.tile_bytes()).sum()
}

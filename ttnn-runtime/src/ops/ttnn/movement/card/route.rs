//! A tensor's way through several programs, each of which reads what the one before made.

use ttnn_tensor::tensor::DType;

use super::untilize::untilized;
use super::{relocate, tilize, typecast, untilize};
use crate::error::Result;
use crate::model::Card;
use crate::target::TensorSpec;
use crate::target::memory::MemoryKind;

type Program<'a> = Box<dyn FnOnce(&mut Card<'_>, &TensorSpec, &TensorSpec) -> Result<()> + 'a>;

/// Programs that are planned first and run together, since only then is it known which of them makes the result.
pub(in crate::ops) struct Route<'a> {
    legs: Vec<Leg<'a>>,
    end: TensorSpec,
}

struct Leg<'a> {
    input: TensorSpec,
    output: TensorSpec,
    program: Program<'a>,
    /// Whether the output lives until the op ends, and not only until the next program has read it.
    is_held: bool,
}

impl<'a> Route<'a> {
    pub(in crate::ops) fn new(start: &TensorSpec) -> Self {
        Self { legs: Vec::new(), end: start.clone() }
    }

    /// The tensor that the route has come to.
    pub(in crate::ops) fn end(&self) -> &TensorSpec {
        &self.end
    }

    /// Goes on to `output` by `program`.
    pub(in crate::ops) fn then(
        &mut self,
        output: TensorSpec,
        program: impl FnOnce(&mut Card<'_>, &TensorSpec, &TensorSpec) -> Result<()> + 'a,
    ) {
        let input = std::mem::replace(&mut self.end, output.clone());
        self.legs.push(Leg { input, output, program: Box::new(program), is_held: false });
    }

    /// Takes the tensor that the route has come to for `view`, which has the same pages.
    pub(super) fn relabel(&mut self, view: TensorSpec) {
        self.end = view;
    }

    /// Keeps the tensor that the route has come to until the op ends.
    pub(in crate::ops) fn hold(&mut self) {
        if let Some(leg) = self.legs.last_mut() {
            leg.is_held = true;
        }
    }

    /// Goes on to the memory and the sharding of `model`, unless it is there.
    pub(in crate::ops) fn move_to(&mut self, model: &TensorSpec) {
        if !self.end.same_memory_config(model) {
            self.then(self.end.placed_like(model), relocate);
        }
    }

    /// Goes on to an interleaved tensor in `memory`, unless it is one.
    pub(in crate::ops) fn interleave_in(&mut self, memory: MemoryKind) {
        self.move_to(&self.end.interleaved_in(memory));
    }

    /// Goes on to elements of type `dtype`, unless it has them.
    pub(in crate::ops) fn cast(&mut self, dtype: DType) {
        if self.end.dtype() != dtype {
            self.then(self.end.with_dtype(dtype), typecast);
        }
    }

    /// Goes on to tiles in the same place, unless it has them.
    pub(in crate::ops) fn tilize(&mut self) {
        if !self.end.is_tiled() {
            self.then(self.end.with_tiles(true), tilize);
        }
    }

    /// Goes on to rows in the same place, unless it has them.
    pub(in crate::ops) fn untilize(&mut self) {
        if self.end.is_tiled() {
            self.then(untilized(&self.end, &self.end), untilize);
        }
    }

    /// Runs the programs, unless the op's result is a view. The last makes that result.
    pub(in crate::ops) fn into_result(self, card: &mut Card<'_>) -> Result<()> {
        if card.is_view() {
            return Ok(());
        }
        self.run(card, |card, _| card.allocate_results())
    }

    /// Runs the programs. The last makes the tensor that is returned, which lives until the op ends.
    pub(in crate::ops) fn into_temporary(self, card: &mut Card<'_>) -> Result<TensorSpec> {
        let end = self.end.clone();
        self.run(card, |card, output| {
            card.allocate(output);
        })?;
        Ok(end)
    }

    /// Runs the programs. The last fills a tensor that the caller has allocated.
    pub(super) fn into_allocated(self, card: &mut Card<'_>) -> Result<()> {
        self.run(card, |_, _| {})
    }

    fn run(self, card: &mut Card<'_>, allocate_last: fn(&mut Card<'_>, &TensorSpec)) -> Result<()> {
        let count = self.legs.len();
        let mut read = None;
        for (index, leg) in self.legs.into_iter().enumerate() {
            leg.output.ensure_placeable()?;
            let mut made = None;
            if index + 1 == count {
                allocate_last(card, &leg.output);
            } else {
                made = Some(card.allocate(&leg.output));
            }
            (leg.program)(card, &leg.input, &leg.output)?;
            if let Some(temporary) = read {
                card.free(temporary);
            }
            read = if leg.is_held { None } else { made };
        }
        Ok(())
    }
}

//! Calling the rule of one op, with the checks and the figures that all ops share.

use super::{Card, Cost, Demand, Request};
use crate::error::{ErrorKind, Result};
use crate::model::{Decoded, OpTypes};
use crate::target::TensorSpec;
use crate::target::memory::FreeL1;

/// No chip holds more, and rules can multiply the sizes below it without overflow.
const MAX_TENSOR_BYTES: u64 = 1 << 40;

pub(crate) type Rule = dyn Fn(&Decoded, &mut Card<'_>) -> Result<()> + Send + Sync;

/// An op with a tensor on the device, as its rule sees it.
pub(crate) struct Subject<'a> {
    pub types: OpTypes<'a>,
    pub rule: Option<(&'a Rule, &'a Decoded)>,
    pub is_view: bool,
    /// For each result, whether it gets a buffer of its own.
    pub is_fresh: &'a [bool],
}

impl<'a> Subject<'a> {
    /// What the op asks of a card that has `l1` free when it starts.
    pub(crate) fn evaluate(&'a self, l1: &'a FreeL1) -> Demand {
        let mut card = Card {
            subject: self,
            l1,
            requests: Default::default(),
            temporaries: 0,
            work: Default::default(),
            touched: Default::default(),
            is_unchecked: false,
            depends_on_l1: false.into(),
        };
        if let Err(error) = self.apply(&mut card) {
            card.requests.push(Request::Refuse(error.context("is refused on a card").with_kind(ErrorKind::Refused)));
        }
        // What a rule makes of a layout that the program does not state is a guess.
        if !self.specs().all(TensorSpec::has_layout) {
            card.requests.clear();
            card.unchecked();
        }
        card.finish()
    }

    fn apply(&self, card: &mut Card<'_>) -> Result<()> {
        for result in self.types.results {
            result.ensure_placeable()?;
        }
        let is_ordinary = |spec: &TensorSpec| {
            spec.has_usual_pages()
                && spec.element_count() > 0
                && spec.is_computable()
                && spec.footprint().padded_bytes <= MAX_TENSOR_BYTES
        };
        // An operand that cannot be placed was refused where it was made.
        let is_known =
            self.specs().all(is_ordinary) && self.types.operands.iter().all(|it| it.ensure_placeable().is_ok());
        match self.rule {
            Some((rule, decoded)) if is_known => rule(decoded, card),
            _ if self.is_view => Ok(()),
            _ => {
                card.unchecked();
                // It may read only a part of an operand, as ops on caches do. The figures have to stay a floor.
                let written = self.fresh_results().map(|it| it.footprint().padded_bytes).fold(0, u64::saturating_add);
                for operand in self.types.operands {
                    card.touches(operand, written);
                }
                Ok(())
            }
        }
    }

    /// The operands and the results that are tensors.
    pub(super) fn specs(&self) -> impl Iterator<Item = &'a TensorSpec> + use<'a> {
        self.types.operands.iter().chain(self.types.results).filter(|spec| spec.is_tensor())
    }

    pub(super) fn fresh_results(&self) -> impl Iterator<Item = &'a TensorSpec> + use<'a> {
        self.types.results.iter().zip(self.is_fresh).filter(|(_, is_fresh)| **is_fresh).map(|(result, _)| result)
    }
}

impl Card<'_> {
    fn finish(mut self) -> Demand {
        if !self.has_results() {
            let is_refused = matches!(self.requests.last(), Some(Request::Refuse(_)));
            let last_program = self.requests.iter().rposition(|request| matches!(request, Request::Run(_)));
            match last_program {
                Some(index) if !is_refused => self.requests.insert(index, Request::Results),
                _ => self.requests.push(Request::Results),
            }
        }
        Demand {
            cost: self.work.complete(self.bytes(), self.chip()),
            requests: self.requests,
            is_unchecked: self.is_unchecked,
            depends_on_l1: self.depends_on_l1.get(),
        }
    }

    /// The figures of its cost that count bytes.
    fn bytes(&self) -> Cost {
        let mut cost = Cost::default();
        for request in &self.requests {
            if let &Request::Run(bytes) = request {
                cost.circular_buffer_bytes = cost.circular_buffer_bytes.max(bytes);
            }
        }
        if self.is_view() {
            return cost;
        }
        for spec in self.operands().iter().chain(self.subject.fresh_results()).filter(|spec| spec.on_device()) {
            let touched = self.touched.iter().find(|(touched, _)| std::ptr::eq(*touched, spec));
            let bytes = spec.footprint().padded_bytes.min(touched.map_or(u64::MAX, |&(_, bytes)| bytes));
            let total = if spec.is_in_l1() { &mut cost.l1_bytes } else { &mut cost.dram_bytes };
            *total = total.saturating_add(bytes);
        }
        cost
    }
}

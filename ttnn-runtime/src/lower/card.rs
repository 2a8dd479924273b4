//! What a step asks of a card. Its rule is called once, and again only for each new state of L1 that it depends on.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use smallvec::SmallVec;
use ttnn_ir::{Context, Operation};

use super::functions::Lowering;
use super::program::DecodedKernel;
use crate::model::{Arithmetic, Decoded, Demand, Kernel, OpTypes, Subject};
use crate::target::memory::FreeL1;
use crate::target::{Mesh, TensorSpec};

pub(crate) struct CardCall {
    /// Numbers the program's calls from 0.
    pub id: usize,
    pub demand: StepDemand,
}

pub(crate) enum StepDemand {
    Fixed(Demand),
    ByFreeL1(Box<Adaptive>),
}

/// All that is needed to call a rule again.
pub(crate) struct Adaptive {
    op: Operation,
    kernel: Arc<Kernel>,
    decoded: Arc<Decoded>,
    operands: Box<[TensorSpec]>,
    results: Box<[TensorSpec]>,
    is_view: bool,
    is_fresh: SmallVec<[bool; 8]>,
    arithmetic: Arithmetic,
    known: Mutex<HashMap<FreeL1, Arc<Demand>>>,
}

impl Lowering<'_> {
    /// `None` for an op that has nothing to do with the device.
    pub(super) fn card_call(
        &mut self,
        types: OpTypes<'_>,
        kernel: Option<&DecodedKernel>,
        is_view: bool,
        is_fresh: SmallVec<[bool; 8]>,
    ) -> Option<Box<CardCall>> {
        if !types.operands.iter().chain(types.results).any(TensorSpec::on_device) {
            return None;
        }
        let rule = kernel.and_then(|it| Some((it.kernel.card.as_deref()?, &*it.decoded)));
        let l1 = FreeL1::all(types.chip());
        let demand = Subject { types, rule, is_view, is_fresh: &is_fresh }.evaluate(&l1);
        let demand = match kernel {
            Some(kernel) if demand.depends_on_l1 => StepDemand::ByFreeL1(Box::new(Adaptive {
                op: types.op,
                kernel: kernel.kernel.clone(),
                decoded: kernel.decoded.clone(),
                operands: types.operands.into(),
                results: types.results.into(),
                is_view,
                is_fresh,
                arithmetic: types.arithmetic,
                known: Mutex::new([(l1, Arc::new(demand))].into_iter().collect()),
            })),
            _ => StepDemand::Fixed(demand),
        };
        self.program.card_calls += 1;
        Some(Box::new(CardCall { id: self.program.card_calls - 1, demand }))
    }
}

impl Adaptive {
    pub(crate) fn demand(&self, ctx: &Context, mesh: &Mesh, l1: FreeL1) -> Arc<Demand> {
        let Self { op, ref operands, ref results, is_view, ref is_fresh, arithmetic, .. } = *self;
        let evaluate = |l1: &FreeL1| {
            let types = OpTypes { ctx, op, operands, results, mesh, arithmetic };
            let rule = self.kernel.card.as_deref().map(|rule| (rule, &*self.decoded));
            Arc::new(Subject { types, rule, is_view, is_fresh }.evaluate(l1))
        };
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(l1).or_insert_with_key(evaluate).clone()
    }
}

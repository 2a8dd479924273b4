//! Removing the casts that conversions leave behind.

use foldhash::{HashMap, HashSet};

use crate::builtin::UnrealizedConversionCastOp;
use crate::pass::Pass;
use crate::{Context, Diagnostic, Operation, Type, Value};

/// Removes each chain of `builtin.unrealized_conversion_cast` that ends at the types it began with, and unused casts.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReconcileUnrealizedCasts;

impl ReconcileUnrealizedCasts {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ReconcileUnrealizedCasts {
    fn name(&self) -> &str {
        "reconcile-unrealized-casts"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let casts: Vec<_> = root.walk_ops::<UnrealizedConversionCastOp>(ctx).map(Into::into).collect();
        reconcile(ctx, &casts);
        Ok(())
    }
}

/// Does so among `casts`.
pub(in crate::rewrite) fn reconcile(ctx: &mut Context, casts: &[Operation]) {
    let members: HashSet<Operation> = casts.iter().copied().collect();
    for (last, first) in round_trips(ctx, casts, &members) {
        for index in 0..last.results(ctx).len() {
            last.results(ctx)[index].replace_all_uses_with(ctx, first.operands(ctx)[index]);
        }
    }
    let mut pending = casts.to_vec();
    while let Some(cast) = pending.pop() {
        if cast.is_erased(ctx) || cast.results(ctx).iter().any(|result| result.is_used(ctx)) {
            continue;
        }
        let producers = cast.operands(ctx).iter().filter_map(|input| input.defining_op(ctx));
        pending.extend(producers.filter(|producer| members.contains(producer)));
        cast.erase(ctx);
    }
}

enum Step {
    Enter(Operation),
    /// Forgets the cast that takes these types.
    Leave(Vec<Type>),
}

/// Each cast whose results have the types with which a chain of casts to it begins, and the first of that chain.
fn round_trips(ctx: &Context, casts: &[Operation], members: &HashSet<Operation>) -> Vec<(Operation, Operation)> {
    let mut followers: HashMap<Operation, Vec<Operation>> = HashMap::default();
    let mut steps = Vec::new();
    for &cast in casts {
        let inputs = cast.operands(ctx);
        let producer = inputs.first().and_then(|input| input.defining_op(ctx));
        match producer.filter(|producer| members.contains(producer) && producer.results(ctx) == inputs) {
            Some(producer) => followers.entry(producer).or_default().push(cast),
            None => steps.push(Step::Enter(cast)),
        }
    }
    let types = |values: &[Value]| -> Vec<Type> { values.iter().map(|value| value.ty(ctx)).collect() };
    let mut trips = Vec::new();
    let mut first_to_take: HashMap<Vec<Type>, Operation> = HashMap::default();
    while let Some(step) = steps.pop() {
        match step {
            Step::Leave(inputs) => {
                first_to_take.remove(&inputs);
            }
            Step::Enter(cast) => {
                let inputs = types(cast.operands(ctx));
                if *first_to_take.entry(inputs.clone()).or_insert(cast) == cast {
                    steps.push(Step::Leave(inputs));
                }
                if let Some(&first) = first_to_take.get(&types(cast.results(ctx))) {
                    trips.push((cast, first));
                }
                steps.extend(followers.remove(&cast).unwrap_or_default().into_iter().map(Step::Enter));
            }
        }
    }
    trips
}

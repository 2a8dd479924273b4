//! Which ops may be left when a conversion ends.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Context, Op, Operation};

type Rule = Arc<dyn Fn(&Context, Operation) -> bool + Send + Sync>;

/// Says of ops whether they are legal. The rule for an op comes before that for its dialect, and that before the rule
/// for all others.
///
/// An op that no rule covers is converted if a pattern matches it. A partial conversion may leave it, and a full one
/// may not.
#[derive(Clone, Default)]
pub struct ConversionTarget {
    ops: HashMap<&'static str, Rule>,
    dialects: HashMap<String, Rule>,
    others: Option<Rule>,
}

impl ConversionTarget {
    /// A target with no rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each `O` may stay.
    #[must_use]
    pub fn legal<O: Op>(self) -> Self {
        self.legal_if(|_, _: O| true)
    }

    /// No `O` may stay.
    #[must_use]
    pub fn illegal<O: Op>(self) -> Self {
        self.legal_if(|_, _: O| false)
    }

    /// An `O` may stay if `condition` holds, and may not otherwise.
    #[must_use]
    #[doc(alias = "addDynamicallyLegalOp")]
    pub fn legal_if<O: Op>(mut self, condition: impl Fn(&Context, O) -> bool + Send + Sync + 'static) -> Self {
        self.ops.insert(O::NAME, Arc::new(move |ctx, op| op.cast(ctx).is_some_and(|op| condition(ctx, op))));
        self
    }

    /// The ops of the dialect `name` may stay.
    #[must_use]
    pub fn legal_dialect(self, name: &str) -> Self {
        self.dialect_legal_if(name, |_, _| true)
    }

    /// No op of the dialect `name` may stay.
    #[must_use]
    pub fn illegal_dialect(self, name: &str) -> Self {
        self.dialect_legal_if(name, |_, _| false)
    }

    /// An op of the dialect `name` may stay if `condition` holds, and may not otherwise.
    #[must_use]
    pub fn dialect_legal_if(
        mut self,
        name: &str,
        condition: impl Fn(&Context, Operation) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.dialects.insert(name.to_owned(), Arc::new(condition));
        self
    }

    /// Any other op may stay if `condition` holds, and may not otherwise.
    #[must_use]
    #[doc(alias = "markUnknownOpDynamicallyLegal")]
    pub fn others_legal_if(mut self, condition: impl Fn(&Context, Operation) -> bool + Send + Sync + 'static) -> Self {
        self.others = Some(Arc::new(condition));
        self
    }

    pub(super) fn legality(&self, ctx: &Context, op: Operation) -> Legality {
        let name = op.operation_name(ctx);
        let specific = self.ops.get(name.as_str(ctx)).or_else(|| self.dialects.get(name.dialect(ctx)));
        match specific.or(self.others.as_ref()) {
            Some(rule) if rule(ctx, op) => Legality::Legal,
            Some(_) => Legality::Illegal,
            None => Legality::Unknown,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Legality {
    Legal,
    Illegal,
    Unknown,
}

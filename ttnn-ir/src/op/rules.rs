//! Hooks that an author's own trait supplies to every op that implements it.

use super::{EffectOn, Op, RawAdaptor};
use crate::{Context, Diagnostic, Operation, Type};

type Inferred = Result<Vec<Type>, Diagnostic>;
type Infer<O> = for<'a> fn(&'a Context, <O as Op>::Adaptor<'a, Type>) -> Inferred;
type Checked = Result<(), Diagnostic>;

/// What a trait that an op lists under `rules(..)` does for that op. The trait provides them as its constant `HOOKS`.
///
/// Unlike an interface, such a trait may have constants and functions without `self`.
///
/// ```
/// use ttnn_ir::Hooks;
/// use ttnn_ir::builtin::IndexType;
/// use ttnn_ir::prelude::*;
///
/// trait Counts: Op {
///     const COUNT: usize;
///     const HOOKS: Hooks<Self> = Hooks::new().infer(|ctx, _| Ok(vec![IndexType::new(ctx).into(); Self::COUNT]));
/// }
///
/// #[derive(OpDef)]
/// #[ttnn_op(name = "toy.position", rules(Counts))]
/// struct Position {
///     coordinates: Vec<OpResult>,
/// }
///
/// impl Counts for PositionOp {
///     const COUNT: usize = 3;
/// }
///
/// let mut ctx = Context::new();
/// let op = PositionOp::builder().infer(&mut Builder::detached(&mut ctx))?;
/// assert_eq!(op.coordinates(&ctx).len(), 3);
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Hooks<O: Op> {
    infer: Option<Infer<O>>,
    verify: Option<fn(O, &Context) -> Checked>,
    effects: Option<fn(O, &Context) -> Vec<EffectOn>>,
    on_register: Option<fn(&mut Context)>,
}

impl<O: Op> Hooks<O> {
    /// No hooks.
    pub const fn new() -> Self {
        Self { infer: None, verify: None, effects: None, on_register: None }
    }

    /// Infers the result types, unless the op implements [`InferTypes`](crate::InferTypes) itself.
    pub const fn infer(mut self, infer: Infer<O>) -> Self {
        self.infer = Some(infer);
        self
    }

    /// Checks the op after its traits, and before its own [`Verify`](crate::Verify).
    pub const fn verify(mut self, verify: fn(O, &Context) -> Checked) -> Self {
        self.verify = Some(verify);
        self
    }

    /// Gives effects beyond those that the op's definition declares. Its effects are then known.
    pub const fn effects(mut self, effects: fn(O, &Context) -> Vec<EffectOn>) -> Self {
        self.effects = Some(effects);
        self
    }

    /// Runs when a context registers the op's dialect: the place to [attach](Context::attach) interfaces to the op.
    pub const fn on_register(mut self, on_register: fn(&mut Context)) -> Self {
        self.on_register = Some(on_register);
        self
    }
}

impl<O: Op> Default for Hooks<O> {
    fn default() -> Self {
        Self::new()
    }
}

/// [`Hooks`] with the op's type erased, for its table. `None` means that there is no such hook.
pub trait Rule: Sync {
    fn infers(&self) -> bool;
    fn inferred(&self, raw: RawAdaptor<'_>, operands: &[Type]) -> Option<Inferred>;
    fn check(&self, ctx: &Context, op: Operation) -> Checked;
    fn effects_of(&self, ctx: &Context, op: Operation) -> Option<Vec<EffectOn>>;
    fn register(&self, ctx: &mut Context);
}

impl<O: Op> Rule for Hooks<O> {
    fn infers(&self) -> bool {
        self.infer.is_some()
    }

    fn inferred(&self, raw: RawAdaptor<'_>, operands: &[Type]) -> Option<Inferred> {
        self.infer.map(|infer| infer(raw.ctx, O::adapt(raw, operands)))
    }

    fn check(&self, ctx: &Context, op: Operation) -> Checked {
        self.verify.map_or(Ok(()), |verify| verify(O::wrap(op), ctx))
    }

    fn effects_of(&self, ctx: &Context, op: Operation) -> Option<Vec<EffectOn>> {
        self.effects.map(|effects| effects(O::wrap(op), ctx))
    }

    fn register(&self, ctx: &mut Context) {
        if let Some(on_register) = self.on_register {
            on_register(ctx);
        }
    }
}

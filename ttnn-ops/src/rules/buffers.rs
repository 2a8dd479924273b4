//! Buffer rules: which results share an operand's buffer, and which operands an op writes or frees.

use smallvec::{SmallVec, smallvec};
use ttnn_ir::analysis::{Aliasing, Origin};
use ttnn_ir::{Context, Effect, EffectOn, Hooks, Op, Operation, Type};

use crate::check::Tensor;

/// Where a result lives. Each number is the index of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In a new buffer.
    Own,
    /// It is the operand's buffer with the same contents, so there is nothing to compute.
    View(usize),
    /// It is computed into the operand's buffer, and the operand keeps its values.
    Within(usize),
    /// It is the operand, after the op has written that.
    Updated(usize),
}

/// What one op does with buffers. By default each result is new, and the operands are only read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffers {
    homes: SmallVec<[Home; 1]>,
    written: SmallVec<[usize; 4]>,
    freed: Option<usize>,
}

impl Buffers {
    /// For an op whose only result lives in `home`.
    pub fn with_home(home: Home) -> Self {
        Self { homes: [home].into(), ..Self::default() }
    }

    /// For an op whose only result is a view of its first operand if `is_view`, and else is new.
    pub fn view_if(is_view: bool) -> Self {
        Self::with_home(if is_view { Home::View(0) } else { Home::Own })
    }

    /// For an op that changes the contents of this operand, although its field does not say so.
    pub fn writing(operand: usize) -> Self {
        Self { written: smallvec![operand], ..Self::default() }
    }

    /// For an op that frees this operand, even while other tensors share its buffer.
    pub fn freeing(operand: usize) -> Self {
        Self { freed: Some(operand), ..Self::default() }
    }

    /// Where the result number `result` lives.
    pub fn home(&self, result: usize) -> Home {
        self.homes.get(result).copied().unwrap_or(Home::Own)
    }

    /// The operands whose contents the op changes. They include those of its fields with `effect = Write`.
    pub fn written(&self) -> &[usize] {
        &self.written
    }

    /// The operand that the op frees.
    pub fn freed(&self) -> Option<usize> {
        self.freed
    }
}

/// What an op does with buffers, where that depends on its types or attributes: `rules(BufferRule)`.
pub trait BufferRule: Op {
    #[doc(hidden)]
    const HOOKS: Hooks<Self> = Hooks::new().effects(effects::<Self>).on_register(|ctx| {
        ctx.attach::<Self, dyn AnyBufferRule>(|op| Box::new(Ruled(op)));
        ctx.attach::<Self, dyn Aliasing>(|op| Box::new(Ruled(op)));
    });

    /// Where its results live, and what it writes or frees. The op has been verified.
    fn buffers(self, ctx: &Context) -> Buffers;
}

/// A [`BufferRule`] as an interface, which an untyped op can be asked for.
trait AnyBufferRule {
    fn buffers(&self, ctx: &Context) -> Buffers;
}

/// Lets this crate implement the framework's interfaces for every op with a rule.
struct Ruled<O>(O);

impl<O: BufferRule> AnyBufferRule for Ruled<O> {
    fn buffers(&self, ctx: &Context) -> Buffers {
        self.0.buffers(ctx)
    }
}

impl<O: BufferRule> Aliasing for Ruled<O> {
    fn origin(&self, ctx: &Context, result: usize) -> Origin {
        match self.0.buffers(ctx).home(result) {
            Home::Own => Origin::Fresh,
            Home::View(index) | Home::Within(index) | Home::Updated(index) => {
                Origin::View(self.0.into().operands(ctx)[index])
            }
        }
    }
}

fn effects<O: BufferRule>(op: O, ctx: &Context) -> Vec<EffectOn> {
    let operands = op.into().operands(ctx);
    let Buffers { homes, written, freed } = op.buffers(ctx);
    let mut effects: Vec<_> = written.iter().map(|&index| Effect::Write.on(operands[index])).collect();
    for home in homes {
        if let Home::Within(index) = home {
            effects.push(Effect::Write.on(operands[index]));
        }
    }
    if let Some(index) = freed {
        // To the views of the operand, which lose their buffer too, this is as good as a write.
        effects.extend([Effect::Write.on(operands[index]), Effect::Free.on(operands[index])]);
    }
    effects
}

/// What `op` does with buffers, by its [`BufferRule`] or else its destinations, and by the effects on its fields.
pub fn buffers(ctx: &Context, op: Operation) -> Buffers {
    let mut buffers = match op.interface::<dyn AnyBufferRule>(ctx) {
        Some(rule) => rule.buffers(ctx),
        None => in_destinations(ctx, op),
    };
    let fields = op.info(ctx).map_or(&[][..], |info| info.operands());
    for (group, field) in fields.iter().enumerate() {
        if field.effects().contains(&Effect::Write) {
            buffers.written.extend(op.operand_span(ctx, group));
        }
    }
    buffers
}

/// Each result is computed into its destination, if that is stored as the result is.
fn in_destinations(ctx: &Context, op: Operation) -> Buffers {
    let mut buffers = Buffers::default();
    for (destination, result) in op.dps_inits(ctx).into_iter().zip(op.results(ctx)) {
        let index = destination.index();
        let tensor = |ty: Type| Some(Tensor::new(ctx, "", ty.cast(ctx)?));
        let fits = match (tensor(op.operands(ctx)[index].ty(ctx)), tensor(result.ty(ctx))) {
            (Some(destination), Some(result)) => result.is_stored_like(destination),
            _ => false,
        };
        buffers.homes.push(if fits { Home::Within(index) } else { Home::Own });
    }
    buffers
}

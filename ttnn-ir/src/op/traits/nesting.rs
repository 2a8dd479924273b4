//! The traits that name other ops.

use std::any::TypeId;
use std::marker::PhantomData;

use super::definition::{Flags, OpTrait};
use super::{SingleBlock, checks};
use crate::{Context, Diagnostic, Op, OpInfo, Operation, bail, ensure};

/// The handle of an op, or a tuple of up to twelve.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither the handle of an op nor a tuple of handles",
    note = "`#[derive(OpDef)]` on `struct Loop` makes the handle `LoopOp`"
)]
pub trait OpSet: 'static {
    /// Their definitions.
    fn infos() -> impl Iterator<Item = &'static OpInfo>;
}

#[diagnostic::do_not_recommend]
impl<O: Op> OpSet for O {
    fn infos() -> impl Iterator<Item = &'static OpInfo> {
        std::iter::once(O::INFO)
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: Op, $($rest: Op),*> OpSet for ($first, $($rest),*) {
            fn infos() -> impl Iterator<Item = &'static OpInfo> {
                [$first::INFO, $($rest::INFO),*].into_iter()
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

/// The op sits directly inside a `P`, or inside one of several: `HasParent<(ForOp, IfOp)>`.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "ParentOneOf")]
pub struct HasParent<P>(PhantomData<P>);

impl<P: OpSet> OpTrait for HasParent<P> {
    const NAME: &'static str = "HasParent";

    fn ops() -> Vec<&'static OpInfo> {
        P::infos().collect()
    }

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        let parent = op.parent_op(ctx).and_then(|parent| parent.info(ctx));
        if P::infos().any(|allowed| Some(allowed) == parent) {
            return Ok(());
        }
        let names: Vec<_> = P::infos().map(|allowed| format!("'{}'", allowed.name)).collect();
        bail!("must be directly inside {}", names.join(" or "))
    }
}

/// Each of its regions has at most one block, which ends with a `T`. Builders and declarative formats add a `T` to a
/// block that has no terminator, and formats leave out one that has no operands, results or attributes.
#[derive(Clone, Copy, Debug)]
pub struct SingleBlockImplicitTerminator<T>(PhantomData<T>);

impl<T: Op> OpTrait for SingleBlockImplicitTerminator<T> {
    const NAME: &'static str = "SingleBlockImplicitTerminator";
    const FLAGS: Flags = Flags::IMPLICIT_TERMINATOR;
    const IMPLIES: &'static [TypeId] = &[TypeId::of::<SingleBlock>()];

    fn ops() -> Vec<&'static OpInfo> {
        vec![T::INFO]
    }

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        checks::single_block(ctx, op)?;
        // An author's verifier may then take the terminator for granted.
        for (index, region) in op.regions(ctx).iter().enumerate() {
            let Some(block) = region.entry_block(ctx) else { continue };
            let Some(last) = block.last_op(ctx) else {
                bail!("must end region #{index} with '{}', but it is empty", T::NAME)
            };
            ensure!(
                last.is::<T>(ctx),
                "must end region #{index} with '{}', but ends it with '{}'",
                T::NAME,
                last.name(ctx)
            );
        }
        Ok(())
    }
}

//! Undefined behaviour.

use ttnn_ir::interfaces::{InlineAll, Inliner};
use ttnn_ir::prelude::*;

dialect! {
    /// Values and places that a correct program does not rely on.
    pub Ub {
        name: "ub",
        ops: [PoisonOp, UnreachableOp],
        attrs: [PoisonAttr],
        materialize_constant: |b, value, ty| Some(Poison { value: value.cast(b.ctx())?, result: ty }.build(b).into()),
        on_register: |ctx| ctx.attach_to_dialect::<Ub, dyn Inliner>(Box::new(InlineAll)),
    }
}

/// The constant of a value that is wholly undefined.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ub.poison", class = PoisonAttr)]
pub struct PoisonValue;

/// A value that may be passed around, but on which nothing observable may depend.
#[derive(OpDef)]
#[ttnn_op(
    name = "ub.poison",
    fold,
    traits(Pure, ConstantLike),
    format = "attr-dict (`<` $value^ `>`)? `:` type($result)"
)]
pub struct Poison {
    /// The constant that it folds to.
    #[ttnn_op(default = &PoisonValue)]
    pub value: PoisonAttr,
    /// The undefined value.
    pub result: OpResult,
}

impl Fold for PoisonOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value_attr(ctx).into()))
    }
}

/// Ends a block that control never reaches.
#[derive(OpDef)]
#[ttnn_op(name = "ub.unreachable", traits(Terminator), format = "attr-dict")]
pub struct Unreachable;

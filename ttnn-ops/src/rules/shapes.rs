//! Shape rules, and all that derives from them.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Diagnostic, Hooks, Op, OpTrait, Operation, Type, ensure};

use super::{Fit, Mesh, Output, Shapes};
use crate::check::{Checked, Tensor, types_of};

/// The results that an op's operands and attributes lead to: `rules(ShapeRule)`.
pub trait ShapeRule: Op {
    /// How far a declared result may differ from what [`shapes`](Self::shapes) gives.
    const FIT: Fit = Fit::Exact;

    /// Whether the builder's `infer` works. It cannot if a result depends on the mesh, or its type is a choice.
    const INFERS: bool = true;

    #[doc(hidden)]
    const HOOKS: Hooks<Self> = {
        let hooks = Hooks::new().on_register(|ctx| ctx.attach::<Self, dyn AnyShapeRule>(|op| Box::new(op)));
        if Self::INFERS { hooks.infer(infer::<Self>) } else { hooks }
    };

    /// An [`Output`] for each result. The operand types and the attributes fit the op's fields, but its verifier may
    /// not have run.
    ///
    /// # Errors
    /// If the op could not run on such operands, whatever their data.
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Result<Shapes, Diagnostic>;
}

/// A [`ShapeRule`] as an interface, which an untyped op can be asked for.
trait AnyShapeRule {
    fn fit(&self) -> Fit;

    fn outputs(&self, ctx: &Context, mesh: Mesh) -> Checked<Shapes>;
}

impl<O: ShapeRule> AnyShapeRule for O {
    fn fit(&self) -> Fit {
        O::FIT
    }

    fn outputs(&self, ctx: &Context, mesh: Mesh) -> Checked<Shapes> {
        let operands = types_of(ctx, (*self).into().operands(ctx));
        O::shapes(ctx, self.adaptor_over(ctx, &operands), mesh)
    }
}

fn infer<O: ShapeRule>(ctx: &Context, op: O::Adaptor<'_, Type>) -> Checked<Vec<Type>> {
    O::shapes(ctx, op, Mesh::UNKNOWN)?.0.iter().map(|output| output.infer(ctx)).collect()
}

/// The sizes of a ranked tensor type. Any other type has none.
pub fn shape_of(ctx: &Context, ty: Type) -> &[i64] {
    ty.cast::<RankedTensorType>(ctx).map_or(&[], |tensor| tensor.shape(ctx))
}

/// The [`ShapeRule::FIT`] of `op`. Without a rule, it is exact.
pub fn fit(ctx: &Context, op: Operation) -> Fit {
    op.interface::<dyn AnyShapeRule>(ctx).map_or(Fit::Exact, |rule| rule.fit())
}

pub(super) fn check(ctx: &Context, op: Operation, mesh: Mesh) -> Checked {
    let Some(rule) = op.interface::<dyn AnyShapeRule>(ctx) else { return Ok(()) };
    each_result(ctx, op, &rule.outputs(ctx, mesh)?, &|output, result| {
        output.check_shape(result, rule.fit())?;
        output.check_elements(result)?;
        output.check_tiling(result)
    })
}

/// The verifier holds the op against its [`ShapeRule`], as far as it can without a mesh: `traits(VerifyShapes)`.
#[derive(Clone, Copy, Debug)]
pub struct VerifyShapes;

impl OpTrait for VerifyShapes {
    const NAME: &'static str = "VerifyShapes";

    fn verify(ctx: &Context, op: Operation) -> Checked {
        let Some(rule) = op.interface::<dyn AnyShapeRule>(ctx) else { return Ok(()) };
        each_result(ctx, op, &rule.outputs(ctx, Mesh::UNKNOWN)?, &|output, result| {
            output.check_shape(result, rule.fit())
        })
    }
}

/// For a verifier: each result has exactly the shape that the op's rule gives.
pub(crate) fn verify_shapes<O: ShapeRule>(op: O, ctx: &Context) -> Checked {
    each_result(ctx, op.into(), &op.outputs(ctx, Mesh::UNKNOWN)?, &|output, result| result.has_shape(output.shape(ctx)))
}

/// Holds each result that is a tensor against its output.
fn each_result(
    ctx: &Context,
    op: Operation,
    shapes: &Shapes,
    check: &dyn Fn(&Output, Tensor<'_>) -> Checked,
) -> Checked {
    let Some(info) = op.info(ctx) else { return Ok(()) };
    let results = op.results(ctx);
    for (group, field) in info.results().iter().enumerate() {
        for index in op.result_span(ctx, group) {
            let Some(ty) = results[index].ty(ctx).cast(ctx) else { continue };
            let count = shapes.0.len();
            ensure!(count == results.len(), "has {} results, expected {count}", results.len());
            check(&shapes.0[index], Tensor::new(ctx, field.name(), ty))?;
        }
    }
    Ok(())
}

/// Implements [`ShapeRule`] for one op or several, with a closure whose parameters name the fields that it needs.
/// Before the closure may come `fit = ..` and then `infers = false`. A rule that needs the mesh is a plain `impl`.
macro_rules! shape_rule {
    ($op:ident, $(fit = $fit:expr,)? $(infers = $infers:expr,)? |$($field:ident),+ $(,)?| $outputs:expr $(,)?) => {
        impl $crate::rules::ShapeRule for $op {
            $(const FIT: $crate::rules::Fit = $fit;)?
            $(const INFERS: bool = $infers;)?

            fn shapes(
                ctx: &ttnn_ir::Context,
                op: Self::Adaptor<'_, ttnn_ir::Type>,
                _: $crate::rules::Mesh,
            ) -> $crate::check::Checked<$crate::rules::Shapes> {
                $crate::check::adapted!(op, ctx => $($field),+);
                Ok($outputs.into())
            }
        }
    };
    ($op:ident | $($others:ident)|+, $($rule:tt)+) => {
        $crate::rules::shape_rule!($op, $($rule)+);
        $crate::rules::shape_rule!($($others)|+, $($rule)+);
    };
}

pub(crate) use shape_rule;

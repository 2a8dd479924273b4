//! What the ops on memrefs and tensors share: lists of numbers and values, slices, and the grouping of dimensions.
//!
//! Such a list is stored in two parts: an attribute with a number for each entry, and an operand for each of those
//! that is [`DYNAMIC`].

#![cfg_attr(not(all(feature = "memref", feature = "tensor")), allow(dead_code, reason = "each uses a part of it"))]

mod reassociation;
mod slice;

use ttnn_ir::builtin::{DYNAMIC, IndexAttr, IndexType, ShapedType};
use ttnn_ir::constraints::{AnyTypeOf, SignlessIntegerType};
pub use ttnn_ir::interfaces::Bound;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;
use ttnn_ir::{InsertionPoint, Speculatability};

pub use self::reassociation::ReassociationAttr;
pub(crate) use self::reassociation::verify_grouping;
pub use self::slice::Slice;
use crate::arith::constant_integer;

/// The element type of a shape or of positions that a memref or a tensor holds.
pub type IntegerOrIndex = AnyTypeOf<(SignlessIntegerType, IndexType)>;

/// Implements `ResultNames` for ops whose one result always has the same name.
macro_rules! result_names {
    ($($op:ty => $name:literal),+ $(,)?) => {$(
        impl ttnn_ir::ResultNames for $op {
            fn result_name(self, _: &ttnn_ir::Context, _: usize) -> Option<std::borrow::Cow<'static, str>> {
                Some($name.into())
            }
        }
    )+};
}
pub(crate) use result_names;

/// The entries of a list: each of `numbers`, or the next of `values` where that is [`DYNAMIC`].
#[doc(alias = "getMixedValues")]
pub fn merge(values: &[Value], numbers: &[i64]) -> Vec<Bound> {
    let mut values = values.iter();
    let entry = |&number: &i64| match number {
        DYNAMIC => values.next().map_or(Bound::Constant(DYNAMIC), |&value| Bound::Value(value)),
        _ => Bound::Constant(number),
    };
    numbers.iter().map(entry).collect()
}

/// The two parts in which a list is stored.
#[doc(alias = "dispatchIndexOpFoldResults")]
pub fn split(entries: &[Bound]) -> (Vec<Value>, Vec<i64>) {
    let value = |entry: &Bound| if let Bound::Value(value) = entry { Some(*value) } else { None };
    (entries.iter().filter_map(value).collect(), numbers(entries))
}

/// The number of each entry, or [`DYNAMIC`].
pub(crate) fn numbers(entries: &[Bound]) -> Vec<i64> {
    entries.iter().map(|entry| if let Bound::Constant(number) = entry { *number } else { DYNAMIC }).collect()
}

/// `entries`, with a number in the place of each value that is a constant and is not negative.
pub(crate) fn with_constants(ctx: &Context, entries: &[Bound]) -> Vec<Bound> {
    let known = |&entry: &Bound| match entry {
        Bound::Value(value) if let Some(number @ 0..) = constant_integer(ctx, value) => Bound::Constant(number),
        _ => entry,
    };
    entries.iter().map(known).collect()
}

pub(crate) fn index_constant(ctx: &Context, number: i64) -> Folded {
    Folded::Constant(IndexAttr::get(ctx, number).into())
}

pub(crate) fn folded(ctx: &Context, entry: Bound) -> Folded {
    match entry {
        Bound::Constant(number) => index_constant(ctx, number),
        Bound::Value(value) => Folded::Value(value),
    }
}

/// Checks that a list has `expected` entries, and a value for each that is dynamic.
pub(crate) fn verify_list(noun: &str, expected: usize, values: &[Value], numbers: &[i64]) -> Result<(), Diagnostic> {
    ensure!(numbers.len() == expected, "needs {expected} {noun}, but has {}", numbers.len());
    verify_dynamic(noun, values, numbers)
}

/// Checks that there is a value for each of `numbers` that is dynamic.
pub(crate) fn verify_dynamic(noun: &str, values: &[Value], numbers: &[i64]) -> Result<(), Diagnostic> {
    let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(values.len() == dynamic, "has {dynamic} dynamic {noun}, but {} operands for them", values.len());
    Ok(())
}

pub(crate) fn verify_indices(indices: &[Value], rank: usize) -> Result<(), Diagnostic> {
    ensure!(indices.len() == rank, "needs one index for each of {rank} dimensions, but has {}", indices.len());
    Ok(())
}

pub(crate) fn verify_same_element(ctx: &Context, a: Type, b: Type) -> Result<(), Diagnostic> {
    let [a, b] = [a, b].map(|ty| ttnn_ir::constraints::element_type(ctx, ty));
    ensure!(a == b, "cannot change the element type from {} to {}", a.display(ctx), b.display(ctx));
    Ok(())
}

pub(crate) fn are_indices(ctx: &Context, values: &[Value]) -> bool {
    values.iter().all(|value| value.ty(ctx).is::<IndexType>(ctx))
}

/// Whether two sizes, strides or offsets can be the same when the program runs.
pub(crate) fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether the types can have the same shape when the program runs.
pub(crate) fn may_have_same_shape(ctx: &Context, a: ShapedType, b: ShapedType) -> bool {
    match (a.shape(ctx), b.shape(ctx)) {
        (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_be_equal(a, b)),
        _ => true,
    }
}

/// The product, which is dynamic if a factor is and the other is not zero, or if it overflows.
pub(crate) fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// The sum, which is dynamic if a term is, or if it overflows.
pub(crate) fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// Sizes, strides or offsets as a message shows them: `[2, ?]`.
pub(crate) fn spelled(numbers: &[i64]) -> String {
    let spell = |&number: &i64| if number == DYNAMIC { "?".to_owned() } else { number.to_string() };
    format!("[{}]", numbers.iter().map(spell).collect::<Vec<_>>().join(", "))
}

/// The dimension of `source` that `index` names, with its size, if `index` is a constant within the rank.
pub(crate) fn named_dimension(ctx: &Context, source: Value, index: Value) -> Option<(usize, i64)> {
    let dimension = usize::try_from(constant_integer(ctx, index)?).ok()?;
    let shape = source.ty(ctx).cast::<ShapedType>(ctx)?.shape(ctx)?;
    Some((dimension, *shape.get(dimension)?))
}

/// Asking for a dimension that does not exist is undefined.
pub(crate) fn dim_speculatability(ctx: &Context, source: Value, index: Value) -> Speculatability {
    match named_dimension(ctx, source, index) {
        Some(_) => Speculatability::Speculatable,
        None => Speculatability::NotSpeculatable,
    }
}

pub(crate) fn verify_has_dimensions(ctx: &Context, source: ShapedType) -> Result<(), Diagnostic> {
    ensure!(
        source.shape(ctx).is_none_or(|shape| !shape.is_empty()),
        "needs a source with dimensions, but its rank is 0"
    );
    Ok(())
}

/// Gives the one result of `op` the type `ty`, after `edit` has made the op fit that. Its users get the result of
/// `cast`, which builds an op that turns a value back into the old type.
pub(crate) fn retype(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    ty: Type,
    edit: impl FnOnce(&mut Context),
    cast: impl FnOnce(&mut Builder<'_>, Value) -> Operation,
) {
    let result = op.results(rewriter.ctx())[0];
    let is_same = result.ty(rewriter.ctx()) == ty;
    rewriter.modify(op, |ctx| {
        edit(ctx);
        result.set_type(ctx, ty);
    });
    if is_same {
        return;
    }
    // The cast is built before the op, where the rewriter stands, and then the op moves in front of it.
    let cast = cast(rewriter, result);
    rewriter.move_op(op, InsertionPoint::Before(cast));
    let converted = cast.results(rewriter.ctx())[0];
    rewriter.replace_uses_if(result, converted, |_, operand| operand.owner() != cast);
}

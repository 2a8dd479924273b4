//! The checks of the traits about shapes.

use crate::builtin::{DYNAMIC, RankedTensorType, ShapedType, UnrankedTensorType, VectorType};
use crate::verify::Aspect;
use crate::{Context, Diagnostic, Operation, Type, Value, bail, ensure};

type Checked = Result<(), Diagnostic>;

fn types_of(ctx: &Context, values: &[Value]) -> impl Iterator<Item = Type> + Clone {
    values.iter().map(move |value| value.ty(ctx))
}

/// `None` unless it is shaped and has a rank.
fn shape_of(ctx: &Context, ty: Type) -> Option<&[i64]> {
    ty.cast::<ShapedType>(ctx)?.shape(ctx)
}

fn is_scalable(ctx: &Context, ty: Type) -> bool {
    ty.cast::<VectorType>(ctx).is_some_and(|vector| vector.scalable_dims(ctx).contains(&true))
}

/// Checks that one shape could be that of all the types.
fn compatible_shapes(ctx: &Context, types: impl Iterator<Item = Type>, subject: &str) -> Checked {
    let mut distinct = smallvec::SmallVec::<[Type; 4]>::new();
    for ty in types {
        // Agreement is not transitive where sizes are unknown, so a comparison with the first is not enough.
        for &seen in &distinct {
            Aspect::CompatibleShape.require_same(ctx, [seen, ty].into_iter(), || subject.to_owned())?;
            ensure!(is_scalable(ctx, seen) == is_scalable(ctx, ty), "cannot mix scalable and fixed vectors");
        }
        if adds_knowledge(ctx, &distinct, ty) {
            distinct.push(ty);
        }
    }
    Ok(())
}

/// Whether `ty` fixes a rank or a size that none of `seen` does. This bounds the pairs to compare by the rank.
fn adds_knowledge(ctx: &Context, seen: &[Type], ty: Type) -> bool {
    let Some(shape) = shape_of(ctx, ty) else { return seen.is_empty() };
    let known = || seen.iter().filter_map(|&other| shape_of(ctx, other));
    let is_first = |axis: usize| shape[axis] != DYNAMIC && known().all(|other| other[axis] == DYNAMIC);
    known().next().is_none() || (0..shape.len()).any(is_first)
}

pub(super) fn same_operand_shape(ctx: &Context, op: Operation) -> Checked {
    compatible_shapes(ctx, types_of(ctx, op.operands(ctx)), "all operands")
}

pub(super) fn same_operand_and_result_shape(ctx: &Context, op: Operation) -> Checked {
    let types = types_of(ctx, op.operands(ctx)).chain(types_of(ctx, op.results(ctx)));
    compatible_shapes(ctx, types, "all operands and results")
}

/// Which container of elements `ty` is, if it is one that an elementwise op maps over.
fn container(ctx: &Context, ty: Type) -> Option<&'static str> {
    if ty.is::<VectorType>(ctx) {
        Some("a vector")
    } else if ty.is::<RankedTensorType>(ctx) {
        Some("a ranked tensor")
    } else if ty.is::<UnrankedTensorType>(ctx) {
        Some("an unranked tensor")
    } else {
        None
    }
}

pub(super) fn elementwise(ctx: &Context, op: Operation) -> Checked {
    let results = types_of(ctx, op.results(ctx));
    let mapped = types_of(ctx, op.operands(ctx)).filter(|&ty| container(ctx, ty).is_some());
    let Some(kind) = mapped.clone().find_map(|ty| container(ctx, ty)) else {
        let all_scalar = results.clone().all(|ty| container(ctx, ty).is_none());
        ensure!(all_scalar, "is elementwise and has only scalar operands, so its results must be scalars");
        return Ok(());
    };
    ensure!(!op.results(ctx).is_empty(), "is elementwise over {kind}, so it must have a result");
    let all = mapped.chain(results);
    if let Some(other) = all.clone().find(|&ty| container(ctx, ty) != Some(kind)) {
        bail!("is elementwise over {kind}, so it cannot have {}", other.display(ctx));
    }
    compatible_shapes(ctx, all, "all operands and results that are not scalars")
}

fn broadcast_size(a: i64, b: i64) -> Option<i64> {
    match (a, b) {
        _ if a == b => Some(a),
        (1, other) | (other, 1) => Some(other),
        // An unknown size must be 1 or the known one.
        (DYNAMIC, other) | (other, DYNAMIC) => Some(other),
        _ => None,
    }
}

pub(super) fn broadcastable(ctx: &Context, op: Operation) -> Checked {
    let all = || types_of(ctx, op.operands(ctx)).chain(types_of(ctx, op.results(ctx)));
    let has_tensor = all().any(|ty| ty.is::<RankedTensorType>(ctx) || ty.is::<UnrankedTensorType>(ctx));
    ensure!(!has_tensor || !all().any(|ty| ty.is::<VectorType>(ctx)), "cannot broadcast vectors with tensors");

    let mut ranked = types_of(ctx, op.operands(ctx)).filter_map(|ty| Some((ty, shape_of(ctx, ty)?))).peekable();
    if ranked.peek().is_none() {
        return Ok(());
    }
    // Innermost first, since broadcasting aligns the last axes.
    let mut sizes: Vec<i64> = Vec::new();
    for (ty, shape) in ranked {
        sizes.resize(sizes.len().max(shape.len()), 1);
        for (size, &own) in sizes.iter_mut().zip(shape.iter().rev()) {
            let Some(both) = broadcast_size(*size, own) else {
                bail!("cannot broadcast {} with the operands before it", ty.display(ctx))
            };
            *size = both;
        }
    }
    for ty in types_of(ctx, op.results(ctx)) {
        let Some(shape) = shape_of(ctx, ty) else { continue };
        let agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
        let fits = shape.len() >= sizes.len() && sizes.iter().zip(shape.iter().rev()).all(agree);
        ensure!(fits, "gives {}, which is not the shape that its operands broadcast to", ty.display(ctx));
    }
    Ok(())
}

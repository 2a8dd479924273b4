//! Where the elements of a memref lie.

use ttnn_ir::builtin::{AffineExpr, AffineMapAttr, AffineOp, DYNAMIC, MemRefType, StridedLayoutAttr};
use ttnn_ir::prelude::*;

use crate::indexing::{plus, times};

type_constraint! {
    /// A memref whose layout has [`Strides`].
    pub struct StridedMemRefType(MemRefType): "a memref with a strided layout" = |ctx, ty| Strides::of(ctx, ty).is_some()
}

/// A layout in which the position of an element is `offset` plus each index times its stride. Any number may be
/// [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The position of the first element, counted in elements.
    pub offset: i64,
    /// The step for each dimension.
    pub strides: Vec<i64>,
}

impl Strides {
    /// Those of `ty`, if its layout can be put that way.
    #[doc(alias = "getStridesAndOffset")]
    pub fn of(ctx: &Context, ty: MemRefType) -> Option<Self> {
        let Some(layout) = effective_layout(ctx, ty) else { return Some(Self::row_major(ty.shape(ctx))) };
        if let Some(strided) = layout.cast::<StridedLayoutAttr>(ctx) {
            return Some(Self { offset: strided.offset(ctx), strides: strided.strides(ctx).to_vec() });
        }
        let [position] = layout.cast::<AffineMapAttr>(ctx)?.value(ctx).results() else { return None };
        let mut strides = Self { offset: 0, strides: vec![0; ty.rank(ctx)] };
        strides.add(position, 1)?;
        Some(strides)
    }

    fn row_major(shape: &[i64]) -> Self {
        let mut strides = vec![1; shape.len()];
        for dimension in (1..shape.len()).rev() {
            // As in MLIR, an empty dimension leaves the strides before it open.
            strides[dimension - 1] =
                if shape[dimension] == 0 { DYNAMIC } else { times(strides[dimension], shape[dimension]) };
        }
        Self { offset: 0, strides }
    }

    /// Adds `factor` times `expr`, unless that is not linear in the indices.
    fn add(&mut self, expr: &AffineExpr, factor: i64) -> Option<()> {
        match expr {
            AffineExpr::Dim(dimension) => {
                let stride = self.strides.get_mut(*dimension as usize)?;
                *stride = plus(*stride, factor);
            }
            AffineExpr::Symbol(_) => self.offset = plus(self.offset, times(DYNAMIC, factor)),
            AffineExpr::Constant(number) => self.offset = plus(self.offset, times(*number, factor)),
            AffineExpr::Binary(binary) => match binary.op() {
                AffineOp::Add => {
                    self.add(binary.lhs(), factor)?;
                    self.add(binary.rhs(), factor)?;
                }
                AffineOp::Mul => {
                    let (term, scale) = if has_dims(binary.rhs()) {
                        (binary.rhs(), binary.lhs())
                    } else {
                        (binary.lhs(), binary.rhs())
                    };
                    self.add(term, times(factor, scale.as_constant().unwrap_or(DYNAMIC)))?;
                }
                AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv => return None,
            },
        }
        Some(())
    }

    /// The type that has this layout and `shape`, with the elements and the memory space of `like`.
    pub fn memref_type(&self, ctx: &Context, shape: &[i64], like: MemRefType) -> MemRefType {
        let layout = StridedLayoutAttr::new(ctx, self.offset, &self.strides);
        MemRefType::new(ctx, shape, like.element_type(ctx), Some(layout.into()), like.memory_space(ctx))
    }
}

fn has_dims(expr: &AffineExpr) -> bool {
    match expr {
        AffineExpr::Dim(_) => true,
        AffineExpr::Symbol(_) | AffineExpr::Constant(_) => false,
        AffineExpr::Binary(binary) => has_dims(binary.lhs()) || has_dims(binary.rhs()),
    }
}

/// The strides of `ty`, or an error about the op's `role`.
pub(super) fn strides_of(ctx: &Context, role: &str, ty: MemRefType) -> Result<Strides, Diagnostic> {
    let error =
        || Diagnostic::error(format!("needs a {role} with a strided layout, but has {}", Type::from(ty).display(ctx)));
    Strides::of(ctx, ty).ok_or_else(error)
}

/// The layout of `ty`, unless that maps each index to itself, as `strided<[1]>` does.
pub(super) fn effective_layout(ctx: &Context, ty: MemRefType) -> Option<Attribute> {
    let layout = ty.layout(ctx)?;
    let is_identity = match layout.cast::<StridedLayoutAttr>(ctx) {
        Some(strided) => strided.offset(ctx) == 0 && strided.strides(ctx) == [1],
        None => layout.cast::<AffineMapAttr>(ctx).is_some_and(|map| map.value(ctx).is_identity()),
    };
    (!is_identity).then_some(layout)
}

/// The number of values that an allocation gives the layout of `ty`.
pub(super) fn symbol_count(ctx: &Context, ty: MemRefType) -> usize {
    let Some(layout) = effective_layout(ctx, ty) else { return 0 };
    if let Some(strided) = layout.cast::<StridedLayoutAttr>(ctx) {
        return strided.strides(ctx).iter().chain(&[strided.offset(ctx)]).filter(|&&number| number == DYNAMIC).count();
    }
    layout.cast::<AffineMapAttr>(ctx).map_or(0, |map| map.value(ctx).num_symbols() as usize)
}

/// The memory space of a memref of any rank.
pub(super) fn memory_space(ctx: &Context, ty: Type) -> Option<Attribute> {
    match ty.cast::<MemRefType>(ctx) {
        Some(ranked) => ranked.memory_space(ctx),
        None => ty.cast::<ttnn_ir::builtin::UnrankedMemRefType>(ctx)?.memory_space(ctx),
    }
}

pub(super) fn verify_same_space(ctx: &Context, source: Type, result: Type) -> Result<(), Diagnostic> {
    let is_same = memory_space(ctx, source) == memory_space(ctx, result);
    ensure!(
        is_same,
        "cannot change the memory space from that of {} to that of {}",
        source.display(ctx),
        result.display(ctx)
    );
    Ok(())
}

/// Checks that `ty` has no layout, if it has a rank.
pub(super) fn verify_row_major(ctx: &Context, role: &str, ty: Type) -> Result<(), Diagnostic> {
    let has_layout = ty.cast::<MemRefType>(ctx).is_some_and(|ranked| effective_layout(ctx, ranked).is_some());
    ensure!(!has_layout, "needs a {role} without a layout, but has {}", ty.display(ctx));
    Ok(())
}

pub(super) fn verify_result(ctx: &Context, found: MemRefType, expected: MemRefType) -> Result<(), Diagnostic> {
    ensure!(
        found == expected,
        "must give {}, but gives {}",
        Type::from(expected).display(ctx),
        Type::from(found).display(ctx)
    );
    Ok(())
}

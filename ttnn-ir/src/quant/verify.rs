//! The rules of quantized types.

use super::{AnyQuantizedType, CalibratedQuantizedType, Scaling, Storage, UniformQuantized, UniformQuantizedType};
use crate::builtin::FloatType;
use crate::{AttrHandle, Context, Diagnostic, Type, Verify, ensure};

impl Storage {
    pub(super) fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Self { ty, signed, min, max } = self;
        ensure!(
            (1..=32).contains(&ty.width(ctx)),
            "illegal storage type size: {}; expected 1 to 32 bits",
            ty.width(ctx)
        );
        let whole = Self::new(ctx, ty, signed);
        ensure!(
            whole.min <= min && min < max && max <= whole.max,
            "illegal storage min and storage max: ({min}:{max}); expected a range within ({}:{})",
            whole.min,
            whole.max
        );
        Ok(())
    }
}

/// A scale must be a positive number that `expressed` can hold.
pub(super) fn verify_scale(ctx: &Context, expressed: FloatType, scale: f64) -> Result<(), Diagnostic> {
    let kind = expressed.kind(ctx);
    // The largest finite number is at most a whole fraction below the largest positive encoding.
    let top = u128::MAX >> (129 - kind.width());
    let candidates = [top, top - 1, top - (1 << kind.format().fraction_bits)].map(|bits| kind.to_f64(bits));
    let greatest = candidates.into_iter().find(|value| value.is_finite()).unwrap_or(f64::MAX);
    ensure!(
        scale > 0.0 && (kind.to_f64(1)..=greatest).contains(&scale),
        "scale {scale:e} out of expressed type range: expected a positive `{}`",
        kind.name()
    );
    Ok(())
}

impl Verify for AnyQuantizedType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        self.value(ctx).storage.verify(ctx)
    }
}

impl Verify for CalibratedQuantizedType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let min = self.value(ctx).min.value(ctx);
        let max = self.value(ctx).max.value(ctx);
        ensure!(min < max, "illegal min and max: ({min:e}:{max:e}); the first must be less");
        Ok(())
    }
}

impl Verify for UniformQuantizedType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let &UniformQuantized { storage, expressed, ref scaling } = self.value(ctx);
        storage.verify(ctx)?;
        match scaling {
            Scaling::PerTensor(scale) => verify_scale(ctx, expressed, scale.scale.value(ctx)),
            Scaling::PerAxis { axis, scales } => {
                ensure!(i32::try_from(*axis).is_ok(), "illegal quantized dimension: {axis}");
                ensure!(!scales.is_empty(), "expected at least one scale");
                for scale in scales {
                    verify_scale(ctx, expressed, scale.scale.value(ctx))?;
                }
                Ok(())
            }
            Scaling::PerBlock { block_sizes, scales, zero_points } => {
                for &(dim, size) in block_sizes {
                    ensure!(i32::try_from(dim).is_ok(), "illegal quantized dimension: {dim}");
                    ensure!(size > 0, "illegal block size: {size}");
                }
                let elements = (scales.ty(ctx).element_type(ctx), zero_points.ty(ctx).element_type(ctx));
                ensure!(
                    elements == (Type::from(expressed), Type::from(storage.ty)),
                    "the scales must have the expressed type, and the zero points the storage type"
                );
                ensure!(scales.shape(ctx) == zero_points.shape(ctx), "the scales and the zero points differ in shape");
                // The text spells out every element, even of a splat.
                const MAX_BLOCKS: u64 = 1 << 24;
                ensure!(
                    !scales.shape(ctx).is_empty() && matches!(scales.ty(ctx).element_count(ctx), Some(1..=MAX_BLOCKS)),
                    "expected a list of 1 to {MAX_BLOCKS} scales"
                );
                Ok(())
            }
        }
    }
}

//! Ops that now want an operand or a result in another shape. A `reshape` or a `permute` makes up the difference.

use ttnn_ir::builtin::{DenseI32ArrayAttr, RankedTensorType};
use ttnn_ir::{AttrHandle, Builder, Diagnostic, IntoValue, Value};

use super::Site;
use super::signatures::SEGMENTS;
use super::tensors::{deallocate, is_on_host, reshape, with_buffer};
use crate::ttnn::{BufferType, FromDeviceOp, PermuteOp, with_shape};

/// Gives the op what `convert` builds in place of one operand, and frees that afterwards.
pub(super) fn convert_operand(site: &mut Site<'_>, index: usize, convert: impl FnOnce(&mut Builder<'_>) -> Value) {
    let converted = site.before(convert);
    site.op.operand_use(index).set(site.ctx, converted);
    site.after(|b| deallocate(b, converted));
}

/// Gives the op a result of type `ty`, and the result's users what `restore` builds from it.
fn convert_result(
    site: &mut Site<'_>,
    result: Value,
    ty: RankedTensorType,
    restore: impl FnOnce(&mut Builder<'_>) -> Value,
) {
    let uses: Vec<_> = result.uses(site.ctx).collect();
    result.set_type(site.ctx, ty);
    let restored = site.after(|b| {
        let restored = restore(b);
        deallocate(b, result);
        restored
    });
    for used in uses {
        used.set(site.ctx, restored);
    }
}

pub(super) fn decode_mask(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    const MASK: usize = 3;
    if site.name() == "scaled_dot_product_attention_decode"
        && site.get::<DenseI32ArrayAttr>(SEGMENTS).is_some_and(|sizes| sizes.value(site.ctx).get(MASK) == Some(&1))
        && let Some((mask, ty)) = site.operand(MASK)
        && let &[1, batch @ (2..), heads, keys] = ty.shape(site.ctx)
    {
        let ty = with_shape(site.ctx, ty, &[batch, 1, heads, keys]);
        convert_operand(site, MASK, |b| reshape(b, mask, ty));
        return Ok(true);
    }
    Ok(false)
}

pub(super) fn cache_update(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() == "update_cache"
        && let (Some((_, cache)), Some((input, ty))) = (site.operand(0), site.operand(1))
        && let &[batch @ (2..), heads, 1, size] = ty.shape(site.ctx)
        && cache.shape(site.ctx).first() == Some(&batch)
    {
        let ty = with_shape(site.ctx, ty, &[1, heads, batch, size]);
        convert_operand(site, 1, |b| PermuteOp::build(b, ty, input, &[2, 1, 0, 3]).into_value(b.ctx()));
        return Ok(true);
    }
    Ok(false)
}

pub(super) fn embedding_backward(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    if site.name() != "embedding_bw" {
        return Ok(false);
    }
    let mut found = false;
    if let Some((indices, ty)) = site.operand(0)
        && !matches!(ty.shape(site.ctx), [_, 1, 1, _])
        && let Some((&length, outer)) = ty.shape(site.ctx).split_last()
        && let Some(batch) = outer.iter().try_fold(1i64, |batch, &size| batch.checked_mul(size))
    {
        let ty = with_shape(site.ctx, ty, &[batch, 1, 1, length]);
        convert_operand(site, 0, |b| reshape(b, indices, ty));
        found = true;
    }
    if let Some((result, ty)) = site.result()
        && let &[words, width] = ty.shape(site.ctx)
    {
        convert_result(site, result, with_shape(site.ctx, ty, &[1, 1, words, width]), |b| reshape(b, result, ty));
        found = true;
    }
    Ok(found)
}

pub(super) fn arange(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let ("arange", Some((result, ty))) = (site.name(), site.result()) else { return Ok(false) };
    let &[1, 1, 1, count] = ty.shape(site.ctx) else { return Ok(false) };
    if !is_on_host(site.ctx, ty) {
        convert_result(site, result, with_shape(site.ctx, ty, &[count]), |b| reshape(b, result, ty));
        return Ok(true);
    }
    // Only the device can reshape.
    let device = site.device();
    let on_device = with_buffer(site.ctx, ty, BufferType::Dram);
    site.op.set_operands(site.ctx, &[device]);
    convert_result(site, result, with_shape(site.ctx, on_device, &[count]), |b| {
        let reshaped = reshape(b, result, on_device);
        let on_host = FromDeviceOp::build(b, ty, reshaped).into_value(b.ctx());
        deallocate(b, reshaped);
        on_host
    });
    Ok(true)
}

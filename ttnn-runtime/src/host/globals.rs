//! The contents of globals and constants.

use ttnn_dialects::llvm::{GlobalOp, PoisonOp, ReturnOp, UndefOp, ZeroOp};
use ttnn_ir::builtin::{DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, StringAttr};
use ttnn_ir::{Attribute, Context, Operation};
use ttnn_tensor::{DType, Tensor};

use super::code::Global;
use super::layout::{Layout, Number, Parts};
use super::memory::encode;
use super::scalar::{low_bits, single_bits};
use crate::error::{Result, bail, ensure};

/// The register for the scalar constant `value`.
pub(super) fn bits_of(ctx: &Context, value: Attribute, number: Number) -> Result<u64> {
    match (number, value.cast::<IntegerAttr>(ctx), value.cast::<FloatAttr>(ctx)) {
        (Number::Integer(width), Some(integer), _) => Ok(low_bits(integer.to_i64(ctx) as u64, width)),
        (_, _, Some(float)) if float.ty(ctx).width(ctx) == number.width() => Ok(float.bits(ctx) as u64),
        (Number::F32, _, Some(float)) => Ok(single_bits(float.to_f64(ctx) as f32)),
        (Number::F64, _, Some(float)) => Ok(float.to_f64(ctx).to_bits()),
        _ => bail!(Unsupported: "has a constant that is no plain number"),
    }
}

pub(super) fn global(ctx: &Context, global: GlobalOp) -> Result<Global> {
    let layout = Layout::of(ctx, global.global_type(ctx))?;
    let mut bytes = Tensor::zeros(DType::U8, &[layout.size as usize])?;
    match global.value(ctx) {
        Some(value) => fill(ctx, value, &layout, bytes.bytes_mut()?)?,
        None => {
            let initializer = global.initializer(ctx);
            ensure!(initializer.entry_block(ctx).is_some(), "is only declared, and nothing defines it");
            let is_blank = |op: Operation| {
                op.is::<UndefOp>(ctx) || op.is::<PoisonOp>(ctx) || op.is::<ZeroOp>(ctx) || op.is::<ReturnOp>(ctx)
            };
            ensure!(initializer.ops(ctx).all(is_blank), Unsupported: "computes its value, which cannot run here");
        }
    }
    Ok(Global { bytes, is_constant: global.constant(ctx) })
}

fn fill(ctx: &Context, value: Attribute, layout: &Layout, bytes: &mut [u8]) -> Result<()> {
    let mut element = layout;
    while let Parts::Array(inner, _) = &element.parts {
        element = inner;
    }
    let Parts::Number(number) = element.parts else { bail!(Unsupported: "has a struct for its value") };
    let cells = bytes.chunks_exact_mut(number.size());

    let stored = if let Some(text) = value.cast::<StringAttr>(ctx) {
        text.bytes(ctx)
    } else if let Some(elements) = value.cast::<DenseResourceElementsAttr>(ctx) {
        let resource = elements.resource(ctx);
        let Some(stored) = resource.bytes(ctx) else {
            bail!("needs the resource '{}', whose data the file leaves out", resource.name(ctx));
        };
        stored
    } else if let Some(dense) = value.cast::<DenseElementsAttr>(ctx).filter(|dense| !dense.is_splat(ctx)) {
        // Truth values are packed eight to a byte.
        if let (Number::Integer(1), Some(flags)) = (number, dense.integers(ctx)) {
            ensure!(flags.len() == cells.len(), "has {} elements for a type of {}", flags.len(), cells.len());
            for (cell, flag) in cells.zip(flags) {
                encode(flag as u64, cell);
            }
            return Ok(());
        }
        dense.raw(ctx)
    } else {
        let scalar = value.cast::<DenseElementsAttr>(ctx).and_then(|dense| dense.splat_value(ctx)).unwrap_or(value);
        let bits = bits_of(ctx, scalar, number)?;
        for cell in cells {
            encode(bits, cell);
        }
        return Ok(());
    };
    ensure!(stored.len() == bytes.len(), "has {} bytes of data for a type of {}", stored.len(), bytes.len());
    bytes.copy_from_slice(stored);
    Ok(())
}

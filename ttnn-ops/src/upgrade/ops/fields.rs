//! Attributes that moved into the result's type, changed their name or type, or went away.

use ttnn_ir::builtin::{BoolAttr, I32Attr, I64Attr, RankedTensorType, Si32Attr, Si64Attr};
use ttnn_ir::{AttrHandle, Context, Diagnostic};

use super::Site;
use crate::ttcore::{DataType, DataTypeAttr};
use crate::ttnn::{BufferType, CoreRangeSetAttr, LayoutAttr, MemoryConfigAttr, TensorLayout, TensorMemoryLayout};

/// Drops `field`. `compare` gives what it says and what the result's type says, or nothing where either is silent.
fn left_to_type<A: AttrHandle>(
    site: &mut Site<'_>,
    field: &str,
    compare: fn(&Context, A, RankedTensorType) -> Option<[String; 2]>,
) -> Result<bool, Diagnostic> {
    let Some(attr) = site.take_property(field) else { return Ok(false) };
    match attr.cast(site.ctx).zip(site.result()).and_then(|(attr, (_, ty))| compare(site.ctx, attr, ty)) {
        Some([stated, typed]) if stated == typed => {}
        Some([stated, typed]) => {
            site.warn(
                field,
                format_args!("had '{field}' {stated}, but its result's type has {typed}, which now holds"),
            );
            site.report.count("dropped fields that disagreed with the result's type");
        }
        None => site.warn(field, format_args!("had '{field}', which is dropped although no result's type says it")),
    }
    Ok(true)
}

pub(super) fn dtype(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    left_to_type(site, "dtype", |ctx, stated: DataTypeAttr, ty| {
        let typed = TensorLayout::of(ctx, ty).map_or(DataType::of(ctx, ty.element_type(ctx)), |it| it.data_type)?;
        Some([stated.value(ctx), typed].map(|dtype| dtype.to_string()))
    })
}

pub(super) fn layout(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    left_to_type(site, "layout", |ctx, stated: LayoutAttr, ty| {
        Some([stated.value(ctx), TensorLayout::of(ctx, ty)?.layout()].map(|layout| layout.to_string()))
    })
}

pub(super) fn memory_config(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    left_to_type(site, "memory_config", |ctx, stated: MemoryConfigAttr, ty| {
        let stated = stated.value(ctx);
        let typed = TensorLayout::of(ctx, ty)?;
        let shards = stated.shard_spec.map(|spec| spec.value(ctx)).zip(typed.core_ranges).map(|(spec, cores)| {
            let stated = describe_shards(ctx, &spec.shape.value(ctx).shape, spec.core_range_set);
            [stated, describe_shards(ctx, &typed.scalar_shard_shape(), cores)]
        });
        let [stated_shards, typed_shards] = shards.unwrap_or_default();
        let stated_layout = stated.tensor_memory_layout.map(|layout| layout.value(ctx));
        Some([
            describe_memory(stated.buffer_type.value(ctx), stated_layout) + &stated_shards,
            describe_memory(typed.buffer_type, typed.memory_layout) + &typed_shards,
        ])
    })
}

fn describe_memory(buffer: BufferType, layout: Option<TensorMemoryLayout>) -> String {
    layout.map_or_else(|| buffer.to_string(), |layout| format!("{layout} {buffer}"))
}

fn describe_shards(ctx: &Context, shape: &[i64], cores: CoreRangeSetAttr) -> String {
    let span = cores.bounding_box(ctx).map(|(first, last)| format!(" from {first} to {last}")).unwrap_or_default();
    format!(" in shards of {shape:?} on {} cores{span}", cores.core_count(ctx))
}

pub(super) fn renamed(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    match site.name() {
        "point_to_point" => {
            let mut found = false;
            for (old, new) in [("send_coord", "sender_coord"), ("receive_coord", "receiver_coord")] {
                if site.op.attr(site.ctx, new).is_none()
                    && let Some(coordinates) = site.take(old)
                {
                    site.set(new, |_| coordinates);
                    found = true;
                }
            }
            Ok(found)
        }
        "avg_pool2d" | "max_pool2d" | "max_pool2d_with_indices" => {
            let Some(in_place) = site.take_property("in_place_halo") else { return Ok(false) };
            let Some(in_place) = in_place.cast::<BoolAttr>(site.ctx) else {
                return Err(site.refuse("expected 'in_place_halo' to be true or false"));
            };
            site.set("reallocate_halo_output", |ctx| BoolAttr::get(ctx, !in_place.value(ctx)));
            Ok(true)
        }
        _ => Ok(false),
    }
}

pub(super) fn signed(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let wide: &[&str] = match site.name() {
        "arange" => &["start", "end", "step"],
        "prod" => &["dim_arg"],
        "argmax" | "cumprod" | "cumsum" | "gather" | "scatter" | "topk" => return Ok(signed_dim(site)),
        _ => &[],
    };
    let mut found = false;
    for name in wide {
        if let Some(value) = site.get::<I64Attr>(name) {
            site.set(name, |ctx| Si64Attr::get(ctx, value.value(ctx)));
            found = true;
        }
    }
    Ok(found)
}

/// It was an `i32`, and on `moreh_cumsum` an `i64`.
fn signed_dim(site: &mut Site<'_>) -> bool {
    let narrow = site.get::<I32Attr>("dim").map(|dim| dim.value(site.ctx));
    let Some(dim) = narrow.or_else(|| site.get::<I64Attr>("dim")?.value(site.ctx).try_into().ok()) else {
        return false;
    };
    site.set("dim", |ctx| Si32Attr::get(ctx, dim));
    true
}

/// These chose cores or buffers, never values.
pub(super) fn removed(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let field = match site.name() {
        "argmax" => "use_multicore",
        "group_norm" | "paged_scaled_dot_product_attention_decode" => "core_grid",
        "all_to_all_dispatch_metadata" => "drain_core",
        "prepare_moe_compute_w0_w1_weights" | "prepare_moe_compute_w2_weights" => "bh_ring_size",
        _ => return Ok(false),
    };
    let found = site.take_property(field).is_some();
    if found {
        site.warn(field, format_args!("had '{field}', which has no counterpart today. It did not affect values"));
    }
    Ok(found)
}

/// Until May 2026, an `nnz` of 0 said what leaving it out says today.
pub(super) fn uncounted_sparsity(site: &mut Site<'_>) -> Result<bool, Diagnostic> {
    let is_zero = site.get::<I64Attr>("nnz").is_some_and(|nnz| nnz.value(site.ctx) == 0);
    if site.name() != "sparse_matmul" || !is_zero {
        return Ok(false);
    }
    site.take("nnz");
    Ok(true)
}

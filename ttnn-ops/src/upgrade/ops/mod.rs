//! Rewrites of ops. The IR is not verified yet, so nothing here may use a typed accessor on an op that was read.

mod collectives;
mod fields;
mod per_chip;
mod shapes;
mod signatures;
mod site;
mod tensors;
mod traces;
mod ttir;

use ttnn_ir::builtin::{DictionaryAttr, StringAttr};
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Diagnostic, Operation};

use super::{Report, refusal};
use crate::ttnn::DeallocateOp;
use site::Site;

/// It says whether it found its form, and rewrote it.
type Rewrite = fn(&mut Site<'_>) -> Result<bool, Diagnostic>;

/// An op meets these in order, so a rule sees what the earlier ones made of it.
const RULES: &[(&str, Rewrite)] = &[
    ("ops renamed", signatures::rename),
    ("`dtype` left to the result's type", fields::dtype),
    ("`layout` left to the result's type", fields::layout),
    ("`memory_config` left to the result's type", fields::memory_config),
    ("ops whose attributes were renamed", fields::renamed),
    ("ops whose integer attributes became signed", fields::signed),
    ("tuning attributes dropped", fields::removed),
    ("`nnz = 0`, which meant \"count at run time\", dropped", fields::uncounted_sparsity),
    ("`scatter` given its reduction", signatures::scatter),
    ("global semaphores given a device and a set of cores", signatures::semaphore),
    ("destination operands dropped", signatures::destination),
    ("`operandSegmentSizes` added or grown", signatures::segments),
    ("`to_layout` between memories turned into `to_tensor_spec`", signatures::general_to_layout),
    ("decode masks reshaped from 1xBxHxS to Bx1xHxS", shapes::decode_mask),
    ("cache updates permuted from BxHx1xD to 1xHxBxD", shapes::cache_update),
    ("`embedding_bw` given indices and a result of rank 4", shapes::embedding_backward),
    ("`arange` given a result of rank 1", shapes::arange),
    ("`all_reduce` given its `reduce_type` and `cluster_axis`", collectives::early_all_reduce),
    ("max and min over chips turned into a gather and a reduction", collectives::max_or_min),
    ("device operands dropped from collectives", collectives::device_operand),
    ("sends from a chip to itself routed through a neighbour", collectives::send_to_self),
    ("`collective_permute` turned into `point_to_point`", collectives::permute),
    ("`mesh_shard` turned into `distribute_tensor` or `aggregate_tensor`", collectives::mesh_shard),
    ("TTIR destination operands dropped", ttir::destinations),
    ("TTIR attention given its `operandSegmentSizes`", ttir::attention_segments),
    ("TTIR updates of caches made to work in place", ttir::cache_result),
];

pub(super) fn rewrite(ctx: &mut Context, module: Operation, report: &mut Report) -> Result<(), Diagnostic> {
    for op in module.walk(ctx) {
        check_outline(ctx, op)?;
    }
    per_chip::remove_identity_shards(ctx, module, report)?;
    for op in module.walk(ctx).collect::<Vec<_>>() {
        // A rule may erase the op that made an operand.
        if op.is_erased(ctx) {
            continue;
        }
        let mut site = Site::open(ctx, op, report);
        for (summary, rewrite) in RULES {
            if !site.op.is_erased(site.ctx) && rewrite(&mut site)? {
                site.report.count(summary);
            }
        }
        site.close()?;
    }
    traces::split_captures(ctx, module, report)?;
    // The old mark is legal today, so by itself it does not make a file old.
    if !report.changes.is_empty() {
        mark_const_eval(ctx, module, report);
    }
    Ok(())
}

/// What held in every release. Rules erase ops, and rely on nothing else going with them.
fn check_outline(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
    if !matches!(op.operation_name(ctx).dialect(ctx), "ttnn" | "ttir") {
        return Ok(());
    }
    let fault = if !op.regions(ctx).is_empty() || !op.successors(ctx).is_empty() {
        "has a region or a successor, which no op of its dialect takes"
    } else if op.is::<DeallocateOp>(ctx) && !op.results(ctx).is_empty() {
        "has a result, expected none"
    } else if op.info(ctx).is_none() && op.properties_attr(ctx).is_some_and(|attr| !attr.is::<DictionaryAttr>(ctx)) {
        "has properties that are no dictionary"
    } else {
        return Ok(());
    };
    Err(op.error(ctx, fault))
}

fn mark_const_eval(ctx: &mut Context, module: Operation, report: &mut Report) {
    for function in module.walk(ctx).filter(|op| op.is::<FuncOp>(ctx)).collect::<Vec<_>>() {
        if function.remove_attr(ctx, "const_eval").is_some() {
            set_purpose(ctx, function, "const_eval");
            report.count("`const_eval` marks turned into `tt.function_type`");
        }
    }
}

fn set_purpose(ctx: &mut Context, function: Operation, purpose: &str) {
    function.set_attr(ctx, "tt.function_type", StringAttr::get(ctx, purpose));
}

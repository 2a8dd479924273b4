//! The composites that tt-mlir turns into one TTNN op. Their decompositions may be stubs, so the op's kernel runs.
//!
//! `ttcore.composite` has no shape rule, so each is checked here.

use ttnn_ir::AttrHandle;
use ttnn_ir::builtin::{BoolAttr, FloatAttr, IntegerAttr};
use ttnn_ops::ttcore::CompositeOp;
use ttnn_tensor::compute::rotary::Rotary;
use ttnn_tensor::compute::router::route;
use ttnn_tensor::tensor::Dims;

use crate::error::{Result, bail, ensure};
use crate::model::{Kernels, OpTypes};
use crate::ops::ttnn::attention::{Indexer, Scoring};
use crate::ops::ttnn::attributes::extents;
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels.composite("flash_mla_prefill").decode(|_, types| Latent::new(types)).per_shard(|latent, op, run| {
        let inputs = op.inputs();
        let value = if latent.has_value { inputs[2] } else { inputs[1] };
        let mask = latent.has_mask.then(|| inputs[inputs.len() - 1]);
        latent.scoring.of(inputs[0], inputs[1], value, mask).run(run.dtype())
    });
    kernels.composite("indexer_score_dsa").decode(|_, types| indexer(types)).on_mesh(|indexer, op, run| {
        let inputs = op.inputs();
        indexer.run([inputs[0], inputs[1], inputs[2]], run)
    });
    kernels.composite("rotary_embedding").decode(|_, types| rotated_rows(types)).per_shard(|&rows, op, run| {
        let inputs = op.inputs();
        Rotary { cos: inputs[1], sin: inputs[2], position: None }.by_halves(inputs[0], rows, run.dtype())
    });
    kernels.composite("topk_router_gpt").decode(|_, types| chosen_experts(types)).per_shard(|&chosen, op, _| {
        let inputs = op.inputs();
        route(inputs[0], inputs[1], inputs[2], chosen)
    });
}

/// The entry `name` of the op's `composite_attributes`.
fn entry<A: AttrHandle>(types: &OpTypes<'_>, name: &str) -> Result<Option<A>> {
    let ctx = types.ctx();
    let entries = types.operation().cast::<CompositeOp>(ctx).and_then(|op| op.composite_attributes_attr(ctx));
    let Some(entry) = entries.and_then(|entries| entries.lookup(ctx, name)) else { return Ok(None) };
    match entry.cast(ctx) {
        Some(entry) => Ok(Some(entry)),
        None => bail!("has {} for '{name}', which is of the wrong kind", entry.display(ctx)),
    }
}

fn flag(types: &OpTypes<'_>, name: &str, default: bool) -> Result<bool> {
    Ok(entry::<BoolAttr>(types, name)?.map_or(default, |flag| flag.value(types.ctx())))
}

fn number(types: &OpTypes<'_>, name: &str) -> Result<Option<u32>> {
    let ctx = types.ctx();
    let Some(value) = entry::<IntegerAttr>(types, name)?.map(|value| value.to_i64(ctx)) else { return Ok(None) };
    match u32::try_from(value) {
        Ok(value) => Ok(Some(value)),
        Err(_) => bail!("has {value} for '{name}', which is out of range"),
    }
}

fn required_number(types: &OpTypes<'_>, name: &str) -> Result<u32> {
    match number(types, name)? {
        Some(value) => Ok(value),
        None => bail!("has no '{name}' in its 'composite_attributes'"),
    }
}

fn check_counts(types: &OpTypes<'_>, operands: usize, results: usize) -> Result<()> {
    let found = types.operands().len();
    ensure!(found == operands, "has {found} operands, expected {operands}");
    let found = types.results().len();
    ensure!(found == results, "has {found} results, expected {results}");
    Ok(())
}

fn check_shape(name: &str, tensor: &TensorSpec, expected: &[usize]) -> Result<()> {
    ensure!(tensor.shape() == expected, "'{name}' is {}, expected {}", Dims(tensor.shape()), Dims(expected));
    Ok(())
}

/// Latent attention. Its operands are the query, the key, and then perhaps the value and the mask.
struct Latent {
    scoring: Scoring,
    has_value: bool,
    has_mask: bool,
}

impl Latent {
    fn new(types: &OpTypes<'_>) -> Result<Self> {
        let has_value = flag(types, "has_value", false)?;
        let has_mask = flag(types, "has_attention_mask", false)?;
        let value_width = required_number(types, "head_dim_v")?;
        let scale = entry::<FloatAttr>(types, "scale")?.map(|scale| scale.to_f64(types.ctx()) as f32);
        let scoring = Scoring::new(scale, flag(types, "is_causal", true)?, None).latent(value_width);

        check_counts(types, 2 + usize::from(has_value) + usize::from(has_mask), 1)?;
        let operands = types.operands();
        let value_width = value_width as usize;
        let [users, heads, positions, width] = extents("query", &operands[0])?;
        let [_, key_heads, _, _] = extents("key", &operands[1])?;
        ensure!(
            key_heads > 0 && heads.is_multiple_of(key_heads),
            "has {key_heads} heads of keys for {heads} of queries"
        );
        check_shape("key", &operands[1], &[users, key_heads, positions, width])?;
        if has_value {
            check_shape("value", &operands[2], &[users, key_heads, positions, value_width])?;
        } else {
            ensure!(value_width <= width, "takes values of {value_width} from keys of {width}");
        }
        if has_mask {
            let mask = &operands[operands.len() - 1];
            let [mask_users, mask_heads, _, _] = extents("attention_mask", mask)?;
            let shared_or = |found: usize, all: usize| if found == 1 { 1 } else { all };
            let expected = [shared_or(mask_users, users), shared_or(mask_heads, heads), positions, positions];
            check_shape("attention_mask", mask, &expected)?;
        }
        check_shape("result", types.result(), &[users, heads, positions, value_width])?;
        Ok(Self { scoring, has_value, has_mask })
    }
}

fn indexer(types: &OpTypes<'_>) -> Result<Indexer> {
    check_counts(types, 3, 1)?;
    let [query, key, weights] = [0, 1, 2].map(|index| &types.operands()[index]);
    let [batch, heads, queries, width] = extents("query", query)?;
    let [_, _, keys, _] = extents("key", key)?;
    check_shape("key", key, &[batch, 1, keys, width])?;
    check_shape("weights", weights, &[batch, heads, queries, 1])?;
    check_shape("result", types.result(), &[batch, 1, queries, keys])?;
    Indexer::new(query, number(types, "chunk_start_idx")?.unwrap_or(0), number(types, "cluster_axis")?, types)
}

fn rotated_rows(types: &OpTypes<'_>) -> Result<usize> {
    check_counts(types, 3, 1)?;
    let [input, cos, sin] = [0, 1, 2].map(|index| &types.operands()[index]);
    let [users, heads, rows, width] = extents("input", input)?;
    let [table_users, table_heads, table_rows, table_width] = extents("cos", cos)?;
    ensure!(width.is_multiple_of(2), "rows of {width} have no halves");
    ensure!(
        [1, users].contains(&table_users)
            && [1, heads].contains(&table_heads)
            && table_rows >= rows
            && table_width == width,
        "tables of {} do not fit an input of {}",
        Dims(cos.shape()),
        Dims(input.shape())
    );
    check_shape("sin", sin, cos.shape())?;
    check_shape("result", types.result(), input.shape())?;
    Ok(rows)
}

fn chosen_experts(types: &OpTypes<'_>) -> Result<usize> {
    check_counts(types, 3, 2)?;
    let [input, weight, bias] = [0, 1, 2].map(|index| &types.operands()[index]);
    let [tokens, hidden] = extents("input", input)?;
    let [_, experts] = extents("weight", weight)?;
    check_shape("weight", weight, &[hidden, experts])?;
    check_shape("bias", bias, &[tokens, experts])?;
    let chosen = required_number(types, "k")? as usize;
    ensure!((1..=experts).contains(&chosen), "cannot choose {chosen} of {experts} experts");
    check_shape("expert_indices", &types.results()[0], &[tokens, chosen])?;
    check_shape("expert_weights", &types.results()[1], &[tokens, chosen])?;
    Ok(chosen)
}

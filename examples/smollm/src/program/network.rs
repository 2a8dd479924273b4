//! The ops of one pass through the model, as one chip sees them.
//!
//! A chip has its own heads, feed-forward columns and part of the vocabulary. So each block ends in an `all_reduce`,
//! and the logits in an `all_gather`.
//!
//! Weights, caches and attention are in bf16. The rest is in f32, since a residual stream in bf16 triples the error of
//! the logits.

use std::collections::HashMap;

use anyhow::Result;
use ttnn_ir::builtin::{RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;
use ttnn_ops::ttcore::{DataType, ReduceType};
use ttnn_ops::ttnn::{
    AddOp, AllGatherOp, AllReduceOp, ConcatenateHeadsOp, EmbeddingOp, FillCacheOp, MatmulOp, MultiplyOp,
    NLPCreateQKVHeadsDecodeOp, PagedUpdateCacheOp, RMSNormOp, ReshapeOp, RotaryEmbeddingOp,
    ScaledDotProductAttentionDecodeOp, ScaledDotProductAttentionOp, SliceStaticOp, SplitQueryKeyValueAndSplitHeadsOp,
    TypecastOp, tensor_type,
};

use super::{Phase, Sizes};
use crate::Config;

/// The mesh axis along a row.
const ROW: u32 = 1;

pub(super) struct Network<'a> {
    pub b: Builder<'a>,
    pub arguments: HashMap<String, Value>,
    pub config: &'a Config,
    pub sizes: Sizes,
    pub phase: Phase,
    /// The part of the model that is being built, such as `layers.3.mlp`.
    pub scope: String,
}

impl Network<'_> {
    pub(super) fn logits(&mut self) -> Result<Value> {
        self.enter("embed_tokens");
        let tokens = self.arguments["tokens"];
        let table = self.arguments["embed_tokens"];
        let embedded = EmbeddingOp::builder().input(tokens).weight(table).infer(&mut self.b)?;
        let mut stream = self.typecast(self.value(embedded), DataType::F32);
        for layer in 0..self.config.num_hidden_layers {
            let x = self.norm(stream, &format!("layers.{layer}.input_layernorm"))?;
            self.enter(&format!("layers.{layer}.self_attn"));
            let part = self.attention(x)?;
            stream = self.add_parts(stream, part)?;

            let x = self.norm(stream, &format!("layers.{layer}.post_attention_layernorm"))?;
            self.enter(&format!("layers.{layer}.mlp"));
            let part = self.feed_forward(x)?;
            stream = self.add_parts(stream, part)?;
        }
        let x = self.norm(stream, "norm")?;
        self.head(x)
    }

    fn norm(&mut self, x: Value, name: &str) -> Result<Value> {
        self.enter(name);
        let norm = RMSNormOp::builder().input(x).weight(self.arguments[name]).epsilon(self.config.rms_norm_eps);
        let norm = norm.infer(&mut self.b)?;
        Ok(self.value(norm))
    }

    fn attention(&mut self, x: Value) -> Result<Value> {
        let fused = self.project(x, self.argument("qkv_proj"), None)?;
        let fused = self.typecast(fused, DataType::Bf16);
        let mixed = match self.phase {
            Phase::Prefill => self.attend_to_prompt(fused)?,
            Phase::Decode => self.attend_to_cache(fused)?,
        };
        let mixed = self.typecast(mixed, DataType::F32);
        self.project(mixed, self.argument("o_proj"), None)
    }

    /// Heads are `[1, heads, tokens, head size]` here.
    fn attend_to_prompt(&mut self, fused: Value) -> Result<Value> {
        let [heads, key_heads] = self.heads();
        let split = SplitQueryKeyValueAndSplitHeadsOp::builder().input_tensor(fused).transpose_key(false);
        let split = split.num_heads(heads).num_kv_heads(key_heads).infer(&mut self.b)?;
        let [query, key, value] = self.rotated(split.operation());
        for (cache, rows) in [("keys", key), ("values", value)] {
            FillCacheOp::builder().cache(self.argument(cache)).input(rows).batch_offset(0).build(&mut self.b);
        }
        let mixed = ScaledDotProductAttentionOp::builder().query(query).key(key).value(value).infer(&mut self.b)?;
        let joined = ConcatenateHeadsOp::builder().input(mixed).infer(&mut self.b)?;
        Ok(self.value(joined))
    }

    /// Heads are `[1, 1, heads, head size]` here.
    fn attend_to_cache(&mut self, fused: Value) -> Result<Value> {
        let ([heads, key_heads], head_size) = (self.heads(), self.config.head_size() as u32);
        let position = self.arguments["position"];
        let keys = self.argument("keys");
        let values = self.argument("values");
        let width = ((heads + 2 * key_heads) * head_size) as i32;
        let fused = ReshapeOp::builder().input(fused).shape(&[1, 1, 1, width]).infer(&mut self.b)?;
        let split = NLPCreateQKVHeadsDecodeOp::builder().input(fused).num_heads(heads).num_kv_heads(key_heads);
        let split = split.infer(&mut self.b)?;
        let [query, key, value] = self.rotated(split.operation());
        for (cache, row) in [(keys, key), (values, value)] {
            PagedUpdateCacheOp::builder().cache(cache).input(row).update_index(position).build(&mut self.b);
        }
        let mixed = ScaledDotProductAttentionDecodeOp::builder().query(query).key(keys).value(values);
        let mixed = mixed.cur_pos_tensor(position).infer(&mut self.b)?;
        let joined = ReshapeOp::builder().input(mixed).shape(&[1, 1, (heads * head_size) as i32]).infer(&mut self.b)?;
        Ok(self.value(joined))
    }

    /// The queries, keys and values that `split` gives, with positions encoded in the first two.
    fn rotated(&mut self, split: Operation) -> [Value; 3] {
        let [query, key, value] = [0, 1, 2].map(|index| split.results(self.b.ctx())[index]);
        let [query, key] = [query, key].map(|heads| {
            let rotary = RotaryEmbeddingOp::builder()
                .input(heads)
                .cos_cache(self.arguments["cos"])
                .sin_cache(self.arguments["sin"])
                .maybe_token_index((self.phase == Phase::Decode).then_some(0))
                .result(heads.ty(self.b.ctx()))
                .build(&mut self.b);
            self.value(rotary)
        });
        [query, key, value]
    }

    fn feed_forward(&mut self, x: Value) -> Result<Value> {
        let gate = self.project(x, self.argument("gate_proj"), Some("silu"))?;
        let up = self.project(x, self.argument("up_proj"), None)?;
        let gated = MultiplyOp::builder().lhs(gate).rhs(up).infer(&mut self.b)?;
        self.project(self.value(gated), self.argument("down_proj"), None)
    }

    /// Adds the parts that all chips have computed to the residual stream.
    fn add_parts(&mut self, stream: Value, mut part: Value) -> Result<Value> {
        if self.sizes.chips > 1 {
            let sum = AllReduceOp::builder().input(part).reduce_type(ReduceType::Sum).cluster_axis(ROW);
            let sum = sum.infer(&mut self.b)?;
            part = self.value(sum);
        }
        let sum = AddOp::builder().lhs(stream).rhs(part).infer(&mut self.b)?;
        Ok(self.value(sum))
    }

    /// The logits that follow the last token.
    fn head(&mut self, mut x: Value) -> Result<Value> {
        self.enter("lm_head");
        if self.phase == Phase::Prefill {
            let tokens = self.sizes.prompt as i32;
            let width = self.config.hidden_size as i32;
            let last = SliceStaticOp::builder().input(x).begins(&[0, tokens - 1, 0]).ends(&[1, tokens, width]);
            let last = last.step(&[1, 1, 1]).infer(&mut self.b)?;
            x = self.value(last);
        }
        let part = self.project(x, self.arguments["lm_head"], None)?;
        if self.sizes.chips == 1 {
            return Ok(part);
        }
        let whole = tensor_type(self.b.ctx(), &[1, 1, self.config.vocab_size as i64], DataType::F32);
        let all =
            AllGatherOp::builder().input(part).all_gather_dim(2).cluster_axis(ROW).result(whole).build(&mut self.b);
        Ok(self.value(all))
    }

    fn project(&mut self, x: Value, weight: Value, activation: Option<&str>) -> Result<Value> {
        let product = MatmulOp::builder().a(x).b(weight).transpose_b(true).maybe_activation(activation);
        let product = product.infer(&mut self.b)?;
        Ok(self.value(product))
    }

    fn typecast(&mut self, x: Value, to: DataType) -> Value {
        let ctx = self.b.ctx();
        let shape = x.ty(ctx).cast::<RankedTensorType>(ctx).expect("every value here is a tensor").shape(ctx);
        let cast = TypecastOp::builder().input(x).result(tensor_type(ctx, shape, to)).build(&mut self.b);
        self.value(cast)
    }

    /// The heads of the queries and of the keys on one chip.
    fn heads(&self) -> [u32; 2] {
        [self.config.num_attention_heads, self.config.num_key_value_heads]
            .map(|heads| (heads / self.sizes.chips) as u32)
    }

    /// Makes `scope` the location of the next ops, and the prefix of the names that [`Self::argument`] takes.
    fn enter(&mut self, scope: &str) {
        let ctx = self.b.ctx();
        self.b.set_location(Location::named(ctx, StringAttr::get(ctx, scope), Location::unknown(ctx)));
        self.scope = scope.to_owned();
    }

    fn argument(&self, name: &str) -> Value {
        self.arguments[&format!("{}.{name}", self.scope)]
    }

    fn value(&self, op: impl Into<Operation>) -> Value {
        op.into().results(self.b.ctx())[0]
    }
}

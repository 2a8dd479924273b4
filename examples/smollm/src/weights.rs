//! Which weights the program takes, and the part of each that a chip gets.

use anyhow::{Result, ensure};
use half::bf16;
use ttnn_runtime::{DType, MeshTensor, Tensor, TensorFile};

use crate::Config;

/// A matrix is stored as in PyTorch, with a row for each output.
#[derive(Clone, Copy)]
enum Split {
    /// Every chip has all of it.
    None,
    /// Each chip computes its own outputs.
    Rows,
    /// Each chip has some of the inputs, and so a partial sum of every output.
    Columns,
}

/// One argument of the program.
pub(crate) struct Weight {
    pub name: String,
    /// The checkpoint's tensors that are stacked to make it, and their shapes.
    parts: Vec<(String, Vec<usize>)>,
    split: Split,
}

/// The weights, in the order of the program's arguments.
pub(crate) fn weights(config: &Config) -> Vec<Weight> {
    let &Config { hidden_size: width, intermediate_size: inner, vocab_size, .. } = config;
    let part = |name: &str, shape: &[usize]| (format!("model.{name}.weight"), shape.to_vec());
    let weight = |name: String, shape: &[usize], split| Weight { parts: vec![part(&name, shape)], name, split };
    let mut all = vec![
        weight("embed_tokens".into(), &[vocab_size, width], Split::None),
        Weight { name: "lm_head".into(), ..weight("embed_tokens".into(), &[vocab_size, width], Split::Rows) },
        weight("norm".into(), &[width], Split::None),
    ];
    let key_width = config.num_key_value_heads * config.head_size();
    for layer in 0..config.num_hidden_layers {
        let name = |name: &str| format!("layers.{layer}.{name}");
        let projections = [("q", width), ("k", key_width), ("v", key_width)]
            .map(|(letter, rows)| part(&name(&format!("self_attn.{letter}_proj")), &[rows, width]));
        all.extend([
            weight(name("input_layernorm"), &[width], Split::None),
            Weight { name: name("self_attn.qkv_proj"), parts: projections.into(), split: Split::Rows },
            weight(name("self_attn.o_proj"), &[width, width], Split::Columns),
            weight(name("post_attention_layernorm"), &[width], Split::None),
            weight(name("mlp.gate_proj"), &[inner, width], Split::Rows),
            weight(name("mlp.up_proj"), &[inner, width], Split::Rows),
            weight(name("mlp.down_proj"), &[width, inner], Split::Columns),
        ]);
    }
    all
}

impl Weight {
    /// Its shape on one of `chips` chips.
    pub(crate) fn shape(&self, chips: usize) -> Vec<usize> {
        let mut shape = self.parts[0].1.clone();
        shape[0] = self.parts.iter().map(|(_, shape)| shape[0]).sum();
        match self.split {
            Split::None => {}
            Split::Rows => shape[0] /= chips,
            Split::Columns => shape[1] /= chips,
        }
        shape
    }

    pub(crate) fn load(&self, checkpoint: &TensorFile, chips: usize) -> Result<MeshTensor> {
        let mut parts = Vec::new();
        for (name, shape) in &self.parts {
            let part = checkpoint.tensor(name, DType::Bf16)?;
            ensure!(part.shape() == shape, "`{name}` is {:?}, but config.json implies {shape:?}", part.shape());
            parts.push(part);
        }
        if parts.len() == 1 && (chips == 1 || matches!(self.split, Split::None)) {
            return Ok(parts.remove(0).into());
        }
        let shard = |chip: usize| {
            let mut values = Vec::new();
            for part in &parts {
                let run = if let Split::Columns = self.split { part.shape()[1] } else { part.len() };
                for run in part.as_slice::<bf16>()?.chunks(run) {
                    values.extend_from_slice(&run[chip * run.len() / chips..][..run.len() / chips]);
                }
            }
            Tensor::from_slice(&self.shape(chips), &values)
        };
        Ok(MeshTensor::from_shards((0..chips).map(shard).collect::<Result<Vec<_>, _>>()?)?)
    }
}

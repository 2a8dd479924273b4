//! What an expert computes: a gated feed-forward network.

use std::sync::Arc;

use super::{Assignments, copy};
use crate::compute::elementwise::map;
use crate::compute::indexing::embedding;
use crate::compute::matmul::Matmul;
use crate::compute::rows::extents;
use crate::error::{Result, bail, ensure};
use crate::simd::{math, zip_into};
use crate::tensor::{DType, Dims, Tensor, rows_and_columns};

/// `x * weight + bias`.
#[derive(Clone, Debug)]
pub struct Projection {
    /// `[inputs, outputs]`.
    pub weight: Tensor,
    /// `[outputs]`.
    pub bias: Option<Tensor>,
}

impl Projection {
    /// One for each expert of each layer, rounded to `dtype` as the host rounds.
    ///
    /// `weights` is `[layers, experts, inputs, outputs]`, and `biases` has a row for each of those matrices.
    pub fn split(weights: &Tensor, biases: Option<&Tensor>, dtype: DType) -> Result<Vec<Vec<Self>>> {
        let [layers, experts, _, outputs] = extents("weights", weights)?;
        let weights = weights.unpacked()?;
        let biases = biases.map(|biases| biases.unpacked()?.reshape(&[layers, experts, outputs])).transpose()?;
        let mut result = Vec::new();
        for layer in 0..layers {
            let mut projections = Vec::new();
            for expert in 0..experts {
                let own = |all: &Tensor| all.outer_entry(layer)?.outer_entry(expert)?.cast(dtype);
                projections.push(Self { weight: own(&weights)?, bias: biases.as_ref().map(own).transpose()? });
            }
            result.push(projections);
        }
        Ok(result)
    }

    fn apply(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        Matmul { bias: self.bias.as_ref(), ..Matmul::default() }.run(x, &self.weight, dtype)
    }
}

/// Projections as the library's `prepare_moe_compute` ops leave them: for each kind, those of [`Projection::split`].
///
/// The library's layout depends on its release and on the chip, and the result types that tt-mlir declares need not
/// even hold the weights. So they are not laid out: they go with a tensor of zeros, for as long as it is not written.
#[derive(Debug)]
pub struct Prepared(Vec<Vec<Vec<Projection>>>);

impl Prepared {
    /// A tensor of `dtype` and `shape` that stands for these pairs of weights and biases, rounded to `bfp_bf4`.
    pub fn stand_in(kinds: &[(&Tensor, Option<&Tensor>)], dtype: DType, shape: &[usize]) -> Result<Tensor> {
        let split = kinds.iter().map(|&(weights, biases)| Projection::split(weights, biases, DType::Bfp4));
        let prepared = Self(split.collect::<Result<_>>()?);
        let tensor = Tensor::zeros(dtype, shape)?;
        tensor.derived(&[], || Ok(prepared))?;
        Ok(tensor)
    }

    /// The experts of `layer`, from the stand-ins for the gate and up projections and for the down projections.
    pub fn experts(gate_up: &Tensor, down: &Tensor, layer: usize) -> Result<Vec<Expert>> {
        let gate_up = Self::behind(gate_up)?;
        let down = Self::behind(down)?;
        match (&gate_up.0[..], &down.0[..]) {
            ([gates, ups], [downs]) => Expert::of_layer([gates, ups, downs], layer),
            _ => bail!("the weights were prepared for other operands"),
        }
    }

    fn behind(stand_in: &Tensor) -> Result<Arc<Self>> {
        stand_in.derived(
            &[],
            || bail!(Unsupported: "the weights have to come from the 'prepare_moe_compute' ops of this run"),
        )
    }
}

/// `down(gating(gate(x), up(x)))`.
#[derive(Clone, Debug)]
pub struct Expert {
    /// What the activation sees.
    pub gate: Projection,
    /// What it multiplies.
    pub up: Projection,
    /// Back to the width of a token.
    pub down: Projection,
}

impl Expert {
    /// The experts of `layer`, from the results of [`Projection::split`] for the gate, up and down weights.
    pub fn of_layer(kinds: [&[Vec<Projection>]; 3], layer: usize) -> Result<Vec<Self>> {
        let [Some(gates), Some(ups), Some(downs)] = kinds.map(|layers| layers.get(layer)) else {
            bail!(OutOfRange: "the weights have no layer {layer}");
        };
        ensure!(
            gates.len() == ups.len() && gates.len() == downs.len(),
            "the weights are for {}, {} and {} experts",
            gates.len(),
            ups.len(),
            downs.len()
        );
        let experts = gates.iter().zip(ups).zip(downs);
        Ok(experts.map(|((gate, up), down)| Self { gate: gate.clone(), up: up.clone(), down: down.clone() }).collect())
    }

    fn apply(&self, gating: Gating, x: &Tensor, dtype: DType) -> Result<Tensor> {
        let gate = self.gate.apply(x, DType::F32)?;
        let up = self.up.apply(x, DType::F32)?;
        let hidden = map::<f32, 2>([&gate, &up], DType::F32, 8, &|_, inputs, out| gating.apply(inputs, out))?;
        self.down.apply(&hidden, dtype)
    }
}

/// How an expert joins its `gate` and `up` values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gating {
    /// `silu(gate) * up`.
    Silu,
    /// As in GPT-OSS: `gate * sigmoid(1.702 * gate) * (up + 1)`, with `gate` at most 7 and `up` between -7 and 7.
    SwiGlu,
}

impl Gating {
    fn apply(self, inputs: [&[f32]; 2], out: &mut [f32]) {
        const LIMIT: f32 = 7.0;
        const SHARPNESS: f32 = 1.702;
        match self {
            Self::Silu => zip_into(
                inputs,
                out,
                #[inline(always)]
                |gate, up| math::silu(gate) * up,
            ),
            Self::SwiGlu => zip_into(
                inputs,
                out,
                #[inline(always)]
                |gate, up| {
                    let gate = math::min(gate, LIMIT);
                    gate * math::sigmoid(SHARPNESS * gate) * (up.clamp(-LIMIT, LIMIT) + 1.0)
                },
            ),
        }
    }
}

/// `[experts, tokens, width]`: each expert's output for the rows of `tokens` that are assigned to it.
pub fn run_experts(
    experts: &[Expert],
    gating: Gating,
    tokens: &Tensor,
    assignments: &Assignments,
    dtype: DType,
) -> Result<Tensor> {
    let (rows, width) = rows_and_columns(tokens.shape());
    ensure!(rows == assignments.tokens, "there are expert indices for {} tokens, expected {rows}", assignments.tokens);
    let tokens = tokens.reshape(&[rows, width])?;
    let mut result = Tensor::zeros(dtype.before_encoding(), &[assignments.by_expert.len(), rows, width])?;
    for (local, assigned) in assignments.by_expert.iter().enumerate() {
        if assigned.is_empty() {
            continue;
        }
        let Some(expert) = experts.get(local) else {
            bail!(OutOfRange: "there are weights for {} experts, but the mapping puts more on a chip", experts.len());
        };
        let chosen: Vec<u64> = assigned.iter().map(|choice| choice.token as u64).collect();
        let inputs = embedding(&Tensor::from_slice(&[chosen.len()], &chosen)?, &tokens)?;
        let outputs = expert.apply(gating, &inputs, result.dtype())?;
        ensure!(
            outputs.shape() == inputs.shape(),
            "an expert turns {} into {}",
            Dims(inputs.shape()),
            Dims(outputs.shape())
        );
        for (row, choice) in assigned.iter().enumerate() {
            copy(&outputs, row * width, &mut result, (local * rows + choice.token) * width, width)?;
        }
    }
    result.cast_on_device(dtype)
}

//! Running the program: the prompt once, and then one token at a time.

use anyhow::{Context, Result, ensure};
use ttnn_runtime::{DType, MeshTensor, Plan, Planner, Tensor, TensorFile};

use crate::Program;
use crate::weights::weights;

/// The two planned functions, and what stays on the mesh between their runs.
pub struct Session<'a> {
    program: &'a Program,
    prefill: Plan<'a>,
    decode: Plan<'a>,
    /// The weights and the caches, which come first among the arguments.
    state: Vec<MeshTensor>,
    /// Tokens in the caches.
    position: usize,
}

impl<'a> Session<'a> {
    /// Plans `program`, and shares the weights of `checkpoint` out among its chips.
    pub fn new(program: &'a Program, checkpoint: &TensorFile) -> Result<Self> {
        let Program { ctx, module, config, sizes } = program;
        let plan = |entry| Planner::new(ctx, *module).entry(entry).plan();
        let loaded = weights(config).into_iter().map(|weight| weight.load(checkpoint, sizes.chips));
        let mut state = loaded.collect::<Result<Vec<_>>>()?;
        for _ in 0..2 * config.num_hidden_layers {
            state.push(Tensor::zeros(DType::Bf16, &program.cache_shape())?.into());
        }
        Ok(Self { program, prefill: plan("prefill")?, decode: plan("decode")?, state, position: 0 })
    }

    /// Starts a sequence with `prompt`, and gives the logits of the next token.
    pub fn prefill(&mut self, prompt: &[u32]) -> Result<Vec<f32>> {
        self.position = 0;
        let inputs = self.inputs(prompt)?;
        let logits = run(&mut self.prefill, &mut self.state, inputs)?;
        self.position = prompt.len();
        Ok(logits)
    }

    /// Appends `token` to the sequence, and gives the logits of the next.
    pub fn decode(&mut self, token: u32) -> Result<Vec<f32>> {
        ensure!(self.position < self.program.sizes.context, "the cache is full, at {} tokens", self.position);
        let mut inputs = self.inputs(&[token])?;
        inputs.push(Tensor::from_slice(&[1], &[self.position as i32])?);
        let logits = run(&mut self.decode, &mut self.state, inputs)?;
        self.position += 1;
        Ok(logits)
    }

    /// The next `tokens`, and the cosines and sines of their positions.
    fn inputs(&self, tokens: &[u32]) -> Result<Vec<Tensor>> {
        let config = &self.program.config;
        let count = tokens.len();
        let size = config.head_size();
        let pairs = config.head_size() / 2;
        let table = |wave: fn(f64) -> f64| {
            let entry = |index: usize| {
                let frequency = config.rope_theta.powf(-((index % pairs) as f64) / pairs as f64);
                wave((self.position + index / size) as f64 * frequency) as f32
            };
            Tensor::from_slice(&[1, 1, count, size], &(0..count * size).map(entry).collect::<Vec<_>>())
        };
        Ok(vec![Tensor::from_slice(&[1, count], tokens)?, table(f64::cos)?, table(f64::sin)?])
    }
}

fn run(plan: &mut Plan<'_>, state: &mut Vec<MeshTensor>, inputs: Vec<Tensor>) -> Result<Vec<f32>> {
    let kept = state.len();
    state.extend(inputs.into_iter().map(MeshTensor::from));
    let results = plan.run(state);
    state.truncate(kept);
    Ok(results?[0].shard(0).context("the first chip has no logits")?.to_f32_vec()?)
}

/// The token with the highest logit.
pub fn likeliest(logits: &[f32]) -> u32 {
    let first_highest = |best: (u32, f32), (token, &logit)| if logit > best.1 { (token, logit) } else { best };
    (0..).zip(logits).fold((0, f32::NEG_INFINITY), first_highest).0
}

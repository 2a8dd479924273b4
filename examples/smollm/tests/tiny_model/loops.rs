//! The model in plain loops and f32, with no cache and no sharding.

use std::collections::HashMap;

use smollm::Config;
use ttnn_runtime::Tensor;

type Row = Vec<f32>;

pub(crate) struct Loops<'a> {
    pub config: &'a Config,
    pub weights: &'a HashMap<String, Tensor>,
}

impl Loops<'_> {
    /// The logits after each of `tokens`.
    pub(crate) fn logits(&self, tokens: &[u32]) -> Vec<Row> {
        let table = self.weight("embed_tokens");
        let width = self.config.hidden_size;
        let mut stream: Vec<Row> =
            tokens.iter().map(|&token| table[token as usize * width..][..width].into()).collect();
        for layer in 0..self.config.num_hidden_layers {
            let name = |name: &str| format!("layers.{layer}.{name}");
            let normed: Vec<Row> = stream.iter().map(|x| self.norm(x, &name("input_layernorm"))).collect();
            let [mut queries, mut keys, values] = ["q", "k", "v"].map(|letter| {
                normed.iter().map(|x| self.project(x, &name(&format!("self_attn.{letter}_proj")))).collect::<Vec<_>>()
            });
            self.rotate(&mut queries);
            self.rotate(&mut keys);
            for (position, x) in stream.iter_mut().enumerate() {
                let mixed = self.attend(&queries[position], &keys[..=position], &values);
                add(x, &self.project(&mixed, &name("self_attn.o_proj")));

                let normed = self.norm(x, &name("post_attention_layernorm"));
                let [gate, up] = ["mlp.gate_proj", "mlp.up_proj"].map(|matrix| self.project(&normed, &name(matrix)));
                let gated: Row = gate.iter().zip(up).map(|(gate, up)| up * gate / (1.0 + (-gate).exp())).collect();
                add(x, &self.project(&gated, &name("mlp.down_proj")));
            }
        }
        stream.iter().map(|x| self.project(&self.norm(x, "norm"), "embed_tokens")).collect()
    }

    fn weight(&self, name: &str) -> Row {
        self.weights[&format!("model.{name}.weight")].to_f32_vec().unwrap()
    }

    fn project(&self, x: &[f32], name: &str) -> Row {
        self.weight(name).chunks(x.len()).map(|row| dot(row, x)).collect()
    }

    fn norm(&self, x: &[f32], name: &str) -> Row {
        let root = (dot(x, x) / x.len() as f32 + self.config.rms_norm_eps).sqrt();
        x.iter().zip(self.weight(name)).map(|(x, gain)| gain * x / root).collect()
    }

    fn rotate(&self, rows: &mut [Row]) {
        let size = self.config.head_size();
        for (position, row) in rows.iter_mut().enumerate() {
            for head in row.chunks_mut(size) {
                for low in 0..size / 2 {
                    let wavelength = (self.config.rope_theta as f32).powf(2.0 * low as f32 / size as f32);
                    let ((sin, cos), high) = ((position as f32 / wavelength).sin_cos(), low + size / 2);
                    (head[low], head[high]) = (head[low] * cos - head[high] * sin, head[high] * cos + head[low] * sin);
                }
            }
        }
    }

    fn attend(&self, query: &[f32], keys: &[Row], values: &[Row]) -> Row {
        let size = self.config.head_size();
        let group = self.config.num_attention_heads / self.config.num_key_value_heads;
        let mut mixed = Vec::new();
        for (head, query) in query.chunks(size).enumerate() {
            let start = head / group * size;
            let odds: Row = keys.iter().map(|key| (dot(query, &key[start..]) / (size as f32).sqrt()).exp()).collect();
            let weighted =
                |column| odds.iter().zip(values).map(|(odds, value)| odds * value[start + column]).sum::<f32>();
            mixed.extend((0..size).map(|column| weighted(column) / odds.iter().sum::<f32>()));
        }
        mixed
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f32], part: &[f32]) {
    for (sum, part) in sum.iter_mut().zip(part) {
        *sum += part;
    }
}

//! The model's `config.json`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The shape of the model. The names are those of `config.json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    /// The width of the residual stream.
    pub hidden_size: usize,
    /// The width inside a feed-forward block.
    pub intermediate_size: usize,
    /// Decoder layers.
    pub num_hidden_layers: usize,
    /// Heads of the queries.
    pub num_attention_heads: usize,
    /// Heads of the keys and values.
    pub num_key_value_heads: usize,
    /// Distinct tokens.
    pub vocab_size: usize,
    /// The longest sequence that it was trained for.
    pub max_position_embeddings: usize,
    /// What each norm adds to the mean square.
    pub rms_norm_eps: f32,
    /// The base of the rotary embedding's wavelengths.
    pub rope_theta: f64,
    /// The token that ends an answer.
    pub eos_token_id: u32,
}

impl Config {
    /// Reads `config.json`, and refuses a model that [`Program`](crate::Program) would compute wrongly.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let json: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
            ensure!(json["model_type"] == "llama", "`model_type` is {}, not \"llama\"", json["model_type"]);
            ensure!(json["hidden_act"] == "silu", "`hidden_act` is {}, not \"silu\"", json["hidden_act"]);
            ensure!(json["tie_word_embeddings"] == true, "only models with `tie_word_embeddings` are supported");
            for key in ["rope_scaling", "rope_interleaved", "attention_bias", "mlp_bias"] {
                ensure!(json[key].is_null() || json[key] == false, "`{key}` is not supported");
            }
            Ok(serde_json::from_value(json)?)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// The width of one head.
    pub fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    /// Fails unless each of `chips` chips can take an equal share.
    pub(crate) fn check_split(&self, chips: usize) -> Result<()> {
        let split = [
            ("attention heads", self.num_attention_heads),
            ("key-value heads", self.num_key_value_heads),
            ("feed-forward columns", self.intermediate_size),
            ("tokens in its vocabulary", self.vocab_size),
        ];
        for (what, count) in split {
            ensure!(
                count > 0 && count.is_multiple_of(chips),
                "the model's {count} {what} do not split over {chips} chips"
            );
        }
        Ok(())
    }
}

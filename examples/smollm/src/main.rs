//! Answers a prompt with SmolLM2, on an emulated mesh.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use smollm::{Config, Program, Session, Sizes, likeliest};
use tokenizers::Tokenizer;
use ttnn_runtime::{Tensor, TensorFile};

const OWNER: &str = "HuggingFaceTB";
const MODEL: &str = "SmolLM2-135M-Instruct";
/// What the model's chat template supplies when a conversation has no system message.
const SYSTEM_MESSAGE: &str = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";

/// Answers a prompt with SmolLM2-135M-Instruct, on an emulated mesh.
#[derive(Parser)]
struct Arguments {
    /// What to ask
    prompt: String,

    /// A folder with config.json, tokenizer.json and model.safetensors [default: download them]
    #[arg(long, value_name = "FOLDER")]
    model: Option<PathBuf>,

    /// Chips in the mesh's one row: 1 or 3
    #[arg(long, value_name = "N", default_value_t = 3)]
    chips: usize,

    /// The most tokens in the answer
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    tokens: u32,

    /// Go on past the end of the answer, so that a timing always has --tokens tokens
    #[arg(long)]
    keep_going: bool,

    /// Write the program to this file, as MLIR text
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Write the tokens and the logits of each step to this safetensors file, for reference.py
    #[arg(long, value_name = "FILE")]
    logits: Option<PathBuf>,
}

impl Arguments {
    fn model_file(&self, name: &str) -> Result<PathBuf> {
        self.model.as_ref().map_or_else(|| download(name), |folder| Ok(folder.join(name)))
    }
}

#[cfg(feature = "hub")]
fn download(name: &str) -> Result<PathBuf> {
    eprintln!("getting {name} from the hub or its cache");
    let file = hf_hub::HFClientSync::new()?.model(OWNER, MODEL).download_file().filename(name).send();
    file.with_context(|| format!("cannot download {name} of {OWNER}/{MODEL}"))
}

#[cfg(not(feature = "hub"))]
fn download(_name: &str) -> Result<PathBuf> {
    anyhow::bail!(
        "give a folder that holds {OWNER}/{MODEL} with --model, or build with `--features hub` to download it"
    )
}

/// A conversation of one question in ChatML, up to where the answer starts.
fn chat(question: &str) -> String {
    format!(
        "<|im_start|>system\n{SYSTEM_MESSAGE}<|im_end|>\n<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
    )
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let config = Config::read(&arguments.model_file("config.json")?)?;
    let path = arguments.model_file("tokenizer.json")?;
    let tokenizer = Tokenizer::from_file(&path).map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()))?;
    let mut tokens =
        tokenizer.encode(chat(&arguments.prompt), false).map_err(anyhow::Error::from_boxed)?.get_ids().to_vec();

    let sizes =
        Sizes { chips: arguments.chips, prompt: tokens.len(), context: tokens.len() + arguments.tokens as usize };
    let program = Program::build(&config, sizes)?;
    if let Some(path) = &arguments.save {
        program.save(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let mut session = Session::new(&program, &TensorFile::open(arguments.model_file("model.safetensors")?)?)?;

    let started = Instant::now();
    let mut logits = session.prefill(&tokens)?;
    let prefill_time = started.elapsed();
    let mut text = tokenizer.decode_stream(true);
    let mut out = std::io::stdout();
    let mut all_logits = Vec::new();
    let started = Instant::now();
    loop {
        let token = likeliest(&logits);
        tokens.push(token);
        if arguments.logits.is_some() {
            all_logits.extend(logits);
        }
        // A character may take several tokens, and comes out with its last.
        out.write_all(text.step(token).map_err(anyhow::Error::from_boxed)?.unwrap_or_default().as_bytes())?;
        out.flush()?;
        if tokens.len() == sizes.context || (token == config.eos_token_id && !arguments.keep_going) {
            break;
        }
        logits = session.decode(token)?;
    }
    let decode_time = started.elapsed();
    let answer = tokens.len() - sizes.prompt;
    writeln!(out)?;
    eprintln!("prefill: {} tokens in {prefill_time:.2?}, on a 1x{} mesh", sizes.prompt, sizes.chips);
    if let steps @ 1.. = answer - 1 {
        eprintln!("decode: {steps} tokens, {:.1} tokens a second", steps as f64 / decode_time.as_secs_f64());
    }

    if let Some(path) = &arguments.logits {
        let logits = Tensor::from_slice(&[answer, config.vocab_size], &all_logits)?;
        let tokens = Tensor::from_slice(&[tokens.len()], &tokens)?;
        TensorFile::write(path, [("tokens", &tokens), ("logits", &logits)])?;
    }
    Ok(())
}

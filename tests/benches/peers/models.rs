//! Whole models, beside PyTorch and `transformers`. `TTNN_PYTHON` names an interpreter that has both.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use smollm::{Config, Program, Session, Sizes, likeliest};
use ttnn_runtime::TensorFile;
use ttnn_tests::cpp::run;

use crate::machine::Probe;
use crate::{TTNN, corpus, table, workspace};

const MODELS: [&str; 7] = [
    "resnet50_xla",
    "yolo_v8",
    "bert_encoder_layer",
    "vit_vision_layer",
    "llama_3_2_1b_decode_layer",
    "qwen_3_0_6b_prefill_layer",
    "llama_3_2_3b_tp_decode_two_layers",
];
/// PyTorch's type and the threads of both sides. Without bf16 instructions, f32 is the quicker peer by far.
const SETTINGS: [(&str, usize); 3] = [("bf16", 1), ("bf16", 2), ("f32", 2)];
/// The sides take this many turns and the quickest of each counts, so that a busy spell decides no ratio.
const ROUNDS: usize = 3;

const SMOLLM: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const ANSWER_TOKENS: usize = 128;

/// The interpreter, if it can import `module`.
fn python(module: &str) -> Option<impl Fn() -> Command + use<>> {
    let interpreter = std::env::var_os("TTNN_PYTHON").unwrap_or("python3".into());
    let python = move || {
        let mut command = Command::new(&interpreter);
        command.arg("-B");
        command
    };
    let has_it = python().args(["-c", &format!("import {module}")]).output().is_ok_and(|done| done.status.success());
    if !has_it {
        eprintln!("skipped: set TTNN_PYTHON to a Python that has {module}");
    }
    has_it.then_some(python)
}

/// The word that follows `label` in `output`.
fn word_after<'a>(output: &'a str, label: &str) -> &'a str {
    let word = output.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
    word.unwrap_or_else(|| panic!("nothing follows '{label}' in:\n{output}"))
}

fn steady_seconds(program: &Path, inputs: &Path, threads: usize) -> f64 {
    let mut command = Command::new(TTNN);
    command.arg("run").arg(program).arg("--inputs").arg(inputs);
    let output = run(command.args(["--repeat", "4", "--threads", &threads.to_string()]));
    let time = word_after(&output, "steady run:");
    time.strip_suffix("ms").map_or_else(|| time.trim_end_matches('s').parse(), |ms| format!("{ms}e-3").parse()).unwrap()
}

pub fn against_pytorch() {
    let Some(python) = python("torch") else { return };
    let corpus = corpus();
    let folder = tempfile::tempdir().unwrap();
    let inputs = folder.path().join("inputs.safetensors");
    // For each setting, the products of our times and of the peer's, and whether all the peer's runs finished.
    let mut totals = SETTINGS.map(|_| (1.0, 1.0, true));
    for model in MODELS {
        let file = |extension| corpus.join(format!("models/{model}.{extension}"));
        let mut peer = python();
        peer.env("PYTHONPATH", corpus.join("../tools")).arg(workspace().join("tests/benches/peers/pytorch.py"));
        peer.arg(file("ttir.mlir")).arg(&inputs).args(SETTINGS.map(|(kind, threads)| format!("{kind}:{threads}")));
        let mut best = SETTINGS.map(|_| (f64::INFINITY, f64::INFINITY, false));
        for _ in 0..ROUNDS {
            let lines = run(&mut peer);
            let ours = [1, 2].map(|threads| steady_seconds(&file("mlir"), &inputs, threads));
            for ((line, (_, threads)), best) in lines.lines().zip(SETTINGS).zip(&mut best) {
                let (seconds, finished) = line.split_once(' ').unwrap();
                *best =
                    (best.0.min(ours[threads - 1]), best.1.min(seconds.parse().unwrap()), best.2 || finished == "True");
            }
            if best.iter().any(|&(.., finished)| !finished) {
                break;
            }
        }
        for ((times, setting), total) in best.into_iter().zip(SETTINGS).zip(&mut totals) {
            row(&format!("`{model}`"), setting, times);
            *total = (total.0 * times.0, total.1 * times.1, total.2 && times.2);
        }
    }
    let mean = |product: f64| product.powf((MODELS.len() as f64).recip());
    for (setting, (ours, theirs, finished)) in SETTINGS.into_iter().zip(totals) {
        row("Geometric mean of the seven", setting, (mean(ours), mean(theirs), finished));
    }
}

fn row(work: &str, (kind, threads): (&str, usize), (ours, theirs, finished): (f64, f64, bool)) {
    let work = format!("{work}, {threads} thread{}", if threads == 1 { "" } else { "s" });
    let peer = format!("PyTorch, {kind}{}", if finished { "" } else { " (stopped early: a lower bound)" });
    table::cost(&work, &peer, "s", ours, theirs);
}

/// Greedy decoding on one chip and all cores, after a prompt of `prompt` tokens.
fn tokens_a_second(model: &Path, prompt: usize) -> f64 {
    let config = Config::read(&model.join("config.json")).unwrap();
    let program = Program::build(&config, Sizes { chips: 1, prompt, context: prompt + ANSWER_TOKENS }).unwrap();
    let mut session = Session::new(&program, &TensorFile::open(model.join("model.safetensors")).unwrap()).unwrap();
    // The time does not depend on which tokens these are.
    let mut logits = session.prefill(&(1..=prompt as u32).collect::<Vec<_>>()).unwrap();
    let started = Instant::now();
    for _ in 1..ANSWER_TOKENS {
        logits = session.decode(likeliest(&logits)).unwrap();
    }
    (ANSWER_TOKENS - 1) as f64 / started.elapsed().as_secs_f64()
}

pub fn against_transformers() {
    let Some(python) = python("transformers") else { return };
    let fetch = format!(
        "import huggingface_hub as hub\nfor name in 'config.json', 'model.safetensors': print(hub.hf_hub_download('{SMOLLM}', name))"
    );
    let files = run(python().args(["-c", &fetch]));
    let model = Path::new(files.lines().next().unwrap()).parent().unwrap();
    let mut quickest = 0f64;
    for dtype in ["float32", "bfloat16"] {
        let mut peer = python();
        peer.arg(workspace().join("examples/smollm/reference.py")).args(["time", "What is a compiler?"]);
        let output = run(peer.args(["--dtype", dtype, "--tokens", &ANSWER_TOKENS.to_string()]));
        let ours = tokens_a_second(model, word_after(&output, "prefill:").parse().unwrap());
        let theirs = word_after(&output, "tokens,").parse().unwrap();
        table::multiple("SmolLM2 decoding, one chip", &format!("`transformers`, {dtype}"), "tokens/s", ours, theirs);
        quickest = quickest.max(ours);
    }
    // Each token reads every weight once.
    let bytes = std::fs::metadata(model.join("model.safetensors")).unwrap().len();
    let bandwidth = Probe::build().bandwidth(bytes);
    let ours = quickest * bytes as f64;
    table::multiple("SmolLM2 decoding: weights read", "memory bandwidth", "GB/s", ours / 1e9, bandwidth / 1e9);
}

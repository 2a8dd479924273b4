//! A random model with SmolLM2's heads and a fraction of its size.

mod loops;

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use smollm::{Config, Program, Session, Sizes, likeliest};
use tempfile::TempDir;
use ttnn_ir::Context;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_runtime::{Comparison, DType, Planner, Purpose, Tensor, TensorFile};

use self::loops::Loops;

const CONFIG: &str = r#"{
    "model_type": "llama", "hidden_act": "silu", "tie_word_embeddings": true, "rope_scaling": null,
    "hidden_size": 72, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 9,
    "num_key_value_heads": 3, "vocab_size": 48, "max_position_embeddings": 64, "rms_norm_eps": 1e-05,
    "rope_theta": 100, "eos_token_id": 2
}"#;
const TOKENS: [u32; 9] = [1, 40, 7, 7, 23, 47, 0, 16, 31];
const SIZES: Sizes = Sizes { chips: 3, prompt: 5, context: TOKENS.len() };

fn read_config(text: &str) -> anyhow::Result<Config> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    Config::read(file.path())
}

struct Model {
    config: Config,
    weights: HashMap<String, Tensor>,
    folder: TempDir,
}

impl Model {
    fn random() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(7);
        let mut weights = HashMap::new();
        let mut draw = |name: &str, shape: &[usize]| {
            let (centre, radius) =
                if let [_, inputs] = *shape { (0.0, 2.0 / (inputs as f32).sqrt()) } else { (1.0, 0.5) };
            let count = shape.iter().product();
            let values: Vec<f32> = (0..count).map(|_| centre + random.random_range(-radius..radius)).collect();
            weights.insert(format!("model.{name}.weight"), Tensor::from_f32(DType::Bf16, shape, &values).unwrap());
        };
        draw("embed_tokens", &[48, 72]);
        draw("norm", &[72]);
        for layer in 0..2 {
            let shapes: [(&str, &[usize]); 9] = [
                ("input_layernorm", &[72]),
                ("self_attn.q_proj", &[72, 72]),
                ("self_attn.k_proj", &[24, 72]),
                ("self_attn.v_proj", &[24, 72]),
                ("self_attn.o_proj", &[72, 72]),
                ("post_attention_layernorm", &[72]),
                ("mlp.gate_proj", &[96, 72]),
                ("mlp.up_proj", &[96, 72]),
                ("mlp.down_proj", &[72, 96]),
            ];
            for (name, shape) in &shapes {
                draw(&format!("layers.{layer}.{name}"), shape);
            }
        }
        let folder = tempfile::tempdir().unwrap();
        TensorFile::write(folder.path().join("model.safetensors"), &weights).unwrap();
        Self { config: read_config(CONFIG).unwrap(), weights, folder }
    }

    fn checkpoint(&self) -> TensorFile {
        TensorFile::open(self.folder.path().join("model.safetensors")).unwrap()
    }
}

#[track_caller]
fn assert_fails<T>(outcome: anyhow::Result<T>, cause: &str) {
    let message = format!("{:#}", outcome.err().expect("it should fail"));
    assert!(message.contains(cause), "{message}");
}

#[test]
fn both_meshes_agree_with_plain_loops() {
    let model = Model::random();
    let expected = Loops { config: &model.config, weights: &model.weights }.logits(&TOKENS);
    for chips in [1, 3] {
        let program = Program::build(&model.config, Sizes { chips, ..SIZES }).unwrap();
        let mut session = Session::new(&program, &model.checkpoint()).unwrap();
        let (prompt, rest) = TOKENS.split_at(SIZES.prompt);
        let mut steps = vec![session.prefill(prompt).unwrap()];
        steps.extend(rest.iter().map(|&token| session.decode(token).unwrap()));
        for (step, (actual, expected)) in steps.iter().zip(&expected[SIZES.prompt - 1..]).enumerate() {
            let [actual, expected] = [actual, expected].map(|logits| Tensor::from_slice(&[48], logits).unwrap());
            let comparison = Comparison::of(&actual, &expected).unwrap();
            assert!(comparison.relative_error < 0.03, "step {step} on {chips} chips: {comparison}");
        }
        assert_fails(session.decode(0), "the cache is full");

        assert_eq!(session.prefill(prompt).unwrap(), steps[0]);
        assert_eq!(session.decode(rest[0]).unwrap(), steps[1], "the last sequence is still in the cache");
    }
}

#[test]
fn the_saved_program_runs_and_frees_all_but_its_result() {
    let model = Model::random();
    let path = model.folder.path().join("tiny.mlir");
    Program::build(&model.config, SIZES).unwrap().save(&path).unwrap();

    let mut ctx = Context::new();
    ctx.register::<ttnn_ops::ttnn::Ttnn>();
    let module =
        parse(&mut ctx, &std::fs::read_to_string(path).unwrap(), &ParseOptions::new("tiny.mlir")).unwrap().module;
    for entry in ["prefill", "decode"] {
        let mut plan = Planner::new(&ctx, module).entry(entry).record(true).plan().unwrap();
        plan.run(&mut plan.seeded_arguments().unwrap()).unwrap();
        assert_eq!((plan.mesh().columns(), plan.profile().links().len()), (3, 4));
        let values = plan.profile().buffers().iter().filter(|buffer| buffer.purpose == Purpose::Value);
        let made = values.filter(|buffer| buffer.allocated_by.is_some());
        assert_eq!(made.filter(|buffer| buffer.freed_by.is_none()).count(), 1);
    }
}

#[test]
fn what_it_cannot_compute_is_refused() {
    let model = Model::random();
    assert_fails(read_config(&CONFIG.replace("null", r#"{"factor": 8}"#)), "`rope_scaling` is not supported");
    assert_fails(read_config(&CONFIG.replace("llama", "gpt2")), "\"gpt2\"");
    for chips in [0, 2, 9] {
        assert_fails(
            Program::build(&model.config, Sizes { chips, ..SIZES }),
            &format!("do not split over {chips} chips"),
        );
    }
    assert_fails(Program::build(&model.config, Sizes { context: 65, ..SIZES }), "the model's limit is 64");

    let wider = Program::build(&Config { intermediate_size: 192, ..model.config.clone() }, SIZES).unwrap();
    assert_fails(Session::new(&wider, &model.checkpoint()), "`model.layers.0.mlp.gate_proj.weight` is [96, 72]");
}

#[test]
fn the_first_of_equal_logits_wins() {
    assert_eq!(likeliest(&[-3.0, 2.0, 2.0, 1.0]), 1);
}

//! Spoiled programs are refused here where `mlir-opt` refuses them, and only there.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ir::builtin::DictionaryAttr;
use ttnn_ir::prelude::*;
use ttnn_ir::text::parse_type;
use ttnn_tests::standard::{parse, print, try_mlir_opt};

const DIALECTS: [&str; 10] = ["affine", "arith", "cf", "index", "llvm", "math", "memref", "scf", "tensor", "ub"];
const TYPES: [&str; 13] = [
    "i1",
    "i8",
    "i32",
    "i64",
    "si32",
    "index",
    "f32",
    "f64",
    "vector<4xf32>",
    "tensor<4xf32>",
    "tensor<?x?xi32>",
    "memref<?xf32>",
    "!llvm.ptr",
];
/// Every second program is enough to see a gap of a percent.
const STRIDE: usize = 2;

/// Changes one op of a standard dialect, and says how.
fn spoil(ctx: &mut Context, module: Operation, random: &mut ChaCha8Rng) -> Option<String> {
    let is_standard = |op: &Operation| op.info(ctx).is_some_and(|info| DIALECTS.contains(&info.dialect()));
    let ops: Vec<Operation> = module.walk(ctx).filter(is_standard).collect();
    let op = *ops.choose(random)?;
    let name = op.name(ctx).to_owned();
    match random.random_range(0..4) {
        0 => {
            let properties = op.properties_attr(ctx)?.cast::<DictionaryAttr>(ctx)?;
            let property = properties.value(ctx).choose(random)?.name.value(ctx).to_owned();
            op.remove_attr(ctx, &property);
            Some(format!("{name} without '{property}'"))
        }
        1 => {
            let mut operands = op.operands(ctx).to_vec();
            let index = (!operands.is_empty()).then(|| random.random_range(0..operands.len()))?;
            operands.remove(index);
            op.set_operands(ctx, &operands);
            Some(format!("{name} without operand {index}"))
        }
        _ => {
            let value = *[op.operands(ctx), op.results(ctx)].concat().choose(random)?;
            let old = value.ty(ctx).display(ctx).to_string();
            let new = other_type(&old, random);
            let ty = parse_type(ctx, &new).ok().filter(|&ty| ty != value.ty(ctx))?;
            value.set_type(ctx, ty);
            Some(format!("{name} with {new} for {old}"))
        }
    }
}

/// A shaped type mostly gets another size, rank or element, which asks more of a verifier than another kind does.
fn other_type(old: &str, random: &mut ChaCha8Rng) -> String {
    let edits = [("<", "<3"), ("<", "<3x"), ("?", "5"), ("f32", "f64"), ("i32", "i16"), ("i64", "i16")];
    let fitting: Vec<_> = edits.iter().filter(|edit| old.contains('<') && old.contains(edit.0)).collect();
    match fitting.choose(random) {
        Some((from, to)) if random.random_bool(0.8) => old.replacen(from, to, 1),
        _ => TYPES.choose(random).unwrap().to_string(),
    }
}

/// `None` if nothing was compared, and otherwise the disagreement, if there is one.
fn compare(seed: usize, line: &str) -> Option<(bool, Option<String>)> {
    let case: serde_json::Value = serde_json::from_str(line).unwrap();
    let (mut ctx, module) = parse(case["generic"].as_str().unwrap()).ok()?;
    let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
    let change = (0..10).find_map(|_| spoil(&mut ctx, module, &mut random))?;
    let spoiled = print(&ctx, module, true);
    let ours = parse(&spoiled).map(|(ctx, module)| print(&ctx, module, false));
    let theirs = try_mlir_opt(spoiled.as_bytes(), &[]);
    // A crash is no verdict.
    let accepts = theirs.status.code().filter(|code| [0, 1].contains(code))? == 0;
    let reason = match ours {
        Ok(_) if !accepts => String::from_utf8_lossy(&theirs.stderr).lines().next().map(|line| format!("MLIR: {line}")),
        Err(error) if accepts => Some(format!("ours: {}", error.message())),
        _ => None,
    };
    Some((accepts, reason.map(|reason| format!("{}: {change}: {reason}", case["name"]))))
}

#[test]
#[ignore = "needs the corpus and mlir-opt"]
fn verdicts_agree_with_mlir() {
    let corpus = std::fs::read_to_string(ttnn_tests::corpus().join("standard.jsonl")).unwrap();
    let first = std::env::var("TTNN_SEED").map_or(0, |seed| seed.parse().unwrap());
    let cases = corpus.lines().enumerate().skip(first % STRIDE).step_by(STRIDE);
    let verdicts: Vec<_> = cases.filter_map(|(index, line)| compare(first * 10_000 + index, line)).collect();
    let refused = verdicts.iter().filter(|(accepts, _)| !accepts).count();
    let disagreements: Vec<&str> = verdicts.iter().filter_map(|(_, reason)| reason.as_deref()).collect();
    println!("{}", disagreements.join("\n"));
    println!(
        "{} spoiled programs, {refused} refused by MLIR, {} judged otherwise here",
        verdicts.len(),
        disagreements.len()
    );
    assert!(refused >= 500, "too few were compared");
    assert!(disagreements.len() * 50 <= verdicts.len(), "under 98% agree");
}

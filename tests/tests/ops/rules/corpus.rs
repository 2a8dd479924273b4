//! The rules are strict, but must take whatever the compiler emits.

use std::collections::BTreeMap;

use ttnn_ir::Context;
use ttnn_ir::func::FuncOp;
use ttnn_ir::text::ParseOptions;
use ttnn_ops::{mesh_shape, rules, upgrade};

#[test]
#[ignore = "needs the corpus"]
fn compiled_programs_obey_the_rules() {
    // The sources of these declare shapes that their mesh cannot give.
    let excluded = std::fs::read_to_string(ttnn_tests::corpus().join("excluded.tsv")).unwrap();
    let wrong = excluded.lines().filter(|line| line.contains("computed shape"));
    let wrong: Vec<_> = wrong.map(|line| line.split('\t').nth(1).unwrap()).collect();

    let mut refusals = BTreeMap::new();
    let mut checked = 0;
    for folder in ["ops", "models", "field"] {
        for entry in std::fs::read_dir(ttnn_tests::corpus().join(folder)).unwrap() {
            let path = entry.unwrap().path().display().to_string();
            let is_wrong = wrong.iter().any(|name| path.ends_with(&format!("/{name}.mlir")));
            if !path.ends_with(".mlir") || path.ends_with(".ttir.mlir") || is_wrong {
                continue;
            }
            let mut ctx = Context::new();
            let text = std::fs::read_to_string(&path).unwrap();
            let module = upgrade::parse(&mut ctx, &text, &ParseOptions::new(&path)).unwrap().parsed.module;
            for function in module.walk_ops::<FuncOp>(&ctx).map(|function| function.into()) {
                let mesh = mesh_shape(&ctx, function).unwrap().unwrap_or([1, 1]).map(|size| size as usize);
                for op in function.walk(&ctx) {
                    checked += 1;
                    if let Err(error) = rules::check(&ctx, op, mesh) {
                        refusals.insert(op.name(&ctx).to_owned(), error.for_op(&ctx, op).to_string());
                    }
                }
            }
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
    assert!(checked > 10_000, "{checked}");
}

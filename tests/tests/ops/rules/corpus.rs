//! The rules are strict, but must take whatever the compiler emits.

use std::collections::BTreeMap;

use ttnn_ir::Context;
use ttnn_ir::func::FuncOp;
use ttnn_ir::text::ParseOptions;
use ttnn_ops::{mesh_shape, rules, upgrade};

const MESH_ATTRIBUTES: [&str; 4] = ["cluster_axis", "shard_dims", "replica_groups", "source_target_pairs"];

#[test]
#[ignore = "needs the corpus"]
fn compiled_programs_and_their_sources_obey_the_rules() {
    // The sources of these declare shapes that their mesh cannot give.
    let excluded = std::fs::read_to_string(ttnn_tests::corpus().join("excluded.tsv")).unwrap();
    let wrong = excluded.lines().filter(|line| line.contains("computed shape"));
    let wrong: Vec<_> = wrong.map(|line| line.split('\t').nth(1).unwrap()).collect();

    let mut refusals = BTreeMap::new();
    let mut checked = 0;
    for folder in ["ops", "models", "field", "exports/group_norm/irs", "exports/group_norm_composite/irs"] {
        for entry in std::fs::read_dir(ttnn_tests::corpus().join(folder)).unwrap() {
            let path = entry.unwrap().path().display().to_string();
            let is_wrong = wrong.iter().any(|name| path.contains(&format!("/{name}.")));
            if !path.ends_with(".mlir") || path.contains("hlo_") {
                continue;
            }
            let mut ctx = Context::new();
            let text = std::fs::read_to_string(&path).unwrap();
            let module = match upgrade::parse(&mut ctx, &text, &ParseOptions::new(&path)) {
                Ok(upgraded) => upgraded.parsed.module,
                Err(error) => {
                    refusals.insert(path, error.to_string());
                    continue;
                }
            };
            for function in module.walk_ops::<FuncOp>(&ctx).map(|function| function.into()) {
                let declared = mesh_shape(&ctx, function).unwrap();
                let mesh = declared.unwrap_or([1, 1]).map(|size| size as usize);
                for op in function.walk(&ctx) {
                    checked += 1;
                    // Some sources name their mesh only in a comment.
                    let lacks_mesh =
                        declared.is_none() && MESH_ATTRIBUTES.iter().any(|name| op.attr(&ctx, name).is_some());
                    if !is_wrong
                        && !lacks_mesh
                        && let Err(error) = rules::check(&ctx, op, mesh)
                    {
                        refusals.insert(op.name(&ctx).to_owned(), error.for_op(&ctx, op).to_string());
                    }
                }
            }
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
    assert!(checked > 10_000, "{checked}");
}

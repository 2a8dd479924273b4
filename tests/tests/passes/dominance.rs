//! Dominance, against its definition.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ir::analysis::Dominance;
use ttnn_ir::prelude::*;

use crate::dialect::*;

/// Whether a path leads from the entry to `goal` without passing `avoided`.
fn reaches(ctx: &Context, entry: Block, goal: Block, avoided: Option<Block>) -> bool {
    let mut seen = Vec::from_iter(avoided);
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(block.successors(ctx));
        }
    }
    Some(goal) != avoided && seen.contains(&goal)
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut ctx = context();
    for _ in 0..200 {
        let region = Region::new(&mut ctx);
        let blocks: Vec<Block> = (0..rng.random_range(2..14)).map(|_| region.add_block(&mut ctx)).collect();
        for &block in &blocks {
            let count = rng.random_range(1..3);
            let targets = (0..count).map(|_| blocks[rng.random_range(1..blocks.len())]).collect();
            Fork { targets }.build(&mut Builder::at_end(&mut ctx, block));
        }
        let mut dominance = Dominance::new();
        for &b in &blocks {
            assert_eq!(dominance.is_reachable(&ctx, b), reaches(&ctx, blocks[0], b, None));
            for &a in &blocks {
                assert_eq!(dominance.block_dominates(&ctx, a, b), !reaches(&ctx, blocks[0], b, Some(a)));
            }
        }
    }
}

#[test]
fn ops_dominate_what_follows_and_what_they_hold() {
    let mut ctx = context();
    let body = "%a = n.add %x, %y : i64  %s = n.scope { n.yield %a : i64 } : i64  n.use %s : i64";
    let module = read(&mut ctx, &function(body));
    let ops: Vec<Operation> = module.walk(&ctx).skip(2).collect();
    let [add, scope, inside, user, _] = ops[..] else { unreachable!() };
    let mut dominance = Dominance::new();
    assert!(dominance.dominates(&ctx, add, inside) && dominance.dominates(&ctx, scope, inside));
    assert!(!dominance.dominates(&ctx, inside, user) && !dominance.dominates(&ctx, user, add));
    let result = scope.results(&ctx)[0];
    assert!(dominance.value_dominates(&ctx, result, user) && !dominance.value_dominates(&ctx, result, inside));
}

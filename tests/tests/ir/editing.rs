//! Moving, erasing and copying ops.

use rand::{Rng, SeedableRng};
use ttnn_ir::IrMapping;
use ttnn_ir::builtin::IndexType;
use ttnn_ir::func::FuncOp;
use ttnn_ir::prelude::*;

use crate::toy::*;

#[test]
fn a_context_can_be_shared_between_threads() {
    let ctx = context();
    let intern = || (0..1000).map(|n| ttnn_ir::builtin::I64Attr::get(&ctx, n)).collect::<Vec<_>>();
    std::thread::scope(|scope| assert_eq!(intern(), scope.spawn(intern).join().unwrap()));
}

#[test]
fn order_and_use_lists_follow_random_edits() {
    let mut ctx = context();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let block = Block::new(&mut ctx);
    let location = Location::unknown(&ctx);
    let ty = IndexType::new(&ctx);
    let values = [(); 3].map(|()| block.add_argument(&mut ctx, ty, location));
    let mut model = vec![YieldOp::build(&mut Builder::at_end(&mut ctx, block), values)];
    for _ in 0..3000 {
        // Most edits fall near the front, so that the gaps between order numbers run out.
        let reach = if rng.random_bool(0.8) { model.len().min(2) } else { model.len() };
        let at = rng.random_range(0..reach);
        let op = model[at];
        let value = values[rng.random_range(0..3)];
        match rng.random_range(0..8) {
            0 if model.len() > 1 => model.remove(at).operation().erase(&mut ctx),
            1 | 2 => op.values_mut(&mut ctx).insert(0, value),
            3 if !op.values(&ctx).is_empty() => _ = op.values_mut(&mut ctx).remove(0),
            4 if rng.random_bool(0.05) => value.replace_all_uses_with(&mut ctx, values[0]),
            _ => model.insert(at, YieldOp::build(&mut Builder::before(&mut ctx, op), [value])),
        }
    }
    let ops: Vec<Operation> = model.into_iter().map(Into::into).collect();
    assert!(block.ops(&ctx).eq(ops.iter().copied()));
    assert!(ops.windows(2).all(|pair| pair[0].is_before(&ctx, pair[1]) && !pair[1].is_before(&ctx, pair[0])));
    for value in values {
        let expected = ops.iter().flat_map(|op| op.operands(&ctx)).filter(|&&operand| operand == value).count();
        assert!(value.uses(&ctx).all(|operand| operand.get(&ctx) == value));
        assert_eq!(value.uses(&ctx).count(), expected);
    }
}

#[test]
fn a_copy_is_whole_and_apart() {
    let mut ctx = context();
    let body = r#""toy.br"(%x)[^next] : (i32) -> ()
        ^next(%y: i32): "other.graph"() <{kept = 1}> ({
            "other.use"(%late, %y) : (i1, i32) -> ()
            %late = "other.define"() {note} : () -> i1
        }) : () -> ()
        return"#;
    let module = function(&mut ctx, body).unwrap();
    let copy = module.duplicate(&mut ctx, &mut IrMapping::new());
    let text = module.display(&ctx).to_string();
    module.erase(&mut ctx);
    copy.verify(&ctx).unwrap();
    assert_eq!(copy.display(&ctx).to_string(), text);
    assert!(text.contains("<{kept = 1 : i64}>"));
}

#[test]
fn building_from_a_definition_copies_its_region() {
    let mut ctx = context();
    let module = function(&mut ctx, "return").unwrap();
    let original: FuncOp = module.walk_ops(&ctx).next().unwrap();
    let again = original.to_def(&ctx).build(&mut Builder::after(&mut ctx, original));
    again.set_sym_name(&mut ctx, "g");
    module.verify(&ctx).unwrap();
    assert_eq!(module.walk(&ctx).count(), 5);
}

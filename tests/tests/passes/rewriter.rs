//! The plain rewriter, and the IR under it.

use ttnn_ir::builtin::IntegerType;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;
use ttnn_ir::{InsertionPoint, Listener, OperationName, OperationState};

use crate::dialect::*;

#[derive(Default)]
struct Log(Vec<String>);

impl Listener for Log {
    fn inserted(&mut self, ctx: &Context, op: Operation) {
        self.0.push(format!("insert {}", op.name(ctx)));
    }

    fn inserted_block(&mut self, _: &Context, _: Block) {
        self.0.push("insert block".into());
    }

    fn modified(&mut self, ctx: &Context, op: Operation) {
        self.0.push(format!("modify {}", op.name(ctx)));
    }

    fn replacing(&mut self, ctx: &Context, old: Value, _: Value) {
        self.0.push(format!("replace {} uses", old.uses(ctx).count()));
    }

    fn erasing(&mut self, ctx: &Context, op: Operation) {
        self.0.push(format!("erase {}", op.name(ctx)));
    }

    fn erasing_block(&mut self, _: &Context, _: Block) {
        self.0.push("erase block".into());
    }
}

fn first<O: Op>(ctx: &Context, module: Operation) -> O {
    module.walk_ops(ctx).next().unwrap()
}

#[test]
fn a_listener_hears_of_each_edit() {
    let mut ctx = context();
    let module = read(&mut ctx, &function("%s = n.scope { n.yield %x : i64 } : i64  n.use %s, %s : i64, i64"));
    let scope: ScopeOp = first(&ctx, module);
    let ty = scope.result(&ctx).ty(&ctx);
    let mut log = Log::default();
    let mut rewriter = Rewriter::before(&mut ctx, scope).with_listener(&mut log);
    let constant = ConstOp::build(&mut rewriter, ty, 1);
    rewriter.replace(scope, [constant]);
    rewriter.modify(constant, |ctx| constant.set_value(ctx, 2));
    UseOp::build(&mut rewriter, [constant]);

    let expected =
        ["insert n.const", "replace 2 uses", "erase n.yield", "erase n.scope", "modify n.const", "insert n.use"];
    assert_eq!(log.0, expected);
    assert_prints_as(&mut ctx, module, &function("%c = n.const 2 : i64  n.use %c : i64  n.use %c, %c : i64, i64"));
}

#[test]
fn a_region_becomes_blocks_and_merges_again() {
    let mut ctx = context();
    let source = function("%s = n.scope { %a = n.add %x, %y : i64  n.yield %a : i64 } : i64  n.use %s : i64");
    let module = read(&mut ctx, &source);
    let scope: ScopeOp = first(&ctx, module);
    let exit: YieldOp = first(&ctx, module);
    let sum = *exit.value(&ctx);
    let head = scope.operation().block(&ctx).unwrap();
    let body = scope.body(&ctx);
    let inner = body.entry_block(&ctx).unwrap();

    let mut rewriter = Rewriter::before(&mut ctx, exit);
    let tail = rewriter.split_block(scope);
    let location = rewriter.location();
    let ty = sum.ty(rewriter.ctx());
    let result = tail.add_argument(rewriter.ctx_mut(), ty, location);
    let leave = BranchOp::build(&mut rewriter, [sum], tail);
    rewriter.erase(exit);
    rewriter.inline_region_before(body, tail);
    rewriter.set_insertion_point(InsertionPoint::End(head));
    let enter = BranchOp::build(&mut rewriter, [sum; 0], inner);
    rewriter.replace(scope, [result]);
    module.verify(&ctx).unwrap();
    let blocks = "n.br ^a  ^a: %a = n.add %x, %y : i64  n.br ^b(%a : i64)  ^b(%s: i64): n.use %s : i64";
    assert_prints_as(&mut ctx, module, &function(blocks));
    assert_eq!(tail.single_predecessor(&ctx), Some(inner));

    let mut log = Log::default();
    let mut rewriter = Rewriter::new(&mut ctx).with_listener(&mut log);
    rewriter.erase(enter);
    rewriter.erase(leave);
    rewriter.merge_blocks(inner, head, &[]);
    rewriter.merge_blocks(tail, head, &[sum]);
    assert_eq!(log.0.iter().filter(|entry| *entry == "erase block").count(), 2);
    assert_prints_as(&mut ctx, module, &function("%a = n.add %x, %y : i64  n.use %a : i64"));
}

#[test]
fn predecessors_follow_every_edit() {
    let mut ctx = context();
    let module = read(&mut ctx, &function("n.fork ^a, ^b, ^b  ^a: n.fork ^b, ^a  ^b:"));
    let forks: Vec<Operation> = module.walk_ops::<ForkOp>(&ctx).map(Into::into).collect();
    let &[a, b, _] = forks[0].successors(&ctx) else { unreachable!() };
    let entry = forks[0].block(&ctx).unwrap();
    let predecessors = |ctx: &Context, block: Block| {
        let mut found: Vec<Block> = block.predecessors(ctx).collect();
        found.sort_by_key(|&block| block != entry);
        found
    };
    assert_eq!(predecessors(&ctx, b), [entry, entry, a]);
    forks[0].set_successor(&mut ctx, 1, a);
    assert_eq!(predecessors(&ctx, b), [entry, a]);
    assert_eq!(predecessors(&ctx, a), [entry, entry, a]);
    forks[0].erase(&mut ctx);
    assert_eq!(b.uses(&ctx).collect::<Vec<_>>(), [(forks[1], 0)]);
    assert_eq!(a.uses(&ctx).collect::<Vec<_>>(), [(forks[1], 1)]);
}

#[test]
fn an_argument_can_go_between_others() {
    let mut ctx = context();
    let block = Block::new(&mut ctx);
    let ty = IntegerType::signless(&ctx, 8);
    let location = Location::unknown(&ctx);
    let last = block.add_argument(&mut ctx, ty, location);
    let first = block.insert_argument(&mut ctx, 0, ty, location);
    let middle = block.insert_argument(&mut ctx, 1, ty, location);
    assert_eq!(block.arguments(&ctx), [first, middle, last]);
    assert_eq!([first, middle, last].map(|argument| argument.index(&ctx)), [0, 1, 2]);
}

#[test]
fn a_region_that_is_given_twice_is_copied_however_many_there_are() {
    let mut ctx = context();
    let mut state = OperationState::new(OperationName::get(&ctx, "other.op"), Location::unknown(&ctx));
    state.regions = (0..12).map(|_| Region::new(&mut ctx)).collect();
    state.regions.push(state.regions[10]);
    let op = state.create(&mut ctx);
    let distinct: std::collections::HashSet<_> = op.regions(&ctx).iter().collect();
    assert_eq!(distinct.len(), 13);
}

#[cfg(debug_assertions)]
#[test]
fn a_handle_from_another_context_is_caught() {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    let source = function("%a = n.add %x, %y : i64");
    let mut home = context();
    let module = read(&mut home, &source);
    let add: AddOp = first(&home, module);
    let value = *add.result(&home);
    let ty = value.ty(&home);
    let block = value.block(&home).unwrap();
    let location = add.operation().location(&home);

    let mut other = context();
    read(&mut other, &source);
    let misuses: [&dyn Fn(&mut Context); 6] = [
        &|ctx| _ = module.name(ctx),
        &|ctx| _ = value.is_used(ctx),
        &|ctx| _ = block.first_op(ctx),
        &|ctx| _ = ty.is::<IntegerType>(ctx),
        &|ctx| _ = location.is_unknown(ctx),
        &|ctx| _ = ConstOp::build(&mut Builder::detached(ctx), ty, 1),
    ];
    for misuse in misuses {
        let panic = catch_unwind(AssertUnwindSafe(|| misuse(&mut other))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"this handle belongs to another context"));
    }
}

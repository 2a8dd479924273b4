//! Open interfaces, rules, annotations, and the hooks that are found without their option.

use ttnn_ir::builtin::{I32Attr, IndexType, IntegerType, StringAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{ParseOptions, parse, parse_type};
use ttnn_ir::traits::{AlwaysSpeculatable, NoMemoryEffect, Pure};
use ttnn_ir::{ConditionallySpeculatable, Effect, EffectOn, Hooks, Speculatability};

trait Size: Send + Sync {
    fn size(&self) -> u32;
}

struct Fixed(u32);

impl Size for Fixed {
    fn size(&self) -> u32 {
        self.0
    }
}

#[derive(Debug, PartialEq)]
enum Place {
    Host,
    Device,
}

trait Consumes: Op {
    const HOOKS: Hooks<Self> = Hooks::<Self>::new()
        .infer(|ctx, _| Ok(vec![IndexType::new(ctx).into()]))
        .verify(|op, ctx| {
            ensure!(op.into().discardable_attrs(ctx).is_empty(), "takes no attributes");
            Ok(())
        })
        .effects(frees_input::<Self>)
        .on_register(|ctx| ctx.attach::<Self, dyn Size>(|_| Box::new(Fixed(7))));
}

fn frees_input<O: Op>(op: O, ctx: &Context) -> Vec<EffectOn> {
    vec![Effect::Free.on(op.into().operands(ctx)[0])]
}

#[derive(OpDef)]
#[ttnn_op(name = "open.take", rules(Consumes), traits(AlwaysSpeculatable), with = 3_u8)]
struct Take {
    #[ttnn_op(with = Place::Device, with = "second")]
    input: Operand,
    #[ttnn_op(with = Place::Host)]
    result: OpResult,
}

impl Consumes for TakeOp {}

#[derive(OpDef)]
#[ttnn_op(name = "open.divide", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))]
struct Divide {
    input: Operand,
    by: I32Attr,
    result: OpResult,
}

impl ConditionallySpeculatable for DivideOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        if self.by(ctx) == 0 { Speculatability::NotSpeculatable } else { Speculatability::Speculatable }
    }
}

impl Verify for DivideOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.by(ctx) < 100, "divides by too much");
        Ok(())
    }
}

impl Fold for DivideOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        (self.by(ctx) == 1).then(|| Folded::Value(self.input(ctx).into()))
    }

    fn fold_in_place(self, ctx: &mut Context) -> bool {
        let Some(inner) = self.input(ctx).defining_op(ctx).and_then(|op| op.cast::<Self>(ctx)) else { return false };
        self.set_by(ctx, self.by(ctx) * inner.by(ctx));
        self.set_input(ctx, inner.input(ctx));
        true
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "open.flip", traits(Pure, Involution))]
struct Flip {
    input: Operand,
    result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "open.scope", traits(RecursivelySpeculatable, RecursiveMemoryEffects, NoTerminator))]
struct Scope {
    body: Region,
}

dialect! {
    Open {
        on_register: |ctx| ctx.attach_to_dialect::<Open, dyn Size>(Box::new(Fixed(4))),
        ops: [TakeOp, DivideOp, FlipOp, ScopeOp],
        name: "open",
    }
}

/// A context, and the argument of an empty block.
fn start() -> (Context, Block, Value) {
    let mut ctx = Context::new();
    ctx.register::<Open>();
    let block = Block::new(&mut ctx);
    let ty = IndexType::new(&ctx);
    let location = Location::unknown(&ctx);
    let argument = block.add_argument(&mut ctx, ty, location);
    (ctx, block, argument)
}

#[test]
fn interfaces_attach_to_ops_types_attributes_and_dialects() {
    let (mut ctx, block, x) = start();
    let index = x.ty(&ctx);
    let flip = FlipOp::build(&mut Builder::at_end(&mut ctx, block), index, x).operation();
    assert!(!flip.implements::<dyn Size>(&ctx));
    ctx.attach::<FlipOp, dyn Size>(|_| Box::new(Fixed(1)));
    assert_eq!(flip.interface::<dyn Size>(&ctx).unwrap().size(), 1);

    assert!(!index.implements::<dyn Size>(&ctx));
    ctx.attach_to_type::<Type, dyn Size>(|_| Box::new(Fixed(8)));
    ctx.attach_to_type::<IntegerType, dyn Size>(|_| Box::new(Fixed(2)));
    assert_eq!(index.interface::<dyn Size>(&ctx).unwrap().size(), 8);
    assert_eq!(parse_type(&ctx, "i16").unwrap().interface::<dyn Size>(&ctx).unwrap().size(), 2);

    ctx.attach_to_attr::<I32Attr, dyn Size>(|_| Box::new(Fixed(3)));
    assert_eq!(Attribute::from(I32Attr::get(&ctx, 0)).interface::<dyn Size>(&ctx).unwrap().size(), 3);
    assert!(!Attribute::from(StringAttr::get(&ctx, "")).implements::<dyn Size>(&ctx));

    assert_eq!(ctx.dialect_interface::<dyn Size>("open").unwrap().size(), 4);
    assert!(ctx.dialect_interface::<dyn Size>("func").is_none());
}

#[test]
fn a_rule_supplies_inference_checks_effects_and_interfaces() {
    let (mut ctx, block, x) = start();
    let take = TakeOp::builder().input(x).infer(&mut Builder::at_end(&mut ctx, block)).unwrap();
    assert!(take.result(&ctx).ty(&ctx).is::<IndexType>(&ctx));
    assert_eq!(take.effects(&ctx), Some(vec![Effect::Free.on(x)]));
    assert_eq!(take.operation().interface::<dyn Size>(&ctx).unwrap().size(), 7);
    let one = I32Attr::get(&ctx, 1);
    take.operation().set_attr(&mut ctx, "extra", one);
    assert!(take.verify_invariants(&ctx).unwrap_err().message().contains("takes no attributes"));
}

#[test]
fn annotations_are_found_by_their_type() {
    let info = TakeOp::INFO;
    assert_eq!(info.operands()[0].annotation(), Some(&Place::Device));
    assert_eq!(info.operands()[0].annotation(), Some(&"second"));
    assert_eq!(info.results()[0].annotation(), Some(&Place::Host));
    assert_eq!(info.annotation(), Some(&3_u8));
    assert_eq!(info.annotation::<Place>(), None);
}

#[test]
fn pure_is_speculatable_and_without_effects() {
    assert!(FlipOp::INFO.has_trait::<NoMemoryEffect>() && FlipOp::INFO.has_trait::<AlwaysSpeculatable>());
    assert!(!DivideOp::INFO.has_trait::<Pure>());

    let (mut ctx, block, x) = start();
    let index = x.ty(&ctx);
    let scope = ScopeOp::build(&mut Builder::at_end(&mut ctx, block));
    let body = scope.body(&ctx).add_block(&mut ctx);
    let scope = scope.operation();
    let divide = DivideOp::build(&mut Builder::at_end(&mut ctx, body), index, x, 2);
    assert!(scope.is_pure(&ctx));

    divide.set_by(&mut ctx, 0);
    assert!(scope.is_memory_effect_free(&ctx) && !scope.is_speculatable(&ctx) && !scope.is_pure(&ctx));

    divide.set_by(&mut ctx, 2);
    TakeOp::build(&mut Builder::at_end(&mut ctx, body), index, x);
    assert!(!scope.is_memory_effect_free(&ctx) && scope.is_speculatable(&ctx) && !scope.is_pure(&ctx));
}

#[test]
fn hooks_run_without_their_option() {
    let (mut ctx, block, x) = start();
    let source = r#"func.func @f(%x: i8) { "open.divide"(%x) <{by = 100 : i32}> : (i8) -> i8 return }"#;
    let error = parse(&mut ctx, source, &ParseOptions::new("f.mlir")).unwrap_err();
    assert!(error.message().contains("divides by too much"), "{error}");

    let index = x.ty(&ctx);
    let divide = DivideOp::build(&mut Builder::at_end(&mut ctx, block), index, x, 1);
    assert_eq!(divide.operation().fold(&ctx, &[None]), Some(Folded::Value(x)));
}

#[test]
fn ops_fold_in_place_and_by_their_traits() {
    let (mut ctx, block, x) = start();
    let index = x.ty(&ctx);
    let b = &mut Builder::at_end(&mut ctx, block);
    let half = DivideOp::build(b, index, x, 2);
    let sixth = DivideOp::build(b, index, half, 3);
    let once = FlipOp::build(b, index, x);
    let twice = FlipOp::build(b, index, once);

    assert!(sixth.operation().fold_in_place(&mut ctx));
    assert_eq!((Value::from(sixth.input(&ctx)), sixth.by(&ctx)), (x, 6));
    assert!(!sixth.operation().fold_in_place(&mut ctx));
    assert_eq!(once.operation().fold(&ctx, &[None]), None);
    assert_eq!(twice.operation().fold(&ctx, &[None]), Some(Folded::Value(x)));
}

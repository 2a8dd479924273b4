//! A dialect of numbers, memory and control flow, and the check that all tests of passes use.

use ttnn_ir::OperandsMut;
use ttnn_ir::builtin::{I64Attr, IntegerAttr};
use ttnn_ir::interfaces::{InlineAll, Inliner, LoopLike, SuccessorOperands};
use ttnn_ir::pass::{Pass, Pipeline};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{ParseOptions, parse};

dialect! {
    pub Numbers {
        name: "n",
        ops: [ConstOp, AddOp, DivOp, LoadOp, StoreOp, UseOp, LoopOp, ScopeOp, YieldOp, BranchOp, ForkOp, RepeatOp],
        materialize_constant: |builder, attr, ty| {
            let value = attr.cast::<IntegerAttr>(builder.ctx())?.to_i64(builder.ctx());
            Some(ConstOp::build(builder, ty, value).into())
        },
        on_register: |ctx| ctx.attach_to_dialect::<Numbers, dyn Inliner>(Box::new(InlineAll)),
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "n.const", traits(Pure, ConstantLike), fold, format = "$value attr-dict `:` type($result)")]
pub struct Const {
    pub value: I64Attr,
    pub result: OpResult,
}

impl Fold for ConstOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value_attr(ctx).into()))
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "n.add", traits(Pure, Commutative, SameOperandsAndResultType), fold)]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct Add {
    pub lhs: Operand,
    pub rhs: Operand,
    pub result: OpResult,
}

impl Fold for AddOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let number = |constant: Option<Attribute>| Some(constant?.cast::<I64Attr>(ctx)?.value(ctx));
        match number(constants.rhs())? {
            0 => Some(Folded::Value(*self.lhs(ctx))),
            rhs => Some(Folded::Constant(I64Attr::get(ctx, number(constants.lhs())? + rhs).into())),
        }
    }
}

/// It may trap, so it must not run where the program did not run it.
#[derive(OpDef)]
#[ttnn_op(name = "n.div", traits(NoMemoryEffect, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct Div {
    pub lhs: Operand,
    pub rhs: Operand,
    pub result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.load", format = "$memory attr-dict `:` type($memory) `->` type($result)")]
pub struct Load {
    #[ttnn_op(effect = Read)]
    pub memory: Operand,
    pub result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.store", format = "$memory attr-dict `:` type($memory)")]
pub struct Store {
    #[ttnn_op(effect = Write)]
    pub memory: Operand,
}

/// Its effects are unknown.
#[derive(OpDef)]
#[ttnn_op(name = "n.use", format = "$values attr-dict `:` type($values)")]
pub struct Use {
    pub values: Vec<Operand>,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.loop", traits(RecursiveMemoryEffects, SingleBlock, NoTerminator), interfaces(LoopLike))]
#[ttnn_op(format = "$body attr-dict")]
pub struct Loop {
    pub body: Region,
}

impl LoopLike for LoopOp {}

#[derive(OpDef)]
#[ttnn_op(name = "n.scope", traits(RecursiveMemoryEffects, RecursivelySpeculatable, SingleBlock))]
#[ttnn_op(format = "$body attr-dict `:` type($result)")]
pub struct Scope {
    pub body: Region,
    pub result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.yield", traits(Pure, Terminator), format = "$value attr-dict `:` type($value)")]
pub struct Yield {
    pub value: Operand,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")]
pub struct Branch {
    pub arguments: Vec<Operand>,
    pub target: Successor,
}

impl SuccessorOperands for BranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.arguments(ctx)
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, _: usize) -> Option<OperandsMut<'c>> {
        Some(self.arguments_mut(ctx))
    }
}

/// Goes to any of its targets.
#[derive(OpDef)]
#[ttnn_op(name = "n.fork", traits(Pure, Terminator), format = "$targets attr-dict")]
pub struct Fork {
    pub targets: Vec<Successor>,
}

/// Stands for `count` additions, for patterns to expand.
#[derive(OpDef)]
#[ttnn_op(name = "n.repeat", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$input `by` $count attr-dict `:` type($result)")]
pub struct Repeat {
    pub input: Operand,
    pub count: I64Attr,
    pub result: OpResult,
}

pub fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Numbers>();
    ctx.allow_unregistered_dialects(true);
    ctx
}

#[track_caller]
pub fn read(ctx: &mut Context, source: &str) -> Operation {
    parse(ctx, source, &ParseOptions::new("test.mlir")).unwrap().module
}

/// `body` in a function of `%x: i64`, `%y: i64` and `%m: memref<i64>`, which starts on line 2.
pub fn function(body: &str) -> String {
    format!("func.func @f(%x: i64, %y: i64, %m: memref<i64>) {{\n{body}\nreturn }}")
}

#[track_caller]
pub fn assert_prints_as(ctx: &mut Context, module: Operation, expected: &str) {
    let expected = read(ctx, expected);
    let actual = module.display(ctx).to_string();
    assert_eq!(actual, expected.display(ctx).to_string(), "\n{actual}");
}

/// Checks that the textual `pipeline` turns one module into the other.
#[track_caller]
pub fn check(pipeline: &str, before: &str, after: &str) {
    let mut ctx = context();
    let module = read(&mut ctx, before);
    Pipeline::parse(&ctx, pipeline).unwrap().run(&mut ctx, module).unwrap();
    assert_prints_as(&mut ctx, module, after);
}

#[track_caller]
pub fn check_body(pipeline: &str, before: &str, after: &str) {
    check(pipeline, &function(before), &function(after));
}

/// What `pass` makes of `source`, or its error.
pub fn outcome(pass: impl Pass + 'static, source: &str) -> Result<String, String> {
    let mut ctx = context();
    let module = read(&mut ctx, source);
    Pipeline::new().then(pass).run(&mut ctx, module).map_err(|error| error.to_string())?;
    Ok(module.display(&ctx).to_string())
}

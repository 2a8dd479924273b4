//! A small dialect with one op for each feature of the framework.

use ttnn_ir::builtin::*;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{SuccessorOperands, VerifyRegions};

dialect! {
    pub Toy {
        name: "toy",
        ops: [
            MakeOp, RandomOp, AddOp, ViewOp, SameOp, StoreOp, FreeOp, BranchOp, ScopeOp, YieldOp, WrapOp, ZipOp, SplitOp
        ],
    }
}

/// An interface of one's own.
pub trait Cost {
    fn cost(&self, ctx: &Context) -> usize;
}

/// A trait of one's own.
pub struct Unannotated;

impl OpTrait for Unannotated {
    const NAME: &'static str = "Unannotated";

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        ensure!(op.discardable_attrs(ctx).is_empty(), "takes no annotations");
        Ok(())
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.make", traits(Pure))]
pub struct Make {
    #[ttnn_op(default = 0.0)]
    pub fill: Option<F32Attr>,
    pub cached: Option<UnitAttr>,
    pub result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.random", traits(Pure, Unrepeatable))]
pub struct Random {
    pub result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.add", traits(Pure, SameOperandsAndResultType, Unannotated), interfaces(Cost))]
pub struct Add {
    pub lhs: Operand,
    pub rhs: Operand,
    pub result: OpResult,
}

impl Cost for AddOp {
    fn cost(&self, ctx: &Context) -> usize {
        self.operation().operands(ctx).len()
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.view", traits(Pure, ViewLike, AllElementTypesMatch(input, result)))]
pub struct View {
    pub input: Operand,
    pub result: OpResult,
}

/// A copy.
#[derive(OpDef)]
#[ttnn_op(name = "toy.same", traits(Pure, AllTypesMatch(input, result)), fold)]
pub struct Same {
    pub input: Operand,
    pub result: OpResult,
}

impl Fold for SameOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Value(*self.input(ctx)))
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.store")]
pub struct Store {
    #[ttnn_op(effect = Write)]
    pub target: Operand,
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.free")]
pub struct Free {
    #[ttnn_op(effect = Free)]
    pub input: Operand,
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
pub struct Branch {
    pub arguments: Vec<Operand>,
    pub targets: Vec<Successor>,
}

impl SuccessorOperands for BranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.arguments(ctx)
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.scope", traits(SingleBlock, RecursiveMemoryEffects), verify_regions)]
pub struct Scope {
    pub body: Region,
    pub results: Vec<OpResult>,
}

impl VerifyRegions for ScopeOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let last = self.body(ctx).ops(ctx).last().and_then(|op| op.cast::<YieldOp>(ctx));
        ensure!(last.is_some_and(|op| op.values(ctx).len() == self.results(ctx).len()), "must yield each result");
        Ok(())
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.yield", traits(Pure, Terminator, HasParent<ScopeOp>))]
pub struct Yield {
    pub values: Vec<Operand>,
}

fn tuple_of(ctx: &Context, ty: Type) -> Type {
    TupleType::new(ctx, &[ty]).into()
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.wrap", traits(TypesMatchWith(input, result, tuple_of)), infer)]
pub struct Wrap {
    pub input: Operand,
    #[ttnn_op(default = 1)]
    pub depth: I32Attr,
    pub result: OpResult,
}

impl InferTypes for WrapOp {
    fn infer_types(ctx: &Context, op: WrapOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        ensure!(op.depth() == 1, "wraps only once");
        Ok(vec![tuple_of(ctx, op.input())])
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.zip", traits(SameVariadicOperandSize))]
pub struct Zip {
    pub left: Vec<Operand>,
    pub pivot: Operand,
    pub right: Vec<Operand>,
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.split")]
pub struct Split {
    pub first: Option<OpResult>,
    pub rest: Vec<OpResult>,
}

pub fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Toy>();
    ctx.allow_unregistered_dialects(true);
    ctx
}

/// Reads `body` as that of a function of `%x: i32` and `%t: !t`, where `!t` is a tensor.
pub fn function(ctx: &mut Context, body: &str) -> Result<Operation, Diagnostic> {
    let source = format!("!t = tensor<2xf32>\nfunc.func @f(%x: i32, %t: !t) {{\n{body}\n}}");
    Ok(parse(ctx, &source, &ParseOptions::new("toy.mlir"))?.module)
}

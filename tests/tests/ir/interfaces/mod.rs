//! The standard interfaces, walks, symbols and nested types, on a dialect with structured control flow.

mod control_flow;
mod functions;
mod nested;
mod symbols;
mod walks;

use ttnn_ir::builtin::{FloatType, I1Type, I64Attr, IntegerType, SymbolRefAttr};
use ttnn_ir::interfaces::*;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ir::{OperandsMut, builtin::BoolAttr};

dialect! {
    pub Flow {
        name: "flow",
        ops: [WhileOp, ConditionOp, YieldOp, ForOp, CondBranchOp, TryOp, WidenOp, TagOp],
        attrs: [LinkAttr],
        types: [BoxedType],
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.while", interfaces(RegionBranch))]
pub struct While {
    pub inits: Vec<Operand>,
    pub before: Region,
    pub after: Region,
    pub results: Vec<OpResult>,
}

impl RegionBranch for WhileOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        let before = RegionPoint::Region(self.before(ctx));
        if from == before { vec![RegionPoint::Parent, RegionPoint::Region(self.after(ctx))] } else { vec![before] }
    }

    fn entry_operands<'c>(&self, ctx: &'c Context, _: RegionPoint) -> &'c [Value] {
        self.inits(ctx)
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.condition", traits(Terminator), interfaces(RegionBranchTerminator))]
pub struct Condition {
    pub condition: Operand<I1Type>,
    pub values: Vec<Operand>,
}

impl RegionBranchTerminator for ConditionOp {
    fn forwarded_operands<'c>(&self, ctx: &'c Context, _: RegionPoint) -> &'c [Value] {
        self.values(ctx)
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.yield", traits(Terminator, ReturnLike))]
pub struct Yield {
    pub values: Vec<Operand>,
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.for", interfaces(LoopLike))]
pub struct For {
    pub inits: Vec<Operand>,
    pub body: Region,
}

impl LoopLike for ForOp {
    fn loop_inits<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.inits(ctx)
    }

    fn loop_iter_args<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.body(ctx).entry_block(ctx).map_or(&[], |entry| entry.arguments(ctx))
    }

    fn loop_yields<'c>(&self, ctx: &'c Context) -> Option<&'c [Value]> {
        Some(self.body(ctx).ops(ctx).last()?.operands(ctx))
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.cond_br", traits(Terminator), interfaces(SuccessorOperands))]
pub struct CondBranch {
    pub condition: Operand<I1Type>,
    pub if_true: Vec<Operand>,
    pub if_false: Vec<Operand>,
    pub targets: Vec<Successor>,
}

impl SuccessorOperands for CondBranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        if index == 0 { self.if_true(ctx) } else { self.if_false(ctx) }
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(if index == 0 { self.if_true_mut(ctx) } else { self.if_false_mut(ctx) })
    }

    fn successor_for_constants(&self, ctx: &Context, constants: &[Option<Attribute>]) -> Option<Block> {
        let condition = constants[0]?.cast::<BoolAttr>(ctx)?.value(ctx);
        Some(self.targets(ctx)[usize::from(!condition)])
    }
}

/// Makes the first argument of its successor itself.
#[derive(OpDef)]
#[ttnn_op(name = "flow.try", traits(Terminator), interfaces(SuccessorOperands))]
pub struct Try {
    pub values: Vec<Operand>,
    pub target: Successor,
}

impl SuccessorOperands for TryOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.values(ctx)
    }

    fn produced_argument_count(&self, _: &Context, _: usize) -> usize {
        1
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.widen", interfaces(CastLike))]
pub struct Widen {
    pub input: Operand<IntegerType>,
    pub result: OpResult<IntegerType>,
}

impl CastLike for WidenOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        inputs[0].bit_width(ctx) <= outputs[0].bit_width(ctx)
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "flow.tag")]
pub struct Tag {
    pub axis: I64Attr,
    pub payload: Attribute,
}

#[derive(AttrDef, Clone, Debug, PartialEq, Eq, Hash)]
#[ttnn_attr(name = "flow.link", format = "`<` `[` $targets `]` `>`")]
pub struct Link {
    pub targets: Vec<SymbolRefAttr>,
}

#[derive(TypeDef, Clone, Debug, PartialEq, Eq, Hash)]
#[ttnn_type(name = "flow.boxed", format = "`<` $content `,` $scale `>`")]
pub struct Boxed {
    pub content: Type,
    pub scale: FloatType,
}

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Flow>();
    ctx.allow_unregistered_dialects(true);
    ctx
}

fn try_read(ctx: &mut Context, source: &str) -> Result<Operation, Diagnostic> {
    Ok(parse(ctx, source, &ParseOptions::new("flow.mlir"))?.module)
}

fn read(source: &str) -> (Context, Operation) {
    let mut ctx = context();
    let module = try_read(&mut ctx, source).unwrap();
    (ctx, module)
}

/// The first op with this name.
fn find(ctx: &Context, module: Operation, name: &str) -> Operation {
    module.walk(ctx).find(|op| op.name(ctx) == name).unwrap()
}

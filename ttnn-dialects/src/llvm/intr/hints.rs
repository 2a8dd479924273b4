//! What a program tells the optimizer and the debugger.

use ttnn_ir::builtin::{ArrayAttr, I1Type};
use ttnn_ir::prelude::*;

use crate::llvm::syntax::{parse_bundles, print_bundles, verify_bundles};
use crate::llvm::{
    AnyInteger, CompatibleType, DebugText, DiExpression, DiExpressionAttr, DiLabelAttr, DiLocalVariableAttr,
    PointerType,
};

/// Promises that a condition holds, and all that its bundles say.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.assume")]
#[ttnn_op(format = "$cond (custom<Bundles>($op_bundle_operands, type($op_bundle_operands), $op_bundle_tags)^)? \
                    `:` type($cond) attr-dict")]
pub struct Assume {
    /// The condition.
    pub cond: Operand<I1Type>,
    /// The operands of each bundle.
    #[ttnn_op(sizes = "op_bundle_sizes")]
    pub op_bundle_operands: Vec<Vec<Operand<CompatibleType>>>,
    /// The name of each bundle.
    pub op_bundle_tags: Option<ArrayAttr>,
}

impl Verify for AssumeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_bundles(ctx, self.op_bundle_operands(ctx).len(), self.op_bundle_tags(ctx))
    }
}

/// An integer itself, with a hint of its likeliest value.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.expect", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$val `,` $expected attr-dict `:` type($val)")]
pub struct Expect {
    /// The integer.
    pub val: Operand<AnyInteger>,
    /// Its likeliest value.
    pub expected: Operand<AnyInteger>,
    /// The result.
    pub res: OpResult<AnyInteger>,
}

/// Whether the optimizer found a value to be constant.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.is.constant", traits(Pure))]
pub struct IsConstant {
    /// The value.
    pub val: Operand<CompatibleType>,
    /// The result.
    pub res: OpResult<I1Type>,
}

/// Ends the program at once.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.trap", format = "attr-dict")]
pub struct Trap {}

/// Stops in a debugger.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.debugtrap", format = "attr-dict")]
pub struct DebugTrap {}

/// Says where in memory a variable of the source lies.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.dbg.declare")]
#[ttnn_op(format = "qualified($variable) (qualified($expression)^)? `=` $addr `:` qualified(type($addr)) \
                    attr-dict")]
pub struct DbgDeclare {
    /// The address.
    pub addr: Operand<PointerType>,
    /// The variable.
    #[ttnn_op(name = "varInfo")]
    pub variable: DiLocalVariableAttr,
    /// How to get from the address to the variable.
    #[ttnn_op(name = "locationExpr", default = &DiExpression(DebugText::empty_brackets()))]
    pub expression: DiExpressionAttr,
}

/// Says what value a variable of the source has from here on.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.dbg.value")]
#[ttnn_op(format = "qualified($variable) (qualified($expression)^)? `=` $value `:` qualified(type($value)) \
                    attr-dict")]
pub struct DbgValue {
    /// The value.
    pub value: Operand<CompatibleType>,
    /// The variable.
    #[ttnn_op(name = "varInfo")]
    pub variable: DiLocalVariableAttr,
    /// How to get from the value to the variable.
    #[ttnn_op(name = "locationExpr", default = &DiExpression(DebugText::empty_brackets()))]
    pub expression: DiExpressionAttr,
}

/// Marks the place of a label of the source.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.dbg.label", format = "$label attr-dict")]
pub struct DbgLabel {
    /// The label.
    pub label: DiLabelAttr,
}

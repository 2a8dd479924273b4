//! Functions and their returns.

use super::match_signature;
use crate::builtin::{ArrayAttr, FunctionType, FunctionTypeAttr, NamedAttribute, StringAttr, UnitAttr};
use crate::interfaces::FunctionLike;
use crate::{AttrHandle, Block, Builder, Context, Diagnostic, OpDef, Operand, Region, Type, Verify, ensure};

/// A function, or the declaration of one if it has no body.
#[derive(OpDef)]
#[ttnn_op(name = "func.func", class = FuncOp, interfaces(FunctionLike))]
#[ttnn_op(traits(AffineScope, AutomaticAllocationScope, IsolatedFromAbove, Symbol))]
#[ttnn_op(verify, custom_format, default_dialect = "func")]
pub struct Function {
    /// Its name.
    pub sym_name: StringAttr,
    /// The types of its arguments and results.
    pub function_type: FunctionTypeAttr,
    /// `public`, `private` or `nested`.
    pub sym_visibility: Option<StringAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<ArrayAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<ArrayAttr>,
    /// Forbids inlining it.
    pub no_inline: Option<UnitAttr>,
    /// Its blocks. The arguments of the first are the function's.
    pub body: Region,
}

impl FuncOp {
    /// Builds a public function, and returns it with its entry block, which has the arguments and no ops yet.
    pub fn build_with_entry(builder: &mut Builder<'_>, name: &str, inputs: &[Type], results: &[Type]) -> (Self, Block) {
        let location = builder.location();
        let ctx = builder.ctx_mut();
        let ty = FunctionType::new(ctx, inputs, results);
        let body = Region::new(ctx);
        let entry = body.add_block(ctx);
        for &input in inputs {
            entry.add_argument(ctx, input, location);
        }
        (Self::builder().sym_name(name).function_type(ty).body(body).build(builder), entry)
    }

    /// The attributes of the argument at `index`.
    pub fn argument_attrs(self, ctx: &Context, index: usize) -> &[NamedAttribute] {
        FunctionLike::argument_attrs(&self, ctx, index)
    }

    /// The attributes of the result at `index`.
    pub fn result_attrs(self, ctx: &Context, index: usize) -> &[NamedAttribute] {
        FunctionLike::result_attrs(&self, ctx, index)
    }
}

impl FunctionLike for FuncOp {}

impl Verify for FuncOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let is_public = self.operation().symbol_visibility(ctx) == "public";
        ensure!(!(is_public && self.is_declaration(ctx)), "symbol declaration cannot have public visibility");
        Ok(())
    }
}

/// Leaves the function around it.
#[derive(OpDef)]
#[ttnn_op(name = "func.return", traits(Pure, HasParent<FuncOp>, Terminator, ReturnLike), verify)]
#[ttnn_op(format = "attr-dict ($operands^ `:` type($operands))?")]
pub struct Return {
    /// The function's results.
    pub operands: Vec<Operand<Type>>,
}

impl Verify for ReturnOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let op = self.operation();
        // The function itself may be broken, if this op is verified on its own.
        let declared = op.parent_op(ctx).and_then(|function| function.attr(ctx, FuncOp::FUNCTION_TYPE_ATTR_NAME));
        let Some(ty) = declared.and_then(|attr| attr.cast::<FunctionTypeAttr>(ctx)) else { return Ok(()) };
        match_signature(ctx, "return operand", op.operands(ctx), ty.value(ctx).results(ctx), "function result type")
    }
}

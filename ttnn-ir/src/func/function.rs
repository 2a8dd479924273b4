//! Functions and their returns.

use super::match_signature;
use crate::builtin::{ArrayAttr, DictionaryAttr, FunctionType, FunctionTypeAttr, NamedAttribute, StringAttr, UnitAttr};
use crate::{AttrHandle, Attribute, Block, Builder, Context, Diagnostic, OpDef, Operand, Region, Type, Verify, ensure};

/// A function, or the declaration of one if it has no body.
#[derive(OpDef)]
#[ttnn_op(name = "func.func", class = FuncOp, traits(IsolatedFromAbove, Symbol), verify, custom_format, default_dialect = "func")]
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
        let (location, ctx) = (builder.location(), builder.ctx_mut());
        let (ty, body) = (FunctionType::new(ctx, inputs, results), Region::new(ctx));
        let entry = body.add_block(ctx);
        inputs.iter().for_each(|&input| _ = entry.add_argument(ctx, input, location));
        (Self::builder().sym_name(name).function_type(ty).body(body).build(builder), entry)
    }

    /// The attributes of the argument at `index`.
    pub fn argument_attrs(self, ctx: &Context, index: usize) -> &[NamedAttribute] {
        entries_at(ctx, self.arg_attrs(ctx), index)
    }

    /// The attributes of the result at `index`.
    pub fn result_attrs(self, ctx: &Context, index: usize) -> &[NamedAttribute] {
        entries_at(ctx, self.res_attrs(ctx), index)
    }
}

fn entries_at<'c>(ctx: &'c Context, dictionaries: Option<&[Attribute]>, index: usize) -> &'c [NamedAttribute] {
    let dictionary = dictionaries.and_then(|all| all.get(index)?.cast::<DictionaryAttr>(ctx));
    dictionary.map_or(&[], |dictionary| dictionary.value(ctx))
}

impl Verify for FuncOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = self.function_type(ctx);
        let entry = self.body(ctx).entry_block(ctx);
        let is_public = self.operation().symbol_visibility(ctx) == "public";
        ensure!(entry.is_some() || !is_public, "symbol declaration cannot have public visibility");
        verify_dictionaries(ctx, "argument", self.arg_attrs(ctx), ty.inputs(ctx).len())?;
        verify_dictionaries(ctx, "result", self.res_attrs(ctx), ty.results(ctx).len())?;
        entry.map_or(Ok(()), |entry| {
            match_signature(
                ctx,
                "entry block argument",
                entry.arguments(ctx),
                ty.inputs(ctx),
                "the function's signature",
            )
        })
    }
}

fn verify_dictionaries(ctx: &Context, noun: &str, all: Option<&[Attribute]>, count: usize) -> Result<(), Diagnostic> {
    let Some(all) = all else { return Ok(()) };
    ensure!(
        all.len() == count,
        "needs one dictionary of attributes for each {noun}, so {count}, but has {}",
        all.len()
    );
    for (index, attr) in all.iter().enumerate() {
        ensure!(attr.is::<DictionaryAttr>(ctx), "needs a dictionary for {noun} {index}, but has {}", attr.display(ctx));
        for entry in entries_at(ctx, Some(all), index) {
            let name = entry.name.value(ctx);
            ensure!(
                name.contains('.'),
                "{noun}s may only have dialect attributes, but '{name}' has no dialect's prefix"
            );
        }
    }
    Ok(())
}

/// Leaves the function around it.
#[derive(OpDef)]
#[ttnn_op(name = "func.return", traits(Pure, HasParent<FuncOp>, Terminator), verify)]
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

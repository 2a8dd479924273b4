//! The builtin ops.

use super::{StringAttr, VerbatimOp};
use crate::interfaces::{CastLike, Inliner};
use crate::text::{OpParser, OpPrinter};
use crate::{
    AttrHandle, Block, Context, Diagnostic, Fold, FoldAdaptor, Folded, Location, Op, OpDef, OpResult, OpSyntax,
    Operand, Operation, OperationName, OperationState, Region, Type, Value, Verify, dialect, ensure,
};

dialect! {
    /// The ops that every MLIR program may use.
    pub Builtin {
        name: "builtin",
        ops: [ModuleOp, UnrealizedConversionCastOp, VerbatimOp],
        on_register: |ctx| ctx.attach_to_dialect::<Builtin, dyn Inliner>(Box::new(InlineCasts)),
    }
}

/// A cast may be inlined, but no module, and nothing into a module.
struct InlineCasts;

impl Inliner for InlineCasts {
    fn allows_op(&self, ctx: &Context, op: Operation, _: Region) -> bool {
        op.is::<UnrealizedConversionCastOp>(ctx)
    }

    fn allows_region(&self, _: &Context, _: Region, _: Region) -> bool {
        false
    }
}

/// A container of functions and other symbols. Every file is one.
#[derive(OpDef)]
#[ttnn_op(name = "builtin.module", verify, custom_format, default_dialect = "builtin")]
#[ttnn_op(traits(AffineScope, IsolatedFromAbove, SymbolTable))]
#[ttnn_op(traits(NoRegionArguments, GraphRegions, SingleBlock, NoTerminator))]
pub struct Module {
    /// The name by which other ops may refer to it.
    pub sym_name: Option<StringAttr>,
    /// `public`, `private` or `nested`.
    pub sym_visibility: Option<StringAttr>,
    /// One block, which needs no terminator.
    pub body_region: Region,
}

impl ModuleOp {
    /// An empty module that is in no block.
    pub fn new(ctx: &mut Context, location: Location) -> Self {
        let mut state = OperationState::new(OperationName::of(ctx, Self::INFO), location);
        let region = Region::new(ctx);
        region.add_block(ctx);
        state.regions.push(region);
        Self::wrap(state.create(ctx))
    }

    /// The block that holds its ops.
    ///
    /// # Panics
    /// If it has none, which verification refuses.
    pub fn body(self, ctx: &Context) -> Block {
        self.body_region(ctx).entry_block(ctx).expect("a 'builtin.module' has one block")
    }
}

impl Verify for ModuleOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.body_region(ctx).blocks(ctx).len() == 1, "must have a region with 1 block");
        for entry in self.operation().discardable_attrs(ctx) {
            let name = entry.name.value(ctx);
            ensure!(name.contains('.'), "can only contain attributes with dialect-prefixed names, found: '{name}'");
        }
        match self.sym_name(ctx) {
            Some(_) => <crate::traits::Symbol as crate::OpTrait>::verify(ctx, self.operation()),
            None => Ok(()),
        }
    }
}

impl OpSyntax for ModuleOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        if let Some(name) = parser.optional_symbol_name()? {
            state.set_attr(parser.ctx(), Self::SYM_NAME_ATTR_NAME, name);
        }
        state.attributes.extend(parser.attr_dict_with_keyword()?);
        let region = parser.region(&[])?;
        if region.entry_block(parser.ctx()).is_none() {
            region.add_block(parser.ctx_mut());
        }
        state.regions.push(region);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        if let Some(name) = self.sym_name_attr(ctx) {
            printer.write(" ");
            printer.symbol_name(name.bytes(ctx));
        }
        printer.attr_dict_with_keyword(self.operation(), &[Self::SYM_NAME_ATTR_NAME]);
        printer.write(" ");
        printer.region(self.body_region(ctx));
    }
}

/// Stands for a conversion between types that a later pass is to make real, or to cancel against its inverse.
#[derive(OpDef)]
#[ttnn_op(name = "builtin.unrealized_conversion_cast", traits(Pure), interfaces(CastLike), fold)]
#[ttnn_op(format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")]
pub struct UnrealizedConversionCast {
    /// The values to convert.
    pub inputs: Vec<Operand<Type>>,
    /// What they become.
    pub outputs: Vec<OpResult<Type>>,
}

impl CastLike for UnrealizedConversionCastOp {
    fn can_cast(&self, _: &Context, _: &[Type], _: &[Type]) -> bool {
        true
    }
}

impl Fold for UnrealizedConversionCastOp {
    /// A cast to the same types does nothing, and neither does one that undoes the cast before it.
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let inputs = self.operation().operands(ctx);
        let outputs = self.operation().results(ctx);
        let earlier = inputs.first()?.defining_op(ctx).filter(|op| op.is::<Self>(ctx) && op.results(ctx) == inputs);
        let has_output_types =
            |values: &[Value]| values.iter().map(|value| value.ty(ctx)).eq(outputs.iter().map(|value| value.ty(ctx)));
        let same = if has_output_types(inputs) { inputs } else { earlier?.operands(ctx) };
        if !has_output_types(same) {
            return None;
        }
        Some(Folded::Each(same.iter().copied().map(Folded::Value).collect()))
    }
}

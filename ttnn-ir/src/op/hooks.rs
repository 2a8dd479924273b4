//! What an author writes in plain Rust beside a definition.

use std::borrow::Cow;

use super::{FoldAdaptor, Op};
use crate::text::{OpParser, OpPrinter};
use crate::{Attribute, Block, Context, Diagnostic, OperationState, SymbolTables, Type, Value};

/// The author's checks of an op, an attribute or a type that is declared with `verify`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `verify`, but does not implement `Verify`",
    note = "write `impl Verify for {Self}`, or remove `verify`"
)]
pub trait Verify {
    /// For an op it runs once the table and the traits hold, so accessors cannot fail.
    ///
    /// # Errors
    /// What is wrong. The place and the op's name are added to an error that has none.
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic>;
}

/// The checks of an op that is declared with `verify_regions`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `verify_regions`, but does not implement `VerifyRegions`"
)]
pub trait VerifyRegions: Op {
    /// Runs once every op inside has been verified.
    ///
    /// # Errors
    /// What is wrong.
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic>;
}

/// The checks of an op that is declared with `verify_symbol_uses`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `verify_symbol_uses`, but does not implement `VerifySymbolUses`"
)]
pub trait VerifySymbolUses: Op {
    /// Runs once every op has been verified, so what a symbol names is well formed.
    ///
    /// # Errors
    /// What is wrong.
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic>;
}

/// What the results of an op fold to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folded {
    /// The only result equals this value, which exists already.
    Value(Value),
    /// The only result is this constant. The dialect's `materialize_constant` makes an op for it.
    Constant(Attribute),
    /// One of the above for each result.
    Each(Vec<Folded>),
}

/// The simplification of an op that is declared with `fold`.
#[diagnostic::on_unimplemented(message = "`{Self}` is declared with `fold`, but does not implement `Fold`")]
pub trait Fold: Op {
    /// What the op's results can be replaced with, if anything. A constant-like op returns its value.
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded>;

    /// Simplifies the op itself where [`fold`](Self::fold) gave nothing, and says whether it changed anything. It may
    /// change the op's operands and attributes, and nothing else.
    fn fold_in_place(self, _ctx: &mut Context) -> bool {
        false
    }
}

/// The result types of an op that is declared with `infer`.
#[diagnostic::on_unimplemented(message = "`{Self}` is declared with `infer`, but does not implement `InferTypes`")]
pub trait InferTypes: Op {
    /// Runs once the operand types and the attributes fit the table, with defaults filled in.
    ///
    /// # Errors
    /// If they determine no result type.
    fn infer_types(ctx: &Context, op: Self::Adaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic>;
}

/// The hand-written text form of an op that is declared with `custom_format`. Both sides start after the op's name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `custom_format`, but does not implement `OpSyntax`"
)]
pub trait OpSyntax: Op {
    /// Reads the op's parts into `state`.
    ///
    /// # Errors
    /// If the text is not in this form.
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic>;

    /// Prints what `parse` reads.
    fn print(self, printer: &mut OpPrinter<'_>);
}

/// The names that the results of an op that is declared with `result_names` have in text.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is declared with `result_names`, but does not implement `ResultNames`"
)]
pub trait ResultNames: Op {
    /// The name of result `index` without its `%`, or `None` for a number.
    fn result_name(self, ctx: &Context, index: usize) -> Option<Cow<'static, str>>;
}

/// The interface of ops that name the blocks in their regions, or the arguments of those: `interfaces(BlockNames)`.
/// The generic form does not use it.
pub trait BlockNames {
    /// The label of `block` without its `^`, or `None` for a number. A name that its region has already is not used.
    #[doc(alias = "getAsmBlockNames")]
    fn block_name(&self, _ctx: &Context, _block: Block) -> Option<Cow<'static, str>> {
        None
    }

    /// The name of `argument` without its `%`, or `None` for a number.
    #[doc(alias = "getAsmBlockArgumentNames")]
    fn argument_name(&self, _ctx: &Context, _argument: Value) -> Option<Cow<'static, str>> {
        None
    }
}

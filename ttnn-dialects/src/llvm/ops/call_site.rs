//! What `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic` have in common.

use ttnn_ir::builtin::{FlatSymbolRefAttr, TypeAttr};
use ttnn_ir::interfaces::Callee;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{FunctionSignature, OpParser, OpPrinter, OperandName};
use ttnn_ir::{OperationState, SymbolTables, types_of};

use crate::llvm::syntax::{group_sizes, parse_bundles, print_bundles};
use crate::llvm::{AliasOp, FastmathAttr, Func, FuncOp, FuncType, IFuncOp, PointerType};

const CALLEE: &str = "callee";
const VARIADIC_TYPE: &str = "var_callee_type";
const BUNDLE_SIZES: &str = "op_bundle_sizes";
const BUNDLE_TAGS: &str = "op_bundle_tags";
const SEGMENT_SIZES: &str = "operandSegmentSizes";
const FASTMATH: &str = "fastmathFlags";

/// The attributes that have a place of their own in the syntax of some call.
const SPELLED_OUT: [&str; 10] = [
    CALLEE,
    VARIADIC_TYPE,
    BUNDLE_SIZES,
    BUNDLE_TAGS,
    SEGMENT_SIZES,
    "CConv",
    "TailCallKind",
    "intrin",
    "arg_attrs",
    "res_attrs",
];

/// The operands of a call, before their types are read.
pub(super) struct Arguments {
    /// The address of the function, if the call is indirect.
    pointer: Option<OperandName>,
    names: Vec<OperandName>,
}

impl Arguments {
    /// `(%a, %b)`
    pub(super) fn parse(parser: &mut OpParser<'_>) -> Result<Self, Diagnostic> {
        Ok(Self { pointer: None, names: parser.delimited("(", ")", OpParser::operand)? })
    }

    /// `@function(%a, %b)` or `%pointer(%a, %b)`
    pub(super) fn parse_with_callee(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<Self, Diagnostic> {
        let pointer = parser.optional_operand()?;
        if pointer.is_none() {
            let name = parser.symbol_name()?;
            state.set_attr(parser.ctx(), CALLEE, FlatSymbolRefAttr::new(parser.ctx(), name));
        }
        Ok(Self { pointer, ..Self::parse(parser)? })
    }

    /// Reads the rest of a call, `vararg(type) [bundles] {attrs} : signature`, and gives `state` all its operands.
    /// `between` are the groups of them between the arguments and the bundles.
    pub(super) fn finish(
        self,
        parser: &mut OpParser<'_>,
        state: &mut OperationState,
        between: &[Vec<Value>],
    ) -> Result<(), Diagnostic> {
        if parser.eat("vararg") {
            parser.expect("(")?;
            let ty = parser.ty()?;
            parser.expect(")")?;
            state.set_attr(parser.ctx(), VARIADIC_TYPE, TypeAttr::get(parser.ctx(), ty));
        }
        let (bundles, bundle_types, tags) = parse_bundles(parser)?.unwrap_or_default();
        state.attributes.extend(parser.attr_dict()?);
        parser.expect(":")?;
        if let Some(pointer) = self.pointer {
            let ty = parser.ty()?;
            parser.expect(",")?;
            state.operands.push(parser.resolve(pointer, ty)?);
        }
        let start = parser.position();
        let (signature, _) = parser.function_signature(false)?;
        state.operands.extend(parser.resolve_all(&self.names, &signature.inputs, start)?);

        let mut segments = vec![state.operands.len()];
        for group in between {
            segments.push(group.len());
            state.operands.extend(group);
        }
        segments.push(bundles.iter().map(Vec::len).sum());
        for (names, types) in bundles.iter().zip(&bundle_types) {
            state.operands.extend(parser.resolve_all(names, types, start)?);
        }

        let ctx = parser.ctx();
        signature.add_attrs_to(ctx, state);
        state.result_types = signature.results;
        state.set_attr(ctx, SEGMENT_SIZES, group_sizes(ctx, segments));
        state.set_attr(ctx, BUNDLE_SIZES, group_sizes(ctx, bundles.iter().map(Vec::len)));
        if let Some(tags) = tags {
            state.set_attr(ctx, BUNDLE_TAGS, tags);
        }
        Ok(())
    }
}

/// A call of any of the three kinds.
pub(super) struct CallSite<'c> {
    op: Operation,
    /// The address of the function, if the call is indirect.
    pointer: Option<Value>,
    arguments: &'c [Value],
}

impl<'c> CallSite<'c> {
    /// A call whose `operands` are all arguments.
    pub(super) fn direct(op: Operation, operands: &'c [Value]) -> Self {
        Self { op, pointer: None, arguments: operands }
    }

    /// A call whose `operands` start with the function's address, unless it names a `callee`.
    pub(super) fn new(ctx: &Context, op: Operation, operands: &'c [Value]) -> Self {
        match operands {
            [pointer, arguments @ ..] if op.attr(ctx, CALLEE).is_none() => {
                Self { op, pointer: Some(*pointer), arguments }
            }
            _ => Self::direct(op, operands),
        }
    }

    fn callee(&self, ctx: &Context) -> Option<FlatSymbolRefAttr> {
        self.op.attr(ctx, CALLEE)?.cast(ctx)
    }

    fn variadic_type(&self, ctx: &Context) -> Option<FuncType> {
        self.op.attr(ctx, VARIADIC_TYPE)?.cast::<TypeAttr>(ctx)?.value(ctx).cast(ctx)
    }

    pub(super) fn target(&self, ctx: &Context) -> Callee {
        match self.pointer {
            Some(pointer) => Callee::Value(pointer),
            None => Callee::Symbol(self.callee(ctx).expect("a call has a callee or an operand").into()),
        }
    }

    pub(super) fn arguments(&self) -> &'c [Value] {
        self.arguments
    }

    /// Prints ` @function(%a, %b)`, ` %pointer(%a, %b)`, or the arguments alone if there is neither.
    pub(super) fn print_callee(&self, printer: &mut OpPrinter<'_>) {
        if let Some(callee) = self.callee(printer.ctx()) {
            printer.write(" ");
            printer.attribute(callee);
        } else if let Some(pointer) = self.pointer {
            printer.write(" ");
            printer.operand(pointer);
        }
        printer.write("(");
        printer.operands(self.arguments.iter().copied());
        printer.write(")");
    }

    /// Prints what [`Arguments::finish`] reads.
    pub(super) fn print_rest(&self, printer: &mut OpPrinter<'_>, bundles: &[&[Value]]) {
        let ctx = printer.ctx();
        let array = |name| self.op.attr(ctx, name).and_then(|attr| attr.cast(ctx));
        if let Some(ty) = self.variadic_type(ctx) {
            printer.write(" vararg(");
            printer.ty(ty);
            printer.write(")");
        }
        if !bundles.is_empty() {
            printer.write(" ");
            print_bundles(printer, bundles, &[], array(BUNDLE_TAGS));
        }
        let mut shown = SPELLED_OUT.to_vec();
        let fastmath = self.op.attr(ctx, FASTMATH).and_then(|attr| attr.cast::<FastmathAttr>(ctx));
        if fastmath.is_some_and(|flags| flags.value(ctx).is_empty()) {
            shown.push(FASTMATH);
        }
        printer.attr_dict(self.op, &shown);
        printer.write(" : ");
        if let Some(pointer) = self.pointer {
            printer.ty(pointer.ty(ctx));
            printer.write(", ");
        }
        let signature = FunctionSignature {
            inputs: types_of(ctx, self.arguments),
            results: types_of(ctx, self.op.results(ctx)),
            arg_attrs: array("arg_attrs"),
            res_attrs: array("res_attrs"),
            is_variadic: false,
        };
        printer.function_signature(&signature, None);
        if signature.results.is_empty() {
            printer.write(" -> ()");
        }
    }

    pub(super) fn verify(&self, ctx: &Context) -> Result<(), Diagnostic> {
        if self.callee(ctx).is_none() {
            let Some(pointer) = self.pointer else {
                bail!("needs a callee, or the address of one as its first operand")
            };
            let ty = pointer.ty(ctx);
            ensure!(ty.is::<PointerType>(ctx), "is indirect, so it needs a pointer to call, not '{}'", ty.display(ctx));
        }
        let Some(ty) = self.variadic_type(ctx) else { return Ok(()) };
        ensure!(ty.value(ctx).is_variadic, "has a '{VARIADIC_TYPE}' that is not variadic");
        self.verify_against(ctx, ty)
    }

    /// Checks a direct call against the function that it names.
    pub(super) fn verify_callee(&self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let Some(callee) = self.callee(ctx) else { return Ok(()) };
        let name = Attribute::from(callee).display(ctx);
        let Some(symbol) = symbols.lookup(ctx, self.op, callee) else { bail!("calls {name}, which is not defined") };
        let Some(ty) = function_type_of(ctx, symbol) else { bail!("calls {name}, which is no LLVM function") };
        let lacks_type = ty.value(ctx).is_variadic && self.variadic_type(ctx).is_none();
        ensure!(!lacks_type, "calls the variadic {name}, so it needs 'vararg({})'", Type::from(ty).display(ctx));
        self.verify_against(ctx, ty)
    }

    fn verify_against(&self, ctx: &Context, ty: FuncType) -> Result<(), Diagnostic> {
        let Func { params, is_variadic, .. } = ty.value(ctx);
        let shown = Type::from(ty).display(ctx);
        let count = self.arguments.len();
        let has_enough = count == params.len() || (*is_variadic && count > params.len());
        ensure!(has_enough, "passes {count} arguments to a function of type '{shown}'");
        for (index, (argument, &param)) in self.arguments.iter().zip(params).enumerate() {
            let passed = argument.ty(ctx);
            ensure!(
                passed == param,
                "passes '{}' as argument {index} to a function of type '{shown}'",
                passed.display(ctx)
            );
        }
        let result = self.op.results(ctx).first().map(|result| result.ty(ctx));
        ensure!(result == ty.result(ctx), "must have the result of a function of type '{shown}'");
        Ok(())
    }
}

fn function_type_of(ctx: &Context, symbol: Operation) -> Option<FuncType> {
    let ty = if let Some(function) = symbol.cast::<FuncOp>(ctx) {
        function.function_type(ctx)
    } else if let Some(function) = symbol.cast::<IFuncOp>(ctx) {
        function.i_func_type(ctx)
    } else {
        symbol.cast::<AliasOp>(ctx)?.alias_type(ctx)
    };
    ty.cast(ctx)
}

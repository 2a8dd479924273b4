//! The syntax of functions: `private @name(%a: i32 {attrs}) -> (i32 {attrs}) attributes {...} { body }`.

use super::{Argument, OpParser, OpPrinter};
use crate::builtin::{ArrayAttr, DictionaryAttr, FunctionType, FunctionTypeAttr, NamedAttribute, StringAttr};
use crate::{AttrHandle, Attribute, Context, Diagnostic, Operation, OperationState, Region, Type};

const SYM_NAME: &str = "sym_name";
const SYM_VISIBILITY: &str = "sym_visibility";
const FUNCTION_TYPE: &str = "function_type";
const ARG_ATTRS: &str = "arg_attrs";
const RES_ATTRS: &str = "res_attrs";

/// `(i32 {attrs}, ...) -> (i32 {attrs})`: the types of a function or a call, with their attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionSignature {
    /// The types of the arguments.
    pub inputs: Vec<Type>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// One dictionary for each argument, unless all are empty.
    pub arg_attrs: Option<ArrayAttr>,
    /// One dictionary for each result, unless all are empty.
    pub res_attrs: Option<ArrayAttr>,
    /// Whether the arguments end in `...`.
    pub is_variadic: bool,
}

impl FunctionSignature {
    /// The signature of `ty`, with these attributes.
    pub fn new(ctx: &Context, ty: FunctionType, arg_attrs: Option<ArrayAttr>, res_attrs: Option<ArrayAttr>) -> Self {
        let inputs = ty.inputs(ctx).to_vec();
        let results = ty.results(ctx).to_vec();
        Self { inputs, results, arg_attrs, res_attrs, is_variadic: false }
    }

    /// Its types alone.
    pub fn function_type(&self, ctx: &Context) -> FunctionType {
        FunctionType::new(ctx, &self.inputs, &self.results)
    }

    /// Gives `state` the attributes `arg_attrs` and `res_attrs`, where this has them.
    pub fn add_attrs_to(&self, ctx: &Context, state: &mut OperationState) {
        if let Some(attrs) = self.arg_attrs {
            state.set_attr(ctx, ARG_ATTRS, attrs);
        }
        if let Some(attrs) = self.res_attrs {
            state.set_attr(ctx, RES_ATTRS, attrs);
        }
    }
}

/// The types of arguments or results as they are read, each with the dictionary after it.
#[derive(Default)]
struct Entries {
    types: Vec<Type>,
    attrs: Vec<Option<DictionaryAttr>>,
}

impl Entries {
    fn push(&mut self, ty: Type, attrs: Option<DictionaryAttr>) {
        self.types.push(ty);
        self.attrs.push(attrs);
    }

    fn parse_one(&mut self, parser: &mut OpParser<'_>) -> Result<(), Diagnostic> {
        let ty = parser.ty()?;
        self.push(ty, parser.optional_dictionary()?);
        Ok(())
    }

    fn dictionaries(&self, ctx: &Context) -> Option<ArrayAttr> {
        if self.attrs.iter().flatten().all(|attrs| attrs.value(ctx).is_empty()) {
            return None;
        }
        let empty = DictionaryAttr::get(ctx, &[]);
        let all: Vec<Attribute> = self.attrs.iter().map(|attrs| attrs.unwrap_or(empty).into()).collect();
        Some(ArrayAttr::get(ctx, &all))
    }
}

impl OpParser<'_> {
    /// All of an op that is written as `func.func` is. Its attributes are `sym_name`, `function_type`, and the optional
    /// `sym_visibility`, `arg_attrs` and `res_attrs`. Its one region is the body.
    #[doc(alias = "parseFunctionOp")]
    pub fn function_op(&mut self, state: &mut OperationState) -> Result<(), Diagnostic> {
        let visibility = ["public", "private", "nested"].into_iter().find(|visibility| self.eat(visibility));
        let name = self.symbol_name()?;
        let (signature, arguments) = self.function_signature(false)?;
        let start = self.position();
        let attributes = self.attr_dict_with_keyword()?;

        let ctx = self.ctx();
        for entry in &attributes {
            if let name @ (SYM_NAME | SYM_VISIBILITY | FUNCTION_TYPE) = entry.name.value(ctx) {
                return Err(
                    self.error_at(start, format!("'{name}' is an inferred attribute, and cannot be given here"))
                );
            }
        }
        state.attributes.extend(attributes);
        state.set_attr(ctx, SYM_NAME, name);
        state.set_attr(ctx, FUNCTION_TYPE, FunctionTypeAttr::get(ctx, signature.function_type(ctx)));
        if let Some(visibility) = visibility {
            state.set_attr(ctx, SYM_VISIBILITY, StringAttr::get(ctx, visibility));
        }
        signature.add_attrs_to(ctx, state);
        state.regions.push(self.function_body(&arguments)?);
        Ok(())
    }

    /// `(%a: i32 {attrs}) -> (i32 {attrs})`, and the arguments for the body. Either all have names or none has.
    #[doc(alias = "parseFunctionSignature")]
    pub fn function_signature(
        &mut self,
        allow_variadic: bool,
    ) -> Result<(FunctionSignature, Vec<Argument>), Diagnostic> {
        let mut arguments = Vec::new();
        let mut inputs = Entries::default();
        let mut is_variadic = false;
        self.delimited("(", ")", |parser| {
            let is_named = if inputs.types.is_empty() { parser.at("%") } else { !arguments.is_empty() };
            if is_variadic {
                return Err(parser.error("variadic arguments must be in the end of the argument list"));
            } else if allow_variadic && parser.eat("...") {
                is_variadic = true;
            } else if is_named {
                let argument = parser.argument()?;
                inputs.push(argument.ty, argument.attrs);
                arguments.push(argument);
            } else {
                inputs.parse_one(parser)?;
                parser.skip_location()?;
            }
            Ok(())
        })?;

        let mut results = Entries::default();
        if self.eat("->") {
            if self.at("(") {
                self.delimited("(", ")", |parser| results.parse_one(parser))?;
            } else {
                results.push(self.ty()?, None);
            }
        }
        let signature = FunctionSignature {
            arg_attrs: inputs.dictionaries(self.ctx()),
            res_attrs: results.dictionaries(self.ctx()),
            inputs: inputs.types,
            results: results.types,
            is_variadic,
        };
        Ok((signature, arguments))
    }

    /// The body of a function, or an empty region for a declaration.
    pub fn function_body(&mut self, arguments: &[Argument]) -> Result<Region, Diagnostic> {
        let start = self.position();
        let Some(body) = self.optional_region(arguments)? else { return Ok(Region::new(self.ctx_mut())) };
        if body.entry_block(self.ctx()).is_none() {
            return Err(self.error_at(start, "expected non-empty function body"));
        }
        Ok(body)
    }
}

fn attrs_at(ctx: &Context, dictionaries: Option<ArrayAttr>, index: usize) -> &[NamedAttribute] {
    let attr = dictionaries.and_then(|all| all.value(ctx).get(index));
    match attr.and_then(|attr| attr.cast::<DictionaryAttr>(ctx)) {
        Some(dictionary) => dictionary.value(ctx),
        None => &[],
    }
}

impl OpPrinter<'_> {
    /// Prints what [`OpParser::function_op`] reads.
    ///
    /// # Panics
    /// If `op` has no `sym_name`, `function_type` or region.
    #[doc(alias = "printFunctionOp")]
    pub fn function_op(&mut self, op: Operation) {
        let ctx = self.ctx();
        let string = |name| op.attr(ctx, name)?.cast::<StringAttr>(ctx);
        let array = |name| op.attr(ctx, name)?.cast::<ArrayAttr>(ctx);
        let ty = op.attr(ctx, FUNCTION_TYPE).and_then(|attr| attr.cast::<FunctionTypeAttr>(ctx));
        let (Some(name), Some(ty), Some(&body)) = (string(SYM_NAME), ty, op.regions(ctx).first()) else {
            panic!("'{}' is printed as a function, but lacks `sym_name`, `function_type` or a region", op.name(ctx));
        };
        self.write(" ");
        if let Some(visibility) = string(SYM_VISIBILITY) {
            write!(self, "{} ", visibility.value(ctx));
        }
        self.symbol_name(name.bytes(ctx));
        let signature = FunctionSignature::new(ctx, ty.value(ctx), array(ARG_ATTRS), array(RES_ATTRS));
        self.function_signature(&signature, Some(body));
        self.attr_dict_with_keyword(op, &[SYM_NAME, SYM_VISIBILITY, FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS]);
        self.function_body(body);
    }

    /// Prints `(%a: i32 {attrs}) -> (i32 {attrs})`. The arguments have names if there is a `body` with blocks. No
    /// results print no arrow.
    #[doc(alias = "printFunctionSignature")]
    pub fn function_signature(&mut self, signature: &FunctionSignature, body: Option<Region>) {
        let ctx = self.ctx();
        self.write("(");
        match body.and_then(|body| body.entry_block(ctx)) {
            Some(entry) => self.separated(entry.arguments(ctx).iter().enumerate(), |printer, (index, &argument)| {
                printer.argument(argument, attrs_at(ctx, signature.arg_attrs, index));
            }),
            None => self.types_with_attrs(&signature.inputs, signature.arg_attrs),
        }
        if signature.is_variadic {
            self.write(if signature.inputs.is_empty() { "..." } else { ", ..." });
        }
        self.write(")");

        if signature.results.len() > 1 || !attrs_at(ctx, signature.res_attrs, 0).is_empty() {
            self.write(" -> (");
            self.types_with_attrs(&signature.results, signature.res_attrs);
            self.write(")");
        } else {
            self.optional_arrow_types(signature.results.iter().copied());
        }
    }

    /// Prints ` { ... }` without the arguments, or nothing for a declaration.
    pub fn function_body(&mut self, body: Region) {
        if body.entry_block(self.ctx()).is_some() {
            self.write(" ");
            self.region_without_arguments(body);
        }
    }

    fn types_with_attrs(&mut self, types: &[Type], dictionaries: Option<ArrayAttr>) {
        self.separated(types.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            let attrs = attrs_at(printer.ctx(), dictionaries, index);
            if !attrs.is_empty() {
                printer.write(" ");
                printer.dictionary(attrs);
            }
        });
    }
}

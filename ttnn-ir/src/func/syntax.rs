//! `func.func private @name(%a: i32 {attrs}) -> (i32 {attrs}) attributes {...} { body }`

use super::FuncOp;
use crate::builtin::{ArrayAttr, DictionaryAttr, FunctionType, FunctionTypeAttr, NamedAttribute, StringAttr};
use crate::text::{Argument, OpParser, OpPrinter, Printer};
use crate::{AttrHandle, Attribute, Context, Diagnostic, OpSyntax, OperationState, Region, Type};

/// The attributes that have a place of their own in the syntax.
const SPELLED_OUT: [&str; 5] = [
    FuncOp::SYM_NAME_ATTR_NAME,
    FuncOp::SYM_VISIBILITY_ATTR_NAME,
    FuncOp::FUNCTION_TYPE_ATTR_NAME,
    FuncOp::ARG_ATTRS_ATTR_NAME,
    FuncOp::RES_ATTRS_ATTR_NAME,
];

/// The type and attributes of an argument or a result.
type Slot = (Type, Option<DictionaryAttr>);

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let arguments = parse_header(parser, state)?;
        let start = parser.position();
        let body = match parser.optional_region(&arguments)? {
            Some(body) if body.entry_block(parser.ctx()).is_none() => {
                return Err(parser.error_at(start, "expected non-empty function body"));
            }
            Some(body) => body,
            None => Region::new(parser.ctx_mut()),
        };
        state.regions.push(body);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_header(self, printer);
        let body = self.body(printer.ctx());
        if body.entry_block(printer.ctx()).is_some() {
            printer.write(" ");
            printer.region_without_arguments(body);
        }
    }
}

/// Reads all but the body, and returns the arguments if they have names.
fn parse_header(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<Vec<Argument>, Diagnostic> {
    let visibility = ["public", "private", "nested"].into_iter().find(|visibility| parser.eat(visibility));
    let name = parser.symbol_name()?;
    let (arguments, inputs) = parse_arguments(parser)?;
    let results = match parser.eat("->") {
        true if parser.at("(") => parser.delimited("(", ")", parse_slot)?,
        true => vec![(parser.ty()?, None)],
        false => Vec::new(),
    };
    let start = parser.position();
    state.attributes = parser.attr_dict_with_keyword()?;

    let ctx = parser.ctx();
    let mut names = state.attributes.iter().map(|entry| entry.name.value(ctx));
    if let Some(name) = names.find(|name| SPELLED_OUT[..3].contains(name)) {
        return Err(parser.error_at(start, format!("'{name}' is an inferred attribute, and cannot be given here")));
    }
    let types = |slots: &[Slot]| slots.iter().map(|&(ty, _)| ty).collect::<Vec<_>>();
    let ty = FunctionTypeAttr::get(ctx, FunctionType::new(ctx, &types(&inputs), &types(&results)));
    let visibility = visibility.map(|visibility| StringAttr::get(ctx, visibility).into());
    let values =
        [Some(name.into()), visibility, Some(ty.into()), dictionaries(ctx, &inputs), dictionaries(ctx, &results)];
    let given =
        SPELLED_OUT.into_iter().zip(values).filter_map(|(name, value)| Some(NamedAttribute::new(ctx, name, value?)));
    state.attributes.extend(given);
    Ok(arguments)
}

/// Either all arguments have names or none has.
fn parse_arguments(parser: &mut OpParser<'_>) -> Result<(Vec<Argument>, Vec<Slot>), Diagnostic> {
    let (mut arguments, mut named) = (Vec::new(), None);
    let slots = parser.delimited("(", ")", |parser| {
        if *named.get_or_insert(parser.at("%")) {
            let argument = parser.argument()?;
            arguments.push(argument);
            return Ok((argument.ty, argument.attrs));
        }
        let slot = parse_slot(parser)?;
        parser.skip_location().map(|()| slot)
    })?;
    Ok((arguments, slots))
}

fn parse_slot(parser: &mut OpParser<'_>) -> Result<Slot, Diagnostic> {
    let (ty, attrs) = (parser.ty()?, parser.attr_dict()?);
    Ok((ty, Some(DictionaryAttr::get(parser.ctx(), &attrs))))
}

/// One dictionary for each slot, unless all are empty.
fn dictionaries(ctx: &Context, slots: &[Slot]) -> Option<Attribute> {
    let empty = DictionaryAttr::get(ctx, &[]);
    let all: Vec<Attribute> = slots.iter().map(|(_, attrs)| attrs.unwrap_or(empty).into()).collect();
    all.iter().any(|&attrs| attrs != empty.into()).then(|| ArrayAttr::get(ctx, &all).into())
}

fn print_header(function: FuncOp, printer: &mut OpPrinter<'_>) {
    let ctx = printer.ctx();
    printer.write(" ");
    if let Some(visibility) = function.sym_visibility(ctx) {
        write!(printer, "{visibility} ");
    }
    printer.symbol_name(function.sym_name_attr(ctx).bytes(ctx));

    let ty = function.function_type(ctx);
    printer.write("(");
    match function.body(ctx).entry_block(ctx) {
        Some(entry) => printer.separated(entry.arguments(ctx).iter().enumerate(), |printer, (index, &argument)| {
            printer.argument(argument, function.argument_attrs(ctx, index));
        }),
        None => print_slots(printer, ty.inputs(ctx), |index| function.argument_attrs(ctx, index)),
    }
    printer.write(")");

    match ty.results(ctx) {
        [] => {}
        [only] if !only.is::<FunctionType>(ctx) && function.result_attrs(ctx, 0).is_empty() => {
            printer.write(" -> ");
            printer.ty(*only);
        }
        results => {
            printer.write(" -> (");
            print_slots(printer, results, |index| function.result_attrs(ctx, index));
            printer.write(")");
        }
    }
    printer.attr_dict_with_keyword(function.operation(), &SPELLED_OUT);
}

fn print_slots<'c>(printer: &mut Printer<'_>, types: &[Type], attrs: impl Fn(usize) -> &'c [NamedAttribute]) {
    printer.separated(types.iter().enumerate(), |printer, (index, &ty)| {
        printer.ty(ty);
        if let entries @ [_, ..] = attrs(index) {
            printer.write(" ");
            printer.dictionary(entries);
        }
    });
}

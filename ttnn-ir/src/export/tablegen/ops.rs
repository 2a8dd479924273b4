//! The records of ops.

use super::custom::{Argument, directives, inside};
use super::defs::wrapped_enum;
use super::record::{Record, block, comment, prefix, quoted};
use crate::builtin::{BoolAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, FloatAttr, IntegerAttr, StringAttr};
use crate::def::{AttrSyntax, Syntax, attr_data};
use crate::export::outline::Outline;
use crate::export::prose;
use crate::op::{Layout, TypeRule};
use crate::{Arity, AttrHandle, Attribute, Effect, Field, OpInfo, PartInfo, ValueInfo, traits};

/// The built-in traits that ODS knows by the same name.
const SAME_NAME: &str = "Commutative ConstantLike IsolatedFromAbove NoRegionArguments NoTerminator \
    RecursiveMemoryEffects SameOperandsAndResultElementType SameOperandsAndResultShape SameOperandsAndResultType \
    SameTypeOperands SameVariadicOperandSize SameVariadicResultSize SingleBlock Symbol SymbolTable Terminator";

pub(super) fn op(outline: &Outline<'_>, op: &'static OpInfo) -> Record {
    let (dialect, mnemonic) = (prefix(op.dialect()), &op.name[op.dialect().len() + 1..]);
    let (listed, unknown) = op_traits(op);
    let class = format!("Op<{dialect}_Dialect, {}, [{}]>", quoted(mnemonic), listed.join(", "));
    let mut record = Record::new(format!("{dialect}_{}", op.class), class);
    if !unknown.is_empty() {
        record.remark(&format!("In Rust it also has: {}.", unknown.join(", ")));
    }
    record.document(op.doc);
    let arguments = op.fields.iter().filter_map(|&field| match field {
        Field::Operand(index) => Some(values(outline, "Arg", &op.operands[index])),
        Field::Attribute(slot) => Some(attribute(outline, op, slot)),
        _ => None,
    });
    record.dag("arguments", "ins", arguments);
    record.dag("results", "outs", op.results.iter().map(|result| values(outline, "Res", result)));
    record.dag("regions", "region", op.regions.iter().map(|region| part("Region", region)));
    record.dag("successors", "successor", op.successors.iter().map(|successor| part("Successor", successor)));
    record.flag("hasVerifier", op.verify.is_some());
    record.flag("hasRegionVerifier", op.verify_regions.is_some());
    record.flag("hasFolder", op.has_folder());
    match op.format() {
        Some(format) => record.set("assemblyFormat", block(format)),
        None => record.flag("hasCustomAssemblyFormat", op.parse.is_some()),
    }
    declare_hooks(outline, op, &mut record);
    record
}

fn effects(effects: &[Effect]) -> String {
    let name = |effect: &Effect| match effect {
        Effect::Read => "MemRead",
        Effect::Write => "MemWrite",
        Effect::Allocate => "MemAlloc",
        Effect::Free => "MemFree",
    };
    format!("[{}]", effects.iter().map(name).collect::<Vec<_>>().join(", "))
}

fn has_destinations(op: &OpInfo) -> bool {
    op.operands.iter().any(|operand| operand.is_destination)
}

/// The name of the C++ function behind a `TypesMatchWith`.
fn derive_function(op: &OpInfo, to: Field) -> String {
    format!("derive{}Type", prefix(op.field_name(to)))
}

/// The traits in ODS, and the names of those traits and interfaces that it has no counterpart for.
fn op_traits(op: &OpInfo) -> (Vec<String>, Vec<&'static str>) {
    let (mut listed, mut unknown) = (Vec::new(), Vec::new());
    let has_effects =
        !op.effects.is_empty() || op.operands.iter().chain(op.results).any(|values| !values.effects.is_empty());
    for name in op.traits.iter().map(|listed| listed.name()).chain(op.interfaces.iter().map(|(name, _)| *name)) {
        match name {
            "Pure" if has_effects => {}
            "InferredTypesMatch" => {}
            "GraphRegions" => listed.push("RegionKindInterface, HasOnlyGraphRegion".to_owned()),
            "SuccessorOperands" => listed.push("DeclareOpInterfaceMethods<BranchOpInterface>".to_owned()),
            _ if name == "Pure" || SAME_NAME.split_whitespace().any(|known| known == name) => {
                listed.push(name.to_owned())
            }
            _ => unknown.push(name),
        }
    }
    let conditional = [
        (matches!(op.operand_layout, Layout::Segments(_)), "AttrSizedOperandSegments".to_owned()),
        (matches!(op.result_layout, Layout::Segments(_)), "AttrSizedResultSegments".to_owned()),
        (!op.effects.is_empty(), format!("MemoryEffects<{}>", effects(op.effects))),
        (has_destinations(op), "DestinationStyleOpInterface".to_owned()),
        (op.infers_types(), "DeclareOpInterfaceMethods<InferTypeOpInterface>".to_owned()),
        (op.verify_symbol_uses.is_some(), "DeclareOpInterfaceMethods<SymbolUserOpInterface>".to_owned()),
        (op.result_name.is_some(), r#"DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>"#.to_owned()),
        (op.result_name.is_none() && !op.default_dialect.is_empty(), "OpAsmOpInterface".to_owned()),
    ];
    listed.extend(conditional.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text));
    listed.extend(op.type_rules.iter().map(|rule| {
        let (name, fields) = rule.name_and_fields();
        let fields = fields.iter().map(|&field| quoted(op.field_name(field))).collect::<Vec<_>>().join(", ");
        match *rule {
            TypeRule::TypesMatchWith { to, .. } => {
                let function = derive_function(op, to);
                format!("{name}<\"the types agree with {function}\", {fields}, \"{function}($_self)\">")
            }
            _ => format!("{name}<[{fields}]>"),
        }
    }));
    (listed, unknown)
}

fn values(outline: &Outline<'_>, wrapper: &str, values: &ValueInfo) -> String {
    let record = outline.type_record(values.constraint.ods_name, values.constraint.def.map(|info| info()));
    let record = match values.arity {
        Arity::Single => record,
        Arity::Optional => format!("Optional<{record}>"),
        Arity::Variadic => format!("Variadic<{record}>"),
    };
    match (values.doc, values.effects) {
        ("", []) => format!("{record}:${}", values.name),
        (doc, listed) => format!("{wrapper}<{record}, {}, {}>:${}", comment(&prose(doc)), effects(listed), values.name),
    }
}

fn part(sort: &str, part: &PartInfo) -> String {
    match part.arity {
        Arity::Variadic => format!("Variadic{sort}<Any{sort}>:${}", part.name),
        _ => format!("Any{sort}:${}", part.name),
    }
}

/// ODS asks an attribute in a type rule for its type, so "any attribute" has to be a typed one there.
fn needs_type(op: &OpInfo, slot: usize) -> bool {
    matches!(op.attributes[slot].constraint.syntax, AttrSyntax::Builtin("" | "AnyAttr") | AttrSyntax::OneOf(_))
        && op.type_rules.iter().any(|rule| rule.name_and_fields().1.contains(&Field::Attribute(slot)))
}

fn attribute(outline: &Outline<'_>, op: &OpInfo, slot: usize) -> String {
    let (attr, ctx) = (&op.attributes[slot], outline.ctx);
    let record =
        if needs_type(op, slot) { "TypedAttrInterface".into() } else { outline.attr_record(attr.constraint.syntax) };
    let optional = if attr.is_optional { "Optional" } else { "" };
    let record = match attr.default(ctx).map(|default| (default, plain_value(outline, attr.constraint.syntax, default)))
    {
        Some((_, Some(value))) => format!("DefaultValued{optional}Attr<{record}, {}>", quoted(&value)),
        Some((default, None)) => {
            let text = quoted(&quoted(&default.display(ctx).to_string()));
            format!("DefaultParsedAttr<{record}, {text}, {}>", u8::from(attr.is_optional))
        }
        None if attr.is_optional && record != "UnitAttr" => format!("OptionalAttr<{record}>"),
        None => record,
    };
    match attr.doc {
        "" => format!("{record}:${}", attr.name),
        doc => format!("Arg<{record}, {}>:${}", comment(&prose(doc)), attr.name),
    }
}

/// The C++ value from which the attribute's record builds `attr`, where it has such a value.
fn plain_value(outline: &Outline<'_>, syntax: AttrSyntax, attr: Attribute) -> Option<String> {
    let ctx = outline.ctx;
    let list = |numbers: Vec<String>| Some(format!("{{{}}}", numbers.join(", "))).filter(|_| !numbers.is_empty());
    match syntax {
        AttrSyntax::Keyword(info, _) => Some(outline.enum_value(info, info.number_in(ctx, attr.cast(ctx)?))),
        AttrSyntax::Defined(def) => {
            let info = wrapped_enum(def()).filter(|_| outline.covers(def().dialect()))?;
            let Syntax::Declared(format) = &def().syntax else { return None };
            let keywords = crate::text::display(ctx, |printer| (format.print)(attr_data(ctx, attr), printer, 0));
            Some(outline.enum_spelled(info, &keywords.to_string()))
        }
        AttrSyntax::Builtin("BoolAttr") => Some(attr.cast::<BoolAttr>(ctx)?.value(ctx).to_string()),
        AttrSyntax::Builtin("StrAttr") => Some(quoted(attr.cast::<StringAttr>(ctx)?.value(ctx))),
        AttrSyntax::Builtin("F32Attr" | "F64Attr") => {
            let number = attr.cast::<FloatAttr>(ctx)?.to_f64(ctx);
            number.is_finite().then(|| format!("{number:?}"))
        }
        AttrSyntax::Builtin("DenseI32ArrayAttr") => {
            list(attr.cast::<DenseI32ArrayAttr>(ctx)?.value(ctx).iter().map(i32::to_string).collect())
        }
        AttrSyntax::Builtin("DenseI64ArrayAttr") => {
            list(attr.cast::<DenseI64ArrayAttr>(ctx)?.value(ctx).iter().map(i64::to_string).collect())
        }
        AttrSyntax::Builtin(record) if record != "APIntAttr" && super::attr_class(record) == "IntegerAttr" => {
            Some(attr.cast::<IntegerAttr>(ctx)?.to_i64(ctx).to_string())
        }
        AttrSyntax::Builtin(_) | AttrSyntax::OneOf(_) => None,
    }
}

fn declare_hooks(outline: &Outline<'_>, op: &OpInfo, record: &mut Record) {
    if has_destinations(op) {
        record.declare("::mlir::MutableOperandRange getDpsInitsMutable();".into());
    }
    if op.infers_types() && !op.has_trait::<traits::InferredTypesMatch>() {
        record.declare(
            "static bool isCompatibleReturnTypes(::mlir::TypeRange, ::mlir::TypeRange) { return true; }".into(),
        );
    }
    if !op.default_dialect.is_empty() {
        record.declare(format!(
            "static ::llvm::StringRef getDefaultDialect() {{ return {}; }}",
            quoted(op.default_dialect)
        ));
    }
    for rule in op.type_rules {
        if let TypeRule::TypesMatchWith { to, .. } = *rule {
            record.declare(format!("static ::mlir::Type {}(::mlir::Type type);", derive_function(op, to)));
        }
    }
    let printer = format!("::mlir::OpAsmPrinter &printer, {} op", op.class);
    for directive in
        directives(op.format().unwrap_or_default()).iter().filter(|directive| directive.name != "DimensionList")
    {
        directive
            .declare(record, "::mlir::OpAsmParser &parser", &printer, |text| directive_argument(outline, op, text));
    }
}

fn directive_argument(outline: &Outline<'_>, op: &OpInfo, text: &str) -> Option<Argument> {
    const OPERAND: &str = "::mlir::OpAsmParser::UnresolvedOperand";
    let typed = inside("type", text);
    let name = typed.unwrap_or(text).trim_start_matches('$');
    let field = op.fields.iter().find(|&&field| op.field_name(field) == name).filter(|_| text.contains('$'));
    let argument = |parsed: String, printed: &str| {
        let name = format!("{}{}", name.replace('-', "_"), if typed.is_some() { "Type" } else { "" });
        Some(Argument { name, parsed, printed: printed.to_owned() })
    };
    let list = |item: &str| format!("::llvm::SmallVectorImpl<{item}>");
    let arity = match field {
        Some(&Field::Attribute(slot)) => {
            let class = if needs_type(op, slot) {
                "::mlir::TypedAttr".into()
            } else {
                outline.attr_type(op.attributes[slot].constraint.syntax)
            };
            return argument(class.clone(), &class);
        }
        Some(&Field::Operand(index)) => op.operands[index].arity,
        Some(&Field::Result(index)) => op.results[index].arity,
        Some(&Field::Region(index)) => op.regions[index].arity,
        Some(&Field::Successor(index)) => op.successors[index].arity,
        None => Arity::Variadic,
    };
    match (field, name, arity) {
        (_, _, Arity::Variadic) if typed.is_some() => argument(list("::mlir::Type"), "::mlir::TypeRange"),
        _ if typed.is_some() => argument("::mlir::Type".into(), "::mlir::Type"),
        (Some(Field::Operand(_)), _, Arity::Single) => argument(OPERAND.into(), "::mlir::Value"),
        (Some(Field::Operand(_)), _, Arity::Optional) => {
            argument(format!("::std::optional<{OPERAND}>"), "::mlir::Value")
        }
        (Some(Field::Operand(_)), ..) | (None, "operands", _) => argument(list(OPERAND), "::mlir::OperandRange"),
        (Some(Field::Region(_)), _, Arity::Single) => argument("::mlir::Region".into(), "::mlir::Region &"),
        (Some(Field::Region(_)), ..) | (None, "regions", _) => {
            argument(list("::std::unique_ptr<::mlir::Region>"), "::llvm::MutableArrayRef<::mlir::Region>")
        }
        (Some(Field::Successor(_)), _, Arity::Single) => argument("::mlir::Block *".into(), "::mlir::Block *"),
        (Some(Field::Successor(_)), ..) | (None, "successors", _) => {
            argument(list("::mlir::Block *"), "::mlir::SuccessorRange")
        }
        (None, "attr-dict", _) => argument("::mlir::NamedAttrList".into(), "::mlir::DictionaryAttr"),
        _ => None,
    }
}

//! The records of ops.

use super::custom::{Argument, directives, inside};
use super::defs::wrapped_enum;
use super::record::{Record, block, comment, prefix, quoted};
use super::traits::{Traits, derive_function, effects, known_transformer};
use crate::builtin::{BoolAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, FloatAttr, IntegerAttr, StringAttr};
use crate::def::{AttrSyntax, Syntax, attr_data};
use crate::export::outline::Outline;
use crate::export::prose;
use crate::op::TypeRule;
use crate::{Arity, AttrHandle, AttrInfo, Attribute, Field, OpInfo, PartInfo, ValueInfo, traits};

pub(super) fn op(outline: &Outline<'_>, op: &'static OpInfo) -> Record {
    let dialect = prefix(op.dialect());
    let mnemonic = &op.name[op.dialect().len() + 1..];
    let traits = Traits::of(outline, op);
    let class = format!("Op<{dialect}_Dialect, {}, [{}]>", quoted(mnemonic), traits.listed.join(", "));
    let mut record = Record::new(format!("{dialect}_{}", outline.op_class(op)), class);
    if !traits.unknown.is_empty() {
        record.remark(&format!("In Rust it also has: {}.", traits.unknown.join(", ")));
    }
    record.note_list("list<string> rustTraits", &traits.rust_only);
    record.note_list("list<string> destinationOperands", &destinations(op));
    record.document(op.doc);
    let arguments = op.fields.iter().filter_map(|&field| match field {
        Field::Operand(index) => Some(values(outline, op, "Arg", &op.operands[index])),
        Field::Attribute(slot) => Some(attribute(outline, op, slot)),
        _ => None,
    });
    let sizes = op.operands.iter().filter_map(|operand| nested_sizes(op, operand));
    record.dag("arguments", "ins", arguments.chain(sizes.map(|name| format!("DenseI32ArrayAttr:${name}"))));
    record.dag("results", "outs", op.results.iter().map(|result| values(outline, op, "Res", result)));
    record.dag("regions", "region", op.regions.iter().map(|region| part("Region", region)));
    record.dag("successors", "successor", op.successors.iter().map(|successor| part("Successor", successor)));
    record.flag("hasVerifier", op.verify.is_some());
    record.flag("hasRegionVerifier", op.verify_regions.is_some());
    record.flag("hasFolder", op.fold.is_some());
    record.flag("hasCanonicalizeMethod", op.canonicalize.is_some());
    match op.format() {
        Some(format) => record.set("assemblyFormat", block(format)),
        None => record.flag("hasCustomAssemblyFormat", op.parse.is_some()),
    }
    declare_hooks(outline, op, &mut record);
    record
}

fn destinations(op: &OpInfo) -> Vec<&'static str> {
    op.operands.iter().filter(|operand| operand.is_destination).map(|operand| operand.name).collect()
}

/// The attribute that holds the sizes of a list of lists.
fn nested_sizes(op: &OpInfo, values: &ValueInfo) -> Option<&'static str> {
    Some(op.attributes[values.sizes_slot?].name)
}

fn values(outline: &Outline<'_>, op: &OpInfo, wrapper: &str, values: &ValueInfo) -> String {
    let record = outline.type_record(values.constraint);
    let record = match values.arity {
        _ if let Some(sizes) = nested_sizes(op, values) => format!("VariadicOfVariadic<{record}, {}>", quoted(sizes)),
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
    let record = match (part.min_blocks, part.max_blocks) {
        (0, None) => format!("Any{sort}"),
        (least, None) => format!("MinSizedRegion<{least}>"),
        (least, Some(most)) if least == most => format!("SizedRegion<{least}>"),
        (0, Some(most)) => format!("MaxSizedRegion<{most}>"),
        (least, Some(most)) => format!(
            "Region<And<[MinSizedRegion<{least}>.predicate, MaxSizedRegion<{most}>.predicate]>, \"region with {least} to {most} blocks\">"
        ),
    };
    match part.arity {
        Arity::Variadic => format!("Variadic{sort}<{record}>:${}", part.name),
        _ => format!("{record}:${}", part.name),
    }
}

/// ODS asks an attribute in a type rule for its type, so "any attribute" has to be a typed one there.
fn needs_type(op: &OpInfo, slot: usize) -> bool {
    matches!(op.attributes[slot].constraint.syntax, AttrSyntax::Builtin("" | "AnyAttr") | AttrSyntax::OneOf(_))
        && op.type_rules.iter().any(|rule| rule.name_and_fields().1.contains(&Field::Attribute(slot)))
}

fn attribute(outline: &Outline<'_>, op: &OpInfo, slot: usize) -> String {
    let attr = &op.attributes[slot];
    let record = match property(outline, attr) {
        Some(record) => record,
        None if needs_type(op, slot) => wrapped(outline, attr, "TypedAttrInterface".into()),
        None => wrapped(outline, attr, outline.attr_record(attr.constraint.syntax)),
    };
    match attr.doc {
        "" => format!("{record}:${}", attr.name),
        doc => format!("Arg<{record}, {}>:${}", comment(&prose(doc)), attr.name),
    }
}

/// `record`, with what says that `attr` is optional or has a default.
fn wrapped(outline: &Outline<'_>, attr: &AttrInfo, record: String) -> String {
    let Some(default) = attr.default(outline.ctx) else {
        return if attr.is_optional && record != "UnitAttr" { format!("OptionalAttr<{record}>") } else { record };
    };
    if let Some(value) = plain_value(outline, attr.constraint.syntax, default) {
        let optional = if attr.is_optional { "Optional" } else { "" };
        return format!("DefaultValued{optional}Attr<{record}, {}>", quoted(&value));
    }
    let text = quoted(&quoted(&default.display(outline.ctx).to_string()));
    format!("DefaultParsedAttr<{record}, {text}, {}>", u8::from(attr.is_optional))
}

/// The record of a native property. One with a codec of its author's has none, and is exported as an attribute.
fn property(outline: &Outline<'_>, attr: &AttrInfo) -> Option<String> {
    if !attr.is_property() {
        return None;
    }
    let record = match attr.constraint.syntax {
        AttrSyntax::Keyword(info, _) => format!("EnumProp<{}>", outline.enum_record(info)),
        AttrSyntax::Builtin("UnitAttr") => return Some("UnitProp".to_owned()),
        AttrSyntax::Builtin("BoolAttr") => "BoolProp".to_owned(),
        AttrSyntax::Builtin("I32Attr") => "I32Prop".to_owned(),
        AttrSyntax::Builtin("I64Attr") => "I64Prop".to_owned(),
        AttrSyntax::Builtin("StrAttr") => "StringProp".to_owned(),
        AttrSyntax::Builtin("DenseI32ArrayAttr") => "IntArrayProp<I32Prop>".to_owned(),
        AttrSyntax::Builtin("DenseI64ArrayAttr") => "IntArrayProp<I64Prop>".to_owned(),
        _ => return None,
    };
    Some(match attr.default(outline.ctx) {
        Some(default) => {
            let value = plain_value(outline, attr.constraint.syntax, default).unwrap_or_else(|| "{}".to_owned());
            format!("DefaultValuedProp<{record}, {}>", quoted(&value))
        }
        None if attr.is_optional => format!("OptionalProp<{record}>"),
        None => record,
    })
}

/// The C++ value from which the attribute's record builds `attr`, where it has such a value.
fn plain_value(outline: &Outline<'_>, syntax: AttrSyntax, attr: Attribute) -> Option<String> {
    let ctx = outline.ctx;
    let list = |numbers: Vec<String>| (!numbers.is_empty()).then(|| format!("{{{}}}", numbers.join(", ")));
    match syntax {
        AttrSyntax::Keyword(info, _) => Some(outline.enum_value(info, info.number_in(ctx, attr.cast(ctx)?))),
        AttrSyntax::Defined(def) => {
            if !outline.covers(def().dialect()) {
                return None;
            }
            let info = wrapped_enum(def())?;
            let Syntax::Declared(format) = &def().syntax else { return None };
            let keywords = crate::text::display(ctx, |printer| (format.print)(attr_data(ctx, attr), printer, 0));
            Some(outline.enum_spelled(info, &keywords.to_string()))
        }
        AttrSyntax::Builtin("BoolAttr") => Some(attr.cast::<BoolAttr>(ctx)?.value(ctx).to_string()),
        AttrSyntax::Builtin("StrAttr" | "SymbolNameAttr") => Some(quoted(attr.cast::<StringAttr>(ctx)?.value(ctx))),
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
    if !destinations(op).is_empty() {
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
        if let TypeRule::TypesMatchWith { to, derive, .. } = *rule
            && known_transformer(derive).is_none()
        {
            record.declare(format!("static ::mlir::Type {}(::mlir::Type type);", derive_function(op, to)));
        }
    }
    let printer = format!("::mlir::OpAsmPrinter &printer, {} op", outline.op_class(op));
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
    let field = if text.contains('$') { op.fields.iter().find(|&&field| op.field_name(field) == name) } else { None };
    let is_nested = field.and_then(|&field| op.values(field)).is_some_and(|values| values.sizes_slot.is_some());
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
        _ if is_nested && typed.is_some() => {
            argument(list("::llvm::SmallVector<::mlir::Type>"), "::mlir::TypeRangeRange")
        }
        _ if is_nested => argument(list(&format!("::llvm::SmallVector<{OPERAND}>")), "::mlir::OperandRangeRange"),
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

//! The records of enums, attributes and types.

use super::cpp::def_record;
use super::custom::{Argument, Directive, directives};
use super::record::{Record, block, comment, namespace, prefix, quoted};
use crate::builtin::StringAttr;
use crate::def::{DefKind, EnumCase, EnumInfo, ParameterInfo, ParameterKind, Syntax};
use crate::export::outline::{Outline, UsedEnum, kind_of};
use crate::export::prose;
use crate::text::parse_attribute;
use crate::{AttrHandle, DefInfo};

pub(super) fn enumeration(dialect: &str, used: UsedEnum) -> Record {
    let UsedEnum { info, stored_width } = used;
    let is_narrow = info.cases.iter().all(|case| u32::try_from(case.number).is_ok());
    let width = stored_width.unwrap_or(if is_narrow { 32 } else { 64 });
    let cases: Vec<String> = info.cases.iter().map(|case| enum_case(info, case, width)).collect();
    let name = quoted(info.name);
    let bit = if info.separator.is_some() { "Bit" } else { "" };
    let class = format!("I{width}{bit}EnumAttr<{name}, {name}, [\n    {}\n  ]>", cases.join(",\n    "));
    let mut record = Record::new(format!("{}_{}", prefix(dialect), info.name), class);
    record.set("description", comment(&prose(info.doc)));
    record.set("cppNamespace", quoted(&namespace(dialect)));
    record.set("genSpecializedAttr", u8::from(stored_width.is_some()).to_string());
    if let Some(separator) = info.separator {
        record.set("separator", quoted(separator));
        record.flag("printBitEnumPrimaryGroups", true);
    }
    record
}

fn enum_case(info: &EnumInfo, case: &EnumCase, width: u32) -> String {
    // `mlir-tblgen` puts the keyword between quotes as it is.
    let in_cpp = quoted(case.keyword);
    let name = quoted(case.name);
    let keyword = quoted(&in_cpp[1..in_cpp.len() - 1]);
    match (info.separator, case.number.count_ones()) {
        (None, _) => format!("I{width}EnumAttrCase<{name}, {}, {keyword}>", case.number),
        (_, 0) => format!("I{width}BitEnumAttrCaseNone<{name}, {keyword}>"),
        (_, 1) => format!("I{width}BitEnumAttrCaseBit<{name}, {}, {keyword}>", case.number.trailing_zeros()),
        _ => {
            let members = info.cases.iter().filter(|bit| bit.number.count_ones() == 1 && bit.number & case.number != 0);
            let members: Vec<String> = members.map(|bit| enum_case(info, bit, width)).collect();
            format!("I{width}BitEnumAttrCaseGroup<{name}, [{}], {keyword}>", members.join(", "))
        }
    }
}

/// The enum that an attribute is no more than.
pub(super) fn wrapped_enum(def: &DefInfo) -> Option<&'static EnumInfo> {
    match (&def.kind, def.parameters) {
        (DefKind::Attribute { .. }, [only @ ParameterInfo { name: "value", default: None, .. }]) => match kind_of(only)
        {
            ParameterKind::Enum(info) => Some(info),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn def(outline: &Outline<'_>, def: &DefInfo) -> Record {
    let dialect = format!("{}_Dialect", prefix(def.dialect()));
    let mnemonic = quoted(def.mnemonic());
    let (sort, verifies) = match def.kind {
        DefKind::Attribute { verify } => ("Attr", verify.is_some()),
        DefKind::Type { verify } => ("Type", verify.is_some()),
    };
    let stem = def.class.strip_suffix(sort);
    let wrapped = wrapped_enum(def);
    let class = match wrapped {
        Some(info) => format!("EnumAttr<{dialect}, {}, {mnemonic}>", outline.enum_record(info)),
        None => format!("{sort}Def<{dialect}, {}>", quoted(stem.unwrap_or(def.class))),
    };
    let mut record = Record::new(def_record(def), class);
    match wrapped {
        Some(info) if outline.home_of(info) != def.dialect() => {
            record.set("cppNamespace", quoted(&namespace(def.dialect())))
        }
        Some(_) => {}
        None => {
            record.set("mnemonic", mnemonic);
            record.dag("parameters", "ins", def.parameters.iter().map(|info| parameter(outline, def, info)));
        }
    }
    if stem.is_none_or(|stem| wrapped.is_some_and(|info| info.name != stem)) {
        record.set("cppClassName", quoted(def.class));
    }
    record.document(def.doc);
    if wrapped.is_some() && !prose(def.doc).contains("\n\n") {
        // It would inherit the enum's, which repeats the summary.
        record.set("description", quoted(""));
    }
    record.flag("genVerifyDecl", verifies);
    if def.alias.is_some() {
        record.remark("In Rust it has an alias. C++ gives one through `OpAsmDialectInterface`.");
    }
    match &def.syntax {
        Syntax::Written { .. } => {
            record.set("assemblyFormat", "?".into());
            record.flag("hasCustomAssemblyFormat", true);
        }
        Syntax::Declared(_) if def.is_bare() && def.parameters.is_empty() => {}
        Syntax::Declared(format) => {
            record.set("assemblyFormat", block(format.source));
            for directive in directives(format.source) {
                declare(outline, def, &directive, &mut record);
            }
        }
    }
    record
}

fn parameter(outline: &Outline<'_>, def: &DefInfo, info: &ParameterInfo) -> String {
    let kind = kind_of(info);
    let doc = comment(&prose(info.doc));
    let ty = quoted(&outline.parameter_type(&kind));
    let class = match (&kind, outline.default_text(info).as_deref()) {
        (ParameterKind::Type { .. }, Some("none")) if def.self_type.is_some() => {
            format!("AttributeSelfTypeParameter<{doc}>")
        }
        (ParameterKind::List(element), default) => {
            let element = quoted(&outline.element_type(element));
            match default {
                None => format!("ArrayRefParameter<{element}, {doc}>"),
                Some("") => format!("OptionalArrayRefParameter<{element}, {doc}>"),
                Some(text) => {
                    let list = quoted(&format!("{}({{{text}}})", outline.storage_type(&kind)));
                    format!("DefaultValuedArrayRefParameter<{element}, {list}, {doc}>")
                }
            }
        }
        (ParameterKind::String, None) => format!("StringRefParameter<{doc}>"),
        (ParameterKind::String, Some(text)) => {
            format!("StringRefParameter<{doc}, {}>", quoted(&cpp_string(outline, text)))
        }
        (ParameterKind::Enum(flags), None) if flags.separator.is_some() => {
            format!("EnumParameter<{}>", outline.enum_record(flags))
        }
        (_, None) => format!("AttrOrTypeParameter<{ty}, {doc}>"),
        (_, Some("")) => format!("OptionalParameter<{ty}, {doc}>"),
        (_, Some(text)) => {
            format!("DefaultValuedParameter<{ty}, {}, {doc}>", quoted(&default_value(outline, &kind, text)))
        }
    };
    format!("{class}:${}", info.name)
}

/// An MLIR string as a C++ one. Their escapes differ.
fn cpp_string(outline: &Outline<'_>, text: &str) -> String {
    let string = parse_attribute(outline.ctx, text).ok().and_then(|attr| attr.cast::<StringAttr>(outline.ctx));
    quoted(string.map_or(text, |string| string.value(outline.ctx)))
}

/// The C++ for a value that is written `text` in MLIR.
fn default_value(outline: &Outline<'_>, kind: &ParameterKind, text: &str) -> String {
    let parsed = |sort: &str, class: &str, text: &str| {
        format!("::llvm::cast<{class}>(::mlir::parse{sort}({}, $_ctxt))", quoted(text))
    };
    match kind {
        ParameterKind::Enum(info) => outline.enum_spelled(info, text),
        ParameterKind::AffineMap => {
            parsed("Attribute", "::mlir::AffineMapAttr", &format!("affine_map<{text}>")) + ".getValue()"
        }
        ParameterKind::Attribute(_) => parsed("Attribute", &outline.parameter_type(kind), text),
        ParameterKind::Type { .. } => parsed("Type", &outline.parameter_type(kind), text),
        ParameterKind::Integer { .. } | ParameterKind::Bool => text.to_owned(),
        _ => format!("{}()", outline.parameter_type(kind)),
    }
}

fn declare(outline: &Outline<'_>, def: &DefInfo, directive: &Directive<'_>, record: &mut Record) {
    let describe = |text: &str| {
        let info = def.parameters.iter().find(|info| Some(info.name) == text.strip_prefix('$'))?;
        let kind = kind_of(info);
        Some(Argument {
            name: info.name.into(),
            // Unlike a `SmallVector`, this may be named before the class of its elements is complete.
            parsed: outline.storage_type(&kind).replacen("::SmallVector<", "::SmallVectorImpl<", 1),
            printed: outline.parameter_type(&kind),
        })
    };
    let name = directive.name;
    let allows_dynamic = name == "DynamicDimensionList";
    if name != "DimensionList" && !allows_dynamic {
        return directive.declare(record, "::mlir::AsmParser &parser", "::mlir::AsmPrinter &printer", describe);
    }
    // These are built in, so they are defined as well.
    let code = if directive.arguments.len() == 1 { ONE_LIST } else { SEVERAL_NUMBERS };
    record.declare(code.replace("NAME", name).replace("ALLOWS_DYNAMIC", &allows_dynamic.to_string()));
}

const ONE_LIST: &str = "\
static ::mlir::ParseResult parseNAME(::mlir::AsmParser &parser, ::llvm::SmallVectorImpl<int64_t> &sizes) {
  return parser.parseDimensionList(sizes, /*allowDynamic=*/ALLOWS_DYNAMIC, /*withTrailingX=*/false);
}
static void printNAME(::mlir::AsmPrinter &printer, ::llvm::ArrayRef<int64_t> sizes) {
  printer.printDimensionList(sizes);
}";

const SEVERAL_NUMBERS: &str = "\
template <typename... T> static ::mlir::ParseResult parseNAME(::mlir::AsmParser &parser, T &...numbers) {
  ::llvm::SmallVector<int64_t> sizes;
  if (parser.parseDimensionList(sizes, /*allowDynamic=*/ALLOWS_DYNAMIC, /*withTrailingX=*/false))
    return ::mlir::failure();
  if (sizes.size() != sizeof...(T))
    return parser.emitError(parser.getCurrentLocation(), \"expected \") << sizeof...(T) << \" numbers\";
  const int64_t *next = sizes.begin();
  ((numbers = *next++), ...);
  return ::mlir::success();
}
template <typename... T> static void printNAME(::mlir::AsmPrinter &printer, T... numbers) {
  printer.printDimensionList({static_cast<int64_t>(numbers)...});
}";

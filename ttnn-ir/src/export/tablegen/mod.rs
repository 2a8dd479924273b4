//! ODS: the TableGen records from which `mlir-tblgen` generates C++.

mod cpp;
mod custom;
mod defs;
mod ops;
mod record;
pub(super) mod traits;

pub(super) use cpp::{attr_class, type_class};
use record::{Record, namespace, prefix, quoted};

use super::outline::{Outline, Section};

const PREAMBLE: &str = r#"// Exported from a definition in Rust.
//
// Hooks that are written in Rust are declared here, and need definitions in C++. Some defaults are given as MLIR text,
// so the source file that includes the generated definitions also needs "mlir/AsmParser/AsmParser.h".

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

#ifndef EXPORTED_FROM_RUST
#define EXPORTED_FROM_RUST

// An attribute of one C++ class.
class AttrOfClass<string cppClass> : Attr<CPred<"::llvm::isa<" # cppClass # ">($_self)">, cppClass> {
  let storageType = cppClass;
  let returnType = cppClass;
  let convertFromStorage = "$_self";
}

// An attribute whose default is MLIR text in a C++ string.
class DefaultParsedAttr<Attr attr, string text, bit optional> : Attr<attr.predicate, attr.summary> {
  let storageType = attr.storageType;
  let returnType = attr.storageType;
  let convertFromStorage = "$_self";
  let constBuilderCall = "::llvm::cast<" # attr.storageType # ">(::mlir::parseAttribute($0, $_builder.getContext()))";
  let defaultValue = text;
  Attr parsedAttr = attr;
  let isOptional = optional;
}

// A list whose default is not empty.
class DefaultValuedArrayRefParameter<string element, string value, string doc> : ArrayRefParameter<element, doc> {
  let defaultValue = value;
}

class ShapedOfElement<Type element> : ShapedContainerType<[element], IsShapedTypePred, "shaped", "::mlir::ShapedType">;

class ComplexOfElement<Type element> : ConfinedType<AnyComplex,
  [SubstLeaves<"$_self", "::llvm::cast<::mlir::ComplexType>($_self).getElementType()", element.predicate>],
  "complex of " # element.summary>;

class ScalarOrContainerOf<Type element>
  : TypeOrValueSemanticsContainer<element, element.summary # ", or a vector or tensor of that">;

class TypeOfRank<Type shaped, int rank>
  : ConfinedType<shaped, [HasAnyRankOfPred<[rank]>], shaped.summary # " of rank " # rank>;

#endif // EXPORTED_FROM_RUST
"#;

pub(super) fn write(outline: &Outline<'_>) -> String {
    let mut records = Vec::new();
    for section in &outline.dialects {
        records.push(dialect(outline, section));
        records.extend(section.enums.iter().map(|&used| defs::enumeration(section.info.name, used)));
        records.extend(section.attrs.iter().chain(&section.types).map(|def| defs::def(outline, def)));
    }
    // An op may use an attribute of any dialect, even one that depends on its own.
    records.extend(outline.dialects.iter().flat_map(|section| &section.ops).map(|op| ops::op(outline, op)));
    std::iter::once(PREAMBLE.to_owned()).chain(records.iter().map(Record::to_string)).collect::<Vec<_>>().join("\n")
}

fn dialect(outline: &Outline<'_>, section: &Section) -> Record {
    let info = section.info;
    let mut record = Record::new(format!("{}_Dialect", prefix(info.name)), "Dialect".into());
    record.set("name", quoted(info.name));
    record.set("cppNamespace", quoted(&namespace(info.name)));
    record.document(info.doc);
    let depends = section.depends.iter().filter(|name| outline.covers(name));
    let classes: Vec<_> =
        depends.map(|name| quoted(&format!("{}::{}Dialect", namespace(name), prefix(name)))).collect();
    if !classes.is_empty() {
        record.set("dependentDialects", format!("[{}]", classes.join(", ")));
    }
    record.flag("useDefaultAttributePrinterParser", !section.attrs.is_empty());
    record.flag("useDefaultTypePrinterParser", !section.types.is_empty());
    record.flag("hasConstantMaterializer", info.materialize_constant.is_some());
    record.flag("hasOperationAttrVerify", info.verify_attribute.is_some());
    if info.keeps_unknown == Some(true) {
        record.note("bit keepsUnknown", "1".to_owned());
    }
    record
}

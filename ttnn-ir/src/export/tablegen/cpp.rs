//! What Rust's types and values are called in ODS and in C++.

use super::record::{namespace, prefix, quoted};
use crate::def::{AttrSyntax, EnumInfo, ParameterKind};
use crate::export::outline::Outline;
use crate::op::TypeConstraint;
use crate::{DefInfo, OpInfo};

/// The class in the namespace `mlir` that stores the attributes of a builtin record.
pub(in crate::export) fn attr_class(record: &str) -> &str {
    let is_sized = |sort: &str| {
        let width = record.strip_prefix(sort).and_then(|rest| rest.strip_suffix("Attr"));
        width.is_some_and(|width| width.parse::<u32>().is_ok())
    };
    match record {
        "" | "AnyAttr" => "Attribute",
        "StrAttr" | "SymbolNameAttr" => "StringAttr",
        "APIntAttr" | "IndexAttr" => "IntegerAttr",
        "AnyIntElementsAttr" | "I64ElementsAttr" => "DenseIntElementsAttr",
        "I32ArrayAttr" | "I64ArrayAttr" | "F32ArrayAttr" => "ArrayAttr",
        _ if record.starts_with("TypeAttrOf") => "TypeAttr",
        _ if ["I", "SI", "UI"].into_iter().any(is_sized) => "IntegerAttr",
        _ if is_sized("F") => "FloatAttr",
        _ => record.trim_start_matches("Builtin_"),
    }
}

/// The class in the namespace `mlir` of the types of a builtin record.
pub(in crate::export) fn type_class(record: &str) -> &str {
    match record {
        "AnyInteger" | "AnySignlessInteger" | "I1" | "I8" | "I16" | "I32" | "I64" => "IntegerType",
        "Index" => "IndexType",
        "AnyFloat" | "F16" | "BF16" | "F32" | "F64" => "FloatType",
        "AnyComplex" => "ComplexType",
        "AnyTuple" => "TupleType",
        "AnyShaped" => "ShapedType",
        "AnyTensor" => "TensorType",
        "AnyRankedOrUnrankedMemRef" => "BaseMemRefType",
        "AnyRankedTensor" => "RankedTensorType",
        "AnyUnrankedTensor" => "UnrankedTensorType",
        "AnyMemRef" => "MemRefType",
        "AnyUnrankedMemRef" => "UnrankedMemRefType",
        "AnyVectorOfAnyRank" => "VectorType",
        "NoneType" | "FunctionType" => record,
        _ => "Type",
    }
}

pub(super) fn def_record(def: &DefInfo) -> String {
    format!("{}_{}", prefix(def.dialect()), def.class)
}

impl Outline<'_> {
    /// The C++ class of an op. Handles in different Rust modules may share a name, which then goes to the op with the
    /// shortest name, and the others are named after theirs.
    pub(super) fn op_class(&self, op: &OpInfo) -> String {
        let has_priority = |other: &&OpInfo| {
            other.class == op.class
                && other.dialect() == op.dialect()
                && (other.name.len(), other.name) < (op.name.len(), op.name)
        };
        if self.ctx.registry.ops.values().any(has_priority) {
            format!("{}Op", prefix(&op.name[op.dialect().len() + 1..].replace('.', "_")))
        } else {
            op.class.to_owned()
        }
    }

    pub(super) fn enum_record(&self, info: &EnumInfo) -> String {
        format!("{}_{}", prefix(self.home_of(info)), info.name)
    }

    pub(super) fn enum_class(&self, info: &EnumInfo) -> String {
        format!("{}::{}", namespace(self.home_of(info)), info.name)
    }

    pub(super) fn enum_value(&self, info: &EnumInfo, number: i64) -> String {
        match info.case(number) {
            Some(case) => format!("{}::{}", self.enum_class(info), case.name),
            None => format!("static_cast<{}>({})", self.enum_class(info), number.cast_unsigned()),
        }
    }

    /// The value that MLIR text spells with these keywords.
    pub(super) fn enum_spelled(&self, info: &EnumInfo, text: &str) -> String {
        let text = text.trim_matches('"');
        let keywords: Vec<&str> = info.separator.map_or(vec![text], |separator| text.split(separator).collect());
        let cases = info.cases.iter().filter(|case| keywords.contains(&case.keyword));
        self.enum_value(info, cases.fold(0, |number, case| number | case.number))
    }

    /// A definition of a dialect that is not exported can only be "any attribute" or "any type".
    fn exported(&self, def: Option<&'static DefInfo>) -> Option<&'static DefInfo> {
        def.filter(|def| self.covers(def.dialect()))
    }

    pub(super) fn attr_record(&self, syntax: AttrSyntax) -> String {
        match syntax {
            AttrSyntax::Defined(info) => self.exported(Some(info())).map_or_else(|| "AnyAttr".into(), def_record),
            AttrSyntax::Keyword(info, _) => self.enum_record(info),
            AttrSyntax::OneOf(choices) => {
                let records: Vec<String> = choices.iter().map(|&choice| self.attr_record(choice)).collect();
                format!("AnyAttrOf<[{}]>", records.join(", "))
            }
            AttrSyntax::Builtin("") => "AnyAttr".into(),
            // These records come with the definition of the builtin dialect itself, which is best not included.
            AttrSyntax::Builtin(record) if record.starts_with("Builtin_") || record == "StridedLayoutAttr" => {
                format!("AttrOfClass<{}>", quoted(&self.attr_type(syntax)))
            }
            AttrSyntax::Builtin(record) => record.into(),
        }
    }

    pub(super) fn attr_type(&self, syntax: AttrSyntax) -> String {
        match syntax {
            AttrSyntax::Defined(info) if let Some(def) = self.exported(Some(info())) => def_class(def),
            AttrSyntax::Keyword(info, _) => format!("{}Attr", self.enum_class(info)),
            AttrSyntax::Builtin(record) => format!("::mlir::{}", attr_class(record)),
            AttrSyntax::Defined(_) | AttrSyntax::OneOf(_) => "::mlir::Attribute".into(),
        }
    }

    pub(super) fn type_record(&self, constraint: &TypeConstraint) -> String {
        (constraint.ods_record)(&|def| self.exported(Some(def)).map(def_record))
    }

    /// The type in which C++ passes a parameter.
    pub(super) fn parameter_type(&self, kind: &ParameterKind) -> String {
        match kind {
            // C++ would print an 8-bit integer as a character.
            ParameterKind::Integer { signed, width } => {
                format!("{}int{}_t", if *signed { "" } else { "u" }, width.max(&16))
            }
            ParameterKind::Bool => "bool".into(),
            ParameterKind::String => "::llvm::StringRef".into(),
            ParameterKind::AffineMap => "::mlir::AffineMap".into(),
            ParameterKind::Attribute(syntax) => self.attr_type(*syntax),
            ParameterKind::Type { record, def } => {
                self.exported(def.map(|def| def())).map_or_else(|| format!("::mlir::{}", type_class(record)), def_class)
            }
            ParameterKind::Enum(info) => self.enum_class(info),
            ParameterKind::List(element) => format!("::llvm::ArrayRef<{}>", self.element_type(element)),
            // Handles have a null value of their own.
            ParameterKind::Optional(value) => match **value {
                // C++ would print a `std::optional<bool>` as a number.
                ParameterKind::Bool => "::mlir::BoolAttr".into(),
                ParameterKind::Integer { .. } | ParameterKind::Enum(_) => {
                    format!("::std::optional<{}>", self.parameter_type(value))
                }
                _ => self.element_type(value),
            },
            ParameterKind::Other => "::mlir::Attribute".into(),
        }
    }

    /// The type of a value inside another, where C++ would not copy a string or a list into the context.
    pub(super) fn element_type(&self, kind: &ParameterKind) -> String {
        match kind {
            ParameterKind::String => "::mlir::StringAttr".into(),
            ParameterKind::List(_) => "::mlir::ArrayAttr".into(),
            _ => self.parameter_type(kind),
        }
    }

    /// The type into which C++ parses a parameter.
    pub(super) fn storage_type(&self, kind: &ParameterKind) -> String {
        match kind {
            ParameterKind::String => "::std::string".into(),
            ParameterKind::List(element) => format!("::llvm::SmallVector<{}>", self.element_type(element)),
            _ => self.parameter_type(kind),
        }
    }
}

fn def_class(def: &DefInfo) -> String {
    format!("{}::{}", namespace(def.dialect()), def.class)
}

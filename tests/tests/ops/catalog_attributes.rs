//! The attributes, types and enums, held against the signatures that tt-mlir declares.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use ttnn_ir::__private::def::{AttrSyntax, DefKind, EnumInfo, ParameterKind, Syntax};
use ttnn_ir::{DefInfo, Dialect, Enum};
use ttnn_ops::{ttcore, ttir, ttnn};

use crate::catalog;

/// A name without its case and underscores, in which Rust and C++ differ.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn cpp_type(kind: &ParameterKind) -> String {
    match kind {
        ParameterKind::Integer { signed, width } => format!("{}int{width}_t", if *signed { "" } else { "u" }),
        ParameterKind::Bool => "bool".into(),
        ParameterKind::AffineMap => "AffineMap".into(),
        ParameterKind::Attribute(AttrSyntax::Defined(info)) => info().class.into(),
        ParameterKind::Attribute(AttrSyntax::Keyword(info, _)) => format!("{}Attr", info.name),
        ParameterKind::Attribute(AttrSyntax::Builtin(record)) | ParameterKind::Type { record, .. } => match *record {
            "AnyAttr" => "Attribute",
            "StrAttr" => "StringAttr",
            "APIntAttr" => "IntegerAttr",
            "Builtin_FloatAttr" => "FloatAttr",
            "AnyIntElementsAttr" => "DenseIntElementsAttr",
            "AnyMemRef" => "MemRefType",
            "AnyRankedTensor" => "RankedTensorType",
            other => other,
        }
        .into(),
        ParameterKind::Enum(info) => info.name.into(),
        ParameterKind::List(element) => format!("ArrayRef<{}>", cpp_type(element)),
        ParameterKind::Optional(value) => cpp_type(value),
        _ => "?".into(),
    }
}

/// C++ has several spellings for one type, and for a type that may be absent.
fn canonical_type(listed: &str) -> String {
    let listed = listed.strip_prefix("optional<").map_or(listed, |inner| &inner[..inner.len() - 1]);
    plain(&listed.replace("unsigned", "uint32_t").replace("size_t", "uint64_t").replace("BoolAttr", "bool"))
}

fn canonical_format(format: &str) -> String {
    let format = format.replace("VargDimensionList", "DimensionList").replace("CoordBracketStyle", "Corner");
    // Literals must agree to the letter.
    let parts = format.split('`').enumerate();
    parts
        .map(
            |(index, part)| if index % 2 == 1 { format!("`{part}`") } else { plain(part).split_whitespace().collect() },
        )
        .collect()
}

fn check(listed: &Value, info: &DefInfo) {
    let ours = info.parameters.iter().map(|parameter| {
        let kind = parameter.codec.unwrap().kind;
        (plain(parameter.name), plain(&cpp_type(&kind)), parameter.default.is_some())
    });
    let theirs = listed["parameters"].as_array().unwrap().iter().map(|parameter| {
        let optional = parameter["optional"] == true || parameter.get("default").is_some();
        (plain(parameter["name"].as_str().unwrap()), canonical_type(parameter["type"].as_str().unwrap()), optional)
    });
    assert_eq!(ours.collect::<Vec<_>>(), theirs.collect::<Vec<_>>(), "{info}");

    // The verifiers of these accept everything.
    let accepts_all = ["kernel_cb", "kernel_cb_format", "kernel_semaphore", "mesh_program", "mesh_program_descriptor"];
    let needs_verifier =
        listed["verifier"] == true && !accepts_all.iter().any(|name| info.name() == format!("ttnn.{name}"));
    let verifies = matches!(info.kind, DefKind::Attribute { verify: Some(_) } | DefKind::Type { verify: Some(_) });
    assert_eq!(verifies, needs_verifier, "{info}");

    let format = listed["syntax"].as_str().unwrap_or_default();
    match &info.syntax {
        Syntax::Written { .. } => assert_eq!(format, "custom", "{info}"),
        // C++ prints an attribute in a `std::optional` in full, which the format here has to ask for.
        Syntax::Declared(ours) if info.name() == "ttnn.conv3d_config" => assert!(ours.source.contains("qualified")),
        Syntax::Declared(ours) => assert_eq!(canonical_format(ours.source), canonical_format(format), "{info}"),
    }
    // `struct` shows the names themselves.
    if format.contains("struct(") {
        let names =
            listed["parameters"].as_array().unwrap().iter().map(|parameter| parameter["name"].as_str().unwrap());
        assert!(names.eq(info.parameters.iter().map(|parameter| parameter.name)), "{info}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn attributes_and_types_match() {
    let attributes = [catalog("attributes.jsonl"), catalog("ttir-attributes.jsonl")].concat();
    let types = catalog("types.jsonl");
    let dialects = [ttnn::Ttnn::INFO, ttcore::Ttcore::INFO, ttir::Ttir::INFO];
    let ours = dialects.iter().flat_map(|dialect| dialect.attrs().iter().chain(dialect.types()));
    let mut ours: BTreeMap<String, &DefInfo> = ours.map(|&info| (info.to_string(), info)).collect();
    for listed in attributes.iter().chain(&types) {
        let name = listed["name"].as_str().unwrap();
        check(listed, ours.remove(name).unwrap_or_else(|| panic!("{name} is not defined")));
    }
    assert!(ours.is_empty(), "{ours:?} are not in the catalog");
}

macro_rules! enums {
    ($dialect:ident: $($name:ident)*) => { [$((stringify!($dialect), <$dialect::$name as Enum>::INFO)),*] };
}

#[test]
#[ignore = "needs the corpus"]
fn enums_match() {
    let listed = catalog("enums.jsonl");
    let of_ttcore = enums!(ttcore:
        Arch ArgumentType AttentionMaskType ChipCapability CpuRole DataType IteratorType MemorySpace MeshShardDirection
        MeshShardType MoeActivationFunction NocIndex OobVal ReduceType RoutingMode ShardStatus TensorMemoryLayout Topology);
    let of_ttnn = enums!(ttnn:
        BfpDtype BufferType ComputeKernelMathFidelity ComputeKernelUnpackToDestMode Conv2dSliceType DataMovementProcessor
        KernelCoreType Layout MathFidelity NocMode OptionalMathFidelity PlacementType ReduceType ShardDistributionStrategy
        ShardOrientation TensorMemoryLayout UnaryOpType);
    let cases = |info: &EnumInfo| info.cases.iter().map(|case| (case.keyword.to_owned(), json!(case.number))).collect();
    let ours = of_ttcore.iter().chain(&of_ttnn);
    let ours = ours.map(|(dialect, info)| (plain(&format!("{dialect}{}", info.name)), Value::Object(cases(info))));
    let theirs = listed.iter().map(|listed| (plain(listed["def"].as_str().unwrap()), listed["cases"].clone()));
    assert_eq!(ours.collect::<BTreeMap<_, _>>(), theirs.collect::<BTreeMap<_, _>>());
}

//! The tables of the ops, held against the signatures that tt-mlir declares.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use ttnn_ir::builtin::*;
use ttnn_ir::{Arity, AttrHandle, AttrInfo, Context, Dialect, Field, OpInfo, TypeHandle, ValueInfo};
use ttnn_ops::ttcore::{self, Ttcore};
use ttnn_ops::ttir::{self, Ttir};
use ttnn_ops::ttnn::{self, Ttnn};

use crate::catalog;

/// The summary of the handle that stands for a constraint of the catalog.
fn summary(listed: &str) -> &'static str {
    match listed.trim_start_matches("TTNN_") {
        "AnyRankedTensor" | "TTCore_TupleMemberType" => RankedTensorType::SUMMARY,
        "AnyRankedTensorOrMemRef" => ttir::TensorOrMemRefType::SUMMARY,
        "32-bit signless integer attribute or i32 dense array attribute" => ttir::PerAxisAttr::SUMMARY,
        "TTIR_FlattenedCompatInfoAttr" => ttir::FlattenedCompatInfoAttr::SUMMARY,
        "Builtin_StringAttr" => StringAttr::SUMMARY,
        "AnyType" => ttnn_ir::Type::SUMMARY,
        "Device" => ttnn::DeviceType::SUMMARY,
        "GlobalSemaphore" => ttnn::GlobalSemaphoreType::SUMMARY,
        "TTCore_DictType" => ttcore::DictType::SUMMARY,
        "TTCore_Tuple" => ttcore::TensorTupleType::SUMMARY,
        "GenericProgramAttr" => ttnn::GenericProgramAttr::SUMMARY,
        "string attribute or index attribute" => ttcore::KeyAttr::SUMMARY,
        "32-bit signless integer attribute whose value is non-negative" => ttcore::NonNegativeI32Attr::SUMMARY,
        "32-bit float attribute or 32-bit signless integer attribute" => ttnn::ScalarAttr::SUMMARY,
        "32-bit signed integer attribute or i32 dense array attribute" => ttnn::ScaleFactorAttr::SUMMARY,
        either if either.starts_with("TTNN Matmul") => ttnn::MatmulProgramConfigAttr::SUMMARY,
        attribute => attribute_summary(attribute),
    }
}

fn attribute_summary(listed: &str) -> &'static str {
    macro_rules! by_name {
        ($($handle:ty),*) => { [$((stringify!($handle), <$handle>::SUMMARY)),*] };
    }
    let handles = by_name! {
        AffineMapAttr, I64ElementsAttr, ttcore::MemorySpaceAttr, ttcore::MeshShardDirectionAttr,
        ttcore::MeshShardTypeAttr, ttcore::MetalLayoutAttr,
        BoolAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, DictionaryAttr, ElementsAttr, F32Attr, FlatSymbolRefAttr,
        I32ArrayAttr, I32Attr, I64Attr, Si8Attr, Si32Attr, Si64Attr, StringAttr, SymbolNameAttr, SymbolRefAttr, TypeAttr,
        Ui32Attr, ttcore::AttentionMaskTypeAttr, ttcore::DataTypeAttr, ttcore::DeviceAttr,
        ttcore::MoeActivationFunctionAttr, ttcore::ReduceTypeAttr, ttcore::TopologyAttr, ttnn::BufferTypeAttr,
        ttnn::Conv2dConfigAttr, ttnn::Conv2dSliceConfigAttr, ttnn::Conv3dConfigAttr, ttnn::CoreRangeSetAttr,
        ttnn::DeviceComputeKernelConfigAttr, ttnn::LayerNormShardedMultiCoreProgramConfigAttr, ttnn::LayoutAttr,
        ttnn::MatmulMultiCoreReuseMultiCast1dProgramConfigAttr, ttnn::MemoryConfigAttr, ttnn::MeshComposerConfigAttr,
        ttnn::MeshMapperConfigAttr, ttnn::MeshOffsetAttr, ttnn::MeshShapeAttr, ttnn::SdpaProgramConfigAttr,
        ttnn::ShapeAttr, ttnn::TensorMemoryLayoutAttr
    };
    let listed = listed.replace("StrAttr", "StringAttr").replace("TTCore_", "ttcore::");
    let is_listed = |name: &str| {
        name.trim_start_matches("ttnn::").trim_end_matches("Attr").eq_ignore_ascii_case(listed.trim_end_matches("Attr"))
    };
    handles.into_iter().find(|(name, _)| is_listed(name)).unwrap_or_else(|| panic!("no handle for {listed}")).1
}

fn check_value(listed: &Value, ours: &ValueInfo, op: &str) {
    let arity = match ours.arity() {
        Arity::Optional => "optional",
        Arity::Variadic => "variadic",
        _ => "single",
    };
    let effects: Vec<_> = ours.effects().iter().map(|effect| format!("{effect:?}")).collect();
    assert_eq!(
        json!(["value", ours.name(), arity, ours.type_summary(), effects]),
        json!([
            listed["kind"],
            listed["name"],
            listed["arity"].as_str().unwrap_or("single"),
            summary(listed["type"].as_str().unwrap()),
            listed.get("effects").unwrap_or(&json!([])),
        ]),
        "{op}"
    );
}

/// Whether `printed`, a default as MLIR prints it, is the C++ expression `listed`.
fn same_default(printed: &str, listed: &str) -> bool {
    let value = printed.split(" : ").next().unwrap();
    match (value.parse::<f32>(), listed.trim_end_matches('f').parse::<f32>()) {
        (Ok(ours), Ok(theirs)) => ours == theirs,
        _ if value.starts_with('#') => value.ends_with(&format!("<{}>", listed.to_lowercase())),
        _ => value.replace("array<i32: ", "{").replace('>', "}") == listed,
    }
}

fn check_attribute(ctx: &Context, listed: &Value, ours: &AttrInfo, op: &str) {
    // A default of null makes an attribute optional.
    if listed["default"] == "nullptr" {
        let optional =
            json!({"kind": listed["kind"], "name": listed["name"], "type": listed["type"], "optional": true});
        return check_attribute(ctx, &optional, ours, op);
    }
    assert_eq!(
        json!(["attribute", ours.name(), ours.is_optional(), ours.type_summary()]),
        json!([listed["kind"], listed["name"], listed["optional"] == true, summary(listed["type"].as_str().unwrap())]),
        "{op}"
    );
    let default = ours.default(ctx).map(|attr| attr.display(ctx).to_string());
    let listed = listed["default"].as_str();
    let agree = match (&default, listed) {
        (Some(default), Some(listed)) => same_default(default, listed),
        (default, listed) => default.is_none() && listed.is_none(),
    };
    assert!(agree, "{op}: `{}` defaults to {default:?}, expected {listed:?}", ours.name());
}

/// Its traits and effects, under the catalog's names.
fn traits(ours: &OpInfo) -> BTreeSet<String> {
    let traits = ours.traits().iter().filter_map(|listed| match listed.name() {
        // tt-mlir says these in C++, or has no need of them.
        "ResultHasLayout" | "ForeignBody" | "ViewLike" | "Unrepeatable" => None,
        "Creation" => Some("CreationOpTrait".to_owned()),
        "Distributed" => Some("DistributedOpInterface".to_owned()),
        "InferredTypesMatch" => Some("InferTypeOpInterface".to_owned()),
        name @ ("CheckTileType" | "NonCacheable" | "DuplicateConstEval" | "CanExecuteOnHost") => {
            Some(format!("{name}Trait"))
        }
        name => Some(name.to_owned()),
    });
    let has_segments = ours.attributes().iter().any(|attribute| attribute.name() == "operandSegmentSizes");
    let effects = ours.effects().iter().map(|effect| format!("Mem{effect:?}"));
    traits.chain(effects).chain(has_segments.then(|| "AttrSizedOperandSegments".to_owned())).collect()
}

fn listed_traits(listed: &Value) -> BTreeSet<String> {
    let expand = |name| match name {
        // Each hand-written `getEffects` reads and writes.
        "MemoryEffectOpInterface" => vec!["MemRead", "MemWrite"],
        // The ops' verifiers check these.
        "DestinationStyleOpInterface" | "all of {value, result} have same shape" => vec![],
        name => vec![name],
    };
    listed["traits"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|name| expand(name.as_str().unwrap()))
        .map(Into::into)
        .collect()
}

/// tt-mlir calls these pure, but in the library they can change or free an operand.
const WRITES_OR_FREES: [&str; 9] = [
    "ttnn.batch_norm_training",
    "ttnn.conv1d",
    "ttnn.conv2d",
    "ttnn.conv_transpose2d",
    "ttnn.distributed_rms_norm",
    "ttnn.generic",
    "ttnn.pad",
    "ttnn.point_to_point",
    "ttnn.reset_global_semaphore",
];

fn check_signature(ctx: &Context, listed: &Value, ours: &OpInfo) {
    let op = ours.name();
    assert_eq!(listed["class"], ours.class());
    assert!(!ours.doc().is_empty(), "{op}");

    let fields: Vec<_> =
        ["arguments", "results", "regions"].iter().filter_map(|key| listed[key].as_array()).flatten().collect();
    assert_eq!(ours.fields().len(), fields.len(), "{op}");
    assert_eq!(ours.results().len(), listed["results"].as_array().unwrap().len(), "{op}");
    for (&field, listed) in ours.fields().iter().zip(fields) {
        match field {
            Field::Operand(index) => check_value(listed, &ours.operands()[index], op),
            Field::Result(index) => check_value(listed, &ours.results()[index], op),
            Field::Attribute(index) => check_attribute(ctx, listed, &ours.attributes()[index], op),
            _ => assert_eq!((ours.field_name(field), listed.as_str()), ("body_region", Some("bodyRegion")), "{op}"),
        }
    }

    let format = listed["syntax"].as_str().map(|format| format.replace("bodyRegion", "body_region"));
    assert_eq!(ours.format(), format.as_deref(), "{op}");
}

fn check(ctx: &Context, listed: &Value, ours: &OpInfo) {
    check_signature(ctx, listed, ours);
    let op = ours.name();
    let mut expected = listed_traits(listed);
    if WRITES_OR_FREES.contains(&op) {
        expected.remove("Pure");
    }
    assert_eq!(traits(ours), expected, "{op}");
    // The verifier of `to_tensor_spec` only repeats the check of its trait `ResultHasLayout`.
    assert_eq!(ours.has_verifier(), listed["verifier"] == true && op != "ttnn.to_tensor_spec", "{op}");
    // The slices of a concat are simplified all at once, by the concat.
    assert!(ours.has_folder() || listed["folder"] != true || op == "ttnn.slice_static", "{op}");
}

#[test]
#[ignore = "needs the corpus"]
fn ops_match_the_catalog() {
    let catalog = catalog("ops.jsonl");
    let mut ctx = Context::new();
    ctx.register::<Ttnn>();
    let ours: Vec<_> = Ttcore::INFO.ops().iter().chain(Ttnn::INFO.ops()).collect();
    assert_eq!(ours.len(), catalog.len());
    for listed in &catalog {
        let name = &listed["name"];
        check(&ctx, listed, ours.iter().find(|op| name == op.name()).unwrap_or_else(|| panic!("no op {name}")));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn ttir_ops_match_the_catalog() {
    // The catalog's other traits serve tt-mlir's own passes.
    const SHARED: [&str; 7] = [
        "Pure",
        "MemWrite",
        "AttrSizedOperandSegments",
        "CreationOpTrait",
        "NonCacheableTrait",
        "ElementwiseUnary",
        "ElementwiseBinary",
    ];
    let catalog = catalog("ttir-ops.jsonl");
    let mut ctx = Context::new();
    ctx.register::<Ttir>();
    assert_eq!(Ttir::INFO.ops().len(), catalog.len());
    for listed in &catalog {
        let op = listed["name"].as_str().unwrap();
        let ours = ctx.op_info(op).unwrap_or_else(|| panic!("no op {op}"));
        check_signature(&ctx, listed, ours);

        let found = traits(ours);
        let expected: Vec<_> = listed["traits"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap().trim_start_matches("TTIR_"))
            .collect();
        for name in SHARED {
            assert_eq!(found.contains(name), expected.contains(&name), "{op}: {name}");
        }
        let needs_verifier = listed["verifier"] == true || expected.contains(&"Broadcastable");
        assert!(!needs_verifier || ours.has_verifier() || found.contains("VerifyShapes"), "{op}");
    }
}

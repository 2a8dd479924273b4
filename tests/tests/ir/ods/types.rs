//! Constraints on types, the traits that relate them, and the inference that follows.

use ttnn_ir::builtin::{FloatType, I1Type, IndexType, MemRefType};
use ttnn_ir::constraints::{
    AnyTypeOf, ComplexOf, F32Type, F64Type, I32Type, Like, MemRefOf, OfRank, SignlessIntegerType, StaticShapeTensorOf,
    TensorOf, VectorOf,
};
use ttnn_ir::prelude::*;
use ttnn_ir::text::parse_type;

use super::{check_refused, context, read};

fn element_of(ctx: &Context, memref: Type) -> Type {
    memref.cast::<MemRefType>(ctx).unwrap().element_type(ctx)
}

#[derive(OpDef)]
#[ttnn_op(name = "t.load", traits(TypesMatchWith(memref, result, element_of)))]
#[ttnn_op(format = "$memref attr-dict `:` type($memref)")]
struct Load {
    memref: Operand<MemRefType>,
    result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.add", traits(SameOperandsAndResultType))]
struct Add {
    lhs: Operand<TensorOf<F64Type>>,
    rhs: Operand<TensorOf<F64Type>>,
    result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.carry", traits(AllTypesMatch(low, high), TypesMatchWith(input, high, |_, ty| ty)))]
struct Carry {
    input: Operand,
    low: OpResult,
    high: OpResult,
    overflow: OpResult<I1Type>,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.map", traits(ElementwiseMappable))]
struct Map {
    inputs: Vec<Operand>,
    result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.broadcast", traits(ResultsBroadcastableShape))]
struct Broadcast {
    inputs: Vec<Operand>,
    result: OpResult,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.reshape", traits(AllElementCountsMatch(input, result), AllRanksMatch(input, result)))]
struct Reshape {
    input: Operand,
    result: OpResult,
}

dialect! { Types { name: "t", ops: [LoadOp, AddOp, CarryOp, MapOp, BroadcastOp, ReshapeOp] } }

#[track_caller]
fn check_constraint<T: TypeHandle>(accepted: &[&str], refused: &[&str]) {
    let ctx = &Context::new();
    for text in accepted {
        assert!(parse_type(ctx, text).unwrap().is::<T>(ctx), "{text} is not {}", T::SUMMARY);
    }
    for text in refused {
        assert!(!parse_type(ctx, text).unwrap().is::<T>(ctx), "{text} is {}", T::SUMMARY);
    }
}

#[test]
fn constraints_compose() {
    check_constraint::<TensorOf<F64Type>>(
        &["tensor<2xf64>", "tensor<*xf64>"],
        &["tensor<2xf32>", "memref<2xf64>", "f64"],
    );
    check_constraint::<StaticShapeTensorOf<Type>>(&["tensor<i8>"], &["tensor<?xi8>", "tensor<*xi8>"]);
    check_constraint::<OfRank<MemRefOf<I32Type>, 1>>(&["memref<?xi32>"], &["memref<i32>", "memref<2xsi32>"]);
    check_constraint::<Like<FloatType>>(&["f16", "vector<2xf32>", "tensor<*xf64>"], &["i8", "memref<2xf32>"]);
    check_constraint::<ComplexOf<F32Type>>(&["complex<f32>"], &["complex<f64>", "f32"]);

    type Integers = VectorOf<AnyTypeOf<(IndexType, SignlessIntegerType)>>;
    check_constraint::<Integers>(&["vector<2xindex>", "vector<i3>"], &["vector<2xui8>"]);
    assert_eq!(Integers::SUMMARY, "a vector whose element is `index` or a signless integer");
    assert!(OfRank::<Integers, 12>::SUMMARY.ends_with(", of rank 12"));
}

#[test]
fn traits_that_match_types_give_inference() {
    let ctx = &mut context::<Types>();
    let block = Block::new(ctx);
    let location = Location::unknown(ctx);
    let types = ["tensor<2xf64>", "memref<4xi8>", "i8", "i1"].map(|text| parse_type(ctx, text).unwrap());
    let [tensor, memref, byte, bit] = types;
    let x = block.add_argument(ctx, tensor, location);
    let buffer = block.add_argument(ctx, memref, location);

    let b = &mut Builder::at_end(ctx, block);
    let sum = AddOp::builder().lhs(x).rhs(x).infer(b).unwrap();
    let load = LoadOp::builder().memref(buffer).infer(b).unwrap();
    let carry = CarryOp::builder().input(load).infer(b).unwrap();
    let error = LoadOp::builder().memref(x).infer(b).unwrap_err();

    assert_eq!(sum.result(ctx).ty(ctx), tensor);
    let results: Vec<_> = carry.operation().results(ctx).iter().map(|result| result.ty(ctx)).collect();
    assert_eq!(results, [byte, byte, bit]);
    assert!(error.message().contains("('memref') must be"), "{error}");
}

#[test]
fn a_type_is_derived_only_from_one_that_fits_its_field() {
    check_refused::<Types>("func.func @f(%x: i8) { %0 = t.load %x : i8  return }", "i8");
    check_refused::<Types>("func.func @f(%x: tensor<i8>) { %0 = t.load %x : tensor<i8>  return }", "'memref' must be");
}

/// Whether the op verifies with these types.
fn verifies(name: &str, inputs: &[&str], result: &str) -> bool {
    let arguments: Vec<_> = inputs.iter().enumerate().map(|(i, ty)| format!("%a{i}: {ty}")).collect();
    let operands: Vec<_> = (0..inputs.len()).map(|i| format!("%a{i}")).collect();
    let source = format!(
        "func.func @f({}) {{ %0 = \"t.{name}\"({}) : ({}) -> {result}  return }}",
        arguments.join(", "),
        operands.join(", "),
        inputs.join(", ")
    );
    read(&mut context::<Types>(), &source).is_ok()
}

#[test]
fn traits_check_shapes() {
    assert!(verifies("map", &["i1", "f32"], "f32"));
    assert!(verifies("map", &["i1", "tensor<?x2xf32>"], "tensor<3x?xi8>"));
    assert!(!verifies("map", &["f32"], "vector<2xf32>"));
    assert!(!verifies("map", &["vector<2xf32>"], "f32"));
    assert!(!verifies("map", &["vector<2xf32>"], "tensor<2xf32>"));
    assert!(!verifies("map", &["vector<2xf32>"], "vector<[2]xf32>"));
    assert!(!verifies("map", &["tensor<?xf32>", "tensor<2xf32>"], "tensor<3xf32>"));

    assert!(verifies("broadcast", &["tensor<4x1xf32>", "tensor<?xf32>", "tensor<3xf32>"], "tensor<4x3xf32>"));
    assert!(!verifies("broadcast", &["tensor<2xf32>", "tensor<3xf32>"], "tensor<3xf32>"));
    assert!(!verifies("broadcast", &["tensor<4x1xf32>", "tensor<3xf32>"], "tensor<4x1xf32>"));

    assert!(verifies("reshape", &["tensor<2x3xf32>"], "tensor<6x1xf32>"));
    assert!(!verifies("reshape", &["tensor<2x3xf32>"], "tensor<6xf32>"));
    assert!(!verifies("reshape", &["tensor<2x3xf32>"], "tensor<2x2xf32>"));
}

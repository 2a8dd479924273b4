//! What the lowered text looks like, and what is left or refused.

use super::{PRELUDE, WAY_DOWN, lower};

#[test]
fn nothing_but_llvm_is_left() {
    for program in [
        include_str!("programs/control_flow.mlir"),
        include_str!("programs/affine.mlir"),
        include_str!("programs/memory.mlir"),
    ] {
        let text = lower(WAY_DOWN, &format!("{program}\n{PRELUDE}")).unwrap();
        for prefix in ["func.", "arith.", "index.", "cf.", "scf.", "affine.", "memref.", "unrealized"] {
            assert!(!text.contains(&format!(" {prefix}")), "{prefix} in\n{text}");
        }
    }
}

#[test]
fn a_memref_is_passed_field_by_field_and_flags_are_kept() {
    let source = "func.func @f(%m: memref<?xf32>, %x: f32 {llvm.noundef}, %n: index) -> (f32, index) {
          %y = arith.addf %x, %x fastmath<nnan,reassoc> : f32
          %k = arith.muli %n, %n overflow<nsw> : index
          return %y, %k : f32, index }";
    let text = lower("convert-to-llvm", source).unwrap();
    let fields = "%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64";
    let signature =
        format!("llvm.func @f({fields}, %arg5: f32 {{llvm.noundef}}, %arg6: i64) -> !llvm.struct<(f32, i64)>");
    for part in [&signature, "#llvm.fastmath<nnan, reassoc>", "llvm.mul %arg6, %arg6 overflow<nsw> : i64"] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn an_op_without_a_lowering_stays_between_casts() {
    let source = "func.func @f(%n: index) -> index { %r = math.ipowi %n, %n : index  return %r : index }";
    let text = lower("convert-to-llvm", source).unwrap();
    assert!(text.contains("llvm.func @f(%arg0: i64) -> i64") && text.contains("math.ipowi"), "{text}");
    assert_eq!(text.matches("unrealized_conversion_cast").count(), 2, "{text}");

    let on_tensors = "func.func @f(%t: tensor<2xf32>) -> tensor<2xf32> { return %t : tensor<2xf32> }";
    let on_small_floats = "func.func private @f(vector<2xf8E4M3FN>)";
    for source in [on_tensors, on_small_floats] {
        assert_eq!(lower("convert-to-llvm", source).unwrap(), lower("", source).unwrap());
    }
}

#[test]
fn what_cannot_be_lowered_is_named() {
    let unranked = "func.func private @f() -> memref<*xf32>";
    let vectors =
        "func.func @f(%m: memref<8xf32>) { %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>  return }";
    let outputs = "func.func @f(%t: tensor<2xf32>) {
          %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xf32> { scf.forall.in_parallel {} }  return }";
    for (source, expected) in [
        (unranked, "'func.func' op gives an unranked memref"),
        (vectors, "'affine.vector_load' op is not legal after the conversion"),
        (outputs, "'scf.forall' op has tensor outputs"),
    ] {
        let error = lower(WAY_DOWN, source).unwrap_err();
        assert!(error.message().starts_with(expected), "{error}");
    }
}

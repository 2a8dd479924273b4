//! What the verifiers refuse, and what they say.

use ttnn_tests::standard::{parse, try_mlir_opt};

use super::function;

const CASES: [(&str, &str); 22] = [
    ("%0 = memref.alloc() : memref<?xf32>", "has 1 dynamic sizes, but 0 operands"),
    ("%0 = memref.alloc() {alignment = 3} : memref<f32>", "a power of two"),
    ("%0 = memref.load %m[%i] : memref<4x6xf32>", "needs one index for each of 2 dimensions, but has 1"),
    ("%0 = memref.cast %m : memref<4x6xf32> to memref<4x6xf32, strided<[7, 1]>>", "cannot cast"),
    ("%0 = memref.subview %m[1, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32>", "strided<[6, 1], offset: 6>"),
    (
        "%0 = memref.subview %m[0, 0] [5, 6] [1, 1] : memref<4x6xf32> to memref<5x6xf32>",
        "reaches index 4 in dimension 0",
    ),
    (
        "%0 = memref.subview %m[0, 0] [4, 2] [1, 1] : memref<4x6xf32> to memref<4x2xf32, strided<[6, 1]>>
         %1 = memref.collapse_shape %0 [[0, 1]] : memref<4x2xf32, strided<[6, 1]>> into memref<8xf32, strided<[1]>>",
        "not evenly spaced",
    ),
    ("%0 = memref.transpose %m (a, b) -> (a, a) : memref<4x6xf32> to memref<4x4xf32>", "needs a permutation"),
    ("%0 = memref.atomic_rmw addi %f, %m[%i, %i] : (f32, memref<4x6xf32>) -> f32", "cannot apply 'addi' to f32"),
    ("%0 = memref.get_global @f : memref<f32>", "which is no 'memref.global'"),
    (r#""memref.dma_start"(%m, %i) : (memref<4x6xf32>, index) -> ()"#, "needs 2 indices after its source"),
    ("%0 = tensor.from_elements %f : tensor<2xf32>", "has 1 elements"),
    ("%0 = tensor.collapse_shape %t [[1, 0]] : tensor<4x6xf32> into tensor<24xf32>", "count up from 0"),
    (
        "%0 = tensor.collapse_shape %u [[0, 1]] : tensor<?x6xf32> into tensor<24xf32>",
        "pairs the sizes [?, 6] with [24]",
    ),
    ("%0 = tensor.extract_slice %t[0, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<6xf32>", "has the sizes [2, 6]"),
    (
        "%0 = tensor.concat dim(1) %t, %t : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>",
        "must give the shape [4, 12]",
    ),
    ("%0 = affine.apply affine_map<(d) -> (d, d)>(%i)", "needs a map with one result"),
    ("%0 = affine.load %m[%i] : memref<4x6xf32>", "needs one subscript for each of 2 dimensions"),
    ("affine.for %k = 0 to 4 { affine.for %l = 0 to %k { } }", "as an affine symbol"),
    ("scf.for %k = %i to %n step %n { %0 = affine.load %m[%k, 0] : memref<4x6xf32> }", "as an affine dimension"),
    ("affine.for %k = 0 to affine_map<() -> (1, 2)>() { }", "expected 'min'"),
    ("%0:3 = affine.delinearize_index %i into (2) : index, index, index", "has 3 indices"),
];

#[test]
fn each_fault_is_named() {
    for (body, cause) in CASES {
        let error = parse(&function(body)).err().unwrap_or_else(|| panic!("accepted: {body}"));
        assert!(error.message().contains(cause), "{body}\n{error}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_refuses_the_same() {
    for (body, _) in CASES {
        assert_eq!(try_mlir_opt(function(body).as_bytes(), &[]).status.code(), Some(1), "{body}");
    }
}

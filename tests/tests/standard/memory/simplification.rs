//! What `--canonicalize` makes of these ops, and what it must leave alone.

use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
use ttnn_tests::standard::{assert_same_lines, parse, print, run_in_mlir};

use super::function;

fn canonical(source: &str) -> String {
    let (mut ctx, module) = parse(source).unwrap();
    Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module).unwrap();
    print(&ctx, module, false)
}

/// Each body gives `%r` of the type beside it. In the function's own arguments, `%i` is `%arg0` and so on.
#[test]
fn ops_simplify() {
    let zero = "%z = arith.constant 0 : index  %one = arith.constant 1 : index  %two = arith.constant 2 : index";
    let cases = [
        ("%r = memref.dim %d, %one : memref<?x6xf32>", "index", r#""t.use"(%c6)"#),
        (
            "%a = memref.alloc(%n) : memref<3x?xf32>  %r = memref.dim %a, %one : memref<3x?xf32>",
            "index",
            r#""t.use"(%arg1)"#,
        ),
        ("%r = memref.dim %d, %two : memref<?x6xf32>", "index", "memref.dim %arg4, %c2"),
        ("%r = memref.alloc(%two) : memref<?xf32>", "memref<?xf32>", "memref.alloc() : memref<2xf32>"),
        (
            "%c = memref.cast %m : memref<4x6xf32> to memref<?x6xf32>  %r = memref.load %c[%i, %i] : memref<?x6xf32>",
            "f32",
            "memref.load %arg3[",
        ),
        (
            "%r = memref.subview %m[%one, 0] [1, %two] [1, 1] : memref<4x6xf32> to memref<?xf32, strided<[1], offset: ?>>",
            "memref<?xf32, strided<[1], offset: ?>>",
            "[1, 0] [1, 2] [1, 1] : memref<4x6xf32> to memref<2xf32, strided<[1], offset: 6>>",
        ),
        (
            "%e = tensor.from_elements %i, %n : tensor<2xindex>  %r = tensor.extract %e[%one] : tensor<2xindex>",
            "index",
            r#""t.use"(%arg1)"#,
        ),
        (
            "%e = tensor.from_elements %i, %n : tensor<2xindex>  %r = tensor.extract %e[%two] : tensor<2xindex>",
            "index",
            "tensor.extract",
        ),
        (
            "%e = tensor.from_elements %one, %two : tensor<2xindex>
             %r = tensor.expand_shape %e [[0, 1]] output_shape [2, 1] : tensor<2xindex> into tensor<2x1xindex>",
            "tensor<2x1xindex>",
            "dense<[[1], [2]]>",
        ),
        (
            "%c = tensor.collapse_shape %t [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
             %r = tensor.expand_shape %c [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>",
            "tensor<4x6xf32>",
            r#""t.use"(%arg5)"#,
        ),
        (
            "%e = tensor.empty(%i, %n) : tensor<?x?xf32>
             %c = tensor.collapse_shape %e [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
             %r = tensor.expand_shape %c [[0, 1]] output_shape [%n, %i] : tensor<?xf32> into tensor<?x?xf32>",
            "tensor<?x?xf32>",
            "output_shape [%arg1, %arg0]",
        ),
        (
            "%r = tensor.extract_slice %t[%z, 0] [4, 6] [1, %one] : tensor<4x6xf32> to tensor<4x6xf32>",
            "tensor<4x6xf32>",
            r#""t.use"(%arg5)"#,
        ),
        ("%r = affine.min affine_map<(d) -> (d * 3, 7 - d)>(%two)", "index", r#""t.use"(%c5)"#),
        ("%r = affine.apply affine_map<()[s] -> (4 floordiv s)>()[%z]", "index", "affine.apply"),
        (
            "%a = affine.apply affine_map<(d) -> (d + 1)>(%i)  %r = affine.load %m[%a * 2, %one] : memref<4x6xf32>",
            "f32",
            "affine.load %arg3[(%arg0 + 1) * 2, 1]",
        ),
        (
            "%minus = arith.constant -1 : index  %q, %r = affine.delinearize_index %minus into (5) : index, index",
            "index",
            r#""t.use"(%c4)"#,
        ),
        (
            "%r = affine.for %k = %two to 1 iter_args(%x = %f) -> f32 { %y = arith.negf %x : f32  affine.yield %y : f32 }",
            "f32",
            r#""t.use"(%arg2)"#,
        ),
    ];
    for (body, ty, expected) in cases {
        let text = canonical(&function(&format!("{zero}\n{body}\n\"t.use\"(%r) : ({ty}) -> ()")));
        assert!(text.contains(expected), "{body}\n{text}");
    }
}

#[test]
fn a_buffer_that_is_never_read_goes() {
    let unread =
        "%a = memref.alloc() : memref<f32>  memref.store %f, %a[] : memref<f32>  memref.dealloc %a : memref<f32>";
    assert!(!canonical(&function(unread)).contains("memref."));
    let escaped = format!("{unread}  \"t.use\"(%a) : (memref<f32>) -> ()");
    assert!(canonical(&function(&escaped)).contains("memref.store"));
}

#[test]
fn a_chain_that_doubles_stays_small() {
    let step = |k: usize| format!("%a{} = affine.apply affine_map<(d) -> (d floordiv 3 + d mod 7)>(%a{k})\n", k + 1);
    let chain: String = (0..40).map(step).collect();
    let body = format!("%a0 = arith.addi %i, %n : index\n{chain}\"t.use\"(%a40) : (index) -> ()");
    assert!(canonical(&function(&body)).len() < 20_000);
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn views_keep_their_elements() {
    let source = r#"
        func.func private @printI64(i64)
        func.func private @printNewline()
        func.func @main() {
          %one = arith.constant 1 : index
          %two = arith.constant 2 : index
          %four = arith.constant 4 : index
          %m = memref.alloc(%four) : memref<?x6xi64>
          affine.for %r = 0 to %four {
            affine.for %c = 0 to 6 {
              %position = affine.linearize_index [%r, %c] by (6) : index
              %x = arith.index_cast %position : index to i64
              affine.store %x, %m[%r, %c] : memref<?x6xi64>
            }
          }
          %s = memref.subview %m[%one, %two] [%two, 2] [%two, %one] : memref<?x6xi64> to memref<?x2xi64, strided<[?, ?], offset: ?>>
          %rows = memref.dim %m, %one : memref<?x6xi64>
          affine.for %k = 0 to affine_map<()[s] -> (s - 2)>()[%rows] {
            %at:2 = affine.delinearize_index %k into (2, 2) : index, index
            %x = memref.load %s[%at#0, %at#1] : memref<?x2xi64, strided<[?, ?], offset: ?>>
            func.call @printI64(%x) : (i64) -> ()
            func.call @printNewline() : () -> ()
          }
          return
        }"#;
    assert_same_lines(&run_in_mlir(source), "8\n9\n20\n21\n");
    assert_same_lines(&run_in_mlir(&canonical(source)), "8\n9\n20\n21\n");
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_programs_still_verify_once_they_are_canonical() {
    let corpus = std::fs::read_to_string(ttnn_tests::corpus().join("standard.jsonl")).unwrap();
    let mut tried = 0;
    let mut failures = Vec::new();
    for line in corpus.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let Ok((mut ctx, module)) = parse(case["text"].as_str().unwrap()) else { continue };
        tried += 1;
        if let Err(error) = Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module) {
            failures.push(format!("{}: {}", case["name"], error.message()));
        }
    }
    assert!(tried > 2000 && failures.is_empty(), "of {tried}:\n{}", failures.join("\n"));
}

//! The spelling of attributes and types. Every expected text is what `mlir-opt` 22 prints.

use ttnn_ir::text::parse_attribute;

use super::open_context;

#[track_caller]
fn check(source: &str, expected: &str) {
    let ctx = open_context();
    let attr = parse_attribute(&ctx, source).unwrap();
    assert_eq!(attr.display(&ctx).to_string(), expected);
    assert_eq!(parse_attribute(&ctx, expected).unwrap(), attr, "{expected} reads back as something else");
}

#[test]
fn integers() {
    check("7", "7 : i64");
    check("255 : i8", "-1 : i8");
    check("0xff : ui8", "255 : ui8");
    check("-1 : i1", "true");
    check("-1 : si1", "-1 : si1");
    check("0xFFFFFFFFFFFFFFFFFF : i72", "-1 : i72");
    check("0x10000000000000000 : ui65", "18446744073709551616 : ui65");
    check("[1, 1 : i32, 1.5]", "[1, 1 : i32, 1.500000e+00]");
}

#[test]
fn floats_are_short_where_that_is_exact() {
    check("0.1", "1.000000e-01 : f64");
    check("1.23456789e-7", "1.2345678899999999E-7 : f64");
    check("123456789.0 : f32", "0x4CEB79A3 : f32");
    check("-0.0 : bf16", "-0.000000e+00 : bf16");
    check("65520.0 : f16", "0x7C00 : f16");
    check("1.1 : f128", "1.10000000000000008881784197001252323 : f128");
    check("[1.0e400]", "[0x7FF0000000000000 : f64]");
}

#[test]
fn small_floats_overflow_each_in_their_own_way() {
    check("464.0 : f8E4M3FN", "4.480000e+02 : f8E4M3FN");
    check("465.0 : f8E4M3FN", "0x7F : f8E4M3FN");
    check("1.0e9 : f8E5M2", "0x7C : f8E5M2");
    check("1.0e9 : f8E5M2FNUZ", "0x80 : f8E5M2FNUZ");
    check("100.0 : f4E2M1FN", "6.000000e+00 : f4E2M1FN");
    check("3.0 : f8E8M0FNU", "4.000000e+00 : f8E8M0FNU");
}

#[test]
fn constants() {
    check("dense<[[1, 1], [1, 1]]> : tensor<2x2xi32>", "dense<1> : tensor<2x2xi32>");
    check("dense<[[1,2],[3,4]]> : vector<2x2xui4>", "dense<[[1, 2], [3, 4]]> : vector<2x2xui4>");
    check(r#"dense<"0x05"> : tensor<3xi1>"#, "dense<[true, false, true]> : tensor<3xi1>");
    check("dense<(1, 2)> : tensor<complex<i8>>", "dense<(1,2)> : tensor<complex<i8>>");
    check("dense<[[], []]> : tensor<2x0xf32>", "dense<> : tensor<2x0xf32>");
    check(r#"dense<["a","b"]> : tensor<2x!a.b>"#, r#"dense<["a", "b"]> : tensor<2x!a.b>"#);
    check("sparse<[[0, 1]], [5]> : tensor<2x2xi32>", "sparse<[[0, 1]], 5> : tensor<2x2xi32>");
    check("array<i8: 255,1>", "array<i8: -1, 1>");
    let listed = format!("dense<[1{}]> : tensor<101xi8>", ", 0".repeat(100));
    check(&listed, &format!("dense<\"0x01{}\"> : tensor<101xi8>", "00".repeat(100)));
}

#[test]
fn strings_and_names() {
    check(r#""é\n\"\\\ff""#, r#""\C3\A9\0A\22\\\FF""#);
    check(r#"{z = unit, "a b" = @"x"::@"y z"}"#, r#"{"a b" = @x::@"y z", z}"#);
    check("#a<b<c>>", "#a.b<c>");
    check(r#"#a<"}>" -> [1]> : i1"#, r#"#a<"}>" -> [1]> : i1"#);
}

#[test]
fn types() {
    check("tensor<0x4 x ? x f32, 1>", "tensor<0x4x?xf32, 1 : i64>");
    check("memref<2xf32, affine_map<(i) -> (i)>, 0>", "memref<2xf32>");
    check("memref<2xf32, strided<[?], offset: 0>, 1>", "memref<2xf32, strided<[?]>, 1>");
    check("vector<2x[3]xf32>", "vector<2x[3]xf32>");
    check("() -> (i32)", "() -> i32");
    check("() -> (() -> ())", "() -> (() -> ())");
}

#[test]
fn affine_expressions_are_simplified() {
    for (source, expected) in [
        ("n + j + 2 + i", "d1 + s0 + d0 + 2"),
        ("2 * i - i", "d0"),
        ("i - j * 3 - 1", "d0 - d1 * 3 - 1"),
        ("-(j + i)", "-(d0 + d1)"),
        ("(i * 4 + j) floordiv 4", "d0 + d1 floordiv 4"),
        ("i - (i floordiv n) * n", "d0 mod s0"),
        ("(i mod 8) mod 4", "d0 mod 4"),
        ("-5 floordiv 2", "-3"),
    ] {
        check(&format!("affine_map<(i, j)[n] -> ({source})>"), &format!("affine_map<(d0, d1)[s0] -> ({expected})>"));
    }
    check("affine_set<(i) : (i <= 4, i == 1)>", "affine_set<(d0) : (-d0 + 4 >= 0, d0 - 1 == 0)>");
}

#[test]
fn locations() {
    check(r#"loc(fused["a", "a", unknown])"#, r#"loc("a")"#);
    check(r#"loc(callsite("f"("x":1:2 to :5) at unknown))"#, r#"loc(callsite("f"("x":1:2 to :5) at unknown))"#);
}

//! Whole files. Every expected text is what `mlir-opt` 22 prints.

use ttnn_ir::text::{self, ParseOptions, PrintOptions};

use super::{open_context, reprint, reprint_in};

#[track_caller]
fn check(options: PrintOptions, source: &str, expected: &str) {
    assert_eq!(reprint_in(&mut open_context(), source, options).unwrap(), expected);
    assert_eq!(reprint_in(&mut open_context(), expected, options).unwrap(), expected, "not a fixed point");
}

pub(super) const FUNCTIONS: &str = r#"module @m attributes {a.b} {
  func.func private @f(i32 {a.b}) -> (i32 {a.c})
  func.func @g(%arg0: i32) -> i32 attributes {no_inline} {
    %f = constant @f : (i32) -> i32
    %f_0 = constant @f : (i32) -> i32
    %0 = call_indirect %f(%arg0) : (i32) -> i32
    %1:2 = builtin.unrealized_conversion_cast %0 : i32 to i1, i2
    "a.branch"(%1#1)[^bb1, ^bb1] <{weight = 1.000000e+00 : f32}> : (i2) -> ()
  ^bb1(%2: i32):  // 2 preds: ^bb0, ^bb0
    %3 = call @f(%2) : (i32) -> i32
    return %3 : i32
  ^bb2:  // no predecessors
    "a.loop"() ({
    ^bb0:
    }, {
    }) : () -> ()
  }
}
"#;

pub(super) const RESOURCES: &str = r#"module {
  "a.b"() {w = dense_resource<w> : tensor<2xi8>} : () -> ()
}

{-#
  dialect_resources: {
    builtin: {
      w: "0x040000000102"
    }
  },
  external_resources: {
    tool: {
      on: true,
      name: "x"
    }
  }
#-}
"#;

pub(super) const LOCATED: &str = r#"#loc2 = loc("x")
#map = affine_map<(d0) -> (d0 + 1)>
module {
  func.func @f(%arg0: memref<1xf32, #map> loc("x")) {
    return loc(#loc3)
  } loc(#loc1)
} loc(#loc)
#loc = loc(unknown)
#loc1 = loc("a":1:2)
#loc3 = loc(callsite(#loc2 at #loc1))
"#;

#[test]
fn printed_text_is_a_fixed_point() {
    check(PrintOptions::new(), FUNCTIONS, FUNCTIONS);
    check(PrintOptions::new(), RESOURCES, RESOURCES);
    check(PrintOptions::new().debug_info(true), LOCATED, LOCATED);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let saved = format!("\u{feff}// ünïcode\r\n{}", FUNCTIONS.replace("  ", "\t").trim_end().replace('\n', "\r\n"));
    assert_eq!(reprint(&saved).unwrap(), FUNCTIONS);
    assert_eq!(reprint("").unwrap(), "module {\n}\n");
}

#[test]
fn the_generic_form_numbers_values_once_and_the_last_region_first() {
    check(
        PrintOptions::new().generic(true),
        "func.func @f(%a: i1) { return } func.func @g(%a: i1) { return }",
        r#""builtin.module"() ({
  "func.func"() <{function_type = (i1) -> (), sym_name = "f"}> ({
  ^bb0(%arg1: i1):
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i1) -> (), sym_name = "g"}> ({
  ^bb0(%arg0: i1):
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
"#,
    );
}

#[test]
fn aliases_are_ordered_by_depth_and_then_by_name() {
    check(
        PrintOptions::new(),
        r#""a.b"() {a = distinct[7]<affine_set<() : ()>>, b = affine_map<() -> (1)>, c = affine_map<() -> (2)>} : () -> ()"#,
        r#"#map = affine_map<() -> (1)>
#map1 = affine_map<() -> (2)>
#set = affine_set<() : (0 == 0)>
#distinct = distinct[0]<#set>
module {
  "a.b"() {a = #distinct, b = #map, c = #map1} : () -> ()
}
"#,
    );
}

#[test]
fn local_scope_has_no_aliases() {
    let printed = reprint_in(&mut open_context(), LOCATED, PrintOptions::new().local_scope(true)).unwrap();
    assert!(
        printed.starts_with("module {\n  func.func @f(%arg0: memref<1xf32, affine_map<(d0) -> (d0 + 1)>>)"),
        "{printed}"
    );
}

#[test]
fn uses_before_a_definition_end_up_in_the_order_of_the_text() {
    let mut ctx = open_context();
    let source =
        r#""a.first"(%x) : (i1) -> () "a.second"(%x) : (i1) -> () %x = "a.def"() : () -> i1 "a.last"(%x) : (i1) -> ()"#;
    let module = text::parse(&mut ctx, source, &ParseOptions::new("t.mlir")).unwrap().module;
    let value = module.walk(&ctx).find_map(|op| op.results(&ctx).first()).unwrap();
    let users: Vec<_> = value.uses(&ctx).map(|used| used.owner().name(&ctx)).collect();
    assert_eq!(users, ["a.last", "a.first", "a.second"]);
}

#[test]
fn properties_may_be_given_as_attributes_and_unknown_ones_are_refused() {
    let mut ctx = open_context();
    let options = ParseOptions::new("t.mlir");
    let source =
        r#""func.func"() <{sym_name = "f"}> ({}) {function_type = () -> (), sym_visibility = "private"} : () -> ()"#;
    let parsed = text::parse(&mut ctx, source, &options).unwrap();
    assert_eq!(parsed.module.display(&ctx).to_string(), "module {\n  func.func private @f()\n}");
    let error = text::parse(&mut ctx, &source.replace("}>", ", no_inlin}>"), &options).unwrap_err().to_string();
    assert!(error.starts_with("t.mlir:1:15: error: 'func.func' op has no property 'no_inlin'"), "{error}");
    assert!(error.ends_with("did you mean 'no_inline'?"), "{error}");
}

#[test]
fn a_broken_op_prints_in_the_generic_form() {
    let mut ctx = open_context();
    let options = ParseOptions::new("t.mlir").verify(false);
    let module = text::parse(&mut ctx, r#""func.func"() : () -> ()"#, &options).unwrap().module;
    assert_eq!(module.display(&ctx).to_string(), "module {\n  \"func.func\"() : () -> ()\n}");
}

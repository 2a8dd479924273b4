//! One run of `opt` reports every independent mistake, and nothing that follows from one.

use crate::ttnn;

/// Checks that just the lines with the comment `// !` get an error, each one.
#[track_caller]
fn check(program: &str) {
    let failed = ttnn("opt -", program);
    let line_of = |report: &str| report.split(':').nth(1).unwrap().parse::<usize>().unwrap();
    let mut lines: Vec<_> = failed.stderr.lines().filter(|report| report.contains(": error: ")).map(line_of).collect();
    lines.sort_unstable();
    let marked = (1..).zip(program.lines()).filter(|(_, line)| line.ends_with("// !")).map(|(number, _)| number);
    assert_eq!(lines, marked.collect::<Vec<_>>(), "{}", failed.stderr);
    assert_eq!((failed.status, failed.stdout.as_str()), (1, ""));
}

#[test]
fn reading_goes_on_at_the_next_op() {
    check(
        r#"func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, : i32 // !
  %1 = arith.muli %0, %0 : i32
  %2:2 = "arith.nothing"(%1) : (i32) -> (i32, i32) // !
  %3 = "arith.addi"(%2#0, %2#1) <{overflowFlags = // !
  %4 = arith.addi %3, %typo : i32 // !
  %5 = "arith.addi(%4, %typo) : (i32, i32) -> i32 // !
  %6 = arith.addi %5, %5 : i32 junk // !
  %1 = arith.constant 1 : i64 // !
  %7 = arith.addi %1, %1 : i64
  = arith.addi %x, %x : i32 // !
  %9 = arith.constant 1 i32 // !
  %10 = arith.addi %8, %9 : i32
  retrun %6 : i32 // !
}
func.func @g(%typo: i8) {
  return
}"#,
    );
}

#[test]
fn the_body_of_a_broken_op_is_read_too() {
    check(
        "func.func @f(%x: i32, %n: indx) -> i32 { // !
  %0 = scf.for %i = %n to %n stp %n iter_args(%a = %x) -> i32 { // !
    %1 = arith.addi %a, %x : i32
    %2 = arith.index_cast %i : index i32 // !
    scf.yield %1 : i32
  }
  return %0 : i32
}
func.fnc @g(%x: i32) { // !
  return
}
func.func @h(%x: i32) {
  call @f(%x) : (i32) -> ()
  call @g(%x) : (i32) -> ()
  return
}",
    );
}

#[test]
fn a_lost_or_stray_brace_is_one_error() {
    let program = |first: &str, end: &str| {
        format!(
            "module {{\n  func.func @a(%x: i32){first}\n    %0 = arith.addi %x, %x : i32\n    return{end}
  func.func @b(%x: i32) {{\n    %0 = arith.addi %x : i32 // !\n    return\n  }}\n}}"
        )
    };
    check(&program(" {", " // !"));
    check(&program(" // !", "\n  }"));
    check(&program(" {", "\n  }\n  } // !"));
    check(&program(" {", "\n  }} // !"));
    check("module {\n  func.func @a() {\n    \"scf.execute_region\"() ({ // !");
}

#[test]
fn a_missing_name_is_reported_once() {
    check(
        "#a = [1 2] // !
#b = [#a, #a]
!t = tensor<2xf32, #nowhere> // !
func.func private @f(!t) attributes {a.b = #b}
func.func private @g(tensor<2xf32, #nowhere>)
func.func private @h() loc(#gone) // !
func.func private @i() loc(#gone)
stablehlo.a // !
stablehlo.b",
    );
    check(
        "func.func @f(%x: i64) {
  %0 = arith.addi %x, %x : i32 // !
  %1 = arith.muli %x, %0 : i32
  cf.br ^nowhere // !
^a(%y: ): // !
  %2 = arith.addi %y, %y : i32
  cf.br ^a(%2 : i32)
}",
    );
}

#[test]
fn every_op_is_verified_that_can_be() {
    let program = r#"func.func @f(%x: i32, %t: tensor<2x3xf32>) -> i32 {
  %0 = "arith.addi"(%x) : (i32) -> i32 // !
  %1 = arith.addi %0, %late : i32
  %2 = arith.extsi %x : i32 to i8 // !
  %3 = arith.trunci %2 : i8 to i32 // !
  %4 = arith.addi %x, %late : i32 // !
  %late = arith.constant 1 : i32
  call @nothing() : () -> () // !
  return // !
}
func.func private @f() // !
func.func @g(%n: index, %m: memref<8xf32>) {
  %c = arith.constant 1 : index
  %i = affine.apply affine_map<(d) -> (d + 1)>(%c)
  %r = affine.for %j = 0 to 8 iter_args(%a = %n) -> index {
    %v = affine.load %m[%i] : memref<8xf32>
    affine.yield %a : index
  }
  return
}"#;
    check(program);
    check(
        &program.replace("constant 1 : index", "constant 1 : ? // !").replace("yield %a : index", "yield %a : ? // !"),
    );
}

#[test]
fn an_excerpt_marks_the_whole_range() {
    let failed = ttnn("opt -", "#a = [\"é\", #nowhere]");
    assert!(failed.stderr.ends_with("#a = [\"é\", #nowhere]\n           ^~~~~~~~\n"), "{failed:?}");
}

#[test]
fn there_is_a_limit_to_the_errors() {
    let failed = ttnn("opt -", "func.func private @f(?)\n".repeat(5000));
    assert_eq!(failed.stderr.matches(": error: ").count(), 100);
    assert!(failed.stderr.ends_with("no more than 100 are reported\n"), "{}", failed.stderr);
}

#[test]
fn a_lit_test_may_expect_further_errors_and_need_not() {
    let test = "#a = ? // expected-error {{attribute value}}\n#b = #c // expected-error {{undefined}}";
    let flags = "opt - --verify-diagnostics";
    assert_eq!(ttnn(flags, test).stderr, "");
    let without_second = ttnn(flags, test.replace("expected-error {{undefined}}", ""));
    without_second.assert_fails(0, "2:6: warning: a further error has no comment");
    ttnn(flags, test.replace("expected-error {{attribute value}}", "")).assert_fails(1, "1:6: error: unexpected error");
}

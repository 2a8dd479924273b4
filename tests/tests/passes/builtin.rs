//! The built-in passes on values that are no buffers.

use crate::dialect::{check, check_body};

#[test]
fn constants_are_merged_and_hoisted() {
    let before = "n.use %x : i64
        %a = n.const 1 : i64
        n.loop { %b = n.const 1 : i64  %c = n.add %a, %b : i64  %d = n.add %b, %x : i64  n.use %c, %d : i64, i64 }";
    let after = "%c = n.const 2 : i64  %a = n.const 1 : i64  n.use %x : i64
        n.loop { %d = n.add %x, %a : i64  n.use %c, %d : i64, i64 }";
    check_body("canonicalize", before, after);
}

#[test]
fn no_constant_leaves_an_op_that_may_be_isolated() {
    let body = r#""other.region"() ({ %a = n.const 1 : i64  n.use %a : i64 }) : () -> ()
        %b = n.const 1 : i64  n.use %b : i64"#;
    let after = r#"%b = n.const 1 : i64
        "other.region"() ({ %a = n.const 1 : i64  n.use %a : i64 }) : () -> ()  n.use %b : i64"#;
    check_body("canonicalize, cse", body, after);
}

#[test]
fn unreachable_blocks_and_dead_arguments_go() {
    let before = "n.br ^head(%x, %y : i64, i64)
        ^lost: %l = n.add %l2, %x : i64  %l2 = n.add %l, %x : i64  n.br ^head(%l, %l : i64, i64)
        ^head(%live: i64, %dead: i64): n.use %live : i64  n.fork ^again, ^exit
        ^again: %next = n.add %dead, %x : i64  n.br ^head(%live, %next : i64, i64)
        ^exit:";
    let after = "n.br ^head(%x : i64)
        ^head(%live: i64): n.use %live : i64  n.fork ^again, ^exit
        ^again: n.br ^head(%live : i64)
        ^exit:";
    check_body("canonicalize", before, after);
    let lost = "n.br ^exit  ^lost: n.br ^exit  ^exit:";
    check_body("canonicalize{region-simplify=disabled}", lost, lost);
}

#[test]
fn equal_reads_merge_until_a_write() {
    let load = |name: &str| format!("%{name} = n.load %m : memref<i64> -> i64 ");
    let [a, b] = ["a", "b"].map(load);
    check_body("cse", &format!("{a}{b} n.use %a, %b : i64, i64"), &format!("{a} n.use %a, %a : i64, i64"));
    for write in ["n.store %m : memref<i64>", "n.use %x : i64", "n.loop { n.store %m : memref<i64> }"] {
        let body = format!("{a}{write} {b} n.use %a, %b : i64, i64");
        check_body("cse", &body, &body);
    }
    let in_loop = format!("{a} n.loop {{ {b} n.use %a, %b : i64, i64 }}");
    check_body("cse", &in_loop, &in_loop);
}

#[test]
fn equal_regions_merge() {
    let scope = |name: &str, operand: &str| {
        format!("%{name} = n.scope {{ %s = n.add %x, %{operand} : i64  n.yield %s : i64 }} : i64 ")
    };
    let a = scope("a", "y");
    let b = scope("b", "y");
    let c = scope("c", "x");
    let before = format!("{a}{b}{c} n.use %a, %b, %c : i64, i64, i64");
    check_body("cse", &before, &format!("{a}{c} n.use %a, %a, %c : i64, i64, i64"));
}

#[test]
fn a_store_elsewhere_stops_no_merging() {
    let module = |second: &str| {
        format!(
            "func.func @writes(%m: memref<i64>) {{ n.store %m : memref<i64>  return }}
            func.func @f(%t: tensor<2xi64>) {{
              %a = n.add %t, %t : tensor<2xi64>  {second} : tensor<2xi64>, tensor<2xi64>  return }}"
        )
    };
    check("cse", &module("%b = n.add %t, %t : tensor<2xi64>  n.use %a, %b"), &module("n.use %a, %a"));
}

#[test]
fn invariant_ops_leave_their_loops() {
    let before = "n.loop { ^outer(%i: i64):
          n.loop { ^inner(%j: i64):
            %a = n.add %x, %y : i64
            %b = n.add %a, %i : i64
            %c = n.add %b, %j : i64
            %s = n.scope { %t = n.add %a, %a : i64  n.yield %t : i64 } : i64
            %d = n.div %x, %y : i64
            %l = n.load %m : memref<i64> -> i64
            n.use %c, %s, %d, %l : i64, i64, i64, i64 } }";
    let after = "%a = n.add %x, %y : i64
        %s = n.scope { %t = n.add %a, %a : i64  n.yield %t : i64 } : i64
        n.loop { ^outer(%i: i64):
          %b = n.add %a, %i : i64
          n.loop { ^inner(%j: i64):
            %c = n.add %b, %j : i64
            %d = n.div %x, %y : i64
            %l = n.load %m : memref<i64> -> i64
            n.use %c, %s, %d, %l : i64, i64, i64, i64 } }";
    check_body("loop-invariant-code-motion", before, after);
}

#[test]
fn a_buffer_that_a_loop_writes_is_not_invariant() {
    let module = "func.func @f(%t: tensor<2xi64>, %u: i64) {
        %own = n.const 1 : tensor<2xi64>
        n.loop {
          %reads = n.add %t, %t : tensor<2xi64>
          %fresh = n.add %own, %own : tensor<2xi64>
          n.store %t : tensor<2xi64>
          n.store %fresh : tensor<2xi64> }
        return }";
    check("loop-invariant-code-motion", module, module);
}

#[test]
fn casts_that_come_full_circle_go() {
    let cast = "builtin.unrealized_conversion_cast";
    let start = format!("%a:2 = {cast} %x : i64 to i32, i32  %b = {cast} %a#0, %a#1 : i32, i32 to f64");
    let before = format!("{start}  %c = {cast} %b : f64 to i64  %dead = {cast} %y : i64 to f32  n.use %c : i64");
    check_body("reconcile-unrealized-casts", &before, "n.use %x : i64");
    let still_used = format!("{start}  %c = {cast} %b : f64 to i64  n.use %b, %c : f64, i64");
    check_body("reconcile-unrealized-casts", &still_used, &format!("{start}  n.use %b, %x : f64, i64"));
    let swapped =
        format!("%a:2 = {cast} %x : i64 to i32, i32  %b = {cast} %a#1, %a#0 : i32, i32 to i64  n.use %b : i64");
    check_body("reconcile-unrealized-casts", &swapped, &swapped);
}

#[test]
fn symbols_that_nothing_needs_go() {
    let needed = r#"func.func @main() { call @called() : () -> ()  "other.op"() {f = [@inner::@named]} : () -> ()  return }
        func.func private @called() { call @declared() : () -> ()  return }
        func.func private @declared()"#;
    let unneeded = "func.func private @ping() { call @pong() : () -> ()  return }
        func.func private @pong() { call @ping() : () -> ()  call @declared() : () -> ()  return }";
    let inner = |more: &str| format!("module @inner {{ func.func nested @named()  {more} }}");
    let before = format!("{needed} {unneeded} {}", inner("func.func nested @unnamed()"));
    check("symbol-dce", &before, &format!("{needed} {}", inner("")));
}

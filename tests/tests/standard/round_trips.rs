//! Every op of the scalar and control-flow dialects, in each of its forms, against `mlir-opt`.

use ttnn_dialects::{arith, index, math};
use ttnn_ir::{Dialect, DialectInfo};
use ttnn_tests::standard::check_round_trip;

const ARGUMENTS: &str = "%a: i32, %b: i64, %c: i1, %i: index, %x: f32, %y: f64, %v: vector<4xf32>, %m: vector<4xi1>, \
                         %t: tensor<?xf32>, %e: f8E8M0FNU";

fn function(body: &str) -> String {
    format!("func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}")
}

/// Checks `special`, and one use of each other op of `dialect`, whose text `usual` gives from its table.
fn check_dialect(dialect: &DialectInfo, special: &str, usual: impl Fn(usize, bool) -> String) {
    let mut body = special.to_owned();
    for op in dialect.ops().iter().filter(|op| !special.contains(&format!("{} ", op.name()))) {
        let is_float = op.attributes().iter().any(|attr| attr.name() == "fastmath");
        body += &format!("{} {}\n", op.name(), usual(op.operands().len(), is_float));
    }
    check_round_trip(&function(&body));
}

fn elementwise(operands: usize, is_float: bool) -> String {
    if is_float {
        format!("{} fastmath<nnan,contract> {{note}} : vector<4xf32>", vec!["%v"; operands].join(", "))
    } else {
        format!("{} : i32", vec!["%a"; operands].join(", "))
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn arith_ops() {
    let special = "
        arith.constant -5 : i128
        arith.constant dense<1.5> : vector<[4]xf32>
        arith.constant true
        arith.addi %a, %a overflow<nsw, nuw> : i32
        arith.divui %i, %i exact : index
        arith.addui_extended %a, %a : i32, i1
        arith.cmpi ule, %a, %a : i32
        arith.cmpf true, %t, %t fastmath<fast> : tensor<?xf32>
        arith.select %m, %v, %v : vector<4xi1>, vector<4xf32>
        arith.select %c, %v, %v : vector<4xf32>
        arith.extsi %a : i32 to i64
        arith.extui %m : vector<4xi1> to vector<4xi8>
        arith.trunci %b overflow<nuw> : i64 to i1
        arith.extf %x fastmath<none> : f32 to f64
        arith.truncf %y toward_zero fastmath<afn> : f64 to bf16
        arith.scaling_extf %x, %e : f32, f8E8M0FNU to f64
        arith.scaling_truncf %x, %e upward : f32, f8E8M0FNU to f4E2M1FN
        arith.sitofp %a : i32 to f16
        arith.uitofp %a : i32 to f16
        arith.fptosi %t : tensor<?xf32> to tensor<?xi8>
        arith.fptoui %x : f32 to i8
        arith.index_cast %i : index to i8
        arith.index_castui %a : i32 to index
        arith.bitcast %x : f32 to i32
        ub.poison : tensor<2xf32>
    ";
    check_dialect(arith::Arith::INFO, special, elementwise);
}

#[test]
#[ignore = "needs mlir-opt"]
fn math_ops() {
    let special = "
        math.clampf %x to [%x, %x] fastmath<nsz> : f32
        math.fpowi %x, %a : f32, i32
        math.isfinite %x : f32
        math.isinf %v : vector<4xf32>
        math.isnan %t : tensor<?xf32>
        math.isnormal %x {fastmath = #arith.fastmath<afn>} : f32
    ";
    check_dialect(math::Math::INFO, special, elementwise);
}

#[test]
#[ignore = "needs mlir-opt"]
fn index_ops() {
    let special = "
        index.constant -3
        index.bool.constant true
        index.cmp uge(%i, %i)
        index.casts %i : index to si8
        index.castu %a : i32 to index
        index.sizeof {note}
    ";
    check_dialect(index::Index::INFO, special, |_, _| "%i, %i".to_owned());
}

#[test]
#[ignore = "needs mlir-opt"]
fn cf_ops() {
    check_round_trip(&function(
        r#"
          cf.assert %c, "a \"message\""
          cf.switch %a : i32, [default: ^next, -1: ^next, 3: ^last(%a, %x : i32, f32)]
        ^next:
          cf.cond_br %c weights([1, 9]), ^only, ^never
        ^only:
          cf.switch %b : i64, [default: ^last(%a, %x : i32, f32)]
        ^never:
          ub.unreachable
        ^last(%p: i32, %q: f32):
          cf.br ^end
        ^end:"#,
    ));
}

#[test]
#[ignore = "needs mlir-opt"]
fn scf_ops() {
    check_round_trip(&function(
        "
        scf.for unsigned %j = %a to %a step %a : i32 { } {note}
        %sum = scf.for %j = %i to %i step %i iter_args(%s = %x) -> f32 { scf.yield %s : f32 }
        scf.if %c { } else { } {note}
        %either:2 = scf.if %c -> (i32, f32) { scf.yield %a, %x : i32, f32 } else { scf.yield %a, %x : i32, f32 }
        scf.index_switch %i case -1 { scf.yield } default { }
        %case = scf.index_switch %i -> i32 case 2 { scf.yield %a : i32 } default { scf.yield %a : i32 }
        %once = scf.execute_region -> i32 no_inline { cf.br ^out  ^out: scf.yield %a : i32 }
        scf.while : () -> () { scf.condition(%c) } do { scf.yield } attributes {note}
        %last = scf.while (%s = %a) : (i32) -> f32 { scf.condition(%c) %x : f32 } do { ^bb0(%r: f32): scf.yield %a : i32 }
        scf.parallel (%j, %k) = (%i, %i) to (%i, %i) step (%i, %i) { }
        %all = scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> f32 {
          scf.reduce(%x : f32) { ^bb0(%l: f32, %r: f32): scf.reduce.return %l : f32 }
        }
        scf.forall (%j, %k) in (4, %i) { }
        %out = scf.forall (%j) = (1) to (%i) step (2) shared_outs(%o = %t) -> tensor<?xf32> { scf.forall.in_parallel { } }",
    ));
}

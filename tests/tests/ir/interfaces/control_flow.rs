//! Branches, region branches, loops and casts.

use super::*;

fn function(body: &str) -> String {
    format!("func.func @f(%c: i1, %i: i32, %f: f32) {{\n{body}\nreturn\n}}")
}

fn refusal(body: &str) -> Diagnostic {
    try_read(&mut context(), &function(body)).unwrap_err()
}

/// A loop over an `i32` that gives an `f32`.
fn while_loop(init: (&str, &str), condition: (&str, &str), yielded: (&str, &str)) -> String {
    format!(
        r#"%0 = "flow.while"({}) ({{
        ^before(%a: i32):
          "flow.condition"(%c, {}) : (i1, {}) -> ()
        }}, {{
        ^after(%b: f32):
          "flow.yield"({}) : ({}) -> ()
        }}) : ({}) -> f32"#,
        init.0, condition.0, condition.1, yielded.0, yielded.1, init.1
    )
}

const INTEGER: (&str, &str) = ("%i", "i32");
const FLOAT: (&str, &str) = ("%f", "f32");

#[test]
fn a_region_branch_lists_its_edges() {
    let (ctx, module) = read(&function(&while_loop(INTEGER, FLOAT, INTEGER)));
    let op = find(&ctx, module, "flow.while");
    let branch = op.interface::<dyn RegionBranch>(&ctx).unwrap();
    let [before, after] = [0, 1].map(|index| RegionPoint::Region(op.regions(&ctx)[index]));
    let edges: Vec<_> = branch.region_edges(&ctx).iter().map(|edge| (edge.from, edge.to)).collect();
    assert_eq!(edges, [(RegionPoint::Parent, before), (before, RegionPoint::Parent), (before, after), (after, before)]);
    assert!(branch.is_repetitive(&ctx, op.regions(&ctx)[1]));
}

#[test]
fn types_are_checked_along_each_edge() {
    let entry = refusal(&while_loop(FLOAT, FLOAT, INTEGER));
    assert_eq!(entry.message(), "'flow.while' op passes (f32) from its operands to region #0, where (i32) is expected");
    let exit = refusal(&while_loop(INTEGER, INTEGER, INTEGER));
    assert_eq!(exit.message(), "'flow.while' op passes (i32) from region #0 to its results, where (f32) is expected");
    let back = refusal(&while_loop(INTEGER, FLOAT, ("", "")));
    assert_eq!(back.message(), "'flow.while' op passes () from region #1 to region #0, where (i32) is expected");
    assert_eq!(back.notes()[0].position().unwrap().line, 7);
}

#[test]
fn a_loop_keeps_the_types_that_it_carries() {
    let body = |init, yielded| {
        let ((init, init_type), (yielded, yielded_type)) = (init, yielded);
        format!(
            r#""flow.for"({init}) ({{ ^body(%a: i32): "flow.yield"({yielded}) : ({yielded_type}) -> () }}) : ({init_type}) -> ()"#
        )
    };
    assert_eq!(refusal(&body(FLOAT, INTEGER)).message(), "'flow.for' op carries (i32), but starts with (f32)");
    assert_eq!(refusal(&body(INTEGER, FLOAT)).message(), "'flow.for' op carries (i32), but yields (f32)");

    let (ctx, module) = read(&function(&body(INTEGER, INTEGER)));
    let looping = find(&ctx, module, "flow.for").interface::<dyn LoopLike>(&ctx).unwrap();
    assert!(looping.is_defined_outside(&ctx, looping.loop_inits(&ctx)[0]));
    assert!(!looping.is_defined_outside(&ctx, looping.loop_iter_args(&ctx)[0]));
}

#[test]
fn successor_operands_can_be_edited() {
    let body = r#""flow.cond_br"(%c, %i)[^a, ^b] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()
        ^a(%x: i32): return
        ^b:"#;
    let (mut ctx, module) = read(&function(body));
    let op = find(&ctx, module, "flow.cond_br");
    let branch = op.interface::<dyn SuccessorOperands>(&ctx).unwrap();
    let targets = op.successors(&ctx).to_vec();
    let moved = branch.successor_operands_mut(&mut ctx, 0).unwrap().remove(0);
    branch.successor_operands_mut(&mut ctx, 1).unwrap().push(moved);
    assert_eq!(
        module.verify(&ctx).unwrap_err().message(),
        "'flow.cond_br' op passes () to successor #0, which takes (i32)"
    );

    let ty = moved.ty(&ctx);
    let location = Location::unknown(&ctx);
    targets[0].erase_argument(&mut ctx, 0);
    targets[1].add_argument(&mut ctx, ty, location);
    module.verify(&ctx).unwrap();
    let never = Some(BoolAttr::get(&ctx, false).into());
    assert_eq!(branch.successor_for_constants(&ctx, &[never, None]), Some(targets[1]));
}

#[test]
fn a_branch_may_make_arguments_itself() {
    read(&function(r#""flow.try"(%i)[^a] : (i32) -> () ^a(%made: f32, %x: i32):"#));
    let error = refusal(r#""flow.try"()[^a] : () -> () ^a:"#);
    assert_eq!(error.message(), "'flow.try' op makes 1 argument for successor #0, which takes fewer");
}

#[test]
fn casts_are_checked_and_fold_when_they_change_nothing() {
    assert_eq!(
        refusal(r#"%0 = "flow.widen"(%i) : (i32) -> i8"#).message(),
        "'flow.widen' op cannot cast (i32) to (i8)"
    );
    for (result, folds) in [("i32", true), ("i64", false)] {
        let (ctx, module) = read(&function(&format!(r#"%0 = "flow.widen"(%i) : (i32) -> {result}"#)));
        let op = find(&ctx, module, "flow.widen");
        let folded = op.interface::<dyn CastLike>(&ctx).unwrap().fold_identity(&ctx);
        assert_eq!(folded, folds.then(|| Folded::Value(op.operands(&ctx)[0])));
    }
}

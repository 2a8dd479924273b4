//! Traits, interfaces, inference and the structural rules.

use ttnn_ir::builtin::{IntegerType, ModuleOp};
use ttnn_ir::prelude::*;

use crate::toy::*;

/// `expected` is the line within `body` and a part of the message, or nothing if the body is valid.
#[track_caller]
fn check(body: &str, expected: Option<(u32, &str)>) {
    match (function(&mut context(), body), expected) {
        (Err(error), Some((line, part))) => {
            assert!(error.message().contains(part), "{error}");
            assert_eq!(error.position().unwrap().line - 2, line, "{error}");
        }
        (outcome, expected) => assert!(outcome.is_ok() && expected.is_none(), "{outcome:?}"),
    }
}

#[test]
fn tables_and_traits() {
    for (op, expected) in [
        (r#""toy.add"(%x) : (i32) -> i32"#, "takes 2 operands (lhs, rhs), but has 1"),
        (r#""toy.add"(%x, %x) : (i32, i32) -> i64"#, "same type for all operands and results, but has i32 and i64"),
        (r#""toy.add"(%x, %x) {note} : (i32, i32) -> i32"#, "takes no annotations"),
        (r#""toy.same"(%x) : (i32) -> i64"#, "same type for 'input', 'result'"),
        (r#""toy.view"(%t) : (!t) -> tensor<2xf16>"#, "same element type"),
        (r#""toy.wrap"(%x) : (i32) -> i32"#, "'result' must be tuple<i32> to go with 'input', but is i32"),
        (r#""toy.zip"(%x, %x) : (i32, i32) -> ()"#, "cannot share 1 operand equally among 2 groups"),
        (r#""toy.split"() <{resultSegmentSizes = array<i32: 2, 0>}> : () -> (i1, i1)"#, "size 2 for 'first'"),
        (r#""toy.split"() <{resultSegmentSizes = array<i32: 1, -1>}> : () -> ()"#, "size -1 for 'rest'"),
        (r#""toy.scope"() : () -> ()"#, "takes 1 region, but has 0"),
        (r#""toy.scope"() ({ "toy.yield"() : () -> () }) : () -> i32"#, "must yield each result"),
        (r#""toy.scope"() ({ "toy.make"() : () -> i1 }) : () -> ()"#, "is not a terminator"),
        (r#""toy.yield"() : () -> ()"#, "must be the last op"),
    ] {
        check(&format!("{op}\nreturn"), Some((1, expected)));
    }
    check(r#""toy.yield"() : () -> ()"#, Some((1, "must be directly inside 'toy.scope'")));
}

#[test]
fn dominance() {
    let define = r#"%a = "toy.make"() : () -> i1"#;
    let read = r#""toy.store"(%a) : (i1) -> ()"#;
    let branch = |targets: &str| format!(r#""toy.br"()[{targets}] : () -> ()"#);
    let fork = branch("^a, ^b");
    let join = branch("^b");
    let to_a = branch("^a");
    check(&format!("{read}\n{define}\nreturn"), Some((1, "does not dominate")));
    check(&format!("{fork}\n^a: {define}\n{join}\n^b: {read}\nreturn"), Some((4, "does not dominate")));
    check(&format!("{to_a}\n^b: {read}\n{fork}\n^a: {define}\n{join}"), None);
    check(&format!("return\n^unreachable: {read}\n{define}\nreturn"), None);
    check(&format!("\"graph.region\"() ({{ {read}\n{define} }}) : () -> ()\nreturn"), None);
    check(&format!("{to_a}\n^a(%v: i1): return"), Some((1, "passes () to successor #0, which takes (i1)")));
}

#[test]
fn what_only_rust_can_build() {
    let mut ctx = context();
    let module = function(&mut ctx, "%a = \"toy.make\"() : () -> i1\n\"toy.store\"(%a) : (i1) -> ()\nreturn").unwrap();
    let (make, store): (MakeOp, StoreOp) =
        (module.walk_ops(&ctx).next().unwrap(), module.walk_ops(&ctx).next().unwrap());
    let complaint = |ctx: &Context| module.verify(ctx).unwrap_err().message().to_owned();
    let function = store.operation().parent_op(&ctx).unwrap();
    make.operation().move_before(&mut ctx, function);
    assert!(complaint(&ctx).contains("isolated from above"));
    make.operation().erase(&mut ctx);
    assert!(complaint(&ctx).contains("a value that was erased"));

    let mut bare = Context::new();
    let location = Location::unknown(&bare);
    let ty = IntegerType::signless(&bare, 1);
    let module = ModuleOp::new(&mut bare, location);
    let body = module.body(&bare);
    MakeOp::build(&mut Builder::at_end(&mut bare, body), ty);
    assert!(module.operation().verify(&bare).unwrap_err().message().contains("'toy', which is not registered"));
}

#[test]
fn traits_and_interfaces_are_reached_from_an_untyped_op() {
    let mut ctx = context();
    let module = function(&mut ctx, "\"toy.add\"(%x, %x) : (i32, i32) -> i32\nreturn").unwrap();
    let costs = module.walk(&ctx).map(|op| op.interface::<dyn Cost>(&ctx).map(|op| op.cost(&ctx)));
    assert_eq!(costs.collect::<Vec<_>>(), [None, None, Some(2), None]);
    assert_eq!(module.walk(&ctx).filter(|op| op.has_trait::<Unannotated>(&ctx)).count(), 1);
}

#[test]
fn builders_fill_in_defaults_before_inference_and_derive_segments() {
    let mut ctx = context();
    let bit = IntegerType::signless(&ctx, 1);
    let b = &mut Builder::detached(&mut ctx);
    let make = MakeOp::builder().cached(true).result(bit).build(b);
    let wrap = WrapOp::builder().input(make).infer(b).unwrap();
    let error = WrapOp::builder().input(make).depth(2).infer(b).unwrap_err();
    let split = SplitOp::builder().rest([bit, bit]).build(b);
    let zip = ZipOp::build(b, [make], wrap, [make]);
    assert_eq!(wrap.result(&ctx).ty(&ctx).display(&ctx).to_string(), "tuple<i1>");
    assert_eq!(error.message(), "'toy.wrap' op wraps only once");
    assert_eq!((split.first(&ctx), split.rest(&ctx).len()), (None, 2));
    assert_eq!((zip.pivot(&ctx), zip.operand_span(&ctx, 2)), (wrap.result(&ctx), 2..3));
    assert_eq!((make.fill(&ctx), make.fill_attr(&ctx), make.cached(&ctx)), (0.0, None, true));
}

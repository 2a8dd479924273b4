//! Finding and replacing types and attributes inside others.

use ttnn_ir::nested::{Nested, Replacer};
use ttnn_ir::text::{parse_attribute, parse_type};

use super::*;

fn swapping(ctx: &Context, from: &str, to: &str) -> Replacer<'static> {
    let from = parse_type(ctx, from).unwrap();
    let to = parse_type(ctx, to).unwrap();
    Replacer::new().types(move |_, ty| (ty == from).then_some(to))
}

fn replaced(attr: &str, from: &str, to: &str) -> Result<String, String> {
    let ctx = context();
    let attr = parse_attribute(&ctx, attr).unwrap();
    match swapping(&ctx, from, to).replace_attr(&ctx, attr) {
        Ok(new) => Ok(new.display(&ctx).to_string()),
        Err(error) => Err(error.message().to_owned()),
    }
}

#[test]
fn types_are_replaced_at_any_depth() {
    let cases = [
        "[{a = (f64) -> tuple<complex<f64>, vector<[2]xf64>>}]",
        "tensor<2xf64, [memref<*xf64, 1>]>",
        "!flow.boxed<tensor<*xf64>, f64>",
        "[1.500000e+00 : f64, \"text\" : f64]",
    ];
    for case in cases {
        assert_eq!(replaced(case, "f64", "f32").unwrap(), case.replace("f64", "f32"));
    }
    assert_eq!(replaced("-3 : i16", "i16", "i8").unwrap(), "-3 : i8");
    let reshaped = replaced("dense<[1, 2]> : tensor<2xi8>", "tensor<2xi8>", "tensor<1x2xi8>");
    assert_eq!(reshaped.unwrap(), "dense<[[1, 2]]> : tensor<1x2xi8>");
}

#[test]
fn a_replacement_is_not_looked_into() {
    assert_eq!(replaced("tuple<i1>", "i1", "tuple<i1>").unwrap(), "tuple<tuple<i1>>");
}

#[test]
fn what_would_be_invalid_or_lose_data_is_refused() {
    let cases = [
        ("!flow.boxed<i1, f64>", "f64", "i8", "cannot replace f64 with i8 where"),
        ("vector<2xi8>", "i8", "tuple<>", "cannot replace part of vector<2xi8>"),
        ("300 : i16", "i16", "i8", "the number does not fit i8"),
        ("dense<1.0> : tensor<2xf64>", "f64", "f32", "replace the whole constant"),
    ];
    for (attr, from, to, expected) in cases {
        let message = replaced(attr, from, to).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn ops_change_wholly_or_not_at_all() {
    let source = r#"func.func @f(%x: i64) -> i64 {
        "flow.tag"() <{axis = 1 : i64, payload = 300 : i64}> {note = i64} : () -> ()
        return %x : i64
    }"#;
    let (mut ctx, module) = read(source);
    let before = module.display(&ctx).to_string();
    let error = swapping(&ctx, "i64", "i8").replace_in(&mut ctx, module).unwrap_err();
    assert_eq!(error.position().unwrap().line, 2);
    assert_eq!(module.display(&ctx).to_string(), before);

    swapping(&ctx, "i64", "i32").replace_in(&mut ctx, module).unwrap();
    module.verify(&ctx).unwrap();
    assert_eq!(
        module.display(&ctx).to_string(),
        before.replace("i64", "i32").replace("axis = 1 : i32", "axis = 1 : i64")
    );
}

#[test]
fn a_walk_lists_each_part_once() {
    let ctx = context();
    let ty = parse_type(&ctx, "tuple<!flow.boxed<i1, f16>, i1, tensor<2xf16>>").unwrap();
    let types = Nested::from(ty).walk(&ctx).skip(1).filter_map(Nested::ty);
    let names: Vec<_> = types.map(|ty| ty.display(&ctx).to_string()).collect();
    assert_eq!(names, ["!flow.boxed<i1, f16>", "i1", "f16", "tensor<2xf16>"]);
}

#[test]
fn locations_of_any_depth_are_replaced() {
    let ctx = context();
    let chain = |innermost: Location| {
        let caller = Location::unknown(&ctx);
        (0..50_000).fold(innermost, |callee, _| Location::call_site(&ctx, callee, caller))
    };
    let file = ttnn_ir::builtin::StringAttr::get(&ctx, "f");
    let [old, new] = [1, 2].map(|line| Location::file_line_column(&ctx, file, line, 1));
    let mut replacer = Replacer::new().attrs(|_, attr| (attr == old.into()).then(|| new.into()));
    assert_eq!(replacer.replace_attr(&ctx, chain(old)).unwrap(), chain(new).into());
}

//! Functions, calls and inlining.

use ttnn_ir::SymbolTables;
use ttnn_ir::builtin::NamedAttribute;
use ttnn_ir::rewrite::{Canonicalizer, Pipeline};

use super::*;

#[test]
fn edits_keep_type_block_and_attributes_in_step() {
    let (mut ctx, module) = read("func.func @f(%a: i8 {x.a}, %b: i16 {x.b}) { return }");
    let op = find(&ctx, module, "func.func");
    let function = op.interface::<dyn FunctionLike>(&ctx).unwrap();
    let ty = Type::from(I1Type::new(&ctx));
    let location = Location::unknown(&ctx);

    let added = function.insert_argument(&mut ctx, 1, ty, location).unwrap();
    function.erase_argument(&mut ctx, 0);
    function.insert_result(&mut ctx, 0, ty);
    let mark = NamedAttribute::new(&ctx, "x.r", BoolAttr::get(&ctx, true));
    function.set_result_attrs(&mut ctx, 0, &[mark]);
    find(&ctx, module, "func.return").set_operands(&mut ctx, &[added]);
    module.verify(&ctx).unwrap();
    assert!(op.display(&ctx).to_string().starts_with("func.func @f(%arg0: i1, %arg1: i16 {x.b}) -> (i1 {x.r = true})"));

    function.erase_argument(&mut ctx, 1);
    function.erase_result(&mut ctx, 0);
    assert_eq!(op.attr(&ctx, "arg_attrs"), None);
    assert_eq!(op.attr(&ctx, "res_attrs"), None);
    assert_eq!(function.signature(&ctx), Some(Signature { inputs: vec![ty], results: Vec::new() }));
}

const CALLS: &str = "
    func.func private @g(i32) -> i32
    func.func @f(%x: i32) -> i32 {
      %0 = call @g(%x) {no_inline} : (i32) -> i32
      %g = constant @g : (i32) -> i32
      %1 = call_indirect %g(%0) : (i32) -> i32
      return %1 : i32
    }";

#[test]
fn calls_name_their_callee_and_arguments() {
    let (ctx, module) = read(CALLS);
    let mut symbols = SymbolTables::new();
    for (name, callee) in [("func.call", "func.func"), ("func.call_indirect", "func.constant")] {
        let op = find(&ctx, module, name);
        let call = op.interface::<dyn CallLike>(&ctx).unwrap();
        assert_eq!(call.resolve_callee(&ctx, &mut symbols), Some(find(&ctx, module, callee)));
        assert_eq!(call.call_arguments(&ctx), [*op.operands(&ctx).last().unwrap()]);
    }
}

#[test]
fn a_call_of_a_constant_becomes_direct() {
    let (mut ctx, module) = read(CALLS);
    Pipeline::new().then(Canonicalizer::new()).run(&mut ctx, module).unwrap();
    let text = module.display(&ctx).to_string();
    assert!(text.contains("%1 = call @g(%0)") && !text.contains("constant"), "{text}");
}

#[test]
fn func_has_a_say_in_inlining() {
    let (ctx, module) = read(CALLS);
    let [callee, marked, unmarked, exit] =
        ["func.func", "func.call", "func.call_indirect", "func.return"].map(|name| find(&ctx, module, name));
    let inliner = marked.inliner(&ctx).unwrap();
    assert!(!inliner.allows_call(&ctx, marked, callee));
    assert!(inliner.allows_call(&ctx, unmarked, callee));
    assert_eq!(inliner.returned_values(&ctx, exit), Some(unmarked.results(&ctx)));
    assert!(!inliner.can_branch(&ctx));
}

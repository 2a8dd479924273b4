//! Dialect conversion.

use ttnn_ir::builtin::{IndexType, IntegerType, TupleType};
use ttnn_ir::func::FuncOp;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionRewriter, ConversionTarget, TypeConverter};

use crate::dialect::*;

fn index_to_i64() -> TypeConverter {
    TypeConverter::new().rule(|ctx, _: IndexType, _| Some(IntegerType::signless(ctx, 64)))
}

fn div_to_add(op: DivOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ty = operands[0].ty(rewriter.ctx());
    let sum = AddOp::build(rewriter, ty, operands[0], operands[1]);
    rewriter.replace(op, [sum])
}

fn lowering() -> Conversion {
    Conversion::new(ConversionTarget::new().illegal::<DivOp>().legal::<AddOp>())
        .types(index_to_i64())
        .pattern(div_to_add)
}

#[track_caller]
fn check_partial(conversion: &Conversion, before: &str, after: &str) {
    let mut ctx = context();
    let module = read(&mut ctx, before);
    conversion.apply_partial(&mut ctx, module).unwrap();
    module.verify(&ctx).unwrap();
    assert_prints_as(&mut ctx, module, after);
}

const CHAIN: &str = "func.func @f(%x: index) -> index {
    %a = n.div %x, %x : index  %b = n.div %a, %a : index  return %b : index }";

#[test]
fn casts_are_left_only_at_the_border() {
    let after = "func.func @f(%x: index) -> index {
        %l = builtin.unrealized_conversion_cast %x : index to i64
        %r = builtin.unrealized_conversion_cast %x : index to i64
        %a = n.add %l, %r : i64  %b = n.add %a, %a : i64
        %c = builtin.unrealized_conversion_cast %b : i64 to index
        return %c : index }";
    check_partial(&lowering(), CHAIN, after);
    check_partial(&lowering().backwards(), CHAIN, after);
}

#[test]
fn a_materializer_builds_what_is_left() {
    let types = index_to_i64().materializer(|builder, values, types| {
        Some(vec![LoadOp::build(builder, types[0], values[0]).into_value(builder.ctx())])
    });
    let after = "func.func @f(%x: index) -> index {
        %l = n.load %x : index -> i64  %r = n.load %x : index -> i64
        %a = n.add %l, %r : i64  %b = n.add %a, %a : i64
        %c = n.load %b : i64 -> index  return %c : index }";
    check_partial(&lowering().types(types), CHAIN, after);
}

#[test]
fn signatures_are_converted_through_calls_and_branches() {
    let program = |ty: &str, op: &str| {
        format!(
            "func.func private @g({ty}) -> {ty}
            func.func @f(%x: {ty} {{my.name}}) -> {ty} {{
              n.br ^next(%x : {ty})
            ^last: return %b : {ty}
            ^next(%y: {ty}):
              %a = call @g(%y) : ({ty}) -> {ty}  %b = n.{op} %a, %x : {ty}  n.br ^last }}"
        )
    };
    check_partial(&lowering().signatures(), &program("index", "div"), &program("i64", "add"));
}

#[test]
fn one_value_becomes_several_or_none() {
    let flatten =
        TypeConverter::new().expansion(|ctx, tuple: TupleType, types| Some(types.expand_all(ctx, tuple.types(ctx))));
    let conversion = Conversion::new(ConversionTarget::new()).types(flatten).signatures().retype::<UseOp>();
    let before = "!pair = tuple<i1, tuple<f32>>
        func.func @f(%none: tuple<>, %p: !pair {my.pair}, %x: i8) -> !pair {
          %r = call @f(%none, %p, %x) : (tuple<>, !pair, i8) -> !pair
          n.use %r, %x : !pair, i8
          return %r : !pair }";
    let after = "func.func @f(%a: i1 {my.pair}, %b: f32 {my.pair}, %x: i8) -> (i1, f32) {
          %r:2 = call @f(%a, %b, %x) : (i1, f32, i8) -> (i1, f32)
          n.use %r#0, %r#1, %x : i1, f32, i8
          return %r#0, %r#1 : i1, f32 }";
    check_partial(&conversion, before, after);
}

#[test]
fn what_a_pattern_builds_is_converted_too() {
    let small = ConversionTarget::new().illegal::<DivOp>().legal_if(|ctx, op: RepeatOp| op.count(ctx) > 5);
    let conversion = Conversion::new(small).pattern(div_to_add).pattern(|op: RepeatOp, operands, rewriter| {
        let ty = operands[0].ty(rewriter.ctx());
        let quotient = DivOp::build(rewriter, ty, operands[0], operands[0]);
        rewriter.replace(op, [quotient])
    });
    let large = "%b = n.repeat %x by 9 : i64";
    let before = function(&format!("%a = n.repeat %x by 2 : i64  {large}"));
    check_partial(&conversion, &before, &function(&format!("%a = n.add %x, %x : i64  {large}")));
}

#[test]
fn what_is_left_illegal_is_named() {
    let error = |conversion: Conversion| {
        let mut ctx = context();
        let module = read(&mut ctx, CHAIN);
        conversion.apply_full(&mut ctx, module).unwrap_err().to_string()
    };
    let functions = || ConversionTarget::new().legal_dialect("func");
    let no_pattern = error(Conversion::new(functions()));
    assert!(no_pattern.starts_with("test.mlir:2:10: error: 'n.div' op is not legal"), "{no_pattern}");
    assert!(no_pattern.contains("has no pattern for it"), "{no_pattern}");
    let declined = error(Conversion::new(functions()).pattern(|_: DivOp, _, _| false));
    assert!(declined.contains("no pattern for it applies"), "{declined}");
    let cast = error(Conversion::new(functions().legal::<AddOp>()).types(index_to_i64()).pattern(div_to_add));
    assert!(cast.contains("is left between converted code and other code"), "{cast}");
    let endless = error(Conversion::new(functions().illegal::<FuncOp>()).pattern(|_: FuncOp, _, _| true));
    assert!(endless.contains("'func.func' op is still not legal after 1000 rewrites"), "{endless}");
}

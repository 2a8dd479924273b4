//! The syntax that ops share: functions, index lists, successors, assignments and affine subscripts.

use ttnn_ir::builtin::{
    AffineMapAttr, ArrayAttr, DenseElementsAttr, DenseI64ArrayAttr, FunctionTypeAttr, IndexType, ShapedType,
    SymbolNameAttr,
};
use ttnn_ir::prelude::*;
use ttnn_ir::text::directives::*;
use ttnn_ir::text::{self, OpParser, OpPrinter, PrintOptions, RegionStyle};
use ttnn_ir::{OpSyntax, OperationState};

use super::{reprint, reprint_in};

#[derive(OpDef)]
#[ttnn_op(name = "s.fn", traits(IsolatedFromAbove), default_dialect = "s")]
#[ttnn_op(format = "$sym_name `` custom<Function>($function_type, $arg_attrs, $res_attrs, attr-dict, $body)")]
pub struct Function {
    pub sym_name: SymbolNameAttr,
    pub function_type: FunctionTypeAttr,
    pub arg_attrs: Option<ArrayAttr>,
    pub res_attrs: Option<ArrayAttr>,
    pub body: Region,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.make")]
#[ttnn_op(format = "custom<DynamicIndexList>($sizes, $entries) (`->` custom<ResultTypeList>(type($made))^)? attr-dict")]
pub struct Make {
    pub sizes: Vec<Operand<IndexType>>,
    pub entries: DenseI64ArrayAttr,
    pub made: Vec<OpResult>,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.at", format = "custom<AffineSubscripts>($map, $indices) attr-dict")]
pub struct At {
    pub map: AffineMapAttr,
    pub indices: Vec<Operand<IndexType>>,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.apply", format = "$map `` custom<DimsAndSymbols>(ref($map), $indices) attr-dict")]
pub struct Apply {
    pub map: AffineMapAttr,
    pub indices: Vec<Operand<IndexType>>,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.jump", traits(Terminator))]
#[ttnn_op(format = "custom<SuccessorWithArguments>($target, $values, type($values)) attr-dict")]
pub struct Jump {
    pub values: Vec<Operand>,
    pub target: Successor,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.with", format = "custom<AssignedRegion>($values, type($values), $body) attr-dict")]
pub struct With {
    pub values: Vec<Operand>,
    pub body: Region,
}

#[derive(OpDef)]
#[ttnn_op(name = "s.end", traits(Terminator), format = "attr-dict")]
pub struct End {}

#[derive(OpDef)]
#[ttnn_op(name = "s.each", custom_format)]
pub struct Each {
    pub body: Region,
}

impl OpSyntax for EachOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let index = IndexType::new(parser.ctx());
        let argument = parser.argument_of_type(index)?;
        state.regions.push(parser.region(&[argument])?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.write(" ");
        printer.argument_without_type(self.body(ctx).entry_block(ctx).unwrap().arguments(ctx)[0]);
        printer.write(" ");
        printer.region_with(self.body(ctx), RegionStyle::new().entry_arguments(false).terminator(false));
    }
}

dialect! { pub Shared { name: "s", ops: [FunctionOp, MakeOp, AtOp, ApplyOp, JumpOp, WithOp, EndOp, EachOp] } }

fn shared(source: &str) -> Result<String, Diagnostic> {
    let mut ctx = Context::new();
    ctx.register::<Shared>();
    reprint_in(&mut ctx, source, PrintOptions::new())
}

#[test]
fn directives_print_what_they_read() {
    let source = "#map = affine_map<(d0)[s0] -> (d0 + s0)>
module {
  s.fn @declared(i32 {s.a}, f32) -> (i1 {s.b = 1 : i64})
  s.fn @f(%arg0: index {s.a}, %arg1: index) attributes {s.c} {
    make [1, %arg0, -3]
    %0:2 = make [] -> (index, index)
    at [%0#0 * 2 + %0#1, symbol(%arg1) - 1, %0#0 floordiv 4]
    apply #map(%arg0)[%arg1]
    with (%arg2 = %arg0) : (index) {
      s.end
    }
    jump ^bb1(%arg0, %arg1 : index, index)
  ^bb1(%1: index, %2: index):  // pred: ^bb0
    end
  }
}
";
    assert_eq!(shared(source).unwrap(), source);
}

#[test]
fn a_region_prints_without_its_terminator_and_label() {
    let printed = shared("s.each %i { s.at [%i] s.end }").unwrap();
    assert_eq!(printed, "module {\n  s.each %arg0 {\n    s.at [%arg0]\n  }\n}\n");
}

#[test]
fn mistakes_in_lists_are_named() {
    for (body, message) in [
        ("make [%i, x]", "expected SSA value or integer"),
        ("make [-9223372036854775808]", "this integer is reserved"),
        ("at [%i * %i]", "non-affine expression"),
        ("at [d0]", "expected affine expression over values"),
        ("apply affine_map<(d0) -> (d0)>(%i, %i)", "expected 1 values for the dimensions, found 2"),
        ("with (%a = %i) : () { s.end }", "expected 1 operand type but had 0"),
        ("jump ^b(%i : index, index)", "expected 1 operand type but had 2"),
    ] {
        let error = shared(&format!("s.fn @f(%i: index) {{ {body} }}")).unwrap_err();
        assert!(error.message().contains(message), "{body}: {error}");
    }
}

#[test]
fn a_sum_is_not_taken_for_a_remainder() {
    let map = |text: &str| reprint(&format!("\"x.op\"() {{m = affine_map<(d0)[s0] -> ({text})>}} : () -> ()")).unwrap();
    assert!(map("d0 + ((d0 floordiv s0) * s0 - 1)").contains("(d0 + (d0 floordiv s0) * s0 - 1)"));
    assert!(map("d0 - (d0 floordiv s0) * s0").contains("(d0 mod s0)"));
}

#[test]
fn dense_constants_are_made_from_values() {
    let ctx = Context::new();
    let ty = |text| text::parse_type(&ctx, text).unwrap().cast::<ShapedType>(&ctx).unwrap();
    let attr = |text| text::parse_attribute(&ctx, text).unwrap();
    for (made, text) in [
        (DenseElementsAttr::from_values(&ctx, &[3], &[true, false, true]), "dense<[true, false, true]> : tensor<3xi1>"),
        (DenseElementsAttr::from_values(&ctx, &[9], &[true]), "dense<true> : tensor<9xi1>"),
        (DenseElementsAttr::from_values(&ctx, &[1, 2], &[0.5f64, 2.0]), "dense<[[0.5, 2.0]]> : tensor<1x2xf64>"),
        (DenseElementsAttr::from_integers(&ctx, ty("vector<2xi4>"), &[-1, 18]), "dense<[-1, 2]> : vector<2xi4>"),
        (DenseElementsAttr::from_integers(&ctx, ty("tensor<2xi100>"), &[-1, 7]), "dense<[-1, 7]> : tensor<2xi100>"),
        (DenseElementsAttr::from_floats(&ctx, ty("tensor<2xbf16>"), &[0.1, 3.0]), "dense<[0.1, 3.0]> : tensor<2xbf16>"),
        (DenseElementsAttr::splat(&ctx, ty("tensor<4xindex>"), attr("5 : index")), "dense<5> : tensor<4xindex>"),
    ] {
        let made = made.unwrap();
        assert_eq!(Attribute::from(made), attr(text), "{text}");
        let elements: Vec<_> = (0..).map_while(|index| made.element(&ctx, index)).collect();
        assert_eq!(DenseElementsAttr::from_attrs(&ctx, made.ty(&ctx), &elements), Some(made), "{text}");
    }
    assert_eq!(DenseElementsAttr::from_values(&ctx, &[3], &[true, false]), None);
    assert_eq!(DenseElementsAttr::from_floats(&ctx, ty("tensor<1xi32>"), &[1.0]), None);
    assert_eq!(DenseElementsAttr::splat(&ctx, ty("tensor<1xi32>"), attr("1 : i64")), None);
}

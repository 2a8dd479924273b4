//! Native properties.

use ttnn_ir::builtin::{BoolAttr, DenseI64ArrayAttr, I32Attr, I64Attr, IndexType, StringAttr, UnitAttr};
use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{Flags, Parameter, Property};

use super::{check_against_mlir, check_refused, check_round_trip, context, generic, read};

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32, flags, separator = ", ")]
enum Overflow {
    None = 0,
    Nsw = 1,
    Nuw = 2,
}

impl Property for OverflowAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("overflow")?;
        parser.expect("<")?;
        let flags = Flags::<Overflow>::parse(parser)?;
        parser.expect(">")?;
        Ok(Self::get(parser.ctx(), flags))
    }

    fn is_next(parser: &Parser<'_>) -> bool {
        parser.at("overflow")
    }

    fn print(self, printer: &mut Printer<'_>) {
        printer.write("overflow<");
        self.value(printer.ctx()).print(printer);
        printer.write(">");
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "llvm.add", traits(SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs ($overflow^)? attr-dict `:` type($res)")]
struct Add {
    lhs: Operand,
    rhs: Operand,
    #[ttnn_op(property, name = "overflowFlags", default = Overflow::None.into())]
    overflow: OverflowAttr,
    res: OpResult,
}

/// Its property sorts before its attribute, and is written after it and before the segment sizes.
#[derive(OpDef)]
#[ttnn_op(name = "affine.linearize_index")]
struct Linearize {
    indices: Vec<Operand<IndexType>>,
    dynamic_basis: Vec<Operand<IndexType>>,
    static_basis: DenseI64ArrayAttr,
    #[ttnn_op(property)]
    disjoint: Option<UnitAttr>,
    result: OpResult<IndexType>,
}

#[derive(OpDef)]
#[ttnn_op(name = "p.all", format = "$count $label $sizes $alignment $fast prop-dict attr-dict")]
struct All {
    #[ttnn_op(property)]
    count: I32Attr,
    #[ttnn_op(property)]
    label: StringAttr,
    #[ttnn_op(property)]
    sizes: DenseI64ArrayAttr,
    #[ttnn_op(property)]
    alignment: Option<I64Attr>,
    #[ttnn_op(property)]
    fast: Option<UnitAttr>,
    #[ttnn_op(property, default = false)]
    checked: BoolAttr,
    #[ttnn_op(property)]
    offset: Option<I64Attr>,
}

dialect! { Llvm { name: "llvm", ops: [AddOp] } }
dialect! { Affine { name: "affine", ops: [LinearizeOp] } }
dialect! { Native { name: "p", depends: [Llvm, Affine], ops: [AllOp] } }

const UPSTREAM: &str = r#"func.func @f(%arg0: i32, %arg1: index) {
    %0 = llvm.add %arg0, %arg0 : i32
    %1 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %2 = llvm.add %arg0, %arg0 {overflowFlags = 1 : i32} : i32
    %3 = "affine.linearize_index"(%arg1, %arg1) <{disjoint, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 2, 3>}> : (index, index) -> index
    %4 = "affine.linearize_index"(%arg1) <{disjoint = false, operandSegmentSizes = array<i32: 1, 0>, static_basis = array<i64: 2>}> : (index) -> index
    return
}"#;

#[test]
fn properties_survive_text_and_bytecode() {
    assert!(check_round_trip::<Native>(UPSTREAM).contains("<{overflowFlags = 3 : i32}>"));

    let absent = check_round_trip::<Native>(r#"p.all -1 "a" [-2, 3] none unit_absent"#);
    let expected = r#"<{alignment = [], checked = false, count = -1 : i32, fast = false, label = "a", offset = [], sizes = array<i64: -2, 3>}>"#;
    assert!(absent.contains(expected), "{absent}");

    let present = check_round_trip::<Native>(r#"p.all 0 "" [] 16 unit <{checked = true, offset = [4]}>"#);
    assert!(present.contains("alignment = [16], checked = true, count = 0 : i32, fast, "), "{present}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn properties_have_mlirs_forms() {
    check_against_mlir::<Native>(UPSTREAM);
}

#[test]
fn a_property_has_the_accessors_of_an_attribute() {
    let ctx = &mut context::<Native>();
    let op = AllOp::builder().count(2).label("x").sizes(&[1]).alignment(8).build(&mut Builder::detached(ctx));
    op.set_fast(ctx, true);
    assert_eq!((op.count(ctx), op.alignment(ctx), op.offset(ctx), op.fast(ctx)), (2, Some(8), None, true));
    let properties = op.properties(ctx);
    assert_eq!(AllOpProperties::from_attr(ctx, properties.to_attr(ctx)).unwrap(), properties);
}

#[test]
fn a_wrong_property_is_refused() {
    let add = |value: &str| {
        format!(r#"%0 = "t.x"() : () -> i8  "llvm.add"(%0, %0) <{{overflowFlags = {value}}}> : (i8, i8) -> i8"#)
    };
    check_refused::<Native>(&add("4 : i32"), "property 'overflowFlags' must be");
    check_refused::<Native>(&add("\"nsw\""), "property 'overflowFlags' must be");
    check_refused::<Native>(r#"p.all 0 "" [] none unit <{offset = 4}>"#, "an array that is empty or holds");
}

#[test]
fn old_bytecode_holds_only_default_properties() {
    let ctx = &mut context::<Native>();
    let old = WriteOptions::default().version(4);
    let module = read(ctx, UPSTREAM).unwrap();
    assert!(bytecode::write(ctx, module, &old).unwrap_err().message().contains("has native properties"));

    let module = read(ctx, r#"%0 = "t.x"() : () -> i8  %1 = llvm.add %0, %0 : i8"#).unwrap();
    let bytes = bytecode::write(ctx, module, &old).unwrap();
    let again = bytecode::read(ctx, &bytes, &ReadOptions::new("old.mlirbc")).unwrap();
    assert_eq!(generic(ctx, again), generic(ctx, module));
}

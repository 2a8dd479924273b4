//! Operands that are lists of lists.

use ttnn_ir::builtin::{DenseIntElementsAttr, IndexType};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter, OperandName};

use super::{check_against_mlir, check_refused, check_round_trip, context};

#[derive(OpDef)]
#[ttnn_op(name = "cf.switch", traits(Terminator))]
struct Switch {
    flag: Operand,
    default_operands: Vec<Operand>,
    #[ttnn_op(sizes = "case_operand_segments")]
    case_operands: Vec<Vec<Operand>>,
    case_values: Option<DenseIntElementsAttr>,
    default: Successor,
    cases: Vec<Successor>,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.lists", format = "$first (`with` $lists^ `:` type($lists))? attr-dict")]
struct Lists {
    first: Option<Operand<IndexType>>,
    #[ttnn_op(sizes = "list_sizes")]
    lists: Vec<Vec<Operand>>,
}

#[derive(OpDef)]
#[ttnn_op(name = "n.rows", format = "custom<Rows>($rows) attr-dict")]
struct Rows {
    #[ttnn_op(sizes = "row_sizes")]
    rows: Vec<Vec<Operand<IndexType>>>,
}

fn parse_rows(parser: &mut OpParser<'_>) -> Result<Vec<Vec<OperandName>>, Diagnostic> {
    parser.separated(|parser| parser.delimited("[", "]", OpParser::operand))
}

fn print_rows(printer: &mut OpPrinter<'_>, rows: &[&[Value]]) {
    printer.separated(rows, |printer, row| {
        printer.write("[");
        printer.operands(row.iter().copied());
        printer.write("]");
    });
}

dialect! { Cf { name: "cf", ops: [SwitchOp] } }
dialect! { Nested { name: "n", depends: [Cf], ops: [ListsOp, RowsOp] } }

#[test]
fn lists_of_lists_survive_text_and_bytecode() {
    let generic = check_round_trip::<Nested>(
        "func.func @f(%arg0: index, %arg1: f32) {
            n.lists %arg0 with (%arg0, %arg1), (), (%arg1) : (index, f32), (), (f32)
            n.lists %arg0 with () : ()
            n.lists %arg0
            n.rows [%arg0], [%arg0, %arg0]
            return
        }",
    );
    assert!(generic.contains("<{list_sizes = array<i32: 2, 0, 1>, operandSegmentSizes = array<i32: 1, 3>}>"));
    assert!(generic.contains("<{row_sizes = array<i32: 1, 2>}>"));
}

#[test]
#[ignore = "needs mlir-opt"]
fn lists_of_lists_have_mlirs_forms() {
    check_against_mlir::<Nested>(
        r#"func.func @f(%x: i32) {
            "cf.switch"(%x, %x, %x)[^a, ^b, ^a] <{case_operand_segments = array<i32: 0, 1>, case_values = dense<[1, 2]> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i32, i32, i32) -> ()
        ^a(%y: i32):
            return
        ^b:
            return
        }"#,
    );
}

#[test]
fn edits_keep_every_size_right() {
    let ctx = &mut context::<Nested>();
    let block = Block::new(ctx);
    let index = IndexType::new(ctx);
    let location = Location::unknown(ctx);
    let [x, y] = [(); 2].map(|()| block.add_argument(ctx, index, location));
    let op = ListsOp::builder().first(x).lists([vec![x], vec![], vec![y, y]]).build(&mut Builder::at_end(ctx, block));

    op.lists_mut(ctx, 1).push(y);
    op.lists_mut(ctx, 2).remove(0);
    op.first_mut(ctx).take();
    assert_eq!(op.lists(ctx), [[x], [y], [y]]);
    assert_eq!(op.adaptor_over(ctx, &[1, 2, 3]).lists(), [[1], [2], [3]]);
    op.verify_invariants(ctx).unwrap();

    let copy = op.to_def(ctx).build(&mut Builder::at_end(ctx, block));
    op.set_lists(ctx, [[x, y]]);
    assert_eq!(op.lists(ctx), [[x, y]]);
    assert_eq!(copy.lists(ctx), [[x], [y], [y]]);
    op.verify_invariants(ctx).unwrap();

    let empty = RowsOp::build(&mut Builder::at_end(ctx, block));
    assert!(empty.rows(ctx).is_empty());
    empty.verify_invariants(ctx).unwrap();
}

#[test]
fn sizes_must_add_up() {
    let rows = |sizes: &str| format!(r#"%0 = "t.x"() : () -> index  "n.rows"(%0) {sizes} : (index) -> ()"#);
    check_refused::<Nested>(
        &rows("<{row_sizes = array<i32: 2>}>"),
        "has 1 operand in 'rows', but 'row_sizes' adds up to 2",
    );
    check_refused::<Nested>(&rows("<{row_sizes = array<i32: 2, -1>}>"), "has a negative size");
    check_refused::<Nested>(&rows(""), "requires attribute 'row_sizes'");
}

//! Building from flat lists.

use ttnn_ir::builtin::{I64Attr, IndexType, IntegerType, NamedAttribute};
use ttnn_ir::prelude::*;

use super::{check_round_trip, context};

type_constraint! {
    struct NibbleType(IntegerType): "a nibble" = |ctx, ty| ty == IntegerType::signless(ctx, 4),
        only |ctx| IntegerType::signless(ctx, 4)
}

#[derive(OpDef)]
#[ttnn_op(name = "b.low", format = "$input attr-dict")]
struct Low {
    input: Operand<IndexType>,
    result: OpResult<NibbleType>,
}

#[derive(OpDef)]
#[ttnn_op(name = "b.shift", traits(SameOperandsAndResultType))]
struct Shift {
    input: Operand,
    #[ttnn_op(property)]
    bits: I64Attr,
    result: OpResult,
    #[ttnn_op(blocks = 1)]
    body: Region,
}

/// Defining and listing it gives no warning, which the lints of this workspace would refuse.
#[deprecated = "use `b.shift`"]
#[derive(OpDef)]
#[ttnn_op(name = "b.old", class = Retired)]
struct Old {
    bits: I64Attr,
    result: OpResult,
}

dialect! { Builders { name: "b", ops: [LowOp, ShiftOp, Retired] } }

#[test]
fn a_constraint_with_one_type_needs_no_text() {
    let generic = check_round_trip::<Builders>("%0 = \"t.x\"() : () -> index\n%1 = b.low %0");
    assert!(generic.contains("(index) -> i4"));
}

#[test]
fn flat_lists_infer_types_and_take_properties() {
    let ctx = &mut context::<Builders>();
    let block = Block::new(ctx);
    let index = Type::from(IndexType::new(ctx));
    let location = Location::unknown(ctx);
    let x = block.add_argument(ctx, index, location);
    let bits = NamedAttribute::new(ctx, "bits", I64Attr::get(ctx, 3));

    let b = &mut Builder::at_end(ctx, block);
    let first = ShiftOp::infer_generic(b, &[x], &[bits]).unwrap();
    let properties = first.properties(b.ctx());
    let second = ShiftOp::build_with_properties(b, &[index], &[x], &properties, &[]).unwrap();
    let error = ShiftOp::infer_generic(b, &[x], &[]).unwrap_err();

    assert_eq!(first.result(ctx).ty(ctx), index);
    assert_eq!(second.bits(ctx), 3);
    assert_eq!(second.operation().inferred_types(ctx).unwrap(), [index]);
    assert!(error.message().contains("requires attribute 'bits'"), "{error}");
    assert_eq!(block.ops(ctx).count(), 2);
}

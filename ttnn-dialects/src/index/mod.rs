//! Arithmetic on `index`, whose width is that of the target's pointers.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod folds;

use std::borrow::Cow;

use ttnn_ir::builtin::{BoolAttr, I1Type, IndexAttr, IndexType, IntegerType};
use ttnn_ir::interfaces::{CastLike, InlineAll, Inliner};
use ttnn_ir::prelude::*;
use ttnn_ir::{ResultNames, op_family};

dialect! {
    /// Arithmetic on sizes and positions. It folds only to what holds for an index of both 32 and 64 bits.
    pub Index {
        name: "index",
        ops: [
            AddOp, AndOp, BoolConstantOp, CastSOp, CastUOp, CeilDivSOp, CeilDivUOp, CmpOp, ConstantOp, DivSOp, DivUOp,
            FloorDivSOp, MaxSOp, MaxUOp, MinSOp, MinUOp, MulOp, OrOp, RemSOp, RemUOp, ShlOp, ShrSOp, ShrUOp, SizeOfOp,
            SubOp, XOrOp,
        ],
        attrs: [CmpPredicateAttr],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Index, dyn Inliner>(Box::new(InlineAll)),
    }
}

fn materialize_constant(b: &mut Builder<'_>, value: Attribute, ty: Type) -> Option<Operation> {
    let ctx = b.ctx();
    match (value.cast::<BoolAttr>(ctx), value.cast::<IndexAttr>(ctx)) {
        (Some(value), _) => Some(BoolConstant { value, result: ty.cast(ctx)? }.build(b).into()),
        (_, Some(value)) => Some(Constant { value, result: ty.cast(ctx)? }.build(b).into()),
        _ => None,
    }
}

op_family! {
    #[ttnn_op(format = "$lhs `,` $rhs attr-dict")]
    struct _ {
        pub lhs: Operand<IndexType>,
        pub rhs: Operand<IndexType>,
        pub result: OpResult<IndexType>,
    }

    /// Adds, wrapping around.
    Add(name = "index.add", traits(Pure, Commutative));
    /// Subtracts, wrapping around.
    Sub(name = "index.sub", traits(Pure));
    /// Multiplies, wrapping around.
    Mul(name = "index.mul", traits(Pure, Commutative));
    /// Divides as signed, rounding toward zero.
    DivS(name = "index.divs", traits(NoMemoryEffect));
    /// Divides as unsigned, rounding down.
    DivU(name = "index.divu", traits(NoMemoryEffect));
    /// Divides as signed, rounding up.
    CeilDivS(name = "index.ceildivs", traits(NoMemoryEffect));
    /// Divides as unsigned, rounding up.
    CeilDivU(name = "index.ceildivu", traits(NoMemoryEffect));
    /// Divides as signed, rounding down.
    FloorDivS(name = "index.floordivs", traits(NoMemoryEffect));
    /// What `divs` leaves over.
    RemS(name = "index.rems", traits(NoMemoryEffect));
    /// What `divu` leaves over.
    RemU(name = "index.remu", traits(NoMemoryEffect));
    /// The greater, as signed.
    MaxS(name = "index.maxs", traits(Pure, Commutative));
    /// The greater, as unsigned.
    MaxU(name = "index.maxu", traits(Pure, Commutative));
    /// The lesser, as signed.
    MinS(name = "index.mins", traits(Pure, Commutative));
    /// The lesser, as unsigned.
    MinU(name = "index.minu", traits(Pure, Commutative));
    /// Shifts to the left.
    Shl(name = "index.shl", traits(Pure));
    /// Shifts to the right, filling with the sign.
    ShrS(name = "index.shrs", traits(Pure));
    /// Shifts to the right, filling with zeros.
    ShrU(name = "index.shru", traits(Pure));
    /// The bits that both have.
    And(name = "index.and", traits(Pure, Commutative));
    /// The bits that either has.
    Or(name = "index.or", traits(Pure, Commutative));
    /// The bits that only one has.
    XOr(name = "index.xor", traits(Pure, Commutative));
}

type_constraint! {
    /// What the casts take and give.
    pub struct IntegerOrIndex(Type): "an integer or an index" = |ctx, ty| {
        ty.is::<IntegerType>(ctx) || ty.is::<IndexType>(ctx)
    }
}

op_family! {
    #[ttnn_op(traits(Pure), interfaces(CastLike), format = "$input attr-dict `:` type($input) `to` type($output)")]
    struct _ {
        pub input: Operand<IntegerOrIndex>,
        pub output: OpResult<IntegerOrIndex>,
    }

    /// Casts to or from `index`, and widens with the sign.
    CastS(name = "index.casts");
    /// Casts to or from `index`, and widens with zeros.
    CastU(name = "index.castu");
}

fn has_one_index(ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
    inputs.iter().chain(outputs).filter(|ty| ty.is::<IndexType>(ctx)).count() == 1
}

impl CastLike for CastSOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        has_one_index(ctx, inputs, outputs)
    }
}

impl CastLike for CastUOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        has_one_index(ctx, inputs, outputs)
    }
}

/// How two indices are compared: `S` reads them as signed, and `U` as unsigned.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "index.cmp_predicate")]
pub enum CmpPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// Compares two indices.
#[derive(OpDef)]
#[ttnn_op(name = "index.cmp", traits(Pure), format = "`` $pred `(` $lhs `,` $rhs `)` attr-dict")]
pub struct Cmp {
    #[ttnn_op(name = "pred")]
    pub predicate: CmpPredicateAttr,
    pub lhs: Operand<IndexType>,
    pub rhs: Operand<IndexType>,
    pub result: OpResult<I1Type>,
}

/// The number of bits in an index.
#[derive(OpDef)]
#[ttnn_op(name = "index.sizeof", traits(Pure), format = "attr-dict")]
pub struct SizeOf {
    pub result: OpResult<IndexType>,
}

/// An index that is known when the program is written.
#[derive(OpDef)]
#[ttnn_op(name = "index.constant", fold, traits(Pure, ConstantLike), format = "attr-dict $value")]
pub struct Constant {
    pub value: IndexAttr,
    pub result: OpResult<IndexType>,
}

impl ResultNames for ConstantOp {
    fn result_name(self, ctx: &Context, _: usize) -> Option<Cow<'static, str>> {
        Some(format!("idx{}", self.value(ctx)).into())
    }
}

/// `true` or `false`, which is what a comparison folds to.
#[derive(OpDef)]
#[ttnn_op(name = "index.bool.constant", fold, traits(Pure, ConstantLike), format = "attr-dict $value")]
pub struct BoolConstant {
    pub value: BoolAttr,
    pub result: OpResult<I1Type>,
}

impl ResultNames for BoolConstantOp {
    fn result_name(self, ctx: &Context, _: usize) -> Option<Cow<'static, str>> {
        Some(self.value(ctx).to_string().into())
    }
}

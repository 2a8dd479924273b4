//! Integer arithmetic.

use std::borrow::Cow;

use ttnn_ir::ResultNames;
use ttnn_ir::builtin::{I1Type, IndexType, IntegerAttr, IntegerType, Signedness};
use ttnn_ir::prelude::*;

dialect! {
    /// Arithmetic on scalars.
    pub Arith {
        name: "arith",
        ops: [ConstantOp, AddIOp, CmpIOp, SelectOp],
        attrs: [OverflowAttr],
        materialize_constant: |b, value, ty| Some(ConstantOp::build(b, ty, value.cast(b.ctx())?).into()),
    }
}

type_constraint! {
    /// An integer whose ops, and not its type, say whether it has a sign.
    pub struct SignlessType(Type): "a signless integer or an index" = |ctx, ty| {
        ty.is::<IndexType>(ctx) || ty.cast::<IntegerType>(ctx).is_some_and(|ty| ty.signedness(ctx) == Signedness::Signless)
    }
}

attr_constraint! {
    /// A constant that has a type.
    pub struct TypedAttr(Attribute): "a constant with a type" = |ctx, value| value.ty(ctx).is_some()
}

/// A promise that an op does not overflow.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "arith.overflow", flags, separator = ", ", format = "`<` $value `>`")]
pub enum Overflow {
    /// No promise.
    None = 0,
    /// Not as signed integers.
    Nsw = 1,
    /// Not as unsigned integers.
    Nuw = 2,
}

/// How two integers are compared: `S` reads them as signed, and `U` as unsigned.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
#[allow(missing_docs)]
pub enum Predicate {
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

/// A value that is known when the program is written.
#[derive(OpDef)]
#[ttnn_op(name = "arith.constant", format = "attr-dict $value", fold, result_names)]
#[ttnn_op(traits(Pure, ConstantLike, AllTypesMatch(value, result)))]
pub struct Constant {
    /// The constant.
    pub value: TypedAttr,
    /// The same, as a value.
    pub result: OpResult,
}

impl ResultNames for ConstantOp {
    fn result_name(self, ctx: &Context, _: usize) -> Option<Cow<'static, str>> {
        let Some(integer) = self.value(ctx).cast::<IntegerAttr>(ctx) else { return Some("cst".into()) };
        let (number, ty) = (integer.to_i64(ctx), integer.ty(ctx));
        Some(match ty {
            _ if ty.is::<I1Type>(ctx) => (number != 0).to_string().into(),
            _ if ty.is::<IndexType>(ctx) => format!("c{number}").into(),
            _ => format!("c{number}_{}", ty.display(ctx)).into(),
        })
    }
}

/// Adds two integers, wrapping around.
#[derive(OpDef)]
#[ttnn_op(name = "arith.addi", traits(Pure, Commutative, SameOperandsAndResultType), fold, infer)]
#[ttnn_op(format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)")]
pub struct AddI {
    /// One term.
    pub lhs: Operand<SignlessType>,
    /// The other.
    pub rhs: Operand<SignlessType>,
    /// What is promised about the sum.
    #[ttnn_op(name = "overflowFlags", default = Overflow::None.into())]
    pub overflow: OverflowAttr,
    /// The sum.
    pub result: OpResult<SignlessType>,
}

impl InferTypes for AddIOp {
    fn infer_types(_: &Context, op: AddIOpAdaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        Ok(vec![op.lhs()])
    }
}

/// Compares two integers.
#[derive(OpDef)]
#[ttnn_op(name = "arith.cmpi", traits(Pure, SameTypeOperands), fold)]
#[ttnn_op(format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct CmpI {
    /// The comparison.
    pub predicate: PredicateAttr,
    /// Its left side.
    pub lhs: Operand<SignlessType>,
    /// Its right side.
    pub rhs: Operand<SignlessType>,
    /// Whether it holds.
    pub result: OpResult<I1Type>,
}

/// Picks one of two values.
#[derive(OpDef)]
#[ttnn_op(name = "arith.select", traits(Pure, AllTypesMatch(true_value, false_value, result)), fold)]
#[ttnn_op(format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($result)")]
pub struct Select {
    /// Which to pick.
    pub condition: Operand<I1Type>,
    /// The result if the condition holds.
    pub true_value: Operand,
    /// The result otherwise.
    pub false_value: Operand,
    /// The one that was picked.
    pub result: OpResult,
}

//! The ops that make, combine and show tensors.

use ttnn_ir::builtin::{DenseElementsAttr, RankedTensorType};
use ttnn_ir::constraints::{F64Type, StaticShapeTensorOf};
use ttnn_ir::interfaces::CastLike;
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::Tensor;
use crate::shapes::{InferShape, Shape, spelled};

/// Numbers that are written in the program.
#[derive(OpDef)]
#[ttnn_op(
    name = "toy.constant",
    fold,
    traits(Pure, ConstantLike, AllTypesMatch(value, result)),
    format = "attr-dict $value"
)]
pub struct Constant {
    pub value: DenseElementsAttr,
    pub result: OpResult<Tensor>,
}

op_family! {
    #[ttnn_op(
        traits(Pure),
        interfaces(InferShape),
        format = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        pub lhs: Operand<Tensor>,
        pub rhs: Operand<Tensor>,
        pub result: OpResult<Tensor>,
    }

    /// Adds element by element. A lone number is added to each.
    Add(name = "toy.add", traits(Commutative));
    /// Multiplies element by element. A lone number scales each.
    Mul(name = "toy.mul", traits(Commutative));
    /// The product of two matrices.
    Matmul(name = "toy.matmul");
}

fn broadcast(operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
    match *operands {
        [[], shape] | [shape, []] => Ok(shape.to_vec()),
        [lhs, rhs] if lhs == rhs => Ok(lhs.to_vec()),
        _ => bail!("needs operands of one shape, but has {} and {}", spelled(operands[0]), spelled(operands[1])),
    }
}

impl InferShape for AddOp {
    fn result_shape(&self, _: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        broadcast(operands)
    }
}

impl InferShape for MulOp {
    fn result_shape(&self, _: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        broadcast(operands)
    }
}

impl InferShape for MatmulOp {
    fn result_shape(&self, _: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        match *operands {
            [&[rows, inner], &[other, columns]] if inner == other => Ok(vec![rows, columns]),
            _ => bail!("cannot multiply {} by {}", spelled(operands[0]), spelled(operands[1])),
        }
    }
}

op_family! {
    #[ttnn_op(traits(Pure), interfaces(InferShape), format = "$input attr-dict `:` type($input) `to` type($result)")]
    struct _ {
        pub input: Operand<Tensor>,
        pub result: OpResult<Tensor>,
    }

    /// Reverses the order of the axes.
    Transpose(name = "toy.transpose");
    /// The same tensor, with its shape known or forgotten.
    Cast(name = "toy.cast", interfaces(CastLike));
}

impl InferShape for TransposeOp {
    fn result_shape(&self, _: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        Ok(operands[0].iter().rev().copied().collect())
    }
}

impl InferShape for CastOp {
    fn result_shape(&self, _: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        Ok(operands[0].to_vec())
    }
}

impl CastLike for CastOp {
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool {
        inputs == outputs || !inputs.iter().chain(outputs).all(|ty| ty.is::<RankedTensorType>(ctx))
    }
}

/// The same elements in the same order, in the shape of the result.
#[derive(OpDef)]
#[ttnn_op(name = "toy.reshape", traits(Pure), interfaces(InferShape))]
#[ttnn_op(format = "$input attr-dict `:` type($input) `to` type($result)")]
pub struct Reshape {
    pub input: Operand<Tensor>,
    pub result: OpResult<StaticShapeTensorOf<F64Type>>,
}

impl InferShape for ReshapeOp {
    fn result_shape(&self, ctx: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic> {
        let count = |shape: &[i64]| shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size));
        let shape = self.result(ctx).ty(ctx).shape(ctx);
        ensure!(count(shape) == count(operands[0]), "cannot turn {} into {}", spelled(operands[0]), spelled(shape));
        Ok(shape.to_vec())
    }
}

/// Writes a tensor out, one row to a line.
#[derive(OpDef)]
#[ttnn_op(name = "toy.print", effects(Write), format = "$input attr-dict `:` type($input)")]
pub struct Print {
    pub input: Operand<Tensor>,
}

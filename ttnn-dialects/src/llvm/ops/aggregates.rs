//! The parts of structs, arrays and vectors.

use ttnn_ir::builtin::{DenseI32ArrayAttr, DenseI64ArrayAttr, VectorType};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};

use crate::llvm::constraints::lane_type;
use crate::llvm::{AnyAggregate, AnyInteger, AnyValue, AnyVector, ArrayType, CompatibleType, StructType};

/// A member of a struct or an element of an array, at any depth.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.extractvalue", traits(Pure))]
#[ttnn_op(format = "$container `` $position attr-dict `:` type($container) custom<PartType>(type($res), \
                    ref(type($container)), ref($position))")]
pub struct ExtractValue {
    /// The whole.
    pub container: Operand<AnyAggregate>,
    /// One index for each level.
    pub position: DenseI64ArrayAttr,
    /// The part.
    pub res: OpResult<CompatibleType>,
}

/// A copy of a struct or an array, with one part replaced.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.insertvalue", traits(Pure, AllTypesMatch(container, res)))]
#[ttnn_op(format = "$value `,` $container `` $position attr-dict `:` type($container) \
                    custom<PartType>(type($value), ref(type($container)), ref($position))")]
pub struct InsertValue {
    /// The whole.
    pub container: Operand<AnyAggregate>,
    /// The new part.
    pub value: Operand<AnyValue>,
    /// One index for each level.
    pub position: DenseI64ArrayAttr,
    /// The new whole.
    pub res: OpResult<AnyAggregate>,
}

/// The type of the part of a struct or an array at `position`, which has one index for each level.
///
/// # Errors
/// If there is no such part.
pub fn part_type(ctx: &Context, container: Type, position: &[i64]) -> Result<Type, Diagnostic> {
    let mut ty = container;
    for &index in position {
        let part = if let Some(record) = ty.cast::<StructType>(ctx) {
            usize::try_from(index).ok().and_then(|index| record.members(ctx).get(index).copied())
        } else if let Some(array) = ty.cast::<ArrayType>(ctx) {
            let array = array.value(ctx);
            u64::try_from(index).is_ok_and(|index| index < array.len).then_some(array.element)
        } else {
            bail!("cannot index into '{}', which is neither a struct nor an array", ty.display(ctx));
        };
        let Some(part) = part else {
            bail!("has the position {index}, which is out of bounds for '{}'", ty.display(ctx))
        };
        ty = part;
    }
    Ok(ty)
}

fn parse_part_type(
    parser: &mut OpParser<'_>,
    container: Type,
    position: DenseI64ArrayAttr,
) -> Result<Type, Diagnostic> {
    part_type(parser.ctx(), container, position.value(parser.ctx()))
}

fn print_part_type(_: &mut OpPrinter<'_>, _: Type, _: Type, _: DenseI64ArrayAttr) {}

fn verify_part(ctx: &Context, container: Value, position: &[i64], part: Value) -> Result<(), Diagnostic> {
    let expected = part_type(ctx, container.ty(ctx), position)?;
    let found = part.ty(ctx);
    ensure!(found == expected, "has '{}' for a part of type '{}'", found.display(ctx), expected.display(ctx));
    Ok(())
}

impl Verify for ExtractValueOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_part(ctx, self.container(ctx).into(), self.position(ctx), self.res(ctx).into())
    }
}

impl Verify for InsertValueOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_part(ctx, self.container(ctx).into(), self.position(ctx), self.value(ctx).into())
    }
}

/// How many insertions a fold looks through, so that a long chain of them costs no more than linear time.
const MOST_INSERTIONS: usize = 64;

impl Fold for ExtractValueOp {
    /// Finds the value that was inserted at the same position, behind insertions elsewhere.
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let wanted = self.position(ctx);
        let mut container = Value::from(self.container(ctx));
        for _ in 0..MOST_INSERTIONS {
            let insertion = container.defining_op(ctx)?.cast::<InsertValueOp>(ctx)?;
            let written = insertion.position(ctx);
            if written == wanted {
                return Some(Folded::Value(insertion.value(ctx).into()));
            }
            if written.starts_with(wanted) || wanted.starts_with(written) {
                return None;
            }
            container = insertion.container(ctx).into();
        }
        None
    }
}

/// One lane of a vector. It is poison if there is no such lane.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.extractelement", traits(Pure, TypesMatchWith(vector, res, lane_type)))]
#[ttnn_op(format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")]
pub struct ExtractElement {
    /// The vector.
    pub vector: Operand<AnyVector>,
    /// The number of the lane.
    pub position: Operand<AnyInteger>,
    /// Its value.
    pub res: OpResult<CompatibleType>,
}

/// A copy of a vector, with one lane replaced.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.insertelement")]
#[ttnn_op(traits(Pure, TypesMatchWith(vector, value, lane_type), AllTypesMatch(vector, res)))]
#[ttnn_op(format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")]
pub struct InsertElement {
    /// The vector.
    pub vector: Operand<AnyVector>,
    /// The lane's new value.
    pub value: Operand<AnyValue>,
    /// The number of the lane.
    pub position: Operand<AnyInteger>,
    /// The new vector.
    pub res: OpResult<AnyVector>,
}

/// A vector of lanes that are picked from two others.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.shufflevector", traits(Pure, AllTypesMatch(v1, v2)))]
#[ttnn_op(format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) custom<ShuffledType>(ref(type($v1)), type($res), \
                    ref($mask))")]
pub struct ShuffleVector {
    /// The lanes with the lower numbers.
    pub v1: Operand<AnyVector>,
    /// The lanes whose numbers follow.
    pub v2: Operand<AnyVector>,
    /// The number of each lane of the result, or -1 for poison.
    pub mask: DenseI32ArrayAttr,
    /// The result.
    pub res: OpResult<AnyVector>,
}

fn parse_shuffled_type(parser: &mut OpParser<'_>, input: Type, mask: DenseI32ArrayAttr) -> Result<Type, Diagnostic> {
    let ctx = parser.ctx();
    let Some(vector) = input.cast::<AnyVector>(ctx) else { bail!("expected {}", AnyVector::SUMMARY) };
    let lanes = mask.value(ctx).len() as i64;
    ensure!(lanes > 0, "expected a mask with at least one lane");
    Ok(VectorType::new(ctx, &[lanes], vector.element_type(ctx), vector.scalable_dims(ctx)).into())
}

fn print_shuffled_type(_: &mut OpPrinter<'_>, _: Type, _: Type, _: DenseI32ArrayAttr) {}

impl Verify for ShuffleVectorOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let is_scalable = self.v1(ctx).ty(ctx).scalable_dims(ctx) == [true];
        let is_splat = self.mask(ctx).iter().all(|&lane| lane == 0);
        ensure!(!is_scalable || is_splat, "can pick only lane 0 of a scalable vector");
        Ok(())
    }
}

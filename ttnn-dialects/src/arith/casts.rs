//! Casts between number types.

use ttnn_ir::builtin::{
    FloatAttr, FloatKind, FloatType, IndexType, IntegerAttr, MemRefType, RankedTensorType, ShapedType,
};
use ttnn_ir::constraints::{SignlessIntegerType, element_type};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::{
    FastMathAttr, FixedWidthLike, FloatLike, IntegerLike, Overflow, OverflowAttr, RoundingMode, RoundingModeAttr,
};
use crate::scalar::{Element, Integer, fold_elements, fold_floats, fold_integers, fold_with};

/// Declares casts that have no attributes.
macro_rules! plain_casts {
    ($from:ty => $to:ty: $($ops:tt)*) => {
        op_family! {
            #[ttnn_op(
                traits(Pure, Elementwise, SameOperandsAndResultShape),
                format = "$in attr-dict `:` type($in) `to` type($out)"
            )]
            struct _ {
                #[ttnn_op(name = "in")]
                pub input: Operand<$from>,
                #[ttnn_op(name = "out")]
                pub result: OpResult<$to>,
            }

            $($ops)*
        }
    };
}

plain_casts! {
    FixedWidthLike => FixedWidthLike:
    /// Widens an integer, filling with its sign.
    ExtSI(name = "arith.extsi");
    /// Widens an integer, filling with zeros.
    ExtUI(name = "arith.extui");
}

plain_casts! {
    FixedWidthLike => FloatLike:
    /// The float that is nearest to a signed integer.
    SIToFP(name = "arith.sitofp");
    /// The float that is nearest to an unsigned integer.
    UIToFP(name = "arith.uitofp");
}

plain_casts! {
    FloatLike => FixedWidthLike:
    /// A float as a signed integer, rounded toward zero. One that does not fit gives poison.
    FPToSI(name = "arith.fptosi");
    /// A float as an unsigned integer, rounded toward zero. One that does not fit gives poison.
    FPToUI(name = "arith.fptoui");
}

plain_casts! {
    IndexCastable => IndexCastable:
    /// Casts to or from `index`, and widens with the sign.
    IndexCast(name = "arith.index_cast");
    /// Casts to or from `index`, and widens with zeros.
    IndexCastUI(name = "arith.index_castui");
}

plain_casts! {
    Bitcastable => Bitcastable:
    /// Reads the same bits as another type.
    Bitcast(name = "arith.bitcast");
}

type_constraint! {
    /// What an index cast takes and gives.
    pub struct IndexCastable(Type): "a signless integer or an index, or a vector, tensor or memref of them" = |ctx, ty| {
        without_memref(ctx, ty).is::<IntegerLike>(ctx)
    }
}

type_constraint! {
    /// What a bitcast takes and gives.
    pub struct Bitcastable(Type): "a signless integer or a float, or a vector, tensor or memref of them" = |ctx, ty| {
        let ty = without_memref(ctx, ty);
        ty.is::<FixedWidthLike>(ctx) || ty.is::<FloatLike>(ctx)
    }
}

fn without_memref(ctx: &Context, ty: Type) -> Type {
    match ty.cast::<MemRefType>(ctx) {
        Some(memref) if !memref.element_type(ctx).is::<ShapedType>(ctx) => memref.element_type(ctx),
        _ => ty,
    }
}

/// Narrows an integer, keeping its low bits.
#[derive(OpDef)]
#[ttnn_op(name = "arith.trunci", traits(Pure, Elementwise, SameOperandsAndResultShape))]
#[ttnn_op(format = "$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)")]
pub struct TruncI {
    #[ttnn_op(name = "in")]
    pub input: Operand<FixedWidthLike>,
    #[ttnn_op(name = "overflowFlags", default = Overflow::None.into())]
    pub overflow: OverflowAttr,
    #[ttnn_op(name = "out")]
    pub result: OpResult<FixedWidthLike>,
}

/// Widens a float.
#[derive(OpDef)]
#[ttnn_op(name = "arith.extf", traits(Pure, Elementwise, SameOperandsAndResultShape))]
#[ttnn_op(format = "$in (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")]
pub struct ExtF {
    #[ttnn_op(name = "in")]
    pub input: Operand<FloatLike>,
    pub fastmath: Option<FastMathAttr>,
    #[ttnn_op(name = "out")]
    pub result: OpResult<FloatLike>,
}

/// Narrows a float, rounding to nearest unless it says otherwise.
#[derive(OpDef)]
#[ttnn_op(name = "arith.truncf", traits(Pure, Elementwise, SameOperandsAndResultShape))]
#[ttnn_op(format = "$in ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")]
pub struct TruncF {
    #[ttnn_op(name = "in")]
    pub input: Operand<FloatLike>,
    #[ttnn_op(name = "roundingmode")]
    pub rounding: Option<RoundingModeAttr>,
    pub fastmath: Option<FastMathAttr>,
    #[ttnn_op(name = "out")]
    pub result: OpResult<FloatLike>,
}

/// Widens a float of a microscaling format, and multiplies it by its block's scale.
#[derive(OpDef)]
#[ttnn_op(name = "arith.scaling_extf", traits(Pure, Elementwise))]
#[ttnn_op(format = "$in `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:`
                    type($in) `,` type($scale) `to` type($out)")]
pub struct ScalingExtF {
    #[ttnn_op(name = "in")]
    pub input: Operand<FloatLike>,
    pub scale: Operand<FloatLike>,
    pub fastmath: Option<FastMathAttr>,
    #[ttnn_op(name = "out")]
    pub result: OpResult<FloatLike>,
}

/// Divides a float by its block's scale, and narrows it to a microscaling format.
#[derive(OpDef)]
#[ttnn_op(name = "arith.scaling_truncf", traits(Pure, Elementwise))]
#[ttnn_op(format = "$in `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:`
                    type($in) `,` type($scale) `to` type($out)")]
pub struct ScalingTruncF {
    #[ttnn_op(name = "in")]
    pub input: Operand<FloatLike>,
    pub scale: Operand<FloatLike>,
    #[ttnn_op(name = "roundingmode")]
    pub rounding: Option<RoundingModeAttr>,
    pub fastmath: Option<FastMathAttr>,
    #[ttnn_op(name = "out")]
    pub result: OpResult<FloatLike>,
}

/// What a cast asks of the two element types.
#[derive(Clone, Copy)]
enum Rule {
    Any,
    Widens,
    Narrows,
    KeepsWidth,
    HasOneIndex,
}

macro_rules! cast_rules {
    ($($op:ty => $rule:ident,)*) => {$(
        impl Verify for $op {
            fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
                check(ctx, self.input(ctx).ty(ctx).into(), self.result(ctx).ty(ctx).into(), Rule::$rule)
            }
        }
    )*};
}

cast_rules! {
    ExtSIOp => Widens,
    ExtUIOp => Widens,
    ExtFOp => Widens,
    ScalingExtFOp => Widens,
    TruncIOp => Narrows,
    TruncFOp => Narrows,
    ScalingTruncFOp => Narrows,
    SIToFPOp => Any,
    UIToFPOp => Any,
    FPToSIOp => Any,
    FPToUIOp => Any,
    IndexCastOp => HasOneIndex,
    IndexCastUIOp => HasOneIndex,
    BitcastOp => KeepsWidth,
}

fn check(ctx: &Context, input: Type, result: Type, rule: Rule) -> Result<(), Diagnostic> {
    let cast = || format!("{} to {}", input.display(ctx), result.display(ctx));
    let tensor = |ty: Type| ty.cast::<RankedTensorType>(ctx).map(|ty| (ty.shape(ctx), ty.encoding(ctx)));
    ensure!(tensor(input) == tensor(result), "must keep a tensor's shape and encoding, but casts {}", cast());
    let from = element_type(ctx, input);
    let to = element_type(ctx, result);
    let order = from.bit_width(ctx).cmp(&to.bit_width(ctx));
    match rule {
        Rule::Any => {}
        Rule::Widens => ensure!(order.is_lt(), "must give a wider type, but casts {}", cast()),
        Rule::Narrows => ensure!(order.is_gt(), "must give a narrower type, but casts {}", cast()),
        Rule::KeepsWidth => ensure!(order.is_eq(), "must keep the number of bits, but casts {}", cast()),
        Rule::HasOneIndex => {
            let has_one = from.is::<IndexType>(ctx) != to.is::<IndexType>(ctx);
            ensure!(has_one, "must cast between an index and an integer, but casts {}", cast());
        }
    }
    Ok(())
}

fn result_element(ctx: &Context, op: Operation) -> Type {
    element_type(ctx, op.results(ctx)[0].ty(ctx))
}

fn width(ctx: &Context, ty: Type) -> u32 {
    element_type(ctx, ty).bit_width(ctx).unwrap_or(64)
}

/// The value that `op` casts back to, if an `Inverse` that lost nothing gave its operand.
fn round_trip<Inverse: Op>(ctx: &Context, op: Operation) -> Option<Folded> {
    let middle = op.operands(ctx)[0];
    let inverse: Operation = middle.defined_by::<Inverse>(ctx)?.into();
    let source = inverse.operands(ctx)[0];
    let is_kept = width(ctx, middle.ty(ctx)) >= width(ctx, source.ty(ctx));
    (is_kept && source.ty(ctx) == op.results(ctx)[0].ty(ctx)).then_some(Folded::Value(source))
}

/// Makes `op` skip an `O` that gives its operand.
fn skip_earlier<O: Op>(ctx: &mut Context, op: Operation) -> bool {
    let Some(earlier) = op.operands(ctx)[0].defined_by::<O>(ctx) else { return false };
    let source = earlier.into().operands(ctx)[0];
    op.set_operands(ctx, &[source]);
    true
}

fn resize(ctx: &Context, op: Operation, read: fn(Integer) -> i128) -> Option<Folded> {
    let width = width(ctx, result_element(ctx, op));
    if !(1..=64).contains(&width) {
        return None;
    }
    fold_integers(ctx, op, |[number]| Some(Integer::wrapping(read(number), width)))
}

impl Fold for ExtSIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        resize(ctx, self.into(), Integer::signed)
    }

    fn fold_in_place(self, ctx: &mut Context) -> bool {
        skip_earlier::<Self>(ctx, self.into())
    }
}

impl Fold for ExtUIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        resize(ctx, self.into(), Integer::unsigned)
    }

    fn fold_in_place(self, ctx: &mut Context) -> bool {
        skip_earlier::<Self>(ctx, self.into())
    }
}

impl Fold for TruncIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        round_trip::<ExtSIOp>(ctx, self.into())
            .or_else(|| round_trip::<ExtUIOp>(ctx, self.into()))
            .or_else(|| resize(ctx, self.into(), Integer::unsigned))
    }

    fn fold_in_place(self, ctx: &mut Context) -> bool {
        // A promise about the narrower operand does not hold for the wider one.
        self.overflow(ctx).is_empty() && skip_earlier::<Self>(ctx, self.into())
    }
}

impl Fold for IndexCastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        round_trip::<Self>(ctx, self.into()).or_else(|| resize(ctx, self.into(), Integer::signed))
    }
}

impl Fold for IndexCastUIOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        round_trip::<Self>(ctx, self.into()).or_else(|| resize(ctx, self.into(), Integer::unsigned))
    }
}

fold_with!(fold_floats: ExtFOp => |[x]| x,);

impl Fold for TruncFOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        if self.rounding(ctx).is_some_and(|mode| mode != RoundingMode::ToNearestEven) {
            return None;
        }
        // Only these hold every number of each narrower format.
        let holds_all = element_type(ctx, self.input(ctx).ty(ctx).into())
            .cast::<FloatType>(ctx)
            .is_some_and(|ty| matches!(ty.kind(ctx), FloatKind::F32 | FloatKind::F64));
        if holds_all && let Some(source) = round_trip::<ExtFOp>(ctx, self.into()) {
            return Some(source);
        }
        fold_floats(ctx, self.into(), |[x]| x)
    }
}

fold_with! {
    fold_to_float:
    SIToFPOp => Integer::signed,
    UIToFPOp => Integer::unsigned,
}

fn fold_to_float(ctx: &Context, op: Operation, read: fn(Integer) -> i128) -> Option<Folded> {
    let kind = result_element(ctx, op).cast::<FloatType>(ctx)?.kind(ctx);
    fold_elements(ctx, op, 0, |[number]| {
        let whole = read(number);
        let float = whole as f64;
        // A narrower type would round a second time.
        (kind == FloatKind::F64 || float as i128 == whole).then_some(float)
    })
}

fold_with! {
    fold_to_integer:
    FPToSIOp => Integer::signed,
    FPToUIOp => Integer::unsigned,
}

fn fold_to_integer(ctx: &Context, op: Operation, read: fn(Integer) -> i128) -> Option<Folded> {
    let width = width(ctx, result_element(ctx, op));
    if !(1..=64).contains(&width) {
        return None;
    }
    fold_elements(ctx, op, 0, |[float]: [f64; 1]| {
        let whole = float as i128;
        let integer = Integer::wrapping(whole, width);
        (float.is_finite() && read(integer) == whole).then_some(integer)
    })
}

impl Fold for BitcastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        if self.input(ctx).ty(ctx) == self.result(ctx).ty(ctx) {
            return Some(Folded::Value(self.input(ctx).into()));
        }
        let to = result_element(ctx, self.into());
        fold_elements(ctx, self.into(), 0, |[number]: [Attribute; 1]| reinterpret(ctx, number, to))
    }

    fn fold_in_place(self, ctx: &mut Context) -> bool {
        skip_earlier::<Self>(ctx, self.into())
    }
}

fn reinterpret(ctx: &Context, number: Attribute, to: Type) -> Option<Attribute> {
    let bits = match number.cast::<FloatAttr>(ctx) {
        Some(float) => u64::try_from(float.bits(ctx)).ok()?,
        None => Integer::read(ctx, number)?.bits(),
    };
    match to.cast::<FloatType>(ctx) {
        Some(float) => Some(FloatAttr::from_bits(ctx, float, bits.into()).into()),
        None => to.is::<SignlessIntegerType>(ctx).then(|| IntegerAttr::from_words(ctx, to, &[bits]).into()),
    }
}

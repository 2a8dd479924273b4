//! Conversions between types.

use ttnn_ir::Flags;
use ttnn_ir::builtin::UnitAttr;
use ttnn_ir::prelude::*;

use crate::llvm::constraints::{integer_width, lane_type, lanes};
use crate::llvm::{
    DereferenceableAttr, FloatLike, IntegerLike, NonAggregate, OverflowFlagsAttr, PointerLike, PointerType,
};

/// Reads the bits of a value as another type of the same size.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.bitcast", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct Bitcast {
    /// The value to convert.
    pub arg: Operand<NonAggregate>,
    /// The result.
    pub res: OpResult<NonAggregate>,
}

/// A pointer to the same place, in another address space.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.addrspacecast", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct AddrSpaceCast {
    /// The value to convert.
    pub arg: Operand<PointerLike>,
    /// The result.
    pub res: OpResult<PointerLike>,
}

/// The pointer with an integer's value as its address.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.inttoptr", traits(Pure))]
#[ttnn_op(format = "$arg (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($arg) `to` type($res)")]
pub struct IntToPtr {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// How many bytes can be read through the result.
    pub dereferenceable: Option<DereferenceableAttr>,
    /// The result.
    pub res: OpResult<PointerLike>,
}

/// The address of a pointer, truncated or extended with zeros.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.ptrtoint", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct PtrToInt {
    /// The value to convert.
    pub arg: Operand<PointerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// Widens an integer with copies of its sign.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.sext", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct SExt {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// Widens an integer with zeros.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.zext", traits(Pure))]
#[ttnn_op(format = "(`nneg` $non_neg^)? $arg attr-dict `:` type($arg) `to` type($res)")]
pub struct ZExt {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// Makes the result poison if the operand is negative.
    #[ttnn_op(name = "nonNeg")]
    pub non_neg: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The low bits of an integer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.trunc", traits(Pure))]
#[ttnn_op(format = "$arg ($overflow_flags^)? attr-dict `:` type($arg) `to` type($res)")]
pub struct Trunc {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// The kinds of overflow that make the result poison.
    #[ttnn_op(name = "overflowFlags", property, default = Flags::EMPTY)]
    pub overflow_flags: OverflowFlagsAttr,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The float that is nearest to a signed integer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.sitofp", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct SiToFp {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The float that is nearest to an unsigned integer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.uitofp", traits(Pure))]
#[ttnn_op(format = "(`nneg` $non_neg^)? $arg attr-dict `:` type($arg) `to` type($res)")]
pub struct UiToFp {
    /// The value to convert.
    pub arg: Operand<IntegerLike>,
    /// Makes the result poison if the operand is negative.
    #[ttnn_op(name = "nonNeg")]
    pub non_neg: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// A float rounded toward zero to a signed integer. It is poison if that does not fit.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fptosi", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct FpToSi {
    /// The value to convert.
    pub arg: Operand<FloatLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// A float rounded toward zero to an unsigned integer. It is poison if that does not fit.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fptoui", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct FpToUi {
    /// The value to convert.
    pub arg: Operand<FloatLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The same number as a wider float.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fpext", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct FpExt {
    /// The value to convert.
    pub arg: Operand<FloatLike>,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The nearest number of a narrower float type.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fptrunc", traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)")]
pub struct FpTrunc {
    /// The value to convert.
    pub arg: Operand<FloatLike>,
    /// The result.
    pub res: OpResult<FloatLike>,
}

fn types_of_cast(ctx: &Context, cast: Operation) -> (Type, Type) {
    (cast.operands(ctx)[0].ty(ctx), cast.results(ctx)[0].ty(ctx))
}

impl Verify for BitcastOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let (from, to) = types_of_cast(ctx, self.operation());
        let address_space = |ty| lane_type(ctx, ty).cast::<PointerType>(ctx).map(|pointer| pointer.address_space(ctx));
        match (address_space(from), address_space(to)) {
            (None, None) => return Ok(()),
            (Some(from), Some(to)) => ensure!(from == to, "cannot change the address space: use 'llvm.addrspacecast'"),
            _ => bail!("can cast pointers only to and from pointers"),
        }
        let is_vector = |ty| lanes(ctx, ty).is_some();
        ensure!(is_vector(from) == is_vector(to), "cannot cast between a pointer and a vector of pointers");
        Ok(())
    }
}

impl Fold for BitcastOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let (from, to) = types_of_cast(ctx, self.operation());
        (from == to).then(|| Folded::Value(self.arg(ctx).into()))
    }
}

fn verify_extension(ctx: &Context, cast: Operation) -> Result<(), Diagnostic> {
    let (from, to) = types_of_cast(ctx, cast);
    ensure!(lanes(ctx, from) == lanes(ctx, to), "must keep the shape of '{}'", from.display(ctx));
    let width = |ty| integer_width(ctx, lane_type(ctx, ty));
    ensure!(width(to) > width(from), "needs a result that is wider than '{}'", from.display(ctx));
    Ok(())
}

impl Verify for SExtOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_extension(ctx, self.operation())
    }
}

impl Verify for ZExtOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_extension(ctx, self.operation())
    }
}

impl Verify for IntToPtrOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        super::memory::verify_dereferenceable(ctx, self.dereferenceable_attr(ctx), self.res(ctx).into())
    }
}

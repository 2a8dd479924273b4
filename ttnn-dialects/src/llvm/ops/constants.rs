//! Constants.

use ttnn_ir::builtin::{
    ArrayAttr, DenseElementsAttr, ElementsAttr, FloatAttr, FloatType, IntegerAttr, IntegerType, StringAttr, VectorType,
};
use ttnn_ir::prelude::*;

use crate::llvm::constraints::integer_width;
use crate::llvm::{
    AddressOfOp, ArrayType, BlockAddressOp, CompatibleType, DsoLocalEquivalentAttr, DsoLocalEquivalentOp, PointerType,
    PoisonAttr, PoisonValue, PpcFp128Type, StructType, TargetExtensionType, TokenType, UndefAttr, UndefValue, ZeroAttr,
    ZeroValue,
};

/// A number, or a string, a vector, an array or a struct of them.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.constant", traits(Pure, ConstantLike), fold)]
#[ttnn_op(format = "`(` $value `)` attr-dict `:` type($res)")]
pub struct Constant {
    /// The value. An integer's own type may differ from the result's.
    pub value: Attribute,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// The value whose bits are all zero, such as the null pointer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.zero", traits(Pure, ConstantLike), fold, format = "attr-dict `:` type($res)")]
pub struct Zero {
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// A value that may be anything, and differently at each use.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.undef", traits(Pure, ConstantLike), fold, format = "attr-dict `:` type($res)")]
pub struct Undef {
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// A value that makes poison of all that is computed from it. It mostly starts a struct that is then filled in.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.poison", traits(Pure, ConstantLike), fold, format = "attr-dict `:` type($res)")]
pub struct Poison {
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// The token that stands for no token.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.none", traits(Pure), format = "attr-dict `:` qualified(type($res))")]
pub struct NoneToken {
    /// The result.
    pub res: OpResult<TokenType>,
}

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value(ctx)))
    }
}

impl Fold for ZeroOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(ZeroAttr::get(ctx, &ZeroValue).into()))
    }
}

impl Fold for UndefOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(UndefAttr::get(ctx, &UndefValue).into()))
    }
}

impl Fold for PoisonOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(PoisonAttr::get(ctx, &PoisonValue).into()))
    }
}

pub(in crate::llvm) fn materialize_constant(
    builder: &mut Builder<'_>,
    value: Attribute,
    ty: Type,
) -> Option<Operation> {
    let ctx = builder.ctx();
    if !ty.is::<CompatibleType>(ctx) {
        None
    } else if value.is::<ZeroAttr>(ctx) {
        Some(ZeroOp::builder().res(ty).build(builder).into())
    } else if value.is::<UndefAttr>(ctx) {
        Some(UndefOp::builder().res(ty).build(builder).into())
    } else if value.is::<PoisonAttr>(ctx) {
        Some(PoisonOp::builder().res(ty).build(builder).into())
    } else if let (Some(symbol), true) = (value.cast(ctx), ty.is::<PointerType>(ctx)) {
        Some(AddressOfOp::builder().global_name_attr(symbol).res(ty).build(builder).into())
    } else if let (Some(block), true) = (value.cast(ctx), ty.is::<PointerType>(ctx)) {
        Some(BlockAddressOp::builder().block_addr_attr(block).res(ty).build(builder).into())
    } else if let (Some(local), true) = (value.cast::<DsoLocalEquivalentAttr>(ctx), ty.is::<PointerType>(ctx)) {
        let function = local.value(ctx).function;
        Some(DsoLocalEquivalentOp::builder().function_name_attr(function).res(ty).build(builder).into())
    } else if verify_constant(ctx, value, ty).is_ok() {
        Some(ConstantOp::builder().value(value).res(ty).build(builder).into())
    } else {
        None
    }
}

impl Verify for ZeroOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let extension = self.operation().results(ctx)[0].ty(ctx).cast::<TargetExtensionType>(ctx);
        ensure!(extension.is_none_or(|ty| ty.is_storable(ctx)), "has a target's type that has no zero");
        Ok(())
    }
}

impl Verify for ConstantOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_constant(ctx, self.value(ctx), self.operation().results(ctx)[0].ty(ctx))
    }
}

fn verify_constant(ctx: &Context, value: Attribute, ty: Type) -> Result<(), Diagnostic> {
    let shown = ty.display(ctx);
    if let Some(text) = value.cast::<StringAttr>(ctx) {
        verify_string(ctx, text, ty)
    } else if value.is::<IntegerAttr>(ctx) {
        ensure!(ty.is::<IntegerType>(ctx), "has an integer, which is no value of '{shown}'");
        Ok(())
    } else if let Some(float) = value.cast::<FloatAttr>(ctx) {
        verify_float(ctx, float.ty(ctx), ty)
    } else if let Some(elements) = value.cast::<ElementsAttr>(ctx) {
        verify_elements(ctx, elements, ty)
    } else if let Some(members) = value.cast::<ArrayAttr>(ctx) {
        verify_members(ctx, members.value(ctx), ty)
    } else {
        bail!("needs an integer, a float, a string, elements or an array as its value")
    }
}

/// Checks that `ty` is the array of just the bytes of `text`.
pub(super) fn verify_string(ctx: &Context, text: StringAttr, ty: Type) -> Result<(), Diagnostic> {
    let expected = string_type(ctx, text);
    ensure!(ty == expected, "has a string, which needs the type '{}'", expected.display(ctx));
    Ok(())
}

pub(super) fn string_type(ctx: &Context, text: StringAttr) -> Type {
    ArrayType::new(ctx, IntegerType::signless(ctx, 8), text.bytes(ctx).len() as u64).into()
}

/// A float of a format that LLVM lacks is held in an integer of its width.
fn verify_float(ctx: &Context, format: FloatType, ty: Type) -> Result<(), Diagnostic> {
    let fits = ty == format.into() || integer_width(ctx, ty) == Some(format.width(ctx));
    ensure!(
        fits || (ty.is::<PpcFp128Type>(ctx) && format.width(ctx) == 128),
        "has a float of type '{}', which is no value of '{}'",
        Type::from(format).display(ctx),
        ty.display(ctx)
    );
    Ok(())
}

fn verify_elements(ctx: &Context, elements: ElementsAttr, ty: Type) -> Result<(), Diagnostic> {
    let mut scalar = ty;
    let mut count = Some(1u64);
    while let Some(array) = scalar.cast::<ArrayType>(ctx) {
        count = count.and_then(|count| count.checked_mul(array.value(ctx).len));
        scalar = array.value(ctx).element;
    }
    if let Some(vector) = scalar.cast::<VectorType>(ctx) {
        let is_splat =
            Attribute::from(elements).cast::<DenseElementsAttr>(ctx).is_some_and(|dense| dense.is_splat(ctx));
        let is_scalable = vector.scalable_dims(ctx).contains(&true);
        ensure!(!is_scalable || is_splat, "can fill a scalable vector only with one value");
        count = match (is_scalable, count, vector.element_count(ctx)) {
            (true, ..) => elements.ty(ctx).element_count(ctx),
            (false, Some(arrays), Some(lanes)) => arrays.checked_mul(lanes),
            _ => None,
        };
        scalar = vector.element_type(ctx);
    }
    let shown = ty.display(ctx);
    ensure!(scalar != ty, "has elements, which need a vector or an array, not '{shown}'");
    ensure!(count == elements.ty(ctx).element_count(ctx), "has another number of elements than '{shown}'");

    let element = elements.ty(ctx).element_type(ctx);
    if let Some(format) = element.cast::<FloatType>(ctx) {
        return verify_float(ctx, format, scalar);
    }
    let is_integer = element.bit_width(ctx).is_some();
    ensure!(!is_integer || scalar.is::<IntegerType>(ctx), "has integers, which are no elements of '{shown}'");
    Ok(())
}

/// The value of a struct, or of an array of structs.
fn verify_members(ctx: &Context, members: &[Attribute], ty: Type) -> Result<(), Diagnostic> {
    let shown = ty.display(ctx);
    if let Some(record) = ty.cast::<StructType>(ctx) {
        ensure!(members.len() == record.members(ctx).len(), "needs one value for each member of '{shown}'");
        for (index, (&member, &member_type)) in members.iter().zip(record.members(ctx)).enumerate() {
            let is_number = member.is::<IntegerAttr>(ctx) || member.is::<FloatAttr>(ctx);
            let fits = is_number && member.ty(ctx) == Some(member_type);
            ensure!(fits, "needs a number of type '{}' for member {index}", member_type.display(ctx));
        }
        return Ok(());
    }
    let Some(array) = ty.cast::<ArrayType>(ctx) else {
        bail!("has an array, which needs a struct or an array, not '{shown}'")
    };
    let array = array.value(ctx);
    ensure!(members.len() as u64 == array.len, "needs one value for each element of '{shown}'");
    for &member in members {
        if member.is::<ZeroAttr>(ctx) || member.is::<UndefAttr>(ctx) {
            continue;
        }
        let Some(inner) = member.cast::<ArrayAttr>(ctx) else {
            bail!("needs an array, #llvm.zero or #llvm.undef for each element of '{shown}'")
        };
        let inner = inner.value(ctx);
        match array.element.cast::<StructType>(ctx) {
            Some(record) => ensure!(
                inner.len() == record.members(ctx).len(),
                "needs one value for each member of '{}'",
                array.element.display(ctx)
            ),
            None => verify_members(ctx, inner, array.element)?,
        }
    }
    Ok(())
}

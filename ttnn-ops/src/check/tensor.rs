//! Rules about tensors.

use smallvec::SmallVec;
use ttnn_ir::builtin::{DYNAMIC, FloatType, IntegerType, RankedTensorType};
use ttnn_ir::{Context, Diagnostic, Type, TypedValue, bail, ensure};

use super::number::Source;
use super::{Checked, IntoField, Number, Size, each};
use crate::ttcore::{DataType, TileType};
use crate::ttnn::{BufferType, TensorLayout, TtnnLayoutAttr};

/// A shape that is being worked out.
pub(crate) type Dims = SmallVec<[i64; 8]>;

/// The type of an operand or a result, and the name of its field.
#[derive(Clone, Copy)]
pub(crate) struct Tensor<'c> {
    pub(crate) ctx: &'c Context,
    pub(crate) name: &'static str,
    pub(crate) ty: RankedTensorType,
    pub(crate) shape: &'c [i64],
}

impl<'c> Tensor<'c> {
    pub(crate) fn new(ctx: &'c Context, name: &'static str, ty: RankedTensorType) -> Self {
        Self { ctx, name, ty, shape: ty.shape(ctx) }
    }

    pub(crate) fn rank(self) -> Number {
        Number::measure("rank", self.name, self.shape.len())
    }

    /// Its dimension `axis`, which must exist.
    pub(crate) fn dim(self, axis: usize) -> Number {
        Number::new(Source::Part("dimension", axis, self.name), self.shape[axis])
    }

    /// Its dimensions, of which there must be `N`.
    pub(crate) fn dims<const N: usize>(self) -> Checked<[Number; N]> {
        self.rank().equals(N as i64)?;
        self.last_dims()
    }

    /// Its last `N` dimensions. More may come before them.
    pub(crate) fn last_dims<const N: usize>(self) -> Checked<[Number; N]> {
        self.rank().at_least(N as i64)?;
        let first = self.shape.len() - N;
        Ok(std::array::from_fn(|index| self.dim(first + index)))
    }

    pub(crate) fn element_count(self) -> Checked<Number> {
        Ok(Number::new(Source::Measure("number of elements", self.name), Size::product(self.shape)?))
    }

    pub(crate) fn has_shape(self, expected: &[i64]) -> Checked {
        ensure!(
            self.shape == expected,
            "`{}` has shape {}, expected {}",
            self.name,
            Size::list(self.shape),
            Size::list(expected)
        );
        Ok(())
    }

    /// Like [`has_shape`](Self::has_shape), but the message says where the wrong size should have come from.
    pub(crate) fn has_dims(self, expected: &[Number]) -> Checked {
        self.rank().equals(expected.len() as i64)?;
        for (axis, &expected) in expected.iter().enumerate() {
            self.dim(axis).equals(expected)?;
        }
        Ok(())
    }

    pub(crate) fn same_shape(self, other: Self) -> Checked {
        ensure!(
            self.shape == other.shape,
            "`{}` has shape {}, expected {}, like `{}`",
            self.name,
            Size::list(self.shape),
            Size::list(other.shape),
            other.name
        );
        Ok(())
    }

    pub(crate) fn same_type(self, other: Self) -> Checked {
        let show = |tensor: Self| Type::from(tensor.ty).display(self.ctx);
        ensure!(
            self.ty == other.ty,
            "`{}` has type {}, expected {}, like `{}`",
            self.name,
            show(self),
            show(other),
            other.name
        );
        Ok(())
    }

    pub(crate) fn element(self) -> Type {
        self.ty.element_type(self.ctx)
    }

    pub(crate) fn require_element(self, holds: bool, expected: impl std::fmt::Display) -> Checked {
        ensure!(
            holds,
            "`{}` has elements of type {}, expected {expected}",
            self.name,
            self.element().display(self.ctx)
        );
        Ok(())
    }

    pub(crate) fn same_element(self, other: Self) -> Checked {
        self.element_like(other, self.element() == other.element())
    }

    /// A chip holds the elements of both in one number format, as it does `i32` and `i64`.
    pub(crate) fn same_data_type(self, other: Self) -> Checked {
        let format = |tensor: Self| DataType::of(self.ctx, tensor.element());
        self.element_like(other, format(self) == format(other))
    }

    fn element_like(self, other: Self, holds: bool) -> Checked {
        self.require_element(holds, format_args!("{}, like `{}`", other.element().display(self.ctx), other.name))
    }

    /// A tile counts as a float: that is how a tensor of block floats is typed.
    pub(crate) fn holds_floats(self) -> Checked {
        let element = self.element();
        self.require_element(element.is::<FloatType>(self.ctx) || element.is::<TileType>(self.ctx), "floats")
    }

    pub(crate) fn holds_integers(self) -> Checked {
        self.require_element(self.element().is::<IntegerType>(self.ctx), "integers")
    }

    /// Like [`holds_integers`](Self::holds_integers), but quantized numbers count too.
    pub(crate) fn holds_no_floats(self) -> Checked {
        self.require_element(!self.data_type().is_some_and(DataType::is_float), "integers")
    }

    pub(crate) fn not_empty(self) -> Checked {
        self.element_count()?.non_zero()
    }

    /// Its shape, with `size` in the place of dimension `axis`.
    pub(crate) fn resized(self, axis: usize, size: i64) -> Dims {
        let mut shape = Dims::from_slice(self.shape);
        shape[axis] = size;
        shape
    }

    pub(crate) fn layout(self) -> Checked<TensorLayout<'c>> {
        TensorLayout::of(self.ctx, self.ty).ok_or_else(|| self.lacks_layout())
    }

    /// Its layout, which may not be one of N-dimensional shards.
    pub(crate) fn flat_layout(self) -> Checked<TensorLayout<'c>> {
        self.try_flat_layout().ok_or_else(|| self.lacks_layout())
    }

    pub(crate) fn try_flat_layout(self) -> Option<TensorLayout<'c>> {
        TensorLayout::from_attr(self.ctx, self.ty.encoding(self.ctx)?.cast::<TtnnLayoutAttr>(self.ctx)?)
    }

    #[cold]
    fn lacks_layout(self) -> Diagnostic {
        let found = self.ty.encoding(self.ctx).map(|encoding| format!("the encoding {}", encoding.display(self.ctx)));
        let found = found.as_deref().unwrap_or("no encoding");
        Diagnostic::error(format!("the type of `{}` has {found}, expected a #ttnn.ttnn_layout", self.name))
    }

    pub(crate) fn on_device(self) -> Checked {
        match self.layout()?.buffer_type {
            BufferType::SystemMemory => bail!("`{}` is on the host, expected a tensor on the device", self.name),
            _ => Ok(()),
        }
    }
}

impl From<Tensor<'_>> for Type {
    fn from(tensor: Tensor<'_>) -> Self {
        tensor.ty.into()
    }
}

/// The shape that both `left` and `right` are broadcast to, when they are aligned at their last dimensions.
pub(crate) fn broadcast(subject: &str, left: &[i64], right: &[i64]) -> Checked<Dims> {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut shape = Dims::from_slice(long);
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        *size = match (*size, other) {
            (1, size) | (size, 1) | (DYNAMIC, size @ 2..) | (size @ 2.., DYNAMIC) => size,
            (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
            (size, other) if size == other => size,
            _ => bail!(
                "{subject} are {} and {}, expected sizes that are equal or 1",
                Size::list(left),
                Size::list(right)
            ),
        };
    }
    Ok(shape)
}

/// Each of `tensors` has this rank.
pub(crate) fn have_rank(rank: i64, tensors: &[Tensor<'_>]) -> Checked {
    each(tensors, |tensor| tensor.rank().equals(rank))
}

impl<'c> IntoField<'c> for TypedValue<RankedTensorType> {
    type Field = Tensor<'c>;

    fn into_field(self, ctx: &'c Context, name: &'static str) -> Tensor<'c> {
        Tensor::new(ctx, name, self.ty(ctx))
    }
}

/// For the operand types that a shape rule is given, which fit the op's table.
impl<'c> IntoField<'c> for Type {
    type Field = Tensor<'c>;

    fn into_field(self, ctx: &'c Context, name: &'static str) -> Tensor<'c> {
        Tensor::new(ctx, name, self.cast(ctx).expect("the field is declared as a ranked tensor"))
    }
}

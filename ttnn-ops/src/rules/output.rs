//! What a shape rule says of each result.

use smallvec::{SmallVec, smallvec};
use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Type, bail, ensure};

use super::{Fit, shape_of};
use crate::check::{Checked, Dims, Size, Tensor};
use crate::ttcore::DataType;
use crate::ttnn::{TensorLayout, with_shape};

/// The shape of one result, and the element types and tilings that the op can give it.
#[derive(Clone, Debug)]
pub struct Output {
    /// The operand's type that inference starts from.
    source: Option<Type>,
    /// Without it, the shape of `source`.
    shape: Option<Dims>,
    elements: Elements,
    keeps_tiling: bool,
}

#[derive(Clone, Copy, Debug)]
enum Elements {
    /// The op converts to whatever the result's type says.
    Any,
    /// Those of the source.
    Kept,
    /// The source's bits, in another format of their width.
    Reinterpreted,
    /// Indices into this many things.
    Indices(i64),
    /// What an attribute of this name asks for.
    Named(&'static str, DataType),
}

impl Output {
    /// A result of this shape, whose element type and layout are the program's choice. It cannot be inferred.
    pub fn new(shape: &[i64]) -> Self {
        Self { source: None, shape: Some(shape.into()), elements: Elements::Any, keeps_tiling: false }
    }

    /// A result that is inferred to have the type `operand`. A program may choose another element type or layout.
    pub fn like(operand: impl Into<Type>) -> Self {
        Self { source: Some(operand.into()), shape: None, elements: Elements::Any, keeps_tiling: false }
    }

    /// Like [`like`](Self::like), for an op that only moves elements, and so keeps their type and their tiling.
    pub fn moved(operand: impl Into<Type>) -> Self {
        Self { elements: Elements::Kept, keeps_tiling: true, ..Self::like(operand) }
    }

    /// A result of this shape, whose element type must tell `count` positions apart. It cannot be inferred.
    pub fn indices(shape: &[i64], count: i64) -> Self {
        Self { elements: Elements::Indices(count), ..Self::new(shape) }
    }

    /// The same with another shape. A size of [`DYNAMIC`](ttnn_ir::builtin::DYNAMIC) fits any.
    #[must_use]
    pub fn with_shape(self, shape: &[i64]) -> Self {
        Self { shape: Some(shape.into()), ..self }
    }

    /// `operand` in any element type, but with its tiling.
    pub(crate) fn converted(operand: impl Into<Type>) -> Self {
        Self { elements: Elements::Any, ..Self::moved(operand) }
    }

    /// The bits of `operand` as another element type.
    pub(crate) fn reinterpreted(operand: impl Into<Type>) -> Self {
        Self { elements: Elements::Reinterpreted, ..Self::moved(operand) }
    }

    /// The same in the number format that the attribute `name` asks for, if it does.
    pub(crate) fn with_data_type(self, name: &'static str, asked: Option<DataType>) -> Self {
        Self { elements: asked.map_or(self.elements, |asked| Elements::Named(name, asked)), ..self }
    }

    pub(super) fn shape<'a>(&'a self, ctx: &'a Context) -> &'a [i64] {
        match (&self.shape, self.source) {
            (Some(shape), _) => shape,
            (None, Some(source)) => shape_of(ctx, source),
            (None, None) => &[],
        }
    }

    fn source(&self, ctx: &Context) -> Option<RankedTensorType> {
        self.source?.cast(ctx)
    }

    pub(super) fn infer(&self, ctx: &Context) -> Checked<Type> {
        let Some(source) = self.source(ctx) else { bail!("has a result whose type does not follow from its operands") };
        Ok(with_shape(ctx, source, self.shape(ctx)).into())
    }

    pub(super) fn check_shape(&self, result: Tensor<'_>, fit: Fit) -> Checked {
        let computed = self.shape(result.ctx);
        ensure!(
            fit.allows(result.shape, computed),
            "`{}` has shape {}, expected {}{}",
            result.name,
            Size::list(result.shape),
            Size::list(computed),
            fit.leeway()
        );
        Ok(())
    }

    pub(super) fn check_elements(&self, result: Tensor<'_>) -> Checked {
        let Tensor { ctx, name, .. } = result;
        let Some(found) = result.data_type() else { return Ok(()) };
        let source = self.source(ctx).and_then(|source| Tensor::new(ctx, "input", source).data_type());
        match (self.elements, source) {
            (Elements::Kept, Some(source)) => {
                ensure!(found == source, "`{name}` holds {found}, expected {source}: the op cannot convert its input");
            }
            (Elements::Reinterpreted, Some(source)) => {
                let is_possible = plain_width(found).is_some() && plain_width(found) == plain_width(source);
                ensure!(is_possible, "`{name}` holds {found}, but the bits of {source} cannot be read as that");
            }
            (Elements::Indices(count), _) => {
                ensure!(
                    count <= 1 << exact_bits(found),
                    "`{name}` holds {found}, which cannot tell {count} positions apart"
                );
            }
            (Elements::Named(attribute, asked), _) => {
                ensure!(found == asked, "`{name}` holds {found}, expected {asked} (`{attribute}`)");
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn check_tiling(&self, result: Tensor<'_>) -> Checked {
        let Tensor { ctx, name, .. } = result;
        if !self.keeps_tiling {
            return Ok(());
        }
        let Some(from) = self.source(ctx).and_then(|source| TensorLayout::of(ctx, source)) else { return Ok(()) };
        let Some(to) = TensorLayout::of(ctx, result.ty) else { return Ok(()) };
        // Block floats exist only in tiles, so a conversion to them has to make tiles.
        if to.data_type.is_some_and(DataType::is_block_float) {
            return Ok(());
        }
        let [from, to] = [from, to].map(|layout| layout.layout());
        ensure!(
            to == from,
            "`{name}` has the layout {to}, expected {from} like the input; 'ttnn.to_layout' changes it"
        );
        Ok(())
    }
}

/// The bits of an element, if it has bits of its own and all their patterns are values.
fn plain_width(format: DataType) -> Option<u32> {
    match format {
        DataType::F32 | DataType::U32 | DataType::Si32 => Some(32),
        DataType::F16 | DataType::Bf16 | DataType::U16 => Some(16),
        DataType::U8 => Some(8),
        _ => None,
    }
}

/// Every whole number below 2 to this power is exact in `format`.
fn exact_bits(format: DataType) -> u32 {
    match format {
        DataType::I1 | DataType::BfpF2 | DataType::BfpBf2 => 1,
        DataType::BfpF4 | DataType::BfpBf4 => 3,
        DataType::BfpF8 | DataType::BfpBf8 => 7,
        DataType::U8 | DataType::Bf16 => 8,
        DataType::F16 => 11,
        DataType::U16 => 16,
        DataType::F32 => 24,
        DataType::Si32 => 31,
        DataType::U32 => 32,
    }
}

/// An [`Output`] for each result. It is made from one, from an array or an iterator of them, or from `()`.
#[derive(Clone, Debug, Default)]
pub struct Shapes(pub(super) SmallVec<[Output; 1]>);

impl From<()> for Shapes {
    fn from((): ()) -> Self {
        Self::default()
    }
}

impl From<Output> for Shapes {
    fn from(only: Output) -> Self {
        Self(smallvec![only])
    }
}

impl<const N: usize> From<[Output; N]> for Shapes {
    fn from(outputs: [Output; N]) -> Self {
        outputs.into_iter().collect()
    }
}

impl FromIterator<Output> for Shapes {
    fn from_iter<I: IntoIterator<Item = Output>>(outputs: I) -> Self {
        Self(outputs.into_iter().collect())
    }
}

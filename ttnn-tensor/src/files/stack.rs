//! Tensors that a file holds as one.

use crate::error::{Result, bail, ensure};
use crate::tensor::{DType, Shape, Tensor};

/// One tensor, or several along a new first axis, such as those of all chips. They are never copied into one.
#[derive(Clone, Debug)]
pub struct Stack {
    entries: Vec<Tensor>,
    shape: Shape,
}

impl Stack {
    /// `entries`, which have one shape and type, along a new first axis.
    pub fn new(entries: Vec<Tensor>) -> Result<Self> {
        let Some(first) = entries.first() else { bail!("there is no tensor to stack") };
        let is_like_first = |entry: &Tensor| entry.shape() == first.shape() && entry.dtype() == first.dtype();
        ensure!(entries.iter().all(is_like_first), "only tensors of one shape and type can be stacked");
        let mut shape = Shape::from_slice(first.shape());
        shape.insert(0, entries.len());
        Ok(Self { entries, shape })
    }

    /// The tensors in it.
    pub fn entries(&self) -> &[Tensor] {
        &self.entries
    }

    /// The extents of the whole.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.entries[0].dtype()
    }

    /// A copy of the whole as one tensor. Block floats that are stacked become f32.
    pub fn to_tensor(&self) -> Result<Tensor> {
        if let [only] = &self.entries[..] {
            return only.reshape(&self.shape);
        }
        let mut whole = Tensor::for_overwrite(self.dtype().before_encoding(), &self.shape)?;
        let dtype = whole.dtype();
        let mut rest = whole.bytes_mut()?;
        for entry in &self.entries {
            let entry = entry.cast(dtype)?;
            let (part, after) = rest.split_at_mut(entry.bytes().len());
            part.copy_from_slice(entry.bytes());
            rest = after;
        }
        Ok(whole)
    }

    /// Writes the elements as `dtype`, in row-major order.
    pub(super) fn write(&self, dtype: DType, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        for entry in &self.entries {
            out.write_all(entry.cast(dtype).map_err(std::io::Error::other)?.bytes())?;
        }
        Ok(())
    }
}

/// That tensor alone, with no new axis.
impl From<Tensor> for Stack {
    fn from(tensor: Tensor) -> Self {
        Self { shape: Shape::from_slice(tensor.shape()), entries: vec![tensor] }
    }
}

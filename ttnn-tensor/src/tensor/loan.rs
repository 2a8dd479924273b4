//! Tensors that read someone else's memory in place, for as long as its owner leaves it alone.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Buffer, DType, Tensor};
use crate::error::Result;

/// Memory that its owner, such as a NumPy array, does not change until the loan [ends](Loan::end).
///
/// Tensors read it in place, and never write it.
///
/// ```
/// use ttnn_tensor::tensor::{DType, Loan};
///
/// let loan = Loan::new(vec![1u8, 2, 3]);
/// let tensor = loan.tensor(DType::U8, &[3])?;
/// loan.end()?;
/// assert_eq!(tensor.to_f32_vec()?, [1.0, 2.0, 3.0]);
/// # Ok::<(), ttnn_tensor::Error>(())
/// ```
#[must_use = "tensors read the owner's memory until `end` is called"]
pub struct Loan(Arc<Lent>);

struct Lent {
    owner: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// Stands in for the owner's bytes once the loan has ended.
    copy: OnceLock<Buffer>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        match self.copy.get() {
            Some(copy) => copy.bytes(),
            None => (*self.owner).as_ref(),
        }
    }
}

impl Loan {
    /// Starts to borrow the bytes of `owner`.
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Lent { owner: Box::new(owner), copy: OnceLock::new() }))
    }

    /// The tensor that the bytes hold. They are copied only if they are not aligned for `dtype`.
    pub fn tensor(&self, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        let len = (*self.0).as_ref().len();
        Tensor::viewing(dtype, shape, Buffer::lent(self.0.clone(), len))
    }

    /// Lets the owner change its bytes again. If a tensor still reads them, it reads a copy from now on.
    pub fn end(self) -> Result<()> {
        if Arc::strong_count(&self.0) > 1 {
            _ = self.0.copy.set(Buffer::copy_of((*self.0).as_ref())?);
        }
        Ok(())
    }
}

impl fmt::Debug for Loan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loan({})", (*self.0).as_ref().len())
    }
}

impl Tensor {
    /// Whether its data comes from a [`Loan`].
    pub fn is_lent(&self) -> bool {
        self.buffer.is_lent()
    }

    /// The same values, in a form that keeps no [`Loan`]'s owner alive. Only lent data is copied.
    pub fn unlent(&self) -> Result<Self> {
        if self.is_lent() { Self::from_bytes(self.dtype, &self.shape, self.bytes()) } else { Ok(self.clone()) }
    }
}

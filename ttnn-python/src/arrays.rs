//! Tensors to and from NumPy arrays, in place. `ttnn_emu._arrays` makes such arrays of all else.

use std::ffi::OsString;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use ttnn_runtime::{DType, Inputs, Loan, Result, Tensor, TensorFile};

/// Each type with its name in NumPy or `ml_dtypes`, and the type that its words have in the array interface.
const TYPES: [(DType, &str, &str); 13] = [
    (DType::F32, "float32", "<f4"),
    (DType::Bf16, "bfloat16", "<u2"),
    (DType::F16, "float16", "<f2"),
    (DType::F64, "float64", "<f8"),
    (DType::I8, "int8", "|i1"),
    (DType::I16, "int16", "<i2"),
    (DType::I32, "int32", "<i4"),
    (DType::I64, "int64", "<i8"),
    (DType::U8, "uint8", "|u1"),
    (DType::U16, "uint16", "<u2"),
    (DType::U32, "uint32", "<u4"),
    (DType::U64, "uint64", "<u8"),
    (DType::Bool, "bool", "|b1"),
];

/// The name and the interface type of what stands for `dtype` in Python. bf16 holds each value of a block float.
fn in_python(dtype: DType) -> (DType, &'static str, &'static str) {
    let dtype = if dtype.is_block_float() { DType::Bf16 } else { dtype };
    TYPES.into_iter().find(|entry| entry.0 == dtype).expect("each other type is listed")
}

pub(crate) fn names() -> Vec<&'static str> {
    TYPES.iter().map(|entry| entry.1).collect()
}

pub(crate) fn name_of(dtype: DType) -> &'static str {
    in_python(dtype).1
}

/// A tensor that `numpy.asarray` takes without a copy.
#[pyclass(frozen, module = "ttnn_emu._core")]
pub(crate) struct Array {
    tensor: Tensor,
    address: usize,
    is_read_only: bool,
}

impl Array {
    /// One that Python may change. The data is copied only if something else reads it too.
    pub(crate) fn writable(tensor: Tensor) -> Result<Self> {
        let mut own = tensor.cast(in_python(tensor.dtype()).0)?;
        drop(tensor);
        let address = own.bytes_mut()?.as_mut_ptr().expose_provenance();
        Ok(Self { tensor: own, address, is_read_only: false })
    }

    pub(crate) fn read_only(tensor: &Tensor) -> Result<Self> {
        let tensor = tensor.cast(in_python(tensor.dtype()).0)?;
        Ok(Self { address: tensor.bytes().as_ptr().expose_provenance(), tensor, is_read_only: true })
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn dtype(&self) -> &'static str {
        name_of(self.tensor.dtype())
    }

    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", PyTuple::new(py, self.tensor.shape())?)?;
        interface.set_item("typestr", in_python(self.tensor.dtype()).2)?;
        interface.set_item("data", (self.address, self.is_read_only))?;
        Ok(interface)
    }
}

/// The memory of a contiguous NumPy array.
struct ArrayBytes {
    _array: Py<PyAny>,
    address: usize,
    len: usize,
}

impl AsRef<[u8]> for ArrayBytes {
    // The stable ABI has no buffer protocol before Python 3.11, and neither PyO3 nor the `numpy` crate lends a slice
    // that outlives the GIL.
    #[expect(unsafe_code)]
    fn as_ref(&self) -> &[u8] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: NumPy itself gave the address and the length of a contiguous array. It neither frees nor moves the
        // data of an array that is referred to, and PyTorch pins a storage that it has shown to NumPy. That no other
        // thread writes meanwhile is the caller's duty, as with each function of NumPy that releases the GIL.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.len) }
    }
}

/// An array from Python: `ttnn_emu._arrays.Words`.
pub(crate) struct Words {
    bytes: ArrayBytes,
    dtype: DType,
    shape: Vec<usize>,
}

impl<'py> FromPyObject<'_, 'py> for Words {
    type Error = PyErr;

    fn extract(words: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (array, name): (Bound<'py, PyAny>, String) = words.extract()?;
        let Some((dtype, ..)) = TYPES.into_iter().find(|entry| entry.1 == name) else {
            return Err(PyTypeError::new_err(format!("elements of type {name} are not supported")));
        };
        let shape = array.getattr("shape")?.extract()?;
        // This gives a plain `ndarray`, whose attributes no subclass has changed.
        let array = words.py().import("numpy")?.call_method1("ascontiguousarray", (array,))?;
        let address = array.getattr("__array_interface__")?.get_item("data")?.get_item(0)?.extract()?;
        let len = array.getattr("nbytes")?.extract()?;
        Ok(Self { bytes: ArrayBytes { _array: array.unbind(), address, len }, dtype, shape })
    }
}

impl Words {
    pub(crate) fn copy(&self) -> Result<Tensor> {
        Tensor::from_bytes(self.dtype, &self.shape, self.bytes.as_ref())
    }
}

/// The arrays that one call reads in place.
#[derive(Default)]
pub(crate) struct Loans(Vec<Loan>);

impl Loans {
    /// Once this returns, no tensor reads an array that `work` has borrowed.
    pub(crate) fn during<T>(work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut loans = Self::default();
        let mut outcome = work(&mut loans);
        for loan in loans.0 {
            if let Err(error) = loan.end() {
                outcome = Err(error);
            }
        }
        outcome
    }

    pub(crate) fn borrow(&mut self, words: Words) -> Result<Tensor> {
        let loan = Loan::new(words.bytes);
        let tensor = loan.tensor(words.dtype, &words.shape)?;
        self.0.push(loan);
        Ok(tensor)
    }
}

/// What a call was given: `ttnn_emu._arrays.Given`.
#[derive(FromPyObject)]
pub(crate) struct Given {
    paths: Vec<OsString>,
    mappings: Vec<Vec<(String, Words)>>,
    positional: Vec<Words>,
    seed_rest: bool,
}

impl Given {
    /// Calls `work` with these inputs, which read their arrays in place.
    pub(crate) fn lend<T>(self, work: impl FnOnce(&Inputs) -> Result<T>) -> Result<T> {
        Loans::during(|loans| {
            let mut inputs = Inputs::open(&self.paths)?.seed_rest(self.seed_rest);
            for mapping in self.mappings {
                let mut tensors = Vec::new();
                for (name, words) in mapping {
                    tensors.push((name, loans.borrow(words)?));
                }
                inputs = inputs.with(TensorFile::in_memory("the mapping", tensors));
            }
            let positional = self.positional.into_iter().map(|words| loans.borrow(words)).collect::<Result<_>>()?;
            work(&inputs.by_position(positional))
        })
    }
}

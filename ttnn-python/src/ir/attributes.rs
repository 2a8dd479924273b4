//! Attributes, types and locations. Those of two programs are equal if their texts are.

use std::hash::{Hash, Hasher};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use ttnn_ir::builtin::{
    ArrayAttr, BoolAttr, DYNAMIC, DenseBoolArrayAttr, DenseElementsAttr, DenseF32ArrayAttr, DenseF64ArrayAttr,
    DenseI8ArrayAttr, DenseI16ArrayAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, DictionaryAttr, FlatSymbolRefAttr,
    FloatAttr, IntegerAttr, IntegerType, RankedTensorType, ShapedType, Signedness, StringAttr, TypeAttr, UnitAttr,
};
use ttnn_ir::{AttrHandle, Context};

use super::Owner;

/// An attribute. `str` gives its text.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
pub(crate) struct Attribute {
    owner: Owner,
    attr: ttnn_ir::Attribute,
}

/// A type. `str` gives its text.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
pub(crate) struct Type {
    owner: Owner,
    ty: ttnn_ir::Type,
}

/// Where an op or a value comes from. `str` gives its text.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
pub(crate) struct Location {
    owner: Owner,
    location: ttnn_ir::Location,
}

/// Trait impls cannot be written by a function.
macro_rules! equal_by_text {
    ($($class:ty),*) => {$(
        impl PartialEq for $class {
            fn eq(&self, other: &Self) -> bool {
                self.__str__() == other.__str__()
            }
        }

        impl Hash for $class {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.__str__().hash(state);
            }
        }
    )*};
}

equal_by_text!(Attribute, Type, Location);

impl Owner {
    pub(super) fn attribute(&self, attr: ttnn_ir::Attribute) -> Attribute {
        Attribute { owner: self.clone(), attr }
    }

    pub(super) fn ty(&self, ty: ttnn_ir::Type) -> Type {
        Type { owner: self.clone(), ty }
    }

    pub(super) fn location(&self, location: ttnn_ir::Location) -> Location {
        Location { owner: self.clone(), location }
    }
}

#[pymethods]
impl Attribute {
    /// It as a bool, int, float, str, list, dict, `Type` or read-only NumPy array. Any other attribute is its text.
    #[getter]
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let ctx = self.owner.ctx();
        let attr = self.attr;
        if let Some(array) = attr.cast::<ArrayAttr>(ctx) {
            let values = array.value(ctx).iter().map(|&element| self.owner.attribute(element).value(py));
            return values.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py);
        }
        if let Some(dictionary) = attr.cast::<DictionaryAttr>(ctx) {
            let values = PyDict::new(py);
            for entry in dictionary.value(ctx) {
                values.set_item(entry.name.value(ctx), self.owner.attribute(entry.value).value(py)?)?;
            }
            return Ok(values.into_any());
        }
        if let Some(ty) = attr.cast::<TypeAttr>(ctx) {
            return self.owner.ty(ty.value(ctx)).into_bound_py_any(py);
        }
        let plain = scalar(py, ctx, attr).or_else(|| dense_array(py, ctx, attr)).or_else(|| elements(py, ctx, attr));
        plain.unwrap_or_else(|| self.__str__().into_bound_py_any(py))
    }

    /// Its type, if it has one.
    #[getter]
    fn r#type(&self) -> Option<Type> {
        self.attr.ty(self.owner.ctx()).map(|ty| self.owner.ty(ty))
    }

    fn __str__(&self) -> String {
        self.attr.display(self.owner.ctx()).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Attribute {}>", self.__str__())
    }
}

type Converted<'py> = Option<PyResult<Bound<'py, PyAny>>>;

fn scalar<'py>(py: Python<'py>, ctx: &Context, attr: ttnn_ir::Attribute) -> Converted<'py> {
    Some(if attr.is::<UnitAttr>(ctx) {
        true.into_bound_py_any(py)
    } else if let Some(flag) = attr.cast::<BoolAttr>(ctx) {
        flag.value(ctx).into_bound_py_any(py)
    } else if let Some(number) = attr.cast::<IntegerAttr>(ctx) {
        integer(py, ctx, number)
    } else if let Some(number) = attr.cast::<FloatAttr>(ctx) {
        number.to_f64(ctx).into_bound_py_any(py)
    } else if let Some(symbol) = attr.cast::<FlatSymbolRefAttr>(ctx) {
        symbol.name(ctx).value(ctx).into_bound_py_any(py)
    } else {
        String::from_utf8_lossy(attr.cast::<StringAttr>(ctx)?.bytes(ctx)).into_bound_py_any(py)
    })
}

/// An integer of any width.
fn integer<'py>(py: Python<'py>, ctx: &Context, number: IntegerAttr) -> PyResult<Bound<'py, PyAny>> {
    let ty = number.ty(ctx).cast::<IntegerType>(ctx);
    let width = ty.map_or(64, |ty| ty.width(ctx));
    let bytes: Vec<u8> = number.words(ctx).iter().flat_map(|word| word.to_le_bytes()).collect();
    let one = 1.into_bound_py_any(py)?;
    let modulus = one.lshift(width)?;
    let bits = one.call_method1("from_bytes", (PyBytes::new(py, &bytes), "little"))?.rem(&modulus)?;
    let is_signed = ty.is_none_or(|ty| ty.signedness(ctx) != Signedness::Unsigned);
    if is_signed && bits.mul(2)?.ge(&modulus)? { bits.sub(modulus) } else { Ok(bits) }
}

fn dense_array<'py>(py: Python<'py>, ctx: &Context, attr: ttnn_ir::Attribute) -> Converted<'py> {
    Some(if let Some(array) = attr.cast::<DenseBoolArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else if let Some(array) = attr.cast::<DenseI8ArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else if let Some(array) = attr.cast::<DenseI16ArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else if let Some(array) = attr.cast::<DenseI32ArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else if let Some(array) = attr.cast::<DenseI64ArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else if let Some(array) = attr.cast::<DenseF32ArrayAttr>(ctx) {
        array.value(ctx).into_bound_py_any(py)
    } else {
        attr.cast::<DenseF64ArrayAttr>(ctx)?.value(ctx).into_bound_py_any(py)
    })
}

/// Dense numbers of up to 64 bits, as an array of 64-bit ones or of bools. A splat is not expanded.
fn elements<'py>(py: Python<'py>, ctx: &Context, attr: ttnn_ir::Attribute) -> Converted<'py> {
    let dense = attr.cast::<DenseElementsAttr>(ctx)?;
    let element = dense.ty(ctx).element_type(ctx);
    if element.bit_width(ctx).is_some_and(|width| width > 64) {
        return None;
    }
    let is_splat = dense.is_splat(ctx) && !dense.shape(ctx).contains(&0);
    let stored = if is_splat { 1 } else { usize::MAX };
    let integer_type = element.cast::<IntegerType>(ctx).map(|ty| (ty.width(ctx), ty.signedness(ctx)));
    let (bytes, dtype): (Vec<u8>, _) = match (dense.floats(ctx), integer_type) {
        (Some(floats), _) => (floats.take(stored).flat_map(f64::to_le_bytes).collect(), "<f8"),
        (None, Some((1, Signedness::Signless))) => {
            (dense.integers(ctx)?.take(stored).map(|bit| u8::from(bit != 0)).collect(), "|b1")
        }
        (None, _) => {
            let dtype = if integer_type == Some((64, Signedness::Unsigned)) { "<u8" } else { "<i8" };
            (dense.integers(ctx)?.take(stored).flat_map(i64::to_le_bytes).collect(), dtype)
        }
    };
    Some(py.import("numpy").and_then(|numpy| {
        let flat = numpy.call_method1("frombuffer", (PyBytes::new(py, &bytes), dtype))?;
        let shape = PyTuple::new(py, dense.shape(ctx))?;
        if is_splat {
            numpy.call_method1("broadcast_to", (flat.get_item(0)?, shape))
        } else {
            flat.call_method1("reshape", (shape,))
        }
    }))
}

#[pymethods]
impl Type {
    /// The extents of a ranked tensor, memref or vector, with `None` for a dynamic one. `None` for other types.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let ctx = self.owner.ctx();
        let Some(shape) = self.ty.cast::<ShapedType>(ctx).and_then(|ty| ty.shape(ctx)) else { return Ok(None) };
        PyTuple::new(py, shape.iter().map(|&extent| (extent != DYNAMIC).then_some(extent))).map(Some)
    }

    /// The type of the elements of a tensor, memref or vector. `None` for other types.
    #[getter]
    fn element_type(&self) -> Option<Type> {
        let ctx = self.owner.ctx();
        Some(self.owner.ty(self.ty.cast::<ShapedType>(ctx)?.element_type(ctx)))
    }

    /// The encoding of a tensor, such as its `#ttnn.ttnn_layout`, if it has one.
    #[getter]
    fn encoding(&self) -> Option<Attribute> {
        let ctx = self.owner.ctx();
        Some(self.owner.attribute(self.ty.cast::<RankedTensorType>(ctx)?.encoding(ctx)?))
    }

    fn __str__(&self) -> String {
        self.ty.display(self.owner.ctx()).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Type {}>", self.__str__())
    }
}

#[pymethods]
impl Location {
    /// The first file that it mentions, if any.
    #[getter]
    fn file(&self) -> Option<&str> {
        self.location.file_position(self.owner.ctx()).map(|(file, _, _)| file)
    }

    /// The line in that file, counted from 1.
    #[getter]
    fn line(&self) -> Option<u32> {
        self.location.file_position(self.owner.ctx()).map(|(_, line, _)| line)
    }

    /// The column in that line, counted from 1.
    #[getter]
    fn column(&self) -> Option<u32> {
        self.location.file_position(self.owner.ctx()).map(|(_, _, column)| column)
    }

    /// The first name that it mentions, such as that of a layer, if any.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.location.name(self.owner.ctx())
    }

    fn __str__(&self) -> String {
        ttnn_ir::Attribute::from(self.location).display(self.owner.ctx()).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Location {}>", self.__str__())
    }
}

//! MLIR's builtin dialect.

mod affine;
mod attributes;
mod collections;
pub(crate) mod dense_values;
pub(crate) mod elements;
pub(crate) mod float_kind;
mod handle;
pub(crate) mod location;
pub(crate) mod numbers;
mod ops;
pub(crate) mod resource;
mod shaped;
pub(crate) mod storage;
mod strings;
mod types;
pub(crate) mod validate;
pub(crate) mod verbatim;

pub use affine::{AffineBinary, AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};
pub use attributes::{
    AffineMapAttr, DistinctAttr, FunctionTypeAttr, IntegerSetAttr, OpaqueAttr, StridedLayoutAttr, TypeAttr, UnitAttr,
};
pub use collections::{
    ArrayAttr, DenseArrayAttr, DenseBoolArrayAttr, DenseF32ArrayAttr, DenseF64ArrayAttr, DenseI8ArrayAttr,
    DenseI16ArrayAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, DictionaryAttr, F32ArrayAttr, I32ArrayAttr, I64ArrayAttr,
    NamedAttribute,
};
pub use dense_values::DenseElement;
pub use elements::{
    DenseElementsAttr, DenseIntElementsAttr, DenseResourceElementsAttr, ElementsAttr, I64ElementsAttr,
    SparseElementsAttr,
};
pub use float_kind::FloatKind;
pub(crate) use location::Location;
pub use numbers::{
    BoolAttr, F32Attr, F64Attr, FloatAttr, I8Attr, I16Attr, I32Attr, I64Attr, IndexAttr, IntegerAttr, Si8Attr,
    Si16Attr, Si32Attr, Si64Attr, Ui8Attr, Ui16Attr, Ui32Attr, Ui64Attr,
};
pub use ops::*;
pub use resource::Resource;
pub use shaped::{
    DYNAMIC, MemRefType, RankedTensorType, ShapedType, UnrankedMemRefType, UnrankedTensorType, VectorType,
};
pub use strings::{FlatSymbolRefAttr, StringAttr, SymbolNameAttr, SymbolRefAttr};
pub use types::{
    ComplexType, FloatType, FunctionType, I1Type, IndexType, IntegerType, NoneType, OpaqueType, Signedness, TupleType,
};
pub use verbatim::*;

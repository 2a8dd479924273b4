//! What an interned attribute or type holds.
//!
//! Match on these to take a value apart, but make one only through its handle: constructors bring values into one
//! canonical form, and some look them up by a borrowed key.

use std::hash::Hash;

use super::{
    AffineMap, DenseElementsAttr, DenseIntElementsAttr, FlatSymbolRefAttr, FloatKind, FloatType, IntegerSet, Location,
    NamedAttribute, Resource, ShapedType, Signedness, StringAttr,
};
use crate::def::DialectValue;
use crate::{Attribute, Context, Type};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum AttrData {
    Unit,
    /// Up to 64 bits wide. The bits above the width are zero.
    Integer {
        ty: Type,
        bits: u64,
    },
    /// Wider than 64 bits: least significant word first, with no zero word on top except for zero itself.
    WideInteger {
        ty: Type,
        words: Box<[u64]>,
    },
    /// The encoding, low word first.
    Float {
        ty: FloatType,
        bits: [u64; 2],
    },
    /// UTF-8 and without a type.
    String(Box<str>),
    UnusualString(Box<UnusualString>),
    Type(Type),
    Array(Box<[Attribute]>),
    /// Sorted by the bytes of the names, which are distinct.
    Dictionary(Box<[NamedAttribute]>),
    SymbolRef {
        root: StringAttr,
        nested: Box<[FlatSymbolRefAttr]>,
    },
    AffineMap(Box<AffineMap>),
    IntegerSet(Box<IntegerSet>),
    StridedLayout {
        offset: i64,
        strides: Box<[i64]>,
    },
    /// Each element takes whole bytes, an `i1` included.
    DenseArray {
        element: Type,
        data: Box<AlignedBytes>,
    },
    /// See [`DenseElementsAttr::from_raw`] for the layout.
    DenseElements {
        ty: ShapedType,
        splat: bool,
        data: Box<AlignedBytes>,
    },
    /// A splat holds one string.
    DenseStrings {
        ty: ShapedType,
        strings: Box<[Box<[u8]>]>,
    },
    DenseResource {
        ty: ShapedType,
        resource: Resource,
    },
    Sparse {
        ty: ShapedType,
        indices: DenseIntElementsAttr,
        values: DenseElementsAttr,
    },
    Distinct {
        serial: u64,
        referenced: Attribute,
    },
    /// `#dialect<body>`, or `#dialect.body`, of a dialect that is not registered.
    Opaque {
        dialect: StringAttr,
        body: Box<str>,
        ty: Option<Type>,
    },
    UnknownLoc,
    FileLoc(FileRange),
    NameLoc {
        name: StringAttr,
        child: Location,
    },
    CallSiteLoc {
        callee: Location,
        caller: Location,
    },
    FusedLoc {
        locations: Box<[Location]>,
        metadata: Option<Attribute>,
    },
    Dialect(DialectValue),
}

/// A string that has a type or is not UTF-8.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnusualString {
    pub(crate) bytes: Box<[u8]>,
    /// `bytes`, with U+FFFD for what is not UTF-8.
    pub(crate) text: Box<str>,
    pub(crate) ty: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileRange {
    pub(crate) file: StringAttr,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) end_line: u32,
    pub(crate) end_column: u32,
    /// How many of the four numbers were given. MLIR tells `"f":1:2` from `"f":1:2 to :2` by it.
    pub(crate) given: u8,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeData {
    Integer {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tuple(Box<[Type]>),
    Function {
        inputs: Box<[Type]>,
        results: Box<[Type]>,
    },
    RankedTensor {
        shape: Box<[i64]>,
        element: Type,
        encoding: Option<Attribute>,
    },
    UnrankedTensor {
        element: Type,
    },
    /// The identity map is `layout: None`, and the integer zero is `memory_space: None`.
    MemRef {
        shape: Box<[i64]>,
        element: Type,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    },
    UnrankedMemRef {
        element: Type,
        memory_space: Option<Attribute>,
    },
    /// `scalable` has one flag for each dimension.
    Vector {
        shape: Box<[i64]>,
        element: Type,
        scalable: Box<[bool]>,
    },
    /// `!dialect<body>`, or `!dialect.body`, of a dialect that is not registered.
    Opaque {
        dialect: StringAttr,
        body: Box<str>,
    },
    Dialect(DialectValue),
}

/// Bytes that can be viewed as a slice of any primitive number.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct AlignedBytes {
    words: Box<[u64]>,
    len: usize,
}

impl AlignedBytes {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut words = vec![0u64; bytes.len().div_ceil(8)].into_boxed_slice();
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, len: bytes.len() }
    }
}

impl std::ops::Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

/// Interns by a borrowed key, so that finding an existing attribute allocates nothing.
pub(super) fn intern_borrowed<K: Hash + Copy>(
    ctx: &Context,
    key: K,
    same: impl Fn(&AttrData) -> bool,
    make: impl FnOnce() -> AttrData,
) -> Attribute {
    Attribute::from_index(ctx.attributes.intern_by(key, |_, stored| same(stored), |_| make()))
}

#[test]
fn attributes_stay_small() {
    // A debug build adds a stamp to each handle.
    assert!(size_of::<AttrData>() <= if cfg!(debug_assertions) { 40 } else { 32 });
}

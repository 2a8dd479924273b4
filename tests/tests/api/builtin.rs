//! The builtin dialect.

use ttnn_ir::builtin::*;
use ttnn_ir::*;

#[rustfmt::skip]
fn signatures() {
    let _: fn(&AffineBinary) -> AffineOp = AffineBinary::op;
    let _: fn(&AffineBinary) -> &AffineExpr = AffineBinary::lhs;
    let _: fn(&AffineBinary) -> &AffineExpr = AffineBinary::rhs;

    let _: fn(AffineExpr, AffineExpr) -> AffineExpr = AffineExpr::floor_div;
    let _: fn(AffineExpr, AffineExpr) -> AffineExpr = AffineExpr::ceil_div;
    let _: fn(&AffineExpr) -> Option<i64> = AffineExpr::as_constant;
    let _: fn(&AffineExpr, &[i64], &[i64]) -> Option<i64> = AffineExpr::evaluate;
    let _: fn(AffineOp, AffineExpr, AffineExpr) -> AffineExpr = AffineExpr::binary;

    let _: fn(u32, u32, Vec<AffineExpr>) -> AffineMap = AffineMap::new;
    let _: fn(u32) -> AffineMap = AffineMap::identity;
    let _: fn(&AffineMap) -> u32 = AffineMap::num_dims;
    let _: fn(&AffineMap) -> u32 = AffineMap::num_symbols;
    let _: fn(&AffineMap) -> &[AffineExpr] = AffineMap::results;
    let _: fn(&AffineMap) -> bool = AffineMap::is_empty;
    let _: fn(&AffineMap) -> bool = AffineMap::is_identity;
    let _: fn(&AffineMap, &[i64], &[i64]) -> Option<Vec<i64>> = AffineMap::evaluate;

    let _: fn(Attribute, &Context) -> Option<Type> = Attribute::ty;

    let _: fn(&Context, Type) -> ComplexType = ComplexType::new;
    let _: fn(ComplexType, &Context) -> Type = ComplexType::element_type;

    let _: fn(&Context, Type, &[u8]) -> Option<DenseArrayAttr> = DenseArrayAttr::from_raw;
    let _: fn(DenseArrayAttr, &Context) -> Type = DenseArrayAttr::element_type;
    let _: fn(DenseArrayAttr, &Context) -> &[u8] = DenseArrayAttr::raw;
    let _: fn(DenseArrayAttr, &Context) -> usize = DenseArrayAttr::element_count;

    let _: fn(&Context, ShapedType, &[u8]) -> Option<DenseElementsAttr> = DenseElementsAttr::from_raw;
    let _: fn(&Context, ShapedType, &[Vec<u8>]) -> Option<DenseElementsAttr> = DenseElementsAttr::from_strings;
    let _: fn(DenseElementsAttr, &Context) -> bool = DenseElementsAttr::is_splat;
    let _: fn(DenseElementsAttr, &Context) -> &[u8] = DenseElementsAttr::raw;
    let _: fn(DenseElementsAttr, &Context) -> Option<Vec<i64>> = |a, b| DenseElementsAttr::integers(a, b).map(Iterator::collect);
    let _: fn(DenseElementsAttr, &Context) -> Option<Vec<f64>> = |a, b| DenseElementsAttr::floats(a, b).map(Iterator::collect);

    let _: fn(DenseIntElementsAttr, &Context) -> Vec<i64> = |a, b| DenseIntElementsAttr::values(a, b).collect();

    let _: fn(&Context, ShapedType, Resource) -> DenseResourceElementsAttr = DenseResourceElementsAttr::new;
    let _: fn(DenseResourceElementsAttr, &Context) -> Resource = DenseResourceElementsAttr::resource;

    let _: fn(DictionaryAttr, &Context, &str) -> Option<Attribute> = DictionaryAttr::lookup;

    let _: fn(&Context, Attribute) -> DistinctAttr = DistinctAttr::new;
    let _: fn(DistinctAttr, &Context) -> Attribute = DistinctAttr::referenced;

    let _: fn(&Context, StringAttr) -> FlatSymbolRefAttr = FlatSymbolRefAttr::new;
    let _: fn(FlatSymbolRefAttr, &Context) -> StringAttr = FlatSymbolRefAttr::name;

    let _: fn(&Context, FloatType, f64) -> Option<FloatAttr> = FloatAttr::new;
    let _: fn(&Context, FloatType, u128) -> FloatAttr = FloatAttr::from_bits;
    let _: fn(FloatAttr, &Context) -> FloatType = FloatAttr::ty;
    let _: fn(FloatAttr, &Context) -> u128 = FloatAttr::bits;
    let _: fn(FloatAttr, &Context) -> f64 = FloatAttr::to_f64;

    let _: fn(FloatKind, u128) -> f64 = FloatKind::to_f64;

    let _: fn(&Context, FloatKind) -> FloatType = FloatType::new;
    let _: fn(FloatType, &Context) -> FloatKind = FloatType::kind;
    let _: fn(FloatType, &Context) -> u32 = FloatType::width;

    let _: fn(&Context, &[Type], &[Type]) -> FunctionType = FunctionType::new;
    let _: fn(FunctionType, &Context) -> &[Type] = FunctionType::inputs;
    let _: fn(FunctionType, &Context) -> &[Type] = FunctionType::results;

    let _: fn(&Context) -> I1Type = I1Type::new;

    let _: fn(&Context, &[i64], &[i64]) -> I64ElementsAttr = I64ElementsAttr::new;
    let _: fn(I64ElementsAttr, &Context) -> Vec<i64> = |a, b| I64ElementsAttr::values(a, b).collect();

    let _: fn(&Context) -> IndexType = IndexType::new;

    let _: fn(&Context, Type, i64) -> IntegerAttr = IntegerAttr::new;
    let _: fn(&Context, Type, &[u64]) -> IntegerAttr = IntegerAttr::from_words;
    let _: fn(IntegerAttr, &Context) -> Type = IntegerAttr::ty;
    let _: fn(IntegerAttr, &Context) -> &[u64] = IntegerAttr::words;
    let _: fn(IntegerAttr, &Context) -> i64 = IntegerAttr::to_i64;

    let _: fn(u32, u32, Vec<AffineConstraint>) -> IntegerSet = IntegerSet::new;
    let _: fn(&IntegerSet) -> u32 = IntegerSet::num_dims;
    let _: fn(&IntegerSet) -> u32 = IntegerSet::num_symbols;
    let _: fn(&IntegerSet) -> &[AffineConstraint] = IntegerSet::constraints;

    let _: fn(&Context, u32, Signedness) -> IntegerType = IntegerType::new;
    let _: fn(&Context, u32) -> IntegerType = IntegerType::signless;
    let _: fn(IntegerType, &Context) -> u32 = IntegerType::width;
    let _: fn(IntegerType, &Context) -> Signedness = IntegerType::signedness;

    let _: fn(&Context) -> Location = Location::unknown;
    let _: fn(&Context, StringAttr, u32, u32) -> Location = Location::file_line_column;
    let _: fn(&Context, StringAttr, (u32, u32), (u32, u32)) -> Location = Location::file_range;
    let _: fn(&Context, StringAttr, Location) -> Location = Location::named;
    let _: fn(&Context, Location, Location) -> Location = Location::call_site;
    let _: fn(&Context, &[Location], Option<Attribute>) -> Location = Location::fused;
    let _: fn(Location, &Context) -> bool = Location::is_unknown;
    let _: fn(Location, &Context) -> Option<(&str, u32, u32)> = Location::file_position;
    let _: fn(Location, &Context) -> Option<&str> = Location::name;

    let _: fn(&Context, &[i64], Type, Option<Attribute>, Option<Attribute>) -> MemRefType = MemRefType::new;
    let _: fn(MemRefType, &Context) -> Option<Attribute> = MemRefType::layout;
    let _: fn(MemRefType, &Context) -> Option<Attribute> = MemRefType::memory_space;

    let _: fn(&mut Context, Location) -> ModuleOp = ModuleOp::new;
    let _: fn(ModuleOp, &Context) -> Block = ModuleOp::body;

    let _: fn(&Context, &str, Attribute) -> NamedAttribute = NamedAttribute::new;

    let _: fn(&Context) -> NoneType = NoneType::new;

    let _: fn(&Context, &str, &str, Option<Type>) -> OpaqueAttr = OpaqueAttr::new;
    let _: fn(OpaqueAttr, &Context) -> &str = OpaqueAttr::dialect;
    let _: fn(OpaqueAttr, &Context) -> &str = OpaqueAttr::body;
    let _: fn(OpaqueAttr, &Context) -> Option<Type> = OpaqueAttr::ty;

    let _: fn(&Context, &str, &str) -> OpaqueType = OpaqueType::new;
    let _: fn(OpaqueType, &Context) -> &str = OpaqueType::dialect;
    let _: fn(OpaqueType, &Context) -> &str = OpaqueType::body;

    let _: fn(&Context, &[i64], Type, Option<Attribute>) -> RankedTensorType = RankedTensorType::new;
    let _: fn(RankedTensorType, &Context) -> Option<Attribute> = RankedTensorType::encoding;

    let _: fn(&Context, &str, &[u8], u32) -> Resource = Resource::new;
    let _: fn(Resource, &Context) -> &str = Resource::name;
    let _: fn(Resource, &Context) -> Option<&[u8]> = Resource::bytes;

    let _: fn(ShapedType, &Context) -> Option<&[i64]> = ShapedType::shape;
    let _: fn(ShapedType, &Context) -> Type = ShapedType::element_type;
    let _: fn(ShapedType, &Context) -> Option<u64> = ShapedType::element_count;

    let _: fn(&Context, ShapedType, DenseIntElementsAttr, DenseElementsAttr) -> SparseElementsAttr = SparseElementsAttr::new;
    let _: fn(SparseElementsAttr, &Context) -> DenseIntElementsAttr = SparseElementsAttr::indices;
    let _: fn(SparseElementsAttr, &Context) -> DenseElementsAttr = SparseElementsAttr::values;

    let _: fn(&Context, i64, &[i64]) -> StridedLayoutAttr = StridedLayoutAttr::new;
    let _: fn(StridedLayoutAttr, &Context) -> i64 = StridedLayoutAttr::offset;
    let _: fn(StridedLayoutAttr, &Context) -> &[i64] = StridedLayoutAttr::strides;

    let _: fn(&Context, &[u8], Option<Type>) -> StringAttr = StringAttr::from_bytes;
    let _: fn(StringAttr, &Context) -> &[u8] = StringAttr::bytes;
    let _: fn(StringAttr, &Context) -> Option<Type> = StringAttr::ty;

    let _: fn(&Context, StringAttr, &[FlatSymbolRefAttr]) -> SymbolRefAttr = SymbolRefAttr::new;
    let _: fn(SymbolRefAttr, &Context) -> StringAttr = SymbolRefAttr::root;
    let _: fn(SymbolRefAttr, &Context) -> &[FlatSymbolRefAttr] = SymbolRefAttr::nested;
    let _: fn(SymbolRefAttr, &Context) -> StringAttr = SymbolRefAttr::leaf;

    let _: fn(&Context, &[Type]) -> TupleType = TupleType::new;
    let _: fn(TupleType, &Context) -> &[Type] = TupleType::types;

    let _: fn(Type, &Context) -> Option<u32> = Type::bit_width;

    let _: fn(&Context, Type, Option<Attribute>) -> UnrankedMemRefType = UnrankedMemRefType::new;
    let _: fn(UnrankedMemRefType, &Context) -> Option<Attribute> = UnrankedMemRefType::memory_space;

    let _: fn(&Context, Type) -> UnrankedTensorType = UnrankedTensorType::new;

    let _: fn(&Context, &[i64], Type, &[bool]) -> VectorType = VectorType::new;
    let _: fn(VectorType, &Context) -> &[bool] = VectorType::scalable_dims;
}

//! What the type of a value tells the runtime.

mod derived;
mod geometry;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ttnn_ir::builtin::{FloatKind, FloatType, IndexType, IntegerType, RankedTensorType, Signedness};
use ttnn_ir::quant::UniformQuantizedType;
use ttnn_ir::{Context, Type};
use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{BufferType, TensorLayout, TraceIdAttr};

use crate::error::{Result, bail};
use crate::target::memory::{Footprint, MemoryKind, Paging, Width};
use crate::target::{Chip, ShardKind, Sharding};
use ttnn_tensor::tensor::{DType, Dims, Shape, element_count};

/// The shape, element type and layout that the IR gives a value on each chip. Cloning is cheap.
///
/// A value that is no tensor, such as the device, counts as a host tensor with no elements. Two are equal if a card
/// could not tell them apart, whatever their types in the IR.
#[derive(Clone, Debug)]
pub struct TensorSpec(Arc<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    ty: Type,
    shape: Shape,
    /// `None` for elements that can be accounted but not computed with.
    dtype: Option<DType>,
    place: Place,
    paging: Paging,
    footprint: Footprint,
    /// Whether the type says where and how the tensor lies.
    has_layout: bool,
    chip: Chip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    /// A device, a semaphore, a trace id or the like.
    NoTensor,
    Host,
    Device(MemoryKind),
}

impl Place {
    /// The memory that its footprint is reckoned for.
    fn charged_to(self) -> MemoryKind {
        match self {
            Self::Device(memory) => memory,
            Self::Host | Self::NoTensor => MemoryKind::Dram,
        }
    }
}

/// How the tensors of a function are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tensors {
    /// In the memories and the element types of a chip, as their layouts say.
    OnCard,
    /// On the host, in exactly their element types. This is for TTIR, which has placed nothing yet.
    Exact,
}

impl TensorSpec {
    pub(crate) fn new(ctx: &Context, ty: Type, chip: &Chip, tensors: Tensors) -> Result<Self> {
        let is_trace_id = |tensor: &RankedTensorType| tensor.encoding(ctx).is_some_and(|it| it.is::<TraceIdAttr>(ctx));
        let parts = match ty.cast::<RankedTensorType>(ctx).filter(|tensor| !is_trace_id(tensor)) {
            Some(tensor) => Parts::of_tensor(ctx, tensor, chip, tensors).map_err(|error| {
                let shape: Vec<_> =
                    tensor.shape(ctx).iter().map(|&n| if n < 0 { "?".into() } else { n.to_string() }).collect();
                error.context(format_args!("has a {} tensor that cannot be placed", shape.join("x")))
            })?,
            None => Parts {
                ty,
                shape: Shape::from_slice(&[0]),
                dtype: Some(DType::U8),
                place: Place::NoTensor,
                paging: Paging::interleaved(DType::U8, false),
                footprint: Footprint::default(),
                has_layout: false,
                chip: *chip,
            },
        };
        Ok(Self(Arc::new(parts)))
    }

    /// The type in the IR. For an op's temporary, the type that it was derived from.
    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// The shape of one chip's shard.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.0.shape.len()
    }

    /// The number of elements in one chip's shard.
    pub fn element_count(&self) -> usize {
        self.0.shape.iter().product()
    }

    /// The type of the elements. Quantized types are their integers. In TTNN, as on a card, 64-bit types have 32 bits.
    pub fn dtype(&self) -> DType {
        self.0.dtype.unwrap_or(DType::U8)
    }

    /// The memory of the chip that it is in. `None` on the host.
    pub fn memory(&self) -> Option<MemoryKind> {
        match self.0.place {
            Place::Device(memory) => Some(memory),
            Place::Host | Place::NoTensor => None,
        }
    }

    /// Whether it is on the chips, and not on the host.
    pub fn on_device(&self) -> bool {
        self.memory().is_some()
    }

    /// Whether it is laid out in tiles, and not row by row.
    pub fn is_tiled(&self) -> bool {
        self.0.paging.tile.is_some()
    }

    pub(crate) fn is_tensor(&self) -> bool {
        self.0.place != Place::NoTensor
    }

    pub(crate) fn has_layout(&self) -> bool {
        self.0.has_layout
    }

    pub(crate) fn is_computable(&self) -> bool {
        self.0.dtype.is_some()
    }

    /// The room that it takes in its memory. For a host tensor, what it would take in DRAM.
    pub fn footprint(&self) -> Footprint {
        self.0.footprint
    }

    /// Whether data of this type can stand for data of the other, wherever the two are.
    pub(crate) fn holds_same_data(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.0.dtype == other.0.dtype
    }
}

impl PartialEq for TensorSpec {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity() == other.0.identity()
    }
}

impl Eq for TensorSpec {}

impl Hash for TensorSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.identity().hash(state);
    }
}

/// For example `32x64 bf16, tiled, DRAM`.
impl fmt::Display for TensorSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_tensor() {
            return f.write_str("no tensor");
        }
        write!(f, "{} ", Dims(self.shape()))?;
        match self.0.dtype {
            Some(dtype) => write!(f, "{dtype}")?,
            None => write!(f, "{}-bit", self.0.paging.width.bits)?,
        }
        f.write_str(if self.is_tiled() { ", tiled, " } else { ", row-major, " })?;
        match self.memory() {
            Some(memory) if !self.is_sharded() => write!(f, "{memory}"),
            Some(memory) => write!(f, "sharded {memory}"),
            None => f.write_str("host"),
        }
    }
}

impl Parts {
    fn identity(&self) -> (&[usize], Option<DType>, Place, &Paging) {
        (&self.shape, self.dtype, self.place, &self.paging)
    }

    fn of_tensor(ctx: &Context, tensor: RankedTensorType, chip: &Chip, tensors: Tensors) -> Result<Self> {
        let Ok(shape) = tensor.shape(ctx).iter().map(|&extent| usize::try_from(extent)).collect::<Result<Shape, _>>()
        else {
            bail!("its shape is dynamic");
        };
        element_count(&shape)?;
        let element = tensor.element_type(ctx);
        let layout = if tensors == Tensors::Exact { None } else { TensorLayout::of(ctx, tensor) };
        let (dtype, width) = match tensors {
            Tensors::Exact => exact_dtype(ctx, element).map(|dtype| (Some(dtype), Width::of(dtype)))?,
            Tensors::OnCard => elements(ctx, element, layout.and_then(|layout| layout.data_type))?,
        };
        let place = match layout.map(|layout| layout.buffer_type) {
            None if tensors == Tensors::Exact => Place::Host,
            Some(BufferType::SystemMemory) => Place::Host,
            Some(BufferType::L1) => Place::Device(MemoryKind::L1),
            Some(BufferType::L1Small) => Place::Device(MemoryKind::L1Small),
            // Without a layout, a tensor lies in rows in DRAM.
            _ => Place::Device(MemoryKind::Dram),
        };
        let mut paging = Paging { width, tile: None, sharding: None };
        if let Some(layout) = layout {
            paging.tile = layout.tile.map(|tile| tile.map(|side| side.max(1) as u64));
            if place != Place::Host {
                paging.sharding = sharding(ctx, &layout, paging.tile, chip);
            }
        }
        paging.ensure_banks_suffice(&shape, place.charged_to(), chip)?;
        let footprint = paging.footprint(&shape, place.charged_to(), chip);
        let has_layout = layout.is_some();
        Ok(Self { ty: tensor.into(), shape, dtype, place, paging, footprint, has_layout, chip: *chip })
    }
}

fn sharding(ctx: &Context, layout: &TensorLayout<'_>, tile: Option<[u64; 2]>, chip: &Chip) -> Option<Sharding> {
    let kind = ShardKind::of(layout.memory_layout?)?;
    let [tile_height, tile_width] = tile.unwrap_or([1, 1]);
    let [rows, columns] = folded(layout.shard_shape);
    let shard = [rows.saturating_mul(tile_height), columns.saturating_mul(tile_width)];
    let mut sharding = Sharding::new(kind, shard, folded(layout.grid_shape));
    if let Some(ranges) = layout.core_ranges
        && let Some((first, last)) = ranges.bounding_box(ctx)
    {
        sharding.cores = ranges.core_count(ctx);
        sharding.origin = [first.y, first.x];
        sharding.grid = [last.y - first.y, last.x - first.x].map(|span| span.saturating_add(1));
    } else if kind != ShardKind::Block {
        // The compiler fills the chip row by row.
        let columns = sharding.cores.clamp(1, chip.grid[1]);
        sharding.grid = [sharding.cores.div_ceil(columns), columns];
    }
    Some(sharding)
}

/// The product of all extents but the last, and the last.
fn folded(extents: &[i64]) -> [u64; 2] {
    let volume =
        |extents: &[i64]| extents.iter().fold(1, |volume: u64, &extent| volume.saturating_mul(extent.max(0) as u64));
    let (leading, last) = extents.split_at(extents.len().saturating_sub(1));
    [volume(leading), volume(last)]
}

/// The type to compute in, if there is one, and the room that an element takes on the device.
///
/// Only the layout may know that the elements are block floats. A card follows it even against the element type.
fn elements(ctx: &Context, element: Type, stored: Option<DataType>) -> Result<(Option<DType>, Width)> {
    let declared = DataType::of(ctx, element);
    let block = |bits| Width { bits, shared_exponent: true };
    let dtype = match stored.or(declared) {
        Some(DataType::BfpBf8) => DType::Bfp8,
        Some(DataType::BfpBf4) => DType::Bfp4,
        Some(DataType::BfpF8) => return Ok((None, block(8))),
        Some(DataType::BfpF4) => return Ok((None, block(4))),
        Some(DataType::BfpF2 | DataType::BfpBf2) => return Ok((None, block(2))),
        _ => match stored.and_then(self::dtype).or(scalar(ctx, element)).or(declared.and_then(self::dtype)) {
            Some(dtype) => dtype,
            None => bail!("no chip holds elements of type {}", element.display(ctx)),
        },
    };
    let width = Width::of(dtype);
    if is_narrow_signed(ctx, element) {
        return Ok((None, width));
    }
    Ok((Some(dtype), width))
}

/// The type that holds every value of `element`, and no others.
fn exact_dtype(ctx: &Context, element: Type) -> Result<DType> {
    let integer = match element.cast::<UniformQuantizedType>(ctx).map(|quantized| &quantized.value(ctx).storage) {
        Some(storage) => Some((storage.ty.width(ctx), storage.signed)),
        None => element.cast::<IntegerType>(ctx).map(|ty| (ty.width(ctx), ty.signedness(ctx) != Signedness::Unsigned)),
    };
    Ok(match integer {
        Some((8, true)) => DType::I8,
        Some((16, true)) => DType::I16,
        Some((32, true)) => DType::I32,
        Some((32, false)) => DType::U32,
        Some((64, true)) => DType::I64,
        Some((64, false)) => DType::U64,
        _ if element.is::<IndexType>(ctx) => DType::I64,
        _ if element.cast::<FloatType>(ctx).is_some_and(|float| float.kind(ctx) == FloatKind::F64) => DType::F64,
        _ => match DataType::of(ctx, element).and_then(dtype) {
            Some(dtype) => dtype,
            None => bail!(Unsupported: "elements of type {} are not supported", element.display(ctx)),
        },
    })
}

/// Whether `element` may be negative, though a chip would hold it as an unsigned integer.
fn is_narrow_signed(ctx: &Context, element: Type) -> bool {
    if let Some(quantized) = element.cast::<UniformQuantizedType>(ctx) {
        let storage = &quantized.value(ctx).storage;
        return storage.ty.width(ctx) < 32 && storage.min < 0;
    }
    element.cast(ctx).is_some_and(|it: IntegerType| it.width(ctx) < 32 && it.signedness(ctx) == Signedness::Signed)
}

fn scalar(ctx: &Context, element: Type) -> Option<DType> {
    if let Some(float) = element.cast::<FloatType>(ctx) {
        return (float.kind(ctx) == FloatKind::F64).then_some(DType::F32);
    }
    element.is::<IndexType>(ctx).then_some(DType::I32)
}

/// The type to compute in, for the data types that have one.
pub(crate) fn dtype(data_type: DataType) -> Option<DType> {
    Some(match data_type {
        DataType::F32 => DType::F32,
        DataType::F16 => DType::F16,
        DataType::Bf16 => DType::Bf16,
        DataType::BfpBf8 => DType::Bfp8,
        DataType::BfpBf4 => DType::Bfp4,
        DataType::U32 => DType::U32,
        DataType::U16 => DType::U16,
        DataType::U8 => DType::U8,
        DataType::Si32 => DType::I32,
        DataType::I1 => DType::Bool,
        _ => return None,
    })
}

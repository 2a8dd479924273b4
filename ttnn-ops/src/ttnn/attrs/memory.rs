//! Which memory holds a buffer, and how it is divided.

use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{AttrDef, AttrHandle, Context, DefSyntax, Diagnostic, Parameter, Verify, bail, ensure};

use crate::syntax::alias_by_keyword;
use crate::ttnn::{CoreRangeSetAttr, ShapeAttr};

/// The memory that holds a buffer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.buffer_type",
    alias = alias_by_keyword,
    format = "`<` $value `>`"
)]
pub enum BufferType {
    /// A chip's DRAM.
    Dram,
    /// The SRAM of its cores.
    L1,
    /// The host's.
    SystemMemory,
    /// The part of L1 kept for small, long-lived buffers.
    L1Small,
    /// The part of DRAM kept for captured traces.
    Trace,
}

/// How the pages of a tensor are spread over memory banks.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.tensor_memory_layout", format = "`<` $value `>`")]
pub enum TensorMemoryLayout {
    /// Round robin.
    Interleaved = 0,
    /// Each core has a band of whole rows.
    HeightSharded = 2,
    /// Each core has a band of whole columns.
    WidthSharded = 3,
    /// Each core has a rectangle.
    BlockSharded = 4,
    /// Each core has blocks of the tensor's own rank.
    NdSharded = 5,
}

/// The order in which the cores of a grid receive shards.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.shard_orientation", format = "`<` $value `>`")]
pub enum ShardOrientation {
    /// Along each row.
    RowMajor,
    /// Down each column.
    ColMajor,
}

/// How shards are dealt out to cores.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.shard_distribution_strategy", format = "`<` $value `>`")]
pub enum ShardDistributionStrategy {
    /// In turn, over the cores as one list.
    #[ttnn_attr(name = "round_robin_1d")]
    RoundRobin1d,
    /// Each to the core at its own position.
    #[ttnn_attr(name = "grid_2d")]
    Grid2d,
}

/// Where an op is to put its result.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.memory_config", verify, custom_format)]
pub struct MemoryConfig {
    /// How it is spread over the banks. Absent on the host.
    pub tensor_memory_layout: Option<TensorMemoryLayoutAttr>,
    /// The memory.
    pub buffer_type: BufferTypeAttr,
    /// The shards, when they are two-dimensional.
    pub shard_spec: Option<ShardSpecAttr>,
    /// The shards, when they keep the tensor's rank.
    pub nd_shard_spec: Option<NdShardSpecAttr>,
}

/// Two-dimensional shards, and the cores that hold them.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.shard_spec", format = "`<` params `>`")]
pub struct ShardSpec {
    /// The cores.
    pub core_range_set: CoreRangeSetAttr,
    /// The height and width of a shard, in elements.
    pub shape: ShapeAttr,
    /// The order in which the cores receive them.
    pub shard_orientation: ShardOrientationAttr,
}

/// Shards of any rank, and the cores that hold them.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.nd_shard_spec", format = "`<` params `>`")]
pub struct NdShardSpec {
    /// The cores.
    pub core_range_set: CoreRangeSetAttr,
    /// The shape of a shard, in elements.
    pub shape: ShapeAttr,
    /// The order in which the cores receive them.
    pub shard_orientation: ShardOrientationAttr,
    /// How they are dealt out.
    pub shard_distribution_strategy: ShardDistributionStrategyAttr,
}

impl BufferType {
    /// Whether tensors in it are on a chip, where ops can compute on them.
    pub fn is_device(self) -> bool {
        self == Self::Dram || self.is_l1()
    }

    /// Whether it is in the cores' SRAM.
    pub fn is_l1(self) -> bool {
        matches!(self, Self::L1 | Self::L1Small)
    }

    /// Checks that a buffer here can be spread as `layout` says.
    pub(super) fn verify_layout(self, layout: Option<TensorMemoryLayout>) -> Result<(), Diagnostic> {
        match (self, layout) {
            (Self::SystemMemory, None) => Ok(()),
            (Self::SystemMemory, Some(layout)) => {
                bail!("a buffer in system_memory has the memory layout {layout}, expected none")
            }
            (_, None) => bail!("a buffer in {self} has no memory layout, expected one such as <interleaved>"),
            (Self::Dram, Some(TensorMemoryLayout::BlockSharded)) => {
                bail!("a buffer in dram is block_sharded, expected interleaved, height_sharded or width_sharded")
            }
            _ => Ok(()),
        }
    }
}

impl TensorMemoryLayout {
    /// Whether it has two-dimensional shards: by height, by width or in blocks.
    pub fn is_sharded(self) -> bool {
        matches!(self, Self::HeightSharded | Self::WidthSharded | Self::BlockSharded)
    }
}

impl Verify for MemoryConfigAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let config = self.value(ctx);
        let buffer = config.buffer_type.value(ctx);
        let layout = config.tensor_memory_layout.map(|layout| layout.value(ctx));
        buffer.verify_layout(layout)?;
        if config.shard_spec.is_some() {
            ensure!(config.nd_shard_spec.is_none(), "it has both a shard spec and `ndShardSpec`, expected at most one");
            ensure!(
                matches!(buffer, BufferType::L1 | BufferType::Dram),
                "a buffer in {buffer} has a shard spec, expected l1 or dram"
            );
            if let Some(layout) = layout.filter(|layout| !layout.is_sharded()) {
                bail!(
                    "the memory layout {layout} has a shard spec, expected height_sharded, width_sharded or block_sharded"
                );
            }
        }
        Ok(())
    }
}

/// `<buffer type, memory layout, shard spec>`, where the last two are optional and may come in either order.
impl DefSyntax for MemoryConfig {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let buffer_type = Parameter::parse(parser)?;
        let mut config = Self { buffer_type, tensor_memory_layout: None, shard_spec: None, nd_shard_spec: None };
        while parser.eat(",") {
            if parser.eat("ndShardSpec") {
                parser.expect("=")?;
                config.nd_shard_spec = Parameter::parse(parser)?;
            } else if parser.at("<") {
                config.tensor_memory_layout = Parameter::parse(parser)?;
            } else {
                let start = parser.position();
                let attr = parser.attribute()?;
                match (attr.cast(parser.ctx()), attr.cast(parser.ctx())) {
                    (Some(spec), _) => config.shard_spec = Some(spec),
                    (_, Some(layout)) => config.tensor_memory_layout = Some(layout),
                    _ => {
                        return Err(
                            parser.error_at(start, "expected a memory layout, a #ttnn.shard_spec or `ndShardSpec`")
                        );
                    }
                }
            }
        }
        parser.expect(">")?;
        Ok(config)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        self.buffer_type.print(printer);
        if let Some(layout) = self.tensor_memory_layout {
            printer.write(", ");
            layout.print(printer);
        }
        if let Some(spec) = self.shard_spec {
            printer.write(", ");
            printer.attribute(spec);
        }
        if let Some(spec) = self.nd_shard_spec {
            printer.write(", ndShardSpec = ");
            printer.attribute(spec);
        }
        printer.write(">");
    }
}

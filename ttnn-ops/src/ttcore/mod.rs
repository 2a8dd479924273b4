//! The `ttcore` dialect.

mod attrs;
mod types;

pub use attrs::*;
pub use types::*;

ttnn_ir::dialect! {
    /// What all of tt-mlir's dialects share: hardware descriptions, number formats and module structure.
    pub Ttcore {
        name: "ttcore",
        attrs: [
            ArchAttr, ArgumentAllocationAttr, ArgumentTypeAttr, AttentionMaskTypeAttr, CbLayoutAttr, ChipChannelAttr,
            ChipCoordAttr, ChipDescAttr, CoreCoordAttr, CoreRangeAttr, CpuDescAttr, CpuRoleAttr, DataTypeAttr,
            DeviceAttr, FabricConnectionConfigAttr, GridAttr, HostLayoutAttr, InterleavedLayoutAttr, IteratorTypeAttr,
            LocalShapeAttr, MemorySpaceAttr, MeshAttr, MeshShardDirectionAttr, MeshShardTypeAttr, MeshTopologyAttr,
            MeshesAttr, MetalLayoutAttr, MoeActivationFunctionAttr, OobValAttr, ReduceTypeAttr, ShardLayoutAttr,
            ShardStatusAttr, SystemDescAttr, TensorMemoryLayoutAttr, TensorMeshAttr, TileSizeAttr, TopologyAttr,
            ViewLayoutAttr,
        ],
        types: [DictType, TileType],
    }
}

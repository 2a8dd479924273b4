//! The `ttcore` dialect: what all of tt-mlir's dialects share, from number formats to the description of a system.

mod attrs;
mod inlining;
mod ops;
pub mod traits;
mod types;

pub use attrs::*;
pub use ops::*;
pub use types::*;

ttnn_ir::dialect! {
    /// Hardware descriptions and program structure, as tt-mlir defines them at commit 19c86fca (August 2026).
    pub Ttcore {
        name: "ttcore",
        op_lists: [ops::module::OPS, ops::values::OPS],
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
        on_register: inlining::attach,
    }
}

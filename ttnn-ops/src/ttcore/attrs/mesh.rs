//! Meshes of chips, and how tensors are spread over them.

use ttnn_ir::builtin::{RankedTensorType, StringAttr};
use ttnn_ir::{AttrDef, Parameter};

/// How the chips along an axis are wired.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.topology", format = "`<` $value `>`")]
pub enum Topology {
    /// In a line whose ends are joined.
    Ring,
    /// In a line.
    Linear,
    /// In a grid.
    Mesh,
    /// In a grid whose opposite edges are joined.
    Torus,
    /// Not at all.
    Disabled,
}

/// The directions in which the fabric sends packets.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum RoutingMode {
    /// Both ways, along a line or a grid.
    BidirLineMesh,
    /// One way, around a ring or a torus.
    UnidirRingTorus,
}

/// One of a chip's two on-chip networks.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NocIndex {
    /// The first.
    Noc0,
    /// The second, which runs the other way.
    Noc1,
}

/// Whether a tensor is being split or put back together.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.shard_direction", format = "`<` $value `>`")]
pub enum MeshShardDirection {
    /// From the whole tensor to its shards.
    FullToShard,
    /// From the shards to the whole tensor.
    ShardToFull,
}

/// How a tensor is shared between chips.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.shard_type", format = "`<` $value `>`")]
pub enum MeshShardType {
    /// Every chip has all of it.
    Replicate = 1,
    /// One chip has all of it.
    Maximal = 2,
    /// Every chip has a part.
    Devices = 3,
}

/// Whether the caller has already split an argument between the chips.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.shard_status", format = "`<` $value `>`")]
pub enum ShardStatus {
    /// It has.
    Presharded,
    /// It has not.
    Unsharded,
}

/// A named grid of chips.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.mesh", format = "`<` $name `=` custom<DimensionList>($shape) `>`")]
pub struct Mesh {
    /// What tensors call it by.
    pub name: StringAttr,
    /// The number of chips along each axis.
    pub shape: Vec<i64>,
}

/// The meshes that a module uses.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.meshes", format = "`<` `[` $meshes `]` `>`")]
pub struct Meshes {
    /// The meshes, in order.
    pub meshes: Vec<MeshAttr>,
}

/// The wiring of each axis of a mesh.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.mesh_topology", format = "`<` `[` $topologies `]` `>`")]
pub struct MeshTopology {
    /// One for each axis.
    pub topologies: Vec<Topology>,
}

/// The mesh that a tensor lives on.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.tensor_mesh", format = "`<` $name `>`")]
pub struct TensorMesh {
    /// The name of a [`Mesh`].
    pub name: StringAttr,
}

/// The part of a sharded tensor that one chip holds.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.local_shape", format = "`local_shape` `=` $local_shape")]
pub struct LocalShape {
    /// The type of one shard.
    pub local_shape: RankedTensorType,
}

/// How a kernel connects to the links between chips.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.fabric_connection_config",
    format = "`<` `noc_index` `=` $noc_index `,` `topology` `=` $topology `,` `cluster_axis` `=` $cluster_axis `,`
              `routing_mode` `=` $routing_mode `,` `num_links` `=` $num_links `>`"
)]
pub struct FabricConnectionConfig {
    /// The on-chip network that reaches the routers.
    pub noc_index: NocIndex,
    /// The wiring along the axis.
    pub topology: Topology,
    /// The mesh axis that data moves along.
    pub cluster_axis: u32,
    /// The directions in which it moves.
    pub routing_mode: RoutingMode,
    /// The Ethernet links to use between neighbours.
    pub num_links: u32,
}

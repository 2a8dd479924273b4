//! The machine that is emulated: chips, systems, meshes, and how tensors lie in their memory.

mod groups;
pub(crate) mod memory;
mod mesh;
mod sharding;
mod spec;
mod system;

pub(crate) use self::groups::Groups;
pub(crate) use self::mesh::Wiring;
pub use self::mesh::{Mesh, MeshAxis};
pub(crate) use self::sharding::{FACE, gcd, largest_divisor, split_work};
pub use self::sharding::{ShardKind, Sharding, TILE, tile_bytes};
pub use self::spec::TensorSpec;
pub(crate) use self::spec::{Tensors, dtype};
pub use self::system::{Chip, System};

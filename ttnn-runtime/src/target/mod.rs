//! The machine that is emulated: chips, systems, meshes, and how tensors lie in their memory.

pub(crate) mod memory;
mod mesh;
mod spec;
mod system;

pub use self::mesh::*;
pub use self::spec::*;
pub use self::system::*;

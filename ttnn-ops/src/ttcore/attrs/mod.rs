//! The attributes and enums of the `ttcore` dialect, by family.

mod device;
mod element;
mod layout;
mod mesh;
mod model;
mod system;

pub use device::*;
pub use element::*;
pub use layout::*;
pub use mesh::*;
pub use model::*;
pub use system::*;

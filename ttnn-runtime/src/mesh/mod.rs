//! Tensors on a mesh, the collectives between its chips, and the traffic that those cause.

mod collectives;
mod distribute;
mod exchange;
mod fabric;
#[cfg(feature = "mpi")]
pub(crate) mod mpi;
mod reduce;
mod tensor;
mod traffic;
mod transport;

pub(crate) use self::collectives::Route;
pub(crate) use self::fabric::{Fabric, map_in_order};
pub(crate) use self::reduce::Reduction;
pub(crate) use self::tensor::Classes;
pub use self::tensor::MeshTensor;
pub(crate) use self::traffic::Traffic;
pub use self::traffic::{LinkShare, LinkTraffic};
pub(crate) use self::transport::{Share, Transport};

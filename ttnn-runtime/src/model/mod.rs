//! What the author of a kernel sees.

mod builder;
mod card;
mod control;
mod kernel;
mod registry;
mod role;
mod run;
mod types;

pub use self::builder::{KernelBuilder, Registered};
pub use self::card::{Card, Cost, Temporary};
pub(crate) use self::card::{Demand, Request, Subject};
pub(crate) use self::control::{CallKind, Control};
pub(crate) use self::kernel::{Body, Compute, Decoded, HostResult, Kernel, Results};
pub use self::kernel::{KernelFn, KernelOutput};
pub(crate) use self::registry::Handler;
pub use self::registry::Kernels;
pub(crate) use self::role::{Flow, Limit, Role, Roles, extent};
pub(crate) use self::run::{Draws, Site};
pub use self::run::{Run, ShardRun};
pub use self::types::{Arithmetic, OpTypes};

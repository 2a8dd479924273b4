//! From a module to its results: all that the command and a library's user share.

mod arguments;
mod outputs;
mod plan;
mod planner;
mod port;

#[cfg(feature = "cli")]
pub(crate) use self::outputs::stack;
pub use self::plan::Plan;
pub use self::planner::Planner;
pub use self::port::Port;

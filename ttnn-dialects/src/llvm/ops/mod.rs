//! The ops outside the intrinsics.

mod address;
mod aggregates;
mod atomic;
mod branches;
mod call_site;
mod calls;
mod casts;
mod compare;
mod constants;
mod exceptions;
mod float;
mod function;
mod globals;
mod integer;
mod linking;
mod memory;
mod parameter_attrs;
mod symbols;

pub use address::*;
pub use aggregates::*;
pub use atomic::*;
pub use branches::*;
pub use calls::*;
pub use casts::*;
pub use compare::*;
pub use constants::*;
pub use exceptions::*;
pub use float::*;
pub use function::*;
pub use globals::*;
pub use integer::*;
pub use linking::*;
pub use memory::*;
pub use symbols::*;

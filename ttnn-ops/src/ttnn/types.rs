//! The types of the `ttnn` dialect.

use ttnn_ir::TypeDef;

/// A handle to an open mesh of chips.
#[derive(TypeDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "ttnn.device")]
pub struct Device;

/// A counter in L1 that outlives a program, so that chips can signal one another.
#[derive(TypeDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "ttnn.global_semaphore")]
pub struct GlobalSemaphore;

//! The attributes and enums of the `ttnn` dialect, by family.

mod compute;
mod conv;
mod cores;
mod kernel;
mod kernel_arg;
mod layout;
mod memory;
mod mesh;
mod program;
mod program_config;
mod tensor_layout;
mod unary;

pub use compute::*;
pub use conv::*;
pub use cores::*;
pub use kernel::*;
pub use kernel_arg::*;
pub use layout::*;
pub use memory::*;
pub use mesh::*;
pub use program::*;
pub use program_config::*;
pub use tensor_layout::*;
pub use unary::*;

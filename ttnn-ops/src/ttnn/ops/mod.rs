//! The ops of the `ttnn` dialect, by family.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

/// Declares several ops that have the same fields. Each has the options on the struct, and those after its name.
macro_rules! op_family {
    (#[ttnn_op $shared:tt] struct _ $fields:tt $($(#[$doc:meta])* $op:ident $own:tt;)*) => {$(
        $(#[$doc])*
        #[derive(OpDef)]
        #[ttnn_op $own]
        #[ttnn_op $shared]
        pub struct $op $fields
    )*};
}

mod attention;
mod binary;
mod cache;
mod collective;
mod conv;
mod conv_weights;
mod creation;
mod custom;
mod experts;
mod heads;
mod matmul;
mod memory;
mod movement;
mod norm;
mod pool;
mod quantization;
mod reduction;
mod trace;
mod training;
mod unary;

pub use attention::*;
pub use binary::*;
pub use cache::*;
pub use collective::*;
pub use conv::*;
pub use conv_weights::*;
pub use creation::*;
pub use custom::*;
pub use experts::*;
pub use heads::*;
pub use matmul::*;
pub use memory::*;
pub use movement::*;
pub use norm::*;
pub use pool::*;
pub use quantization::*;
pub use reduction::*;
pub use trace::*;
pub use training::*;
pub use unary::*;

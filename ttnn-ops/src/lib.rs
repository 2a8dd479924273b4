//! Tenstorrent's `ttnn` and `ttcore` MLIR dialects, defined in Rust.

#![forbid(unsafe_code)]

/// Declares traits that have nothing to check.
macro_rules! marker_traits {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl ttnn_ir::OpTrait for $name {
            const NAME: &'static str = stringify!($name);
        }
    )*};
}

mod check;
mod syntax;
pub mod ttcore;
pub mod ttnn;
pub mod v2025;

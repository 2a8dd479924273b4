//! How each op runs: its decoding and its kernel, side by side.

mod control;
mod ttir;
mod ttnn;

use crate::model::Kernels;

impl Kernels {
    /// The kernels for the `ttnn` dialect, in both its revisions, and for `ttir`.
    pub fn builtin() -> Self {
        Self::own(|kernels| {
            control::register(kernels);
            ttir::register(kernels);
            ttnn::register(kernels);
        })
    }
}

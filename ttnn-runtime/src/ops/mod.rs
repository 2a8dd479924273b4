//! The kernel of each op.

mod ttnn;

use crate::model::Kernels;

impl Kernels {
    /// The kernels for the `ttnn` dialect, in both its revisions.
    pub fn builtin() -> Self {
        Self::own(ttnn::register)
    }
}

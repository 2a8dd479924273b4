//! The `ttir` dialect: tensor ops as frameworks hand them to tt-mlir, before anything is placed on a chip.

mod attrs;
mod images;
mod ops;

use ttnn_ir::interfaces::{InlineAll, Inliner};

pub use attrs::*;
pub use images::{PerAxis, PerAxisAttr};
pub use ops::*;

ttnn_ir::dialect! {
    /// Tensor ops without devices or layouts, as tt-mlir defines them at the commit of the `ttnn` dialect.
    pub Ttir {
        name: "ttir",
        depends: [crate::ttcore::Ttcore],
        op_lists: [
            ops::attention::OPS,
            ops::binary::OPS,
            ops::cache::OPS,
            ops::collective::OPS,
            ops::conv::OPS,
            ops::creation::OPS,
            ops::experts::OPS,
            ops::indexing::OPS,
            ops::matmul::OPS,
            ops::memory::OPS,
            ops::movement::OPS,
            ops::norm::OPS,
            ops::pool::OPS,
            ops::quantization::OPS,
            ops::reduction::OPS,
            ops::training::OPS,
            ops::unary::OPS,
        ],
        attrs: [
            ConvolutionLayoutAttr, CpuHoistedCallAttr, FlattenedCompatInfoAttr, ReduceDimAttr, ShouldHoistAttr,
            ThreadAttr,
        ],
        on_register: |ctx| ctx.attach_to_dialect::<Ttir, dyn Inliner>(Box::new(InlineAll)),
    }
}

//! What the commands know of TTNN: its dialects, and how to read its files.

use ttnn_ir::cli::{Source, Tool};
use ttnn_ir::rewrite::Canonicalizer;
use ttnn_ir::text::Parsed;
use ttnn_ir::{Context, Diagnostic, OpInfo};
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::v2025::V2025;

use crate::kernels::Kernels;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Revision {
    #[value(name = "2025")]
    Early2025,
}

pub(super) struct TtnnTool<'a> {
    pub extension: &'a dyn Tool,
    pub revision: Option<Revision>,
    pub kernels: &'a Kernels,
}

impl Tool for TtnnTool<'_> {
    fn register(&self, ctx: &mut Context) {
        match self.revision {
            Some(Revision::Early2025) => ctx.register::<V2025>(),
            None => ctx.register::<Ttnn>(),
        }
        self.extension.register(ctx);
    }

    fn read(&self, ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
        self.extension.read(ctx, source).map_err(|error| super::other_files::explain(error, source))
    }

    fn canonicalizer(&self) -> Canonicalizer {
        self.extension.canonicalizer()
    }

    fn remark(&self, op: &'static OpInfo) -> Option<String> {
        self.extension
            .remark(op)
            .or_else(|| Some(if self.kernels.can_run(op) { "runs" } else { "no kernel" }.to_owned()))
    }
}

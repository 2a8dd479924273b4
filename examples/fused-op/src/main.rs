//! The `ttnn` command with the fused op. From this folder:
//!
//! ```sh
//! cargo run -- opt --canonicalize feed_forward.mlir | cargo run -- run -
//! ```

use ttnn_ir::Context;
use ttnn_ir::cli::Tool;
use ttnn_ir::rewrite::Canonicalizer;

struct Fusing;

impl Tool for Fusing {
    fn register(&self, ctx: &mut Context) {
        ctx.register::<fused_op::Fused>();
    }

    fn canonicalizer(&self) -> Canonicalizer {
        fused_op::canonicalizer()
    }
}

fn main() -> std::process::ExitCode {
    ttnn_runtime::cli::main(Fusing, &fused_op::kernels())
}

use ttnn_ir::pass::PassInfo;
use ttnn_ir::{Context, Diagnostic, Operation};

fn check(ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
    root.verify(ctx)
}

fn main() {
    let _ = PassInfo::of(check, "Verify once more");
}

use ttnn_ir::func::ReturnOp;
use ttnn_ir::prelude::*;

trait Cost {}

fn main() {
    Context::new().attach::<ReturnOp, dyn Cost>(|op| Box::new(op));
}

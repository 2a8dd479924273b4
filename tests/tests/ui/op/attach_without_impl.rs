use ttnn_ir::prelude::*;

trait Cost {}

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy;

fn main() {
    Context::new().attach::<ToyOp, dyn Cost>(|op| Box::new(op));
}

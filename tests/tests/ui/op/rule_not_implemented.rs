use ttnn_ir::Hooks;
use ttnn_ir::prelude::*;

trait Shaped: Op {
    const HOOKS: Hooks<Self> = Hooks::new();
}

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", rules(Shaped))]
struct Toy;

fn main() {}

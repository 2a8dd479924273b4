use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", hasVerifier = 1, assemblyFormat = "attr-dict")]
struct Toy;

fn main() {}

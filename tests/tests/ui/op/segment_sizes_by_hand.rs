use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    operand_segment_sizes: ttnn_ir::builtin::DenseI32ArrayAttr,
}

fn main() {}

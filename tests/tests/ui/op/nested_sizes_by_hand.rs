use ttnn_ir::builtin::DenseI32ArrayAttr;
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(sizes = "case_sizes")]
    cases: Vec<Vec<Operand>>,
    case_sizes: DenseI32ArrayAttr,
}

fn main() {}

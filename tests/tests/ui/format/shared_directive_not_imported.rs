use ttnn_ir::builtin::{DenseI64ArrayAttr, IndexType};
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.pick", format = "custom<DynamicIndexList>($offsets, $static_offsets) attr-dict")]
pub struct Pick {
    pub offsets: Vec<Operand<IndexType>>,
    pub static_offsets: DenseI64ArrayAttr,
}

fn main() {}

use ttnn_ir::prelude::*;

dialect! { Toy { ops: [] } }

fn main() {}

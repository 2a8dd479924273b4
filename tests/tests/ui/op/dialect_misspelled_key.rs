use ttnn_ir::prelude::*;

dialect! { Toy { name: "toy", on_registr: |_| () } }

fn main() {}

use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy;

impl Verify for Toy {
    fn verify(self, _: &Context) -> Result<(), Diagnostic> {
        Ok(())
    }
}

fn main() {}

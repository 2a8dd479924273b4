use ttnn_ir::func::CallOp;
use ttnn_ir::rewrite::{Conversion, ConversionRewriter, ConversionTarget};

fn lower(call: CallOp, rewriter: &mut ConversionRewriter<'_>) -> bool {
    rewriter.retype(call)
}

fn main() {
    let _ = Conversion::new(ConversionTarget::new()).pattern(lower);
}

use ttnn_ir::func::CallOp;
use ttnn_ir::rewrite::PatternSet;

fn main() {
    let _ = PatternSet::new().op(|call: CallOp, rewriter| rewriter.erase(call));
}

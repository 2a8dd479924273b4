use ttnn_ir::Order;
use ttnn_ir::prelude::*;

fn print_names(ctx: &Context, module: Operation) -> Option<()> {
    module.walk_with(ctx, Order::Pre, |op| {
        println!("{}", op.name(ctx));
    })
}

fn main() {
    _ = print_names;
}

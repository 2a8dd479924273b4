//! Arithmetic on constants, which the folds of several dialects share.

mod elements;
mod integer;

pub(crate) use elements::{Element, fold_elements, fold_floats, fold_integers, uniform, uniform_constant};
pub(crate) use integer::{Integer, IntegerOp};

/// Implements `Fold` for each op as `function(ctx, op, argument)`.
macro_rules! fold_with {
    ($function:ident: $($op:ty => $argument:expr,)*) => {$(
        impl ttnn_ir::Fold for $op {
            fn fold(self, ctx: &ttnn_ir::Context, _: ttnn_ir::FoldAdaptor<'_, Self>) -> Option<ttnn_ir::Folded> {
                $function(ctx, self.into(), $argument)
            }
        }
    )*};
}

pub(crate) use fold_with;

//! The card rules of elementwise ops, reductions and norms.

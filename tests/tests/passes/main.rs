//! The rewriter, the analyses, the passes and dialect conversion.

mod buffers;
mod builtin;
mod conversion;
mod dialect;
mod dominance;
mod inlining;
mod patterns;
mod pipelines;
mod random_ttnn;
mod rewriter;

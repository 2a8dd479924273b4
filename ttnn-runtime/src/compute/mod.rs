//! What the ops compute, as pure functions on one chip's tensors. Nothing here knows the IR.

//! Runs TTNN programs on an emulated mesh of chips.

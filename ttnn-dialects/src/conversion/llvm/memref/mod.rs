//! `memref` to `llvm`.

mod accesses;
mod allocation;
mod metadata;
mod parts;
mod views;

use super::patterns::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    accesses::add(patterns);
    allocation::add(patterns);
    metadata::add(patterns);
    views::add(patterns);
}

//! The ttnn and ttcore dialects.

mod attributes;
mod catalog_attributes;
mod export;
mod op_class;
mod simplify;

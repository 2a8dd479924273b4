//! The ttnn and ttcore dialects.

mod attributes;
mod catalog_attributes;
mod catalog_ops;
mod export;
mod op_class;
mod rules;
mod simplify;
mod tensor_types;
mod upgrade;

/// The entries of one file of the catalog that lies beside the corpus.
fn catalog(file: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(ttnn_tests::corpus().join("../catalog").join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

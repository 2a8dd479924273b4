//! What the compiler says about an author's mistakes and a user's. `TRYBUILD=overwrite` rewrites the expected text.

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected text is that of Rust 1.95")]
fn mistakes_get_clear_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

//! What the compiler says about an author's mistakes and a user's. `TRYBUILD=overwrite` rewrites the expected text.

#[test]
fn mistakes_get_clear_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

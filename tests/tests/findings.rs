//! The small input of each fault that a fuzzer has found.

use ttnn_tests::fuzzing::check_text;

#[test]
fn a_nul_in_an_unknown_attribute_is_refused() {
    assert!(!check_text("\"a.b\"() {a = #c<\0>} : () -> ()"));
}

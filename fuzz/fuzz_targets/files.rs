#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    ttnn_tests::fuzzing::check_file(bytes);
});

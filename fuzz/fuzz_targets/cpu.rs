#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    ttnn_tests::fuzzing::check_cpu_code(source);
});
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    ttnn_fuzz::mutate_text(data, size, max_size, seed)
});

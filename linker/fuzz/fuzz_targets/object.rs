#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spirv_ld::in_memory::exercise_object(bytes));

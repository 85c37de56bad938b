//! MIR text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"lanec-mir 1 ") {
        lanec_fuzz::compile(bytes);
    }
});

//! LLVM bitcode. The magic number is kept, so that each input reaches that reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lanec_fuzz::compile(&[b"BC\xc0\xde", bytes.get(4..).unwrap_or_default()].concat());
});

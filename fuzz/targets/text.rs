//! LLVM IR text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lanec_fuzz::compile(bytes));

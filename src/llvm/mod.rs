//! LLVM IR text in and out.

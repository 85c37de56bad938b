//! A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.
//!
//! [`compile`] takes a [`Source`] and [`Options`], and gives an [`Output`] or an [`Error`]. It can be
//! called from many threads at once, keeps no state between calls, and never prints or exits. A [`Compiler`]
//! does the same, and keeps its libraries.
//!
//! ```
//! use lanec::{FileType, Options, Source};
//!
//! let ir = "
//!     define amdgpu_kernel void @answer(ptr addrspace(1) %out) {
//!       store i32 42, ptr addrspace(1) %out
//!       ret void
//!     }";
//! let options = Options::new().cpu("gfx1100").file_type(FileType::Loadable);
//! let output = lanec::compile(&Source::new("answer.ll", ir), &options)?;
//! assert!(output.bytes().starts_with(b"\x7fELF"));
//! assert_eq!(output.kernels()[0].scratch_bytes, Some(0));
//! # Ok::<(), lanec::Error>(())
//! ```
//!
//! [`kernel`] makes kernels without IR, and [`run`] executes them without a GPU.
//!
//! The cargo features `amdgpu`, `spirv`, `run` and `cli` are all on by default. Each of the last two
//! implies those before it.

// What only the missing parts would use is left for the linker to drop.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(feature = "amdgpu")]
mod amdgpu;
mod api;
mod cfg;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod ids;
#[cfg(feature = "cli")]
mod inspect;
mod job;
mod limits;
mod llvm;
mod lower;
mod mir;
mod opt;
mod pipeline;
#[cfg(feature = "run")]
pub mod run;
#[cfg(feature = "spirv")]
mod spirv;
mod vocabulary;

#[cfg(feature = "amdgpu")]
pub use api::{Chip, offload_bundle};
pub use api::{
    Compiler, Contraction, Denormals, Error, ErrorKind, FileType, KernelStats, Liberty, OptLevel, Options,
    Output, Position, Source, compile, kernel,
};

//! The C interface. `include/lanec.h` describes each function, and what it asks of its pointers.
//!
//! [`lanec::compile`] turns a panic into an error, and nothing else here can panic.

#![expect(clippy::missing_safety_doc, reason = "the header is the documentation")]

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use lanec::{Compiler, Error, ErrorKind, Options, Output, Source};

#[derive(Clone, Copy, Default)]
#[repr(i32)]
pub enum Status {
    #[default]
    Ok,
    Usage,
    Invalid,
    Unsupported,
    Limit,
    Internal,
}

#[derive(Default)]
pub struct Compiled {
    status: Status,
    output: Output,
    kernel_names: Vec<CString>,
    listing: Option<CString>,
    reflection: Option<CString>,
    message: CString,
    line_and_column: (u32, u32),
}

impl Compiled {
    fn failure(status: Status, message: &str) -> Self {
        Self { status, message: c_string(message), ..Self::default() }
    }

    fn new(result: Result<Output, Error>) -> Self {
        match result {
            Ok(output) => {
                let kernel_names = output.kernels().iter().map(|kernel| c_string(&kernel.name)).collect();
                let (listing, reflection) =
                    (output.listing().map(c_string), output.reflection().map(c_string));
                Self { output, kernel_names, listing, reflection, ..Self::default() }
            }
            Err(error) => {
                let status = match error.kind() {
                    ErrorKind::Usage => Status::Usage,
                    ErrorKind::Invalid => Status::Invalid,
                    ErrorKind::Unsupported => Status::Unsupported,
                    ErrorKind::Limit => Status::Limit,
                    _ => Status::Internal,
                };
                let line_and_column = error.position().map_or((0, 0), |place| (place.line, place.column));
                Self { line_and_column, ..Self::failure(status, &error.to_string()) }
            }
        }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// # Safety
///
/// `text` is null, or a string that ends in a zero byte and outlives `'a`.
unsafe fn text<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller vouches for all but null.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?.to_str().ok()
}

/// # Safety
///
/// `name` is fit for [`text`], and `bytes` is null or points to `size` bytes.
unsafe fn source(name: *const c_char, bytes: *const u8, size: usize) -> Option<Source> {
    // SAFETY: the caller vouches for all but null.
    let (name, bytes) =
        unsafe { (text(name), (!bytes.is_null()).then(|| slice::from_raw_parts(bytes, size))?) };
    Some(Source::new(name.unwrap_or("<input>"), bytes))
}

fn update(options: Option<&mut Options>, change: impl FnOnce(Options) -> Option<Options>) -> Status {
    let changed = options.and_then(|options| change(options.clone()).map(|changed| *options = changed));
    changed.map_or(Status::Usage, |()| Status::Ok)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_new() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_free(_: Option<Box<Options>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_set(
    options: Option<&mut Options>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    // SAFETY: the header asks for strings.
    let (name, value) = unsafe { (text(name), text(value)) };
    update(options, |options| options.set(name?, value?).ok())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_link(
    options: Option<&mut Options>,
    name: *const c_char,
    bytes: *const u8,
    size: usize,
) -> Status {
    // SAFETY: the header asks for a string and for `size` bytes.
    let library = unsafe { source(name, bytes, size) };
    update(options, |options| Some(options.link(library?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_compile(
    name: *const c_char,
    bytes: *const u8,
    size: usize,
    options: Option<&Options>,
) -> Box<Compiled> {
    let compiler = Compiler::new(options.cloned().unwrap_or_default());
    // SAFETY: the header asks the same of both.
    unsafe { lanec_compiler_compile(Some(&compiler), name, bytes, size) }
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_compiler_new(options: Option<&Options>) -> Box<Compiler> {
    Box::new(Compiler::new(options.cloned().unwrap_or_default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_compiler_free(_: Option<Box<Compiler>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_compiler_compile(
    compiler: Option<&Compiler>,
    name: *const c_char,
    bytes: *const u8,
    size: usize,
) -> Box<Compiled> {
    // SAFETY: the header asks for a string and for `size` bytes.
    Box::new(match (compiler, unsafe { source(name, bytes, size) }) {
        (Some(compiler), Some(source)) => Compiled::new(compiler.compile(&source)),
        (None, _) => Compiled::failure(Status::Usage, "the compiler is a null pointer"),
        (_, None) => Compiled::failure(Status::Usage, "the input is a null pointer"),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_free(_: Option<Box<Compiled>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_status(result: Option<&Compiled>) -> Status {
    result.map_or(Status::Usage, |result| result.status)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_bytes(result: Option<&Compiled>) -> *const u8 {
    result.map_or(ptr::null(), |result| result.output.bytes().as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_size(result: Option<&Compiled>) -> usize {
    result.map_or(0, |result| result.output.bytes().len())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_listing(result: Option<&Compiled>) -> *const c_char {
    result.and_then(|result| result.listing.as_deref()).map_or(ptr::null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_reflection(result: Option<&Compiled>) -> *const c_char {
    result.and_then(|result| result.reflection.as_deref()).map_or(ptr::null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_message(result: Option<&Compiled>) -> *const c_char {
    result.map_or(c"", |result| &result.message).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_line(result: Option<&Compiled>) -> u32 {
    result.map_or(0, |result| result.line_and_column.0)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_column(result: Option<&Compiled>) -> u32 {
    result.map_or(0, |result| result.line_and_column.1)
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_kernel_count(result: Option<&Compiled>) -> usize {
    result.map_or(0, |result| result.kernel_names.len())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_kernel_name(result: Option<&Compiled>, kernel: usize) -> *const c_char {
    result.and_then(|result| result.kernel_names.get(kernel)).map_or(ptr::null(), |name| name.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_result_kernel_figure(
    result: Option<&Compiled>,
    kernel: usize,
    figure: *const c_char,
) -> i64 {
    // SAFETY: the header asks for a string.
    let figure = unsafe { text(figure) };
    let number =
        result.and_then(|result| result.output.kernels().get(kernel)).and_then(|stats| match figure? {
            "code-bytes" => stats.code_bytes?.try_into().ok(),
            "sgprs" => stats.sgprs,
            "vgprs" => stats.vgprs,
            "local-bytes" => stats.local_bytes,
            "scratch-bytes" => stats.scratch_bytes,
            "occupancy" => stats.occupancy,
            _ => None,
        });
    number.map_or(-1, i64::from)
}

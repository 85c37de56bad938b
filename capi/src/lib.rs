//! The C interface. `include/lanec.h` describes each function, and what it asks of its pointers.
//!
//! [`lanec::compile`] turns a panic into an error, and nothing else here can panic.

#![expect(clippy::missing_safety_doc, reason = "the header is the documentation")]

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use lanec::{Contraction, Denormals, Error, ErrorKind, FileType, OptLevel, Options, Output, Source};

#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Status {
    Ok,
    Usage,
    Invalid,
    Unsupported,
    Limit,
    Internal,
}

pub struct Compiled {
    status: Status,
    output: Output,
    kernel_names: Vec<CString>,
    message: CString,
    line_and_column: (u32, u32),
}

impl Compiled {
    fn failure(status: Status, message: &str) -> Self {
        let (output, kernel_names, line_and_column) = Default::default();
        Self { status, output, kernel_names, message: c_string(message), line_and_column }
    }

    fn new(result: Result<Output, Error>) -> Self {
        match result {
            Ok(output) => {
                let kernel_names = output.kernels().iter().map(|kernel| c_string(&kernel.name)).collect();
                Self { output, kernel_names, ..Self::failure(Status::Ok, "") }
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

fn with_setting(options: Options, name: &str, value: &str) -> Option<Options> {
    fn choose<T: Copy>(value: &str, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1)
    }
    let is_on = || choose(value, &[("0", false), ("1", true)]);
    Some(match name {
        "triple" => options.triple(value),
        "cpu" => options.cpu(value),
        "features" => options.features(value),
        "opt-level" => options.opt_level(choose(
            value,
            &[("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2), ("3", OptLevel::O3)],
        )?),
        "file-type" => options.file_type(choose(
            value,
            &[("asm", FileType::Assembly), ("obj", FileType::Object), ("hsaco", FileType::Loadable)],
        )?),
        "code-object-version" => options.code_object_version(value.parse().ok()?),
        "rocm-device-lib-path" => options.rocm_device_libs(value),
        "fp-contract" => options.contraction(choose(
            value,
            &[("off", Contraction::Off), ("on", Contraction::On), ("fast", Contraction::Fast)],
        )?),
        "denormals-f32" => {
            options.f32_denormals(choose(value, &[("keep", Denormals::Keep), ("flush", Denormals::Flush)])?)
        }
        "fast-math" => options.fast_math(is_on()?),
        "line-info" => options.line_info(is_on()?),
        "verify" => options.verify(is_on()?),
        _ => return None,
    })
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
    update(options, |options| with_setting(options, name?, value?))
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
    // SAFETY: the header asks for a string and for `size` bytes.
    Box::new(match unsafe { source(name, bytes, size) } {
        Some(source) => Compiled::new(lanec::compile(&source, options.unwrap_or(&Options::new()))),
        None => Compiled::failure(Status::Usage, "the input is a null pointer"),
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

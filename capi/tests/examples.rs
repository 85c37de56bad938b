//! Builds and runs the C example, and checks that it gives what the Rust API gives.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null;
use std::{env, fs};

use lanec::{FileType, Options, Source};
use lanec_c::*;

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Cargo puts the libraries beside the tests.
fn library(name: &str) -> PathBuf {
    env::current_exe().unwrap().with_file_name(name)
}

fn check(example: impl Fn() -> Command) {
    let folder = tempfile::tempdir().unwrap();
    let (good, bad, output) =
        (in_crate("../examples/saxpy.ll"), folder.path().join("bad.ll"), folder.path().join("out"));
    let run = example().arg("gfx1100").args([&good, &output]).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    let options = Options::new().cpu("gfx1100").file_type(FileType::Loadable);
    let expected = lanec::compile(&Source::new("", fs::read(good).unwrap()), &options).unwrap();
    assert_eq!(fs::read(&output).unwrap(), expected.bytes());

    fs::write(&bad, "define void @f() {\n  ret i32 %x\n}").unwrap();
    let run = example().arg("gfx1100").args([&bad, &output]).output().unwrap();
    let message = String::from_utf8_lossy(&run.stderr);
    assert_eq!(run.status.code(), Some(1));
    assert!(message.ends_with("bad.ll:2:11: in function `f`: `%x` is not defined\n"), "{message}");
}

fn check_c(library_name: &str) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("compile");
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"])
        .args([in_crate("include"), in_crate("examples/compile.c")]);
    assert!(cc.arg(library(library_name)).args(["-lm", "-o"]).arg(&program).status().unwrap().success());
    check(|| Command::new(&program));
}

#[test]
fn c_with_the_shared_library() {
    check_c("liblanec_c.so");
}

#[test]
fn c_with_the_static_library() {
    check_c("liblanec_c.a");
}

#[test]
fn a_compiler_gives_a_listing_and_a_reflection() {
    let (mut options, ir) = (lanec_options_new(), "define spir_kernel void @k() { ret void }");
    // SAFETY: each pointer is a string or has its size, and the result outlives what it lends.
    let [listing, reflection] = unsafe {
        for (name, value) in
            [(c"triple", c"spirv-unknown-vulkan1.3-compute"), (c"listing", c"1"), (c"spirv-ext", c"khr")]
        {
            assert!(matches!(
                lanec_options_set(Some(&mut options), name.as_ptr(), value.as_ptr()),
                Status::Ok
            ));
        }
        let result =
            lanec_compiler_compile(Some(&lanec_compiler_new(Some(&options))), null(), ir.as_ptr(), ir.len());
        [lanec_result_listing(Some(&result)), lanec_result_reflection(Some(&result))]
            .map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    };
    assert!(
        listing.contains("OpEntryPoint") && reflection.contains(r#""name": "k""#),
        "{listing}{reflection}"
    );
}

#[test]
fn null_pointers_and_unknown_settings_are_refused() {
    let mut options = lanec_options_new();
    // SAFETY: each pointer is null or a string.
    let statuses = unsafe {
        [
            lanec_options_set(None, c"cpu".as_ptr(), c"gfx1100".as_ptr()),
            lanec_options_set(Some(&mut options), null(), null()),
            lanec_options_set(Some(&mut options), c"colour".as_ptr(), c"red".as_ptr()),
            lanec_options_set(Some(&mut options), c"opt-level".as_ptr(), c"9".as_ptr()),
            lanec_result_status(Some(&lanec_compile(null(), null(), 5, None))),
            lanec_result_status(None),
        ]
    };
    assert!(statuses.iter().all(|status| matches!(status, Status::Usage)));
}

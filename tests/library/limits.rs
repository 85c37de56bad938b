//! Inputs that are small to write and huge to compile are refused, on every target.

use lanec::{ErrorKind, Options, Source};

fn assert_refused(text: &str) {
    for options in [crate::gfx1100(), Options::new().triple("spirv64")] {
        let error = lanec::compile(&Source::new("huge.ll", text), &options).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
}

fn kernel(body: &str) -> String {
    format!("define amdgpu_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}\n")
}

#[test]
fn deep_nesting() {
    assert_refused(&format!("@g = global {}i8{} zeroinitializer", "{".repeat(100_000), "}".repeat(100_000)));
    assert_refused(&format!("@g = global i8 {}1{}", "add (i8 1, i8 ".repeat(100_000), ")".repeat(100_000)));
    let chain: String = (1..1000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level - 1)).collect();
    assert_refused(&format!("%t0 = type {{ i8 }}\n{chain}"));
}

#[test]
fn huge_types() {
    for ty in ["i8388607", "<100000 x i8>", "[18446744073709551615 x {}]", "[65536 x [65536 x i64]]"] {
        assert_refused(&kernel(&format!("%x = load {ty}, ptr addrspace(1) %p")));
    }
}

#[test]
fn a_huge_initializer() {
    assert_refused(
        "@g = addrspace(1) global { i8, [4000000000 x i8] } { i8 1, [4000000000 x i8] zeroinitializer }",
    );
}

#[test]
fn a_huge_value() {
    let ty = "[100000000 x i32]";
    assert_refused(&kernel(&format!(
        "%x = load volatile {ty}, ptr addrspace(1) %p\nstore volatile {ty} %x, ptr addrspace(1) %p"
    )));
}

#[test]
fn a_huge_file() {
    assert_refused(&" ".repeat(256 << 20));
}

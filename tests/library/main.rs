//! The Rust API, as an embedder uses it.

mod builder;
mod limits;
mod mutations;
mod threads;

use lanec::{ErrorKind, Options, Source};

const SAXPY: &str = include_str!("../../examples/saxpy.ll");

fn gfx1100() -> Options {
    Options::new().cpu("gfx1100").verify(true)
}

#[test]
fn an_error_says_where_it_is() {
    let source = Source::new("é.ll", "; é\r\ndefine void @\"é f\"() {\r\n  /* é */ ret i32 %x\r\n}");
    let error = lanec::compile(&source, &gfx1100()).unwrap_err();
    let position = error.position().unwrap();
    assert_eq!(
        (error.kind(), error.file(), error.function()),
        (ErrorKind::Invalid, Some("é.ll"), Some("é f"))
    );
    assert_eq!((position.line, position.column, &*position.source_line), (3, 19, "  /* é */ ret i32 %x"));
    assert_eq!(error.to_string(), "é.ll:3:19: in function `é f`: `%x` is not defined");
}

#[test]
fn an_unknown_chip_is_the_caller_s_fault() {
    let error = lanec::compile(&Source::new("saxpy.ll", SAXPY), &Options::new().cpu("gfx1")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage);
}

#[test]
fn kernels_come_with_their_figures() {
    let output = lanec::compile(&Source::new("saxpy.ll", SAXPY), &gfx1100()).unwrap();
    let [stats] = output.kernels() else { panic!("{:?}", output.kernels()) };
    assert_eq!((&*stats.name, stats.scratch_bytes, stats.occupancy), ("saxpy", Some(0), Some(16)));

    let collatz = Source::new("collatz.ll", include_str!("../../examples/collatz.ll"));
    let output = lanec::compile(&collatz, &Options::new()).unwrap();
    assert_eq!((&*output.kernels()[0].name, output.kernels()[0].vgprs), ("collatz", None));
}

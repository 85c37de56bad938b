//! What an embedder waits for: one small kernel in a warm process, and many kernels on one and two threads.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lanec::{FileType, Options, Source};

const SAXPY: &str = include_str!("../examples/saxpy.ll");
const MANDELBROT: &str = include_str!("../examples/mandelbrot.ll");
const KERNELS: usize = 1000;

/// The median time of `runs` compilations, and their output.
fn measure(source: &Source, runs: usize) -> Result<(Duration, Vec<u8>)> {
    let options = Options::new().cpu("gfx1100").file_type(FileType::Loadable);
    let (mut times, mut bytes) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        let start = Instant::now();
        let output = lanec::compile(source, &options)?;
        times.push(start.elapsed());
        bytes = output.bytes().to_vec();
    }
    times.sort_unstable();
    Ok((times[runs / 2], bytes))
}

/// The example, with its kernel repeated under other names.
fn many_kernels() -> String {
    let start = MANDELBROT.find("\ndefine").expect("the example has a kernel");
    let length = MANDELBROT[start..].find("\n}").expect("the kernel ends") + 2;
    let copy = |number| MANDELBROT[start..][..length].replace("@mandelbrot", &format!("@copy{number}"));
    (1..KERNELS).map(copy).fold(MANDELBROT.to_owned(), |module, kernel| module + &kernel)
}

fn main() -> Result<()> {
    let (time, _) = measure(&Source::new("saxpy.ll", SAXPY), 5000)?;
    println!("saxpy, from text to a code object: {time:.0?}");

    let source = Source::new("many.ll", many_kernels());
    let on_threads =
        |count| rayon::ThreadPoolBuilder::new().num_threads(count).build()?.install(|| measure(&source, 21));
    let ((one, bytes), (two, same_bytes)) = (on_threads(1)?, on_threads(2)?);
    ensure!(bytes == same_bytes, "the output depends on the number of threads");
    let ratio = one.div_duration_f64(two);
    println!(
        "{KERNELS} kernels: {one:.0?} on one thread, {two:.0?} on two, which is {ratio:.2} times as fast"
    );
    Ok(())
}

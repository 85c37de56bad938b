//! What an embedder waits for: one small kernel in a warm process, and many kernels on one and two threads.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lanec::{FileType, Options, Source};

const SAXPY: &str = include_str!("../examples/saxpy.ll");
const MANDELBROT: &str = include_str!("../examples/mandelbrot.ll");
const KERNELS: usize = 1000;
const ROUNDS: usize = 10;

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
        |count| rayon::ThreadPoolBuilder::new().num_threads(count).build()?.install(|| measure(&source, 3));
    // The three take turns and their best times count, since a shared machine's speed drifts.
    let [mut one, mut two, mut side_by_side] = [Duration::MAX; 3];
    for _ in 0..ROUNDS {
        let ((alone, bytes), (together, same_bytes)) = (on_threads(1)?, on_threads(2)?);
        ensure!(bytes == same_bytes, "the output depends on the number of threads");
        let (beside, _) = thread::scope(|scope| {
            scope.spawn(|| on_threads(1));
            on_threads(1)
        })?;
        (one, two, side_by_side) = (one.min(alone), two.min(together), side_by_side.min(beside));
    }
    let (ratio, ceiling) = (one.div_duration_f64(two), 2.0 * one.div_duration_f64(side_by_side));
    println!(
        "{KERNELS} kernels: {one:.0?} on one thread, {two:.0?} on two, which is {ratio:.2} times as fast"
    );
    println!("two separate compilations get {ceiling:.2} times as much done as one on this machine");
    Ok(())
}

//! Does the same work for each input, in parallel.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::report::Failure;

/// Goes on after a failure. Failures are reported at the end, in the order of the inputs.
pub(super) fn run(
    inputs: &[PathBuf],
    threads: Option<NonZeroUsize>,
    work: impl Fn(&Path) -> Result<(), Failure> + Sync,
) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(default_threads(inputs), NonZeroUsize::get));
    let started = pool.use_current_thread().build_global();
    started.map_err(|error| Failure::Message(format!("cannot start threads: {error}")))?;
    if let [input] = inputs {
        return work(input);
    }
    // The bar draws nothing unless standard error is a terminal.
    let bar = ProgressBar::new(inputs.len() as u64);
    let attempt = |input: &PathBuf| {
        let result = work(input);
        bar.inc(1);
        result.err()
    };
    let failures: Vec<Failure> = inputs.par_iter().with_max_len(1).filter_map(attempt).collect();
    bar.finish_and_clear();
    let count = failures.len();
    failures.into_iter().for_each(Failure::report);
    match count {
        0 => Ok(()),
        _ => Err(Failure::Message(format!("{count} of {} inputs failed", inputs.len()))),
    }
}

/// One thread for a small file, where starting more costs what they save. Otherwise 0, for one a core.
fn default_threads(inputs: &[PathBuf]) -> usize {
    const SMALL_BYTES: u64 = 256 << 10;
    matches!(inputs, [input] if input.metadata().is_ok_and(|file| file.is_file() && file.len() < SMALL_BYTES))
        .into()
}

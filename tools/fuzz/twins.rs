//! The right output of each program: that of its twin on the host. Compiling a twin takes longer than
//! all else in a trial, so outputs are kept, under a hash of all that they depend on.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Result;

use crate::command::pipe;
use crate::host;
use crate::program::{INPUT, OUTPUT_BYTES, Program, SCALARS, WaveSize};
use crate::render::{self, Machine};

pub(crate) fn module(programs: &[Program], wave: Option<WaveSize>) -> Result<String> {
    Ok(format!("{}{}", host::header()?, render::module(programs, Machine::Host, wave)))
}

pub(crate) fn run(programs: &[Program], wave: Option<WaveSize>) -> Result<Vec<Vec<u8>>> {
    // For the host, LLVM mishandles vectors of odd shapes in memory and in selects.
    let plain = pipe("opt-22 -S -passes=mem2reg,scalarizer", &[], module(programs, wave)?.as_bytes())?;
    host::run(programs, &String::from_utf8(plain)?, wave)
}

/// The output of each program, or why `lli` gives none.
pub(crate) fn outputs(
    cache: &Path,
    programs: &[Program],
    wave: Option<WaveSize>,
) -> Result<Vec<Result<Vec<u8>>>> {
    let paths: Vec<PathBuf> = programs.iter().map(|program| cache.join(file_name(program, wave))).collect();
    let read = |path: &PathBuf| fs::read(path).ok().filter(|output| output.len() == OUTPUT_BYTES);
    let kept: Vec<Option<Vec<u8>>> = paths.iter().map(read).collect();
    let missing: Vec<Program> =
        programs.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).map(|(it, _)| it.clone()).collect();
    let mut fresh = run_each(&missing, wave).into_iter();

    fs::create_dir_all(cache)?;
    let mut outputs = Vec::new();
    for (kept, path) in kept.into_iter().zip(paths) {
        if let Some(output) = kept {
            outputs.push(Ok(output));
        } else if let Some(output) = fresh.next() {
            if let Ok(output) = &output {
                fs::write(path, output)?;
            }
            outputs.push(output);
        }
    }
    Ok(outputs)
}

/// All at once, unless one of them is too much for `lli`.
fn run_each(programs: &[Program], wave: Option<WaveSize>) -> Vec<Result<Vec<u8>>> {
    if programs.len() > 1
        && let Ok(outputs) = run(programs, wave)
    {
        return outputs.into_iter().map(Ok).collect();
    }
    programs.iter().map(|program| Ok(run(slice::from_ref(program), wave)?.remove(0))).collect()
}

/// A program without lane intrinsics has one file for all targets.
fn file_name(program: &Program, wave: Option<WaveSize>) -> String {
    let text = render::definitions(program, Machine::Host, wave);
    let wave = wave.filter(|_| text.contains("@converge("));
    let mut hasher = DefaultHasher::new();
    (text, wave, host::HARNESS, &*INPUT, SCALARS).hash(&mut hasher);
    format!("{:016x}.bin", hasher.finish())
}

//! The emulator's speed. It runs llc's code, so that the work does not change with lanec's.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lanec::run::{Argument, Device, Launch, Program};

const ITEMS: u32 = 8192;
const TRIPS: u32 = 500;
const REPEATS: usize = 5;

fn main() -> Result<()> {
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj", "-o", "-"];
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/emulator.ll");
    let llc = Command::new("llc-22").args(flags).arg(source).output().context("cannot start llc-22")?;
    ensure!(llc.status.success(), "{}", String::from_utf8_lossy(&llc.stderr));
    let mut program = Program::load(Device::Emulator, &llc.stdout)?;
    println!("million wave instructions a second, best of {REPEATS}");
    println!("kernel      without and with the race detector");
    for kernel in ["hash", "orbit", "exchange"] {
        let (plain, checked) = (speed(&mut program, kernel, false)?, speed(&mut program, kernel, true)?);
        println!("{kernel:<12}{:<12.1}{:.1}", plain / 1e6, checked / 1e6);
    }
    Ok(())
}

fn speed(program: &mut Program, kernel: &str, detects_races: bool) -> Result<f64> {
    let mut best = 0.0f64;
    for _ in 0..REPEATS {
        let mut data: Vec<u8> = (0..ITEMS).flat_map(u32::to_le_bytes).collect();
        let arguments = &mut [Argument::Buffer(&mut data), Argument::Value(&TRIPS.to_le_bytes())];
        let start = Instant::now();
        let summary = program
            .run(Launch::new(kernel, &[ITEMS]).group(&[256]).detect_races(detects_races), arguments)?;
        best = best.max(summary.context("no counts")?.instructions as f64 / start.elapsed().as_secs_f64());
    }
    Ok(best)
}

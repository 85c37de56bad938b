//! Which lines' results fill the registers where most are needed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::report::{Live, Peak, Place};
use crate::amdgpu::machine::{Bank, Function};
use crate::amdgpu::pressure::Pressure;
use crate::llvm::Lines;
use crate::mir::Loc;

/// By [`Bank`].
pub(super) fn peaks(f: &Function, pressure: &Pressure, lines: &Lines) -> [Peak; 2] {
    Bank::MAIN.map(|bank| {
        let Some((inst, values)) = pressure.peak(f, bank) else { return Peak::default() };
        peak(f.loc(inst), values.into_iter().map(|value| f.def_inst(value).map(|def| f.loc(def))), lines)
    })
}

/// The peak after the instruction at `loc`. `origins` says where each live register is computed.
pub(super) fn peak(loc: Loc, origins: impl Iterator<Item = Option<Loc>>, lines: &Lines) -> Peak {
    let mut by_line = BTreeMap::<_, u32>::new();
    for origin in origins {
        *by_line.entry(origin.and_then(|loc| lines.at(loc))).or_default() += 1;
    }
    let place = |line: Option<_>| line.map(|line| Place::new(lines, line));
    let mut live: Vec<Live> =
        by_line.into_iter().map(|(line, registers)| Live { registers, place: place(line) }).collect();
    live.sort_by_key(|live| Reverse(live.registers));
    Peak { registers: live.iter().map(|live| live.registers).sum(), place: Place::at(lines, loc), live }
}

//! Which lines' results fill the registers where most are needed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::report::{Live, Peak, Place};
use crate::amdgpu::machine::{Bank, Function};
use crate::amdgpu::pressure::Pressure;
use crate::llvm::Lines;

/// By [`Bank`].
pub(super) fn peaks(f: &Function, pressure: &Pressure, lines: &Lines) -> [Peak; 2] {
    Bank::MAIN.map(|bank| {
        let Some((inst, values)) = pressure.peak(f, bank) else { return Peak::default() };
        let mut by_line = BTreeMap::<_, u32>::new();
        for &value in &values {
            *by_line.entry(f.def_inst(value).and_then(|inst| lines.at(f.loc(inst)))).or_default() += 1;
        }
        let place = |line: Option<_>| line.map(|line| Place::new(lines, line));
        let mut live: Vec<Live> =
            by_line.into_iter().map(|(line, registers)| Live { registers, place: place(line) }).collect();
        live.sort_by_key(|live| Reverse(live.registers));
        Peak { registers: values.len() as u32, place: place(lines.at(f.loc(inst))), live }
    })
}

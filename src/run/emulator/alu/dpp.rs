//! DPP: an instruction's first source comes from another lane.

use super::super::state::PerLane;
use crate::amdgpu::isa::{Dpp, Extension};

/// Moves the values between the lanes, and returns the lanes that still write a result.
pub(super) fn shuffle(extension: Extension, exec: u64, values: &mut [u64]) -> u64 {
    let mut before: PerLane<u64> = [0; _];
    before[..values.len()].copy_from_slice(values);
    let mut enabled = exec;
    for (lane, value) in values.iter_mut().enumerate() {
        let (from, fetches_inactive, reads_zero, is_masked) = match extension {
            Extension::Dpp(Dpp { pattern, rows, banks, reads_zero, fetch_inactive }) => {
                let is_masked = rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 0;
                (source_lane(pattern.into(), lane), fetch_inactive, reads_zero, is_masked)
            }
            Extension::Dpp8 { lanes, fetch_inactive } => {
                (Some(lane & !7 | lanes as usize >> (lane % 8 * 3) & 7), fetch_inactive, true, false)
            }
            Extension::Sdwa(_) => return exec,
        };
        let from = from.filter(|from| fetches_inactive || exec >> from & 1 == 1);
        *value = from.map_or(0, |from| before[from]);
        enabled &= !(u64::from(is_masked || from.is_none() && !reads_zero) << lane);
    }
    enabled
}

fn source_lane(pattern: usize, lane: usize) -> Option<usize> {
    let (row, column, amount) = (lane & !15, lane & 15, pattern & 15);
    match pattern {
        0..0x100 => Some(lane & !3 | pattern >> (lane % 4 * 2) & 3),
        0x100..0x110 => (column + amount < 16).then_some(lane + amount),
        0x110..0x120 => column.checked_sub(amount).map(|column| row | column),
        0x120..0x130 => Some(row | ((column + 16 - amount) % 16)),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..0x160 => Some(row | amount),
        0x160..0x170 => Some(lane ^ amount),
        _ => None,
    }
}

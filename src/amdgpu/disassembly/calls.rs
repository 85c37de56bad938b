//! Which functions a function may call.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Listing, Routine};
use crate::amdgpu::isa::Opcode::{S_ADD_U32, S_GETPC_B64, S_SETPC_B64, S_SWAPPC_B64, V_READFIRSTLANE_B32};
use crate::amdgpu::isa::{Format, Operand};
use crate::amdgpu::object::Item;

#[derive(Default)]
pub(crate) struct Calls {
    /// The index of each item that forms a symbol's address, and the name.
    pub(super) names: Vec<(usize, String)>,
    /// The indices of the routines whose addresses it forms.
    pub(crate) direct: Vec<usize>,
    /// Whether it calls through a pointer that is data.
    pub(crate) has_indirect: bool,
}

impl Calls {
    /// `references` are those of [`CodeObject`](super::CodeObject), and `own` is one of `routines`.
    pub(crate) fn of(
        listing: &Listing,
        own: &Routine,
        routines: &[Routine],
        references: &BTreeMap<u64, (&str, Option<u64>)>,
    ) -> Self {
        let mut calls = Self::default();
        // The registers that `s_getpc_b64` has just written, and those that hold data.
        let (mut counters, mut data) = (FxHashMap::default(), FxHashSet::default());
        for (index, item) in listing.items.iter().enumerate() {
            let Item::Instruction(inst) = item else { continue };
            let end = own.address.wrapping_add(listing.offsets[index] as u64 + 4);
            let reads_data =
                inst.srcs.iter().filter_map(|src| src.first_reg()).any(|reg| data.contains(&reg));
            match (inst.opcode, inst.defs[0].first_reg(), inst.srcs[1]) {
                (S_GETPC_B64, Some(pair), _) => _ = counters.insert(pair, end),
                (S_ADD_U32, Some(low), Operand::Imm(distance)) if let Some(start) = counters.remove(&low) => {
                    let (name, distance) = match references.get(&end) {
                        Some(&(name, target)) => (name, target.map(|target| target.wrapping_sub(end))),
                        None => ("", Some(distance as i32 as u64)),
                    };
                    let target = distance.map(|distance| start.wrapping_add(distance));
                    let callee = target
                        .and_then(|it| routines.binary_search_by_key(&it, |routine| routine.address).ok());
                    let name = callee.map_or(name, |callee| &routines[callee].name);
                    calls.names.extend((!name.is_empty()).then(|| (index, name.to_owned())));
                    calls.direct.extend(callee.filter(|&callee| !routines[callee].is_kernel));
                }
                (S_SWAPPC_B64 | S_SETPC_B64, ..) => calls.has_indirect |= reads_data,
                _ => {}
            }
            let format = inst.opcode.info().format;
            let is_data = format == Format::Smem
                || inst.opcode == V_READFIRSTLANE_B32
                || reads_data && format == Format::Sop1;
            for reg in inst.defs[0].regs().filter(|reg| !reg.is_vgpr()) {
                if is_data && inst.opcode != S_SWAPPC_B64 {
                    data.insert(reg)
                } else {
                    data.remove(&reg)
                };
            }
        }
        calls
    }
}

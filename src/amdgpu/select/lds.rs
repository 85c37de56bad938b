//! The intrinsics whose data does not stay with its lane: loads to LDS, transposed loads and the wave's counters.

use smallvec::SmallVec;

use super::Selector;
use super::address::Space;
use super::image::cache_policy;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{ModifierFlags, Modifiers, Reg};
use crate::amdgpu::kernel::LOCAL;
use crate::amdgpu::machine::{Src, Words};
use crate::mir::{Inst, Type, Value};

/// What waits for a load to LDS.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    /// Whatever may read LDS next.
    ByReaders,
    /// Only `llvm.amdgcn.wait.asyncmark`, and the waits that the code spells out.
    ByMarks,
}

/// The bytes of a lane, and the opcodes for global memory and for a buffer.
const LOADS: [(u64, &[Opcode], Opcode); 5] = [
    (1, &[GLOBAL_LOAD_U8_LDS, GLOBAL_LOAD_LDS_U8], BUFFER_LOAD_U8_LDS),
    (2, &[GLOBAL_LOAD_U16_LDS, GLOBAL_LOAD_LDS_U16], BUFFER_LOAD_U16_LDS),
    (4, &[GLOBAL_LOAD_B32_LDS, GLOBAL_LOAD_LDS_B32], BUFFER_LOAD_B32_LDS),
    (12, &[GLOBAL_LOAD_LDS_B96], BUFFER_LOAD_B96_LDS),
    (16, &[GLOBAL_LOAD_LDS_B128], BUFFER_LOAD_B128_LDS),
];

impl Selector<'_> {
    /// `source, target, bytes, [[index,] offset, scalar offset,] offset of both, cache`
    pub(super) fn load_to_lds(&mut self, inst: Inst, awaited: Awaited) -> Option<Words> {
        let (f, subtarget) = (self.f, self.e.subtarget);
        let &[source, target, bytes, ref in_buffer @ .., offset, cache] = f.args(inst) else { return None };
        let (_, global, buffer) = LOADS.into_iter().find(|row| f.as_bits(bytes) == Some(row.0))?;
        let mut mods = Modifiers::offset(f.as_bits(offset)? as i32);
        mods.flags = cache_policy(f.as_bits(cache)?, subtarget.chip);
        let (opcodes, srcs): (_, SmallVec<[Src; 4]>) = match in_buffer {
            [] if Space::of(f.ty(source)) == Some(Space::Global) => {
                (global, self.global_address(source).srcs(&[]))
            }
            [] => return None,
            [address @ .., scalar_offset] => {
                mods.flags |= ModifierFlags::OFFEN;
                mods.flags.set(ModifierFlags::IDXEN, address.len() == 2);
                let address = address.iter().map(|&part| self.word(part)).collect();
                let parts: [Words; 3] = [address, self.words(source), self.words(*scalar_offset)];
                (&[buffer][..], parts.into_iter().map(Src::from).collect())
            }
        };
        let suits = |it: &&Opcode| {
            it.exists_on(subtarget.chip) && it.info().offsets(subtarget).contains(&mods.offset)
        };
        let (&opcode, target) = (opcodes.iter().find(suits)?, self.word(target));
        self.write_register(Reg::M0, target);
        self.access_resource(inst, opcode, mods, 0, &srcs);
        if awaited == Awaited::ByReaders {
            self.e.op(S_NOTE_LDS_LOAD, &[]);
        }
        Some(Words::new())
    }

    pub(super) fn load_transposed(&mut self, opcode: Opcode, pointer: Value) -> Option<Words> {
        opcode.exists_on(self.e.subtarget.chip).then_some(())?;
        let address = self.address(pointer, 16).ok()?;
        Some(self.e.op_with(opcode, Modifiers::offset(address.offset), &address.srcs(&[])))
    }

    pub(super) fn count_lanes(&mut self, opcode: Opcode, counter: Value) -> Option<Words> {
        let counter = (self.f.ty(counter) == Type::Ptr(LOCAL)).then(|| self.word(counter))?;
        self.write_register(Reg::M0, counter);
        Some(self.e.op(opcode, &[]))
    }
}

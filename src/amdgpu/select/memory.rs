//! Loads and stores, in as few pieces as the hardware allows. It takes any alignment in vector accesses.

use super::Selector;
use super::address::Space;
use super::atomic::Direction;
use super::wide::Pair;
use crate::amdgpu::isa::Modifiers;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::kernel::CONSTANT;
use crate::amdgpu::machine::{Word, Words};
use crate::mir::generic::Access;
use crate::mir::{Fault, Flags, Inst, Type};

/// The sizes of vector accesses in bytes, and their loads and stores in the order of [`Space`].
const PIECES: [(u32, [Opcode; 4], [Opcode; 4]); 6] = [
    (
        16,
        [GLOBAL_LOAD_B128, FLAT_LOAD_B128, SCRATCH_LOAD_B128, DS_LOAD_B128],
        [GLOBAL_STORE_B128, FLAT_STORE_B128, SCRATCH_STORE_B128, DS_STORE_B128],
    ),
    (
        12,
        [GLOBAL_LOAD_B96, FLAT_LOAD_B96, SCRATCH_LOAD_B96, DS_LOAD_B96],
        [GLOBAL_STORE_B96, FLAT_STORE_B96, SCRATCH_STORE_B96, DS_STORE_B96],
    ),
    (
        8,
        [GLOBAL_LOAD_B64, FLAT_LOAD_B64, SCRATCH_LOAD_B64, DS_LOAD_B64],
        [GLOBAL_STORE_B64, FLAT_STORE_B64, SCRATCH_STORE_B64, DS_STORE_B64],
    ),
    (
        4,
        [GLOBAL_LOAD_B32, FLAT_LOAD_B32, SCRATCH_LOAD_B32, DS_LOAD_B32],
        [GLOBAL_STORE_B32, FLAT_STORE_B32, SCRATCH_STORE_B32, DS_STORE_B32],
    ),
    (
        2,
        [GLOBAL_LOAD_U16, FLAT_LOAD_U16, SCRATCH_LOAD_U16, DS_LOAD_U16],
        [GLOBAL_STORE_B16, FLAT_STORE_B16, SCRATCH_STORE_B16, DS_STORE_B16],
    ),
    (
        1,
        [GLOBAL_LOAD_U8, FLAT_LOAD_U8, SCRATCH_LOAD_U8, DS_LOAD_U8],
        [GLOBAL_STORE_B8, FLAT_STORE_B8, SCRATCH_STORE_B8, DS_STORE_B8],
    ),
];

/// By the logarithm of their dwords.
const SCALAR_LOADS: [Opcode; 5] = [S_LOAD_B32, S_LOAD_B64, S_LOAD_B128, S_LOAD_B256, S_LOAD_B512];

/// Larger accesses must have been split, so that each piece is within reach of the first one's address.
const LARGEST_ACCESS: u64 = 1024;

/// Cuts `size` bytes into pieces: the position and size of each, and its load and store.
fn pieces(size: u32, space: Space) -> impl Iterator<Item = (u32, u32, Opcode, Opcode)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let &(bytes, loads, stores) = PIECES.iter().find(|piece| piece.0 <= size - position)?;
        position += bytes;
        Some((position - bytes, bytes, loads[space as usize], stores[space as usize]))
    })
}

impl Selector<'_> {
    fn access_size(&self, inst: Inst, ty: Type) -> Result<u32, Fault> {
        let size = self.cx.layout.store_size(ty);
        let is_plain_data = ty.scalar().is_some() && self.bits(ty.lane()).is_multiple_of(8);
        if is_plain_data && size <= LARGEST_ACCESS { Ok(size as u32) } else { Err(self.unsupported(inst)) }
    }

    pub(super) fn load(&mut self, inst: Inst, access: Access) -> Result<Words, Fault> {
        let size = self.access_size(inst, self.f.ty(self.f.result(inst)))?;
        if let Some(words) = self.try_scalar_load(inst, access, size) {
            return Ok(words);
        }
        let address = self.address(self.f.args(inst)[0], size)?;
        let flags = if self.is_unclobbered(inst, access) {
            Flags::NOCLOBBER
        } else {
            self.ordering_flags(inst, access)
        };
        Ok(self.ordered(inst, access, address.space, Direction::Load, |this, cache| {
            let mut words = Words::new();
            for (position, bytes, opcode, _) in pieces(size, address.space) {
                let mods = Modifiers { flags: cache, ..Modifiers::offset(address.offset + position as i32) };

                let load =
                    this.e.sized(opcode, mods, [bytes.div_ceil(4) as u8, 0], &address.srcs(&[]), flags);
                let loaded = this.e.results(load);
                match words.last_mut().filter(|_| position % 4 != 0) {
                    Some(low) => *low = this.pack(*low, loaded[0], position % 4 * 8),
                    None => words.extend(loaded),
                }
            }
            words
        }))
    }

    /// Whether nothing can write the memory before the load.
    fn is_unclobbered(&self, inst: Inst, access: Access) -> bool {
        let flags = self.f.flags(inst);
        let is_constant = self.f.ty(self.f.args(inst)[0]) == Type::Ptr(CONSTANT);
        let is_plain = !flags.contains(Flags::VOLATILE) && !access.is_atomic();
        is_plain && (is_constant || flags.intersects(Flags::INVARIANT | Flags::NOCLOBBER))
    }

    /// The scalar cache does not see this kernel's stores, and reads whole aligned dwords.
    fn try_scalar_load(&mut self, inst: Inst, access: Access, size: u32) -> Option<Words> {
        let pointer = self.f.args(inst)[0];
        if self.space_of(pointer) != Ok(Space::Global) || !self.is_unclobbered(inst, access) {
            return None;
        }
        let mut address = self.scalar_address(pointer, size)?;
        let misalignment = address.offset as u32 % 4;
        if access.align.bytes() >= 4 {
            address = if misalignment == 0 { address } else { self.summed(address) };
        } else if address.is_aligned && (misalignment == 0 || misalignment + size <= 4) {
            let mut words = self.scalar_loads(size, address.base, None, address.offset - misalignment as i32);
            words[0] = self.shifted_down(words[0], 8 * misalignment);
            return Some(words);
        } else {
            return None;
        }
        Some(self.scalar_loads(size, address.base, address.index, address.offset))
    }

    fn scalar_loads(&mut self, size: u32, base: Pair, index: Option<Word>, offset: i32) -> Words {
        let mut words = Words::new();
        while let Some(power) = (size.div_ceil(4) as usize - words.len()).min(16).checked_ilog2() {
            let offset = offset + 4 * words.len() as i32;
            words.extend(self.scalar_load(1 << power, base, index, offset));
        }
        words
    }

    /// `dwords` is a power of two.
    pub(super) fn scalar_load(
        &mut self,
        dwords: usize,
        base: Pair,
        index: Option<Word>,
        offset: i32,
    ) -> Words {
        let srcs = [base.into(), index.as_slice().into()];
        let opcode = SCALAR_LOADS[dwords.ilog2() as usize];
        let load = self.e.sized(opcode, Modifiers::offset(offset), [dwords as u8, 0], &srcs, Flags::empty());
        self.e.results(load)
    }

    pub(super) fn store(&mut self, inst: Inst, access: Access) -> Result<Words, Fault> {
        let [value, pointer] = self.f.first_args(inst);
        let size = self.access_size(inst, self.f.ty(value))?;
        let (words, address) = (self.words(value), self.address(pointer, size)?);
        let flags = self.ordering_flags(inst, access);
        Ok(self.ordered(inst, access, address.space, Direction::Store, |this, cache| {
            for (position, bytes, _, opcode) in pieces(size, address.space) {
                let mut data =
                    Words::from_slice(&words[position as usize / 4..][..bytes.div_ceil(4) as usize]);
                data[0] = this.shifted_down(data[0], position % 4 * 8);
                let mods = Modifiers { flags: cache, ..Modifiers::offset(address.offset + position as i32) };
                this.e.sized(opcode, mods, [0, 0], &address.srcs(&[&data]), flags);
            }
            Words::new()
        }))
    }
}

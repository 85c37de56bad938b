//! What one wave owns: its registers and its scratch.

use super::JUNK;
use super::memory::{PRIVATE_APERTURE, SHARED_APERTURE, WAVE_SCRATCH};
use crate::amdgpu::isa::{Features, Generation, Operand, Reg, Subtarget};
pub(super) use crate::ids::set_bits as lanes_in;

pub(super) const MOST_LANES: usize = 64;
const FIRST_VECTOR: usize = Reg::vgpr(0).number() as usize;

/// One value for each lane. A wave32 uses the first half.
pub(super) type PerLane<T> = [T; MOST_LANES];

/// The MODE register.
#[derive(Clone, Copy)]
pub(super) struct Mode(pub(super) u32);

impl Mode {
    /// On gfx9, M0 indexes the VGPRs of vector moves.
    pub(super) const INDEXING: u32 = 1 << 27;
    /// `FP16_OVFL`: a conversion to a byte gives its largest number for one that is too large.
    pub(super) const SATURATES: u32 = 1 << 23;
}

#[derive(Clone)]
pub(super) struct State {
    /// The address of the next instruction.
    pub(super) pc: u64,
    pub(super) mode: Mode,
    pub(super) subtarget: Subtarget,
    /// FLAT_SCRATCH, on the chips where code sets it and it is no pair of SGPRs.
    pub(super) scratch_base: u64,
    /// TRAPSTS, which no exception ever sets.
    pub(super) exceptions: u32,
    /// How often it has read the clock.
    pub(super) clock: u64,
    scalars: [u32; FIRST_VECTOR],
    vectors: Vec<PerLane<u32>>,
    /// That of each lane in turn.
    scratch: Vec<u8>,
    scratch_bytes: usize,
}

impl State {
    pub(super) fn new(
        pc: u64,
        mode: Mode,
        subtarget: Subtarget,
        vectors: usize,
        scratch_bytes: usize,
    ) -> Self {
        let junk = u32::from_le_bytes([JUNK; 4]);
        let mut state = Self {
            pc,
            mode,
            subtarget,
            scratch_base: 0,
            exceptions: 0,
            clock: 0,
            scalars: [junk; FIRST_VECTOR],
            vectors: vec![[junk; MOST_LANES]; vectors],
            scratch: vec![JUNK; scratch_bytes * subtarget.wave.lanes() as usize],
            scratch_bytes,
        };
        state.set_scc(true);
        state.set_dword(Reg::EXEC_HI, 0, 0);
        state
    }

    #[inline]
    pub(super) fn lanes(&self) -> usize {
        self.subtarget.wave.lanes() as usize
    }

    /// A constant, or one or two scalar registers. What is left out is zero.
    #[inline]
    pub(super) fn scalar(&self, operand: Operand) -> u64 {
        const LIMIT: u64 = u32::MAX as u64;
        let (first, count) = match operand {
            Operand::Imm(bits) => return bits,
            Operand::Off | Operand::Reg { first: Reg::NULL, .. } => return 0,
            Operand::Reg { first, count } => (first, count),
        };
        let dword = |reg: Reg| u64::from(self.scalars[usize::from(reg.number())]);
        let pair = match first {
            Reg::SHARED_BASE => SHARED_APERTURE,
            Reg::SHARED_LIMIT => SHARED_APERTURE + LIMIT,
            Reg::PRIVATE_BASE => PRIVATE_APERTURE,
            Reg::PRIVATE_LIMIT => PRIVATE_APERTURE + LIMIT,
            _ => dword(first) | dword(first.offset(1)) << 32,
        };
        if count == 1 { pair & LIMIT } else { pair }
    }

    #[inline]
    pub(super) fn set_scalar(&mut self, operand: Operand, value: u64) {
        for (reg, dword) in operand.regs().zip([value, value >> 32]) {
            self.scalars[usize::from(reg.number())] = dword as u32;
        }
    }

    /// One lane's view of any register.
    #[inline]
    pub(super) fn dword(&self, reg: Reg, lane: usize) -> u32 {
        match usize::from(reg.number()) {
            index @ ..FIRST_VECTOR => self.scalars[index],
            _ => self.vector(reg)[lane],
        }
    }

    #[inline]
    pub(super) fn set_dword(&mut self, reg: Reg, lane: usize, value: u32) {
        match usize::from(reg.number()) {
            index @ ..FIRST_VECTOR => self.scalars[index] = value,
            _ => self.vector_mut(reg)[lane] = value,
        }
    }

    /// One lane's view of an operand of up to two dwords.
    #[inline]
    pub(super) fn value(&self, operand: Operand, lane: usize) -> u64 {
        match operand {
            Operand::Reg { first, count } if first.is_vgpr() => {
                let high = if count > 1 { self.vector(first.offset(1))[lane] } else { 0 };
                u64::from(self.vector(first)[lane]) | u64::from(high) << 32
            }
            _ => self.scalar(operand),
        }
    }

    #[inline]
    pub(super) fn vector(&self, reg: Reg) -> &PerLane<u32> {
        &self.vectors[usize::from(reg.number()) - FIRST_VECTOR]
    }

    #[inline]
    pub(super) fn vector_mut(&mut self, reg: Reg) -> &mut PerLane<u32> {
        &mut self.vectors[usize::from(reg.number()) - FIRST_VECTOR]
    }

    #[inline]
    pub(super) fn scratch(&mut self, lane: usize) -> &mut [u8] {
        &mut self.scratch[lane * self.scratch_bytes..][..self.scratch_bytes]
    }

    /// Whether flat and scratch instructions would find the wave's scratch.
    pub(super) fn has_scratch_base(&self) -> bool {
        match self.subtarget.chip.generation {
            _ if self.subtarget.has(Features::ARCHITECTED_SCRATCH) => true,
            Generation::Gfx9 => self.scalar(Operand::tuple(Reg::FLAT_SCRATCH_LO, 2)) == WAVE_SCRATCH,
            _ => self.scratch_base == WAVE_SCRATCH,
        }
    }

    /// The lane mask that starts at a register.
    #[inline]
    pub(super) fn mask(&self, first: Reg) -> Operand {
        Operand::tuple(first, self.subtarget.wave.mask_dwords())
    }

    #[inline]
    pub(super) fn exec(&self) -> u64 {
        self.scalar(self.mask(Reg::EXEC_LO))
    }

    #[inline]
    pub(super) fn scc(&self) -> bool {
        self.dword(Reg::SCC, 0) != 0
    }

    #[inline]
    pub(super) fn set_scc(&mut self, value: bool) {
        self.set_dword(Reg::SCC, 0, value.into());
    }
}

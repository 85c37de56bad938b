//! What an opcode's operands may be, and the shapes that rows of the table share.

use super::{Conversion, Flags, MOST_SOURCES, Matrix, Reg, WaveSize};

/// How an instruction interprets an operand. That decides its width and what constants mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OperandType {
    /// Half a register. As a result, it leaves the other half as it was.
    B16,
    F16,
    BF16,
    B32,
    F32,
    /// Two halves in one register.
    V2B16,
    V2F16,
    V2BF16,
    /// Two floats in a pair of registers. A constant is the first, and the second is zero.
    V2F32,
    /// A float or a half, as [`Modifiers::opsel_hi`](super::Modifiers::opsel_hi) chooses.
    Mixed,
    /// A literal is zero-extended.
    B64,
    /// A literal is sign-extended.
    I64,
    /// A literal gives the high half.
    F64,
    /// So many dwords, in registers only.
    Tuple(u8),
    /// A share of a matrix: so many dwords in wave32, and half as many in wave64.
    Spread(u8),
    /// The first or the second factor of a product, in the format that a modifier chooses.
    Factor(u8),
    /// One bit for each lane.
    LaneMask,
    /// Sixteen bits in the instruction word.
    Imm16,
    /// A 32-bit value that is sign-extended from sixteen bits in the instruction word.
    SignedImm16,
    /// A 64-bit address, or a 32-bit offset if the instruction has a scalar base.
    GlobalAddress,
    /// An index and an offset, each only if its modifier is set.
    BufferAddress,
    /// The channels that `dmask` names.
    ImageData,
    ImageAddress(Coordinates),
}

/// What an image's address has besides the coordinates that `dim` needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Coordinates {
    Plain,
    /// A level of detail follows them.
    WithLevel,
    /// Their rates of change along both axes of the screen precede them.
    WithGradients,
}

impl OperandType {
    /// The width in dwords, unless that depends on the rest of the instruction.
    pub(crate) const fn dwords(self, wave: WaveSize) -> Option<u8> {
        match self {
            B64 | I64 | F64 | V2F32 => Some(2),
            Spread(dwords) => Some(dwords.div_ceil(wave.mask_dwords())),
            Tuple(dwords) => Some(dwords),
            LaneMask => Some(wave.mask_dwords()),
            Factor(_) | GlobalAddress | BufferAddress | ImageData | ImageAddress(_) => None,
            _ => Some(1),
        }
    }

    pub(crate) const fn is_16_bit(self) -> bool {
        matches!(self, B16 | F16 | BF16)
    }

    /// Whether the `neg` and `abs` modifiers apply.
    pub(crate) const fn is_float(self) -> bool {
        matches!(self, F16 | BF16 | F32 | F64 | V2F16 | V2BF16 | V2F32 | Mixed)
    }
}

bitflags::bitflags! {
    /// Where an operand may come from.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Banks: u16 {
        const VGPR = 1 << 0;
        /// SGPRs, VCC and the trap temporaries.
        const SGPR = 1 << 1;
        const EXEC = 1 << 2;
        const M0 = 1 << 3;
        /// The apertures and SCC, which can only be read.
        const STATUS = 1 << 4;
        const INLINE = 1 << 5;
        /// Any constant that the operand's type can be given as 32 bits.
        const LITERAL = 1 << 6;
        /// The operand may be left out.
        const OFF = 1 << 7;
        const NULL = 1 << 8;
        const AGPR = 1 << 9;
    }
}

impl Banks {
    pub(crate) const fn of(reg: Reg) -> Self {
        match reg {
            Reg::NULL => Self::NULL,
            Reg::M0 => Self::M0,
            Reg::EXEC_LO | Reg::EXEC_HI => Self::EXEC,
            _ if reg.is_agpr() => Self::AGPR,
            _ if reg.is_vgpr() => Self::VGPR,
            _ if reg.number() < Reg::EXEC_LO.number() => Self::SGPR,
            _ => Self::STATUS,
        }
    }
}

/// An operand's role, by which a layout finds its bit field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Dst,
    /// The lane mask that an instruction writes beside its result.
    CarryOut,
    Src0,
    Src1,
    Src2,
    /// The scales of a product's two factors.
    Scale0,
    Scale1,
    /// The vector part of an address.
    Address,
    Data0,
    Data1,
    /// The scalar base of an address, or a resource descriptor.
    Base,
    /// A scalar offset, or a sampler.
    Extra,
    Imm,
    /// Always the literal dword, even for a value that has an inline form.
    Literal,
    /// The old value of the destination: the same register, which assembly does not repeat.
    Tied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OperandInfo {
    pub(crate) ty: OperandType,
    pub(crate) banks: Banks,
    pub(crate) slot: Slot,
}

/// The operands of an opcode, in assembly order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    defs: [OperandInfo; 2],
    srcs: [OperandInfo; MOST_SOURCES],
    def_count: u8,
    src_count: u8,
    pub(super) work: Work,
}

/// What an instruction computes, for the families in which operands, modifiers and timing follow from that.
#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Other,
    Matrix(Matrix),
    Conversion(Conversion),
}

impl Work {
    pub(super) const fn flags(self) -> Flags {
        let (flags, overlaps_nothing) = match self {
            Self::Other => (Flags::empty(), false),
            Self::Matrix(matrix) => (Flags::MATRIX.union(Flags::CROSS_LANE), !matrix.may_overwrite_factors()),
            Self::Conversion(conversion) => (Flags::empty(), conversion.count > 2),
        };
        if overlaps_nothing { flags.union(Flags::EARLY_CLOBBER) } else { flags }
    }
}

use OperandType::*;

pub(super) const V: Banks = Banks::VGPR;
pub(super) const A: Banks = Banks::AGPR;
pub(super) const S: Banks = Banks::SGPR;
pub(super) const MASK: Banks = S.union(Banks::EXEC).union(Banks::NULL);
pub(super) const SREG: Banks = MASK.union(Banks::M0);
pub(super) const BARRIER: Banks = Banks::M0.union(Banks::INLINE);
pub(super) const K: Banks = Banks::LITERAL;
pub(super) const SCALAR: Banks = SREG.union(Banks::STATUS).union(Banks::INLINE).union(K);
pub(super) const ANY: Banks = SCALAR.union(V);
pub(super) const NO_LITERAL: Banks = ANY.difference(K);
pub(super) const DATA: Banks = V.union(A);
const V_OR_OFF: Banks = V.union(Banks::OFF);
const SCALAR_OFFSET: Banks = SREG.difference(Banks::EXEC).union(Banks::INLINE);
const S_OR_OFF: Banks = S.union(Banks::OFF);

impl Profile {
    pub(super) const fn defs(&self) -> &[OperandInfo] {
        self.defs.split_at(self.def_count as usize).0
    }

    pub(super) const fn srcs(&self) -> &[OperandInfo] {
        self.srcs.split_at(self.src_count as usize).0
    }

    pub(super) const fn def(mut self, ty: OperandType, banks: Banks) -> Self {
        let slot = if self.def_count == 0 { Slot::Dst } else { Slot::CarryOut };
        self.defs[self.def_count as usize] = OperandInfo { ty, banks, slot };
        self.def_count += 1;
        self
    }

    pub(super) const fn with(mut self, slot: Slot, ty: OperandType, banks: Banks) -> Self {
        self.srcs[self.src_count as usize] = OperandInfo { ty, banks, slot };
        self.src_count += 1;
        self
    }

    /// Adds an ALU source in the next slot.
    pub(super) const fn src(self, ty: OperandType, banks: Banks) -> Self {
        self.with([Slot::Src0, Slot::Src1, Slot::Src2][self.src_count as usize], ty, banks)
    }

    pub(super) const fn srcs_from(mut self, types: &[OperandType], banks: Banks) -> Self {
        let mut i = 0;
        while i < types.len() {
            self = self.src(types[i], banks);
            i += 1;
        }
        self
    }

    pub(super) const fn tied(self) -> Self {
        self.with(Slot::Tied, self.defs[0].ty, self.defs[0].banks)
    }

    pub(super) const fn doing(self, work: Work) -> Self {
        Self { work, ..self }
    }

    pub(super) const fn imm(self, ty: OperandType) -> Self {
        self.with(Slot::Imm, ty, K)
    }

    pub(super) const fn carry_out(self) -> Self {
        self.def(LaneMask, MASK)
    }

    pub(super) const fn mask_in(self) -> Self {
        self.src(LaneMask, MASK)
    }

    pub(super) const fn returns(self, dwords: u8) -> Self {
        self.def(dwords_of(dwords), DATA)
    }

    /// For an atomic, which has a def exactly when it returns the old value.
    pub(super) const fn may_return(self, dwords: u8) -> Self {
        self.def(dwords_of(dwords), V_OR_OFF)
    }

    /// Adds the next data operand of a memory instruction, unless it has no dwords.
    const fn data(self, slot: Slot, dwords: u8) -> Self {
        if dwords == 0 { self } else { self.with(slot, dwords_of(dwords), DATA) }
    }
}

pub(super) const fn dwords_of(dwords: u8) -> OperandType {
    match dwords {
        1 => B32,
        2 => B64,
        _ => Tuple(dwords),
    }
}

pub(super) const NOTHING: Profile = {
    let unused = OperandInfo { ty: B32, banks: Banks::OFF, slot: Slot::Tied };
    Profile { defs: [unused; 2], srcs: [unused; _], def_count: 0, src_count: 0, work: Work::Other }
};

pub(super) const fn salu(result: OperandType, srcs: &[OperandType]) -> Profile {
    NOTHING.def(result, SREG).srcs_from(srcs, SCALAR)
}

pub(super) const fn valu(result: OperandType, srcs: &[OperandType]) -> Profile {
    NOTHING.def(result, V).srcs_from(srcs, ANY)
}

pub(super) const fn compare(a: OperandType, b: OperandType) -> Profile {
    NOTHING.def(LaneMask, MASK).srcs_from(&[a, b], ANY)
}

/// On gfx9, it writes a mask as well.
pub(super) const fn compare_exec(a: OperandType, b: OperandType) -> Profile {
    NOTHING.def(LaneMask, MASK.union(Banks::OFF)).srcs_from(&[a, b], ANY)
}

/// `a, b`, which are both written.
pub(super) const fn swap(ty: OperandType) -> Profile {
    let mut profile = NOTHING.def(ty, V).def(ty, V).tied().tied();
    profile.defs[1].slot = Slot::Src0;
    profile
}

/// `sbase, offset, soffset, length`
pub(super) const fn prefetch(base_dwords: u8) -> Profile {
    NOTHING
        .with(Slot::Base, dwords_of(base_dwords), S)
        .with(Slot::Extra, B32, SREG.difference(Banks::EXEC))
        .imm(Imm16)
}

/// `sdata, sbase, soffset`
pub(super) const fn smem(dwords: u8, base_dwords: u8) -> Profile {
    let loaded = NOTHING.def(dwords_of(dwords), S);
    loaded.with(Slot::Base, dwords_of(base_dwords), S).with(Slot::Extra, B32, S_OR_OFF.union(Banks::M0))
}

/// `addr, data0, data1`
pub(super) const fn ds(data0: u8, data1: u8) -> Profile {
    NOTHING.with(Slot::Address, B32, V).data(Slot::Data0, data0).data(Slot::Data1, data1)
}

/// `vaddr, data`
pub(super) const fn flat(data: u8) -> Profile {
    NOTHING.with(Slot::Address, B64, V).data(Slot::Data0, data)
}

/// `vaddr, data, saddr`
pub(super) const fn global(data: u8) -> Profile {
    NOTHING.with(Slot::Address, GlobalAddress, V).data(Slot::Data0, data).with(Slot::Base, B64, S_OR_OFF)
}

/// `vaddr, data, saddr`
pub(super) const fn scratch(data: u8) -> Profile {
    NOTHING.with(Slot::Address, B32, V_OR_OFF).data(Slot::Data0, data).with(Slot::Base, B32, S_OR_OFF)
}

/// `data, vaddr, resource, soffset`
pub(super) const fn buffer(data: u8) -> Profile {
    let addressed = NOTHING.data(Slot::Data0, data).with(Slot::Address, BufferAddress, V_OR_OFF);
    addressed.with(Slot::Base, Tuple(4), S).with(Slot::Extra, B32, SCALAR_OFFSET)
}

/// `vdata, vaddr, resource`
pub(super) const fn image_read(address: OperandType) -> Profile {
    NOTHING.def(ImageData, V).with(Slot::Address, address, V).with(Slot::Base, Tuple(8), S)
}

/// `vdata, vaddr, resource`
pub(super) const fn image_write(address: OperandType) -> Profile {
    NOTHING.with(Slot::Data0, ImageData, V).with(Slot::Address, address, V).with(Slot::Base, Tuple(8), S)
}

/// `vdata, vaddr, resource, sampler`
pub(super) const fn image_sample(address: OperandType) -> Profile {
    image_read(address).with(Slot::Extra, Tuple(4), S)
}

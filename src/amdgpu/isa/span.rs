//! The registers that an instruction reads and writes.

use std::ops::Range;

use super::{
    Extension, Flags, Generation, Instruction, ModifierFlags, Opcode, Operand, Reg, Slot, Subtarget, WaveSize,
};

/// Registers in a row, by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: u16,
    pub(crate) end: u16,
}

impl Span {
    pub(crate) const ALL: Self = Self { start: 0, end: Reg::COUNT as u16 };

    pub(crate) const fn new(first: Reg, count: u8) -> Self {
        Self { start: first.number(), end: first.number() + count as u16 }
    }

    pub(crate) const fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// For tables that have an entry for each register.
    pub(crate) fn numbers(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    pub(crate) const fn is_vector(self) -> bool {
        Reg::from_number(self.start).is_vgpr()
    }
}

/// As many spans as one instruction can read and write.
#[derive(Clone)]
pub(crate) struct Footprint {
    all: [Span; 16],
    left: Range<u8>,
}

impl Footprint {
    pub(crate) const NONE: Self = Self { all: [Span { start: 0, end: 0 }; 16], left: 0..0 };

    #[inline]
    pub(crate) fn add(&mut self, span: Option<Span>) {
        if let Some(span) = span {
            self.all[usize::from(self.left.end)] = span;
            self.left.end += 1;
        }
    }
}

impl Iterator for Footprint {
    type Item = Span;

    #[inline]
    fn next(&mut self) -> Option<Span> {
        self.left.next().map(|index| self.all[usize::from(index) % self.all.len()])
    }
}

impl FromIterator<Span> for Footprint {
    fn from_iter<T: IntoIterator<Item = Span>>(spans: T) -> Self {
        let mut all = Self::NONE;
        spans.into_iter().for_each(|span| all.add(Some(span)));
        all
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub(crate) struct Halves: u8 {
        const LOW = 1;
        const HIGH = 2;
    }
}

impl Operand {
    /// The registers that hold its value, if any do.
    pub(crate) fn span(self) -> Option<Span> {
        match self {
            Self::Reg { first, count } if first != Reg::NULL => Some(Span::new(first, count)),
            _ => None,
        }
    }
}

impl Instruction {
    /// Its sources, and VCC, EXEC and M0 where they are implied. A load into half a register does not
    /// read the other half. DPP reads the old result, which it keeps in some lanes.
    #[inline(always)]
    pub(crate) fn for_each_read(&self, wave: WaveSize, mut visit: impl FnMut(Span)) {
        let info = self.opcode.info();
        for src in &self.srcs[..info.read_count()] {
            if let Some(regs) = src.span() {
                visit(regs);
            }
        }
        if info.is(Flags::READS_EXEC) {
            visit(Span::new(Reg::EXEC_LO, wave.mask_dwords()));
        }
        if info.flags.intersects(Flags::READS_VCC | Flags::READS_M0)
            || self.mods.flags.intersects(ModifierFlags::SDWA | ModifierFlags::SCATTERED)
        {
            self.rare_reads(wave).for_each(visit);
        }
    }

    fn rare_reads(&self, wave: WaveSize) -> Footprint {
        let (info, mut spans) = (self.opcode.info(), Footprint::NONE);
        spans.add(self.kept_result());
        spans.add(info.is(Flags::READS_VCC).then(|| Span::new(Reg::VCC_LO, wave.mask_dwords())));
        spans.add(info.is(Flags::READS_M0).then(|| Span::new(Reg::M0, 1)));
        if self.mods.has(ModifierFlags::SCATTERED) {
            self.scattered_regs().for_each(|reg| spans.add(Some(Span::new(reg, 1))));
        }
        spans
    }

    pub(crate) fn reads(&self, wave: WaveSize) -> Footprint {
        let mut spans = Footprint::NONE;
        self.for_each_read(wave, |regs| spans.add(Some(regs)));
        spans
    }

    /// The VGPRs that DPP leaves as they are in the lanes that have no source, or SDWA in some bits.
    pub(crate) fn kept_result(&self) -> Option<Span> {
        self.mods.flags.intersects(ModifierFlags::SDWA).then_some(())?;
        match self.mods.extension()? {
            Extension::Sdwa(sdwa) if !sdwa.preserves || sdwa.result.width == 32 => None,
            _ => self.defs[0].span().filter(|regs| regs.is_vector()),
        }
    }

    /// Which halves of `reg`, one of its registers, it reads or writes.
    pub(crate) fn halves_of(&self, reg: Reg, generation: Generation) -> Halves {
        let half = |is_high| if is_high { Halves::HIGH } else { Halves::LOW };
        let (transfer, is_valu) = (self.opcode.transfer(), self.opcode.info().format.is_valu());
        let named =
            self.operands().filter(|it| it.info.slot != Slot::Tied && it.value.regs().any(|it| it == reg));
        let halves = named.map(|it| match (it.info.slot, transfer) {
            (Slot::Dst | Slot::Data0, Some(transfer)) if let Some(is_high) = transfer.half => half(is_high),
            (Slot::Dst, _) if matches!(self.opcode, Opcode::V_FMA_MIXLO_F16 | Opcode::V_FMA_MIXHI_F16) => {
                half(self.opcode == Opcode::V_FMA_MIXHI_F16)
            }
            (Slot::Data0, Some(transfer)) if transfer.bytes <= 2 => Halves::LOW,
            _ if is_valu && reg.is_vgpr() && it.info.ty.is_16_bit() && generation >= Generation::Gfx11 => {
                half(self.mods.opsel & it.bit != 0)
            }
            _ => Halves::all(),
        });
        halves.reduce(Halves::union).unwrap_or(Halves::all())
    }

    /// The registers that must exist for its first result. The chip skips it otherwise.
    pub(crate) fn counted_result(&self, subtarget: Subtarget) -> Operand {
        match self.defs[0] {
            Operand::Reg { first, count }
                if self.opcode == Opcode::IMAGE_GATHER4_LZ && self.mods.has(ModifierFlags::D16) =>
            {
                Operand::tuple(first, count + subtarget.gather_overhang())
            }
            result => result,
        }
    }

    /// Its results, and EXEC where that is implied.
    #[inline(always)]
    pub(crate) fn for_each_write(&self, wave: WaveSize, mut visit: impl FnMut(Span)) {
        for def in &self.defs {
            if let Some(regs) = def.span() {
                visit(regs);
            }
        }
        if self.opcode.info().is(Flags::WRITES_EXEC) {
            visit(Span::new(Reg::EXEC_LO, wave.mask_dwords()));
        }
    }

    pub(crate) fn writes(&self, wave: WaveSize) -> Footprint {
        let mut spans = Footprint::NONE;
        self.for_each_write(wave, |regs| spans.add(Some(regs)));
        spans
    }

    /// Whether `is_wanted` holds for anything that it reads or writes.
    #[inline(always)]
    pub(crate) fn touches(&self, wave: WaveSize, is_wanted: impl Fn(Span) -> bool) -> bool {
        let mut found = false;
        self.for_each_read(wave, |regs| found |= is_wanted(regs));
        self.for_each_write(wave, |regs| found |= is_wanted(regs));
        found
    }
}

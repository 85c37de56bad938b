//! A VALU reads an SGPR, something rewrites it, and the next reader may get the old value.
//!
//! On gfx11 that takes wave64 and a read as a lane mask, and affects the next write only. On gfx12
//! any read by a VALU affects every later write to either register of the pair.

use super::{Hazard, Remedy};
use crate::amdgpu::dataflow::State;
use crate::amdgpu::isa::{
    DepCtr, Features, Flags, Format, Instruction, OperandType, Reg, Span, Subtarget, WaveSize,
};

/// A bit for each SGPR, up to VCC and the trap temporaries.
type Sgprs = u128;

const VCC: Sgprs = 3 << Reg::VCC_LO.number();

fn set_of(regs: Span) -> Sgprs {
    if regs.end <= Reg::NULL.number() { (1 << regs.end) - (1 << regs.start) } else { 0 }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SgprWrites {
    affects_masks_only: bool,
    /// Those that a VALU has read.
    watched: Sgprs,
    /// The watched ones that have been written since the last wait, by each unit.
    by_salu: Sgprs,
    by_valu: Sgprs,
}

impl SgprWrites {
    pub(super) fn new(subtarget: Subtarget) -> Option<Self> {
        let affects_masks_only = subtarget.has(Features::MASK_WRITE_HAZARD);
        subtarget.has_sgpr_write_hazard().then_some(Self {
            affects_masks_only,
            watched: 0,
            by_salu: 0,
            by_valu: 0,
        })
    }

    pub(super) fn find(&self, inst: &Instruction, wave: WaveSize) -> Option<Hazard> {
        let format = inst.opcode.info().format;
        let unsettled_valu = match format {
            _ if self.by_salu | self.by_valu == 0 => return None,
            _ if self.affects_masks_only || format.is_valu() => self.by_valu,
            _ if format.is_salu() => 0,
            _ => return None,
        };
        self.among(read_by(inst, wave), unsettled_valu)
    }

    /// The hazard that some instruction would meet.
    pub(super) fn any(&self) -> Option<Hazard> {
        self.among(Sgprs::MAX, self.by_valu)
    }

    pub(super) fn watch_all(&mut self) {
        self.watched = Sgprs::MAX;
    }

    fn among(&self, read: Sgprs, unsettled_valu: Sgprs) -> Option<Hazard> {
        let counter = [
            (self.by_salu, DepCtr::SALU_SGPRS),
            (unsettled_valu & VCC, DepCtr::VALU_VCC),
            (unsettled_valu & !VCC, DepCtr::VALU_SGPRS),
        ];
        let (_, counter) = counter.into_iter().find(|(unsettled, _)| unsettled & read != 0)?;
        Some(Hazard {
            name: "an SGPR that a VALU has read is rewritten and read again",
            remedy: Remedy::Await(counter),
        })
    }

    pub(super) fn advance(&mut self, inst: &Instruction, wave: WaveSize) {
        let format = inst.opcode.info().format;
        if format == Format::Sopp {
            self.note_wait(inst);
        }
        if !self.affects_masks_only {
            self.note_reads(format, read_by(inst, wave));
        }
        let mut written = 0;
        inst.for_each_write(wave, |regs| written |= set_of(regs) & self.watched);
        if format.is_valu() {
            self.by_valu |= written;
        } else if format.is_salu() && !inst.opcode.info().is(Flags::BRANCH) {
            // A call's return address has settled by the time that the callee starts.
            self.by_salu |= written;
        }
        if self.affects_masks_only {
            // An instruction's own read only affects later writes.
            self.watched = self.watched & !written | masks_read(inst, wave);
        }
    }

    fn note_wait(&mut self, inst: &Instruction) {
        if inst.awaits(DepCtr::SALU_SGPRS) {
            self.by_salu = 0;
        }
        if inst.awaits(DepCtr::VALU_VCC) {
            self.by_valu &= !VCC;
        }
        if inst.awaits(DepCtr::VALU_SGPRS) {
            self.by_valu &= VCC;
        }
    }

    fn note_reads(&mut self, format: Format, read: Sgprs) {
        const EVEN: Sgprs = Sgprs::MAX / 3;
        if format.is_valu() {
            self.watched |= ((read | read >> 1) & EVEN) * 3;
        } else if format.is_salu() {
            // The scalar unit waits by itself for what the VALU writes.
            for group in [VCC, !VCC].into_iter().filter(|group| read & group != 0) {
                self.by_valu &= !group;
            }
        } else if matches!(format, Format::Smem | Format::Mubuf | Format::Mimg) {
            (self.by_salu, self.by_valu) = (0, 0);
        }
    }
}

fn read_by(inst: &Instruction, wave: WaveSize) -> Sgprs {
    let mut read = 0;
    inst.for_each_read(wave, |regs| read |= set_of(regs));
    read
}

fn masks_read(inst: &Instruction, wave: WaveSize) -> Sgprs {
    let info = inst.opcode.info();
    let masks = info.srcs().iter().zip(inst.srcs).filter(|(src, _)| src.ty == OperandType::LaneMask);
    let implied = (info.format.is_valu() && info.is(Flags::READS_VCC))
        .then(|| Span::new(Reg::VCC_LO, wave.mask_dwords()));
    masks.filter_map(|(_, mask)| mask.span()).chain(implied).fold(0, |set, regs| set | set_of(regs))
}

impl State for SgprWrites {
    fn merge(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.watched |= other.watched;
        self.by_salu |= other.by_salu;
        self.by_valu |= other.by_valu;
        *self != before
    }
}

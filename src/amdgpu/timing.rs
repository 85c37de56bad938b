//! How long instructions take, in the turns at which a wave may issue: four clocks on gfx9, and one on RDNA.
//!
//! The rates follow from AMD's peak figures, and the latencies of arithmetic are about those of LLVM's scheduling
//! models. Those of memory are a guess for data in a near cache. None has been measured on a chip.

use super::isa::{Element, Format, Generation, Slot, Spreading, Subtarget, Unit};
use super::machine::Native;

/// A part of the chip that works on one instruction at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pipe {
    #[default]
    Scalar,
    Vector,
    Transcendental,
    Matrix,
    Lds,
    Memory,
}

impl Pipe {
    pub(crate) const ALL: [Self; 6] =
        [Self::Scalar, Self::Vector, Self::Transcendental, Self::Matrix, Self::Lds, Self::Memory];

    /// Whether it takes more work while it is busy, so that the wave can go on.
    pub(crate) fn has_queue(self) -> bool {
        matches!(self, Self::Lds | Self::Memory)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    pub(crate) pipe: Pipe,
    /// How long it holds the pipe.
    pub(crate) busy: u16,
    /// From its start until its result can be read.
    pub(crate) latency: u16,
}

impl Timing {
    /// Until the first instruction after a jump or a barrier.
    pub(crate) fn of_jump(subtarget: Subtarget) -> u64 {
        if subtarget.chip.generation == Generation::Gfx9 { 8 } else { 32 }
    }

    #[inline(always)]
    pub(crate) fn of(Native { opcode, mods, widths }: Native, subtarget: Subtarget) -> Self {
        let (info, generation) = (opcode.info(), subtarget.chip.generation);
        if let Some(matrix) = info.matrix() {
            let has_halves = matches!(matrix.factors[0], Element::Half | Element::BFloat);
            let (pipe, busy, drain) = match matrix.spreading {
                Spreading::Cdna => (Pipe::Matrix, matrix.passes(mods, subtarget.chip).into(), 4),
                Spreading::Rdna3 => (Pipe::Vector, 32, 0),
                Spreading::Rdna4 => (Pipe::Vector, if has_halves { 16 } else { 8 }, 0),
            };
            return Self { pipe, busy, latency: busy + drain };
        }
        let dwords = || {
            let data = info
                .srcs()
                .iter()
                .zip(widths.srcs)
                .filter(|(src, _)| matches!(src.slot, Slot::Data0 | Slot::Data1));
            u16::from(data.map(|(_, width)| width).sum::<u8>().max(widths.defs[0]).max(1))
        };
        let converts = || matches!((info.format, info.defs(), info.srcs()), (Format::Vop1, [to], [from]) if to.ty != from.ty);
        let (pipe, busy, [on_gfx9, on_rdna]) = match info.unit() {
            Unit::Salu | Unit::Control => (Pipe::Scalar, 1, [1, 2]),
            Unit::Smem => (Pipe::Scalar, 1, [12, 32]),
            Unit::Valu if converts() => (Pipe::Vector, 1, [4, 5]),
            Unit::Valu if info.format == Format::Vop3p => (Pipe::Vector, 1, [2, 5]),
            Unit::Valu => (Pipe::Vector, 1, [1, 5]),
            Unit::QuarterRate => (Pipe::Vector, if generation == Generation::Gfx9 { 1 } else { 4 }, [4, 8]),
            Unit::Double => (Pipe::Vector, 1, [2, 22]),
            Unit::Transcendental => (Pipe::Transcendental, 4, [4, 10]),
            Unit::Lds => (Pipe::Lds, dwords(), [12, 32]),
            Unit::Vmem => (Pipe::Memory, dwords(), [100, 400]),
        };
        Self { pipe, busy, latency: if generation == Generation::Gfx9 { on_gfx9 } else { on_rdna } }
    }
}

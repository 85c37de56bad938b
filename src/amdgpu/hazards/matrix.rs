//! On CDNA, matrix and dot products run beside later instructions, and nothing checks what those touch.
//!
//! How long a product takes is counted in *passes*, each about one wait state.

use super::{Hazard, Remedy, wait_states};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::{Features, Flags, Instruction, Opcode, Operand, Span, Subtarget};

/// The wait states between a product and a later instruction that…
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Timing {
    /// …touches its result, or reads it from memory instructions.
    result: u8,
    stored_result: u8,
    /// …is a matrix product that adds to a part of its result. One that adds to just that need not wait.
    partial_sum: u8,
    /// …overwrites what it adds to.
    addend: u8,
}

impl Timing {
    fn of(opcode: Opcode, is_cdna3: bool) -> Option<Self> {
        let (info, name) = (opcode.info(), opcode.info().name);
        let timing =
            |result, partial_sum, addend| Self { result, stored_result: result, partial_sum, addend };
        if !info.is(Flags::MATRIX) {
            return name.starts_with("v_dot").then(|| timing(3, 3, 0));
        }
        let passes = if name.contains("32x32") { 16 } else { 8 };
        Some(match is_cdna3 {
            _ if is_double(opcode) => Self { stored_result: 18, ..timing(11, 9, 0) },
            false => timing(passes + 3, passes, passes - 1),
            true if name.ends_with("_f32") => timing(passes + 2, passes, 0),
            true => timing(passes / 2 + 3, passes / 2 + 1, passes / 2 - 1),
        })
    }
}

fn is_double(opcode: Opcode) -> bool {
    opcode == Opcode::V_MFMA_F64_16X16X4_F64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Product {
    opcode: Opcode,
    timing: Timing,
    result: Span,
    addend: Option<Span>,
    /// In wait states.
    age: u8,
}

impl Product {
    /// The wait states that must lie between it and `inst`.
    fn distance_to(&self, inst: &Instruction, is_cdna3: bool) -> u8 {
        let Self { timing, result, addend, .. } = *self;
        let info = inst.opcode.info();
        let hits = |operands: &[Operand], regs: Span| {
            operands.iter().filter_map(|it| it.span()).any(|it| it.overlaps(regs))
        };
        let is_matrix = info.is(Flags::MATRIX);
        if is_matrix || inst.opcode == self.opcode {
            return match () {
                () if hits(&inst.srcs[..2], result) => timing.result,
                () if inst.srcs[2].span() == Some(result) || !hits(&inst.srcs[2..], result) => 0,
                () => {
                    timing.partial_sum
                        + u8::from(!is_cdna3 && is_double(inst.opcode) && !is_double(self.opcode))
                }
            };
        }
        match () {
            () if !info.format.is_valu() && hits(&inst.srcs, result) => timing.stored_result,
            () if hits(&inst.srcs, result) || hits(&inst.defs, result) => timing.result,
            () if is_double(self.opcode) && matches!(inst.opcode, Opcode::V_FMA_F64 | Opcode::V_FMAC_F64) => {
                2
            }
            // It hides from CDNA 2 that a memory instruction may read what a VALU wrote just before it.
            () if is_double(self.opcode)
                && !is_cdna3
                && info.format.is_vector()
                && !info.format.is_valu() =>
            {
                1
            }
            () if addend.is_some_and(|addend| hits(&inst.defs, addend)) => timing.addend,
            () => 0,
        }
    }
}

/// The products that may still be running.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Products {
    is_cdna3: bool,
    /// Sorted.
    running: Vec<Product>,
}

impl Products {
    pub(super) fn new(subtarget: Subtarget) -> Option<Self> {
        let is_cdna3 = subtarget.has(Features::CDNA3);
        subtarget.has(Features::MATRIX_CORES).then_some(Self { is_cdna3, running: Vec::new() })
    }

    pub(super) fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let is_hit = |product: &Product| product.age < product.distance_to(inst, self.is_cdna3);
        self.any().filter(|_| self.running.iter().any(is_hit))
    }

    /// The hazard that some instruction would meet.
    pub(super) fn any(&self) -> Option<Hazard> {
        let hazard = Hazard { name: "a matrix or dot product is still running", remedy: Remedy::Nop };
        (!self.running.is_empty()).then_some(hazard)
    }

    pub(super) fn advance(&mut self, inst: &Instruction) {
        self.running.retain_mut(|product| {
            product.age += wait_states(inst);
            product.age < product.timing.stored_result
        });
        if let Some((timing, result)) = Timing::of(inst.opcode, self.is_cdna3).zip(inst.defs[0].span()) {
            let addend = inst.srcs[2].span();
            unite(&mut self.running, &[Product { opcode: inst.opcode, timing, result, addend, age: 0 }]);
        }
    }
}

impl State for Products {
    fn merge(&mut self, other: &Self) -> bool {
        unite(&mut self.running, &other.running)
    }
}

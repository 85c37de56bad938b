//! On CDNA, matrix and dot products run beside later instructions, and nothing checks what those touch.
//!
//! How long a product takes is counted in *passes*, each about one wait state.

use super::{Hazard, Remedy, Rigour, wait_states};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Chip, Element, Features, Flags, Instruction, Opcode, Operand, Span, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Cdna {
    One,
    Two,
    Three,
    Four,
}

/// The wait states between a product and a later instruction that…
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Timing {
    /// …reads its result, stores it, multiplies it or overwrites it.
    read: u8,
    stored: u8,
    multiplied: u8,
    overwritten: u8,
    /// …is a product that adds to just its result, or to a part of it.
    whole_sum: u8,
    partial_sum: u8,
    /// …overwrites what it adds to.
    addend: u8,
}

impl Timing {
    const fn new(result: u8, partial_sum: u8, addend: u8) -> Self {
        Self {
            read: result,
            stored: result,
            multiplied: result,
            overwritten: result,
            whole_sum: 0,
            partial_sum,
            addend,
        }
    }

    fn of(inst: &Instruction, chip: &Chip, cdna: Cdna) -> Option<Self> {
        let info = inst.opcode.info();
        let Some(matrix) = info.matrix() else {
            return (info.is(Flags::DOT) && cdna > Cdna::One).then_some(Self::new(3, 3, 0));
        };
        let (passes, is_fourth) = (matrix.passes(inst.mods, chip), cdna == Cdna::Four);
        let whole_sum = if passes == 2 { 2 } else { 0 };
        Some(match (matrix.factors[0], cdna) {
            (Element::Double, _) if matrix.size == 4 => {
                Self { stored: 9, whole_sum: 4, ..Self::new(6, 4, 0) }
            }
            (Element::Double, Cdna::Four) => Self { stored: 18, overwritten: 11, ..Self::new(19, 17, 0) },
            (Element::Double, _) => Self { stored: 18, ..Self::new(11, 9, 0) },
            (_, Cdna::One) => Self {
                multiplied: 4,
                overwritten: passes - 1,
                ..Self::new(passes + 2, 2, passes.saturating_sub(3))
            },
            (_, Cdna::Two) => Self::new(passes + 3, passes, passes - 1),
            (Element::Single, _) => Self { whole_sum, ..Self::new(passes + 2, passes, 0) },
            _ => {
                let result = passes + 3 + u8::from(is_fourth && passes > 2);
                Self { whole_sum, ..Self::new(result, passes + 1 + u8::from(is_fourth), passes - 1) }
            }
        })
    }
}

fn is_double(opcode: Opcode) -> bool {
    opcode.info().matrix().is_some_and(|matrix| matrix.sum == Element::Double)
}

fn accesses_memory(inst: &Instruction) -> bool {
    let format = inst.opcode.info().format;
    format.is_vector() && !format.is_valu()
}

fn hits(operands: &[Operand], regs: Span) -> bool {
    operands.iter().filter_map(|it| it.span()).any(|it| it.overlaps(regs))
}

/// Which source of a product is what it adds to.
fn addend_of(inst: &Instruction) -> usize {
    inst.opcode.info().tied().unwrap_or(2)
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
    fn distance_to(&self, inst: &Instruction, cdna: Cdna) -> u8 {
        let Self { timing, result, addend, .. } = *self;
        if inst.opcode.info().is(Flags::MATRIX) || inst.opcode == self.opcode {
            let mut factors = inst.srcs;
            let sum = std::mem::take(&mut factors[addend_of(inst)]);
            let turns_to_doubles = cdna == Cdna::Two && is_double(inst.opcode) && !is_double(self.opcode);
            let for_sum = match sum.span() {
                Some(sum) if sum == result => timing.whole_sum,
                Some(sum) if sum.overlaps(result) => timing.partial_sum + u8::from(turns_to_doubles),
                _ => 0,
            };
            return for_sum.max(if hits(&factors, result) { timing.multiplied } else { 0 });
        }
        let distances = [
            (hits(&inst.srcs, result), if accesses_memory(inst) { timing.stored } else { timing.read }),
            (hits(&inst.defs, result), timing.overwritten),
            (addend.is_some_and(|addend| hits(&inst.defs, addend)), timing.addend),
            (is_double(self.opcode) && matches!(inst.opcode, V_FMA_F64 | V_FMAC_F64), 2),
        ];
        distances.into_iter().filter(|it| it.0).map(|it| it.1).max().unwrap_or(0)
    }
}

/// The products that may still be running.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Products {
    chip: &'static Chip,
    cdna: Cdna,
    /// Sorted.
    running: Vec<Product>,
    /// Before CDNA 3, some instructions of the matrix unit hide from a memory instruction what a VALU wrote just
    /// before them. These cover what the last instruction wrote, and what it hides.
    written: Option<Span>,
    hidden: Option<Span>,
}

impl Products {
    pub(super) fn new(subtarget: Subtarget, rigour: Rigour) -> Option<Self> {
        let chip = subtarget.chip;
        if !chip.has(Features::MATRIX_CORES) {
            return None;
        }
        let cdna = if chip.has(Features::CDNA4) || chip.has(Features::GENERIC) && rigour == Rigour::Cautious {
            Cdna::Four
        } else if chip.has(Features::CDNA3) {
            Cdna::Three
        } else if chip.has(Features::CDNA2) {
            Cdna::Two
        } else {
            Cdna::One
        };
        Some(Self { chip, cdna, running: Vec::new(), written: None, hidden: None })
    }

    pub(super) fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let is_hit = |product: &Product| product.age < product.distance_to(inst, self.cdna);
        let reads_hidden = self.hidden.is_some_and(|regs| accesses_memory(inst) && hits(&inst.srcs, regs));
        self.any().filter(|_| reads_hidden || self.running.iter().any(is_hit))
    }

    /// The hazard that some instruction would meet.
    pub(super) fn any(&self) -> Option<Hazard> {
        let hazard = Hazard { name: "a matrix or dot product is still running", remedy: Remedy::Nop };
        (!self.running.is_empty() || self.hidden.is_some()).then_some(hazard)
    }

    pub(super) fn advance(&mut self, inst: &Instruction) {
        self.running.retain_mut(|product| {
            product.age += wait_states(inst);
            product.age < product.timing.stored.max(product.timing.read)
        });
        if let Some((timing, result)) = Timing::of(inst, self.chip, self.cdna).zip(inst.defs[0].span()) {
            let addend = inst.srcs[addend_of(inst)].span();
            unite(&mut self.running, &[Product { opcode: inst.opcode, timing, result, addend, age: 0 }]);
        }
        let hides = match self.cdna {
            Cdna::One => matches!(inst.opcode, V_ACCVGPR_READ_B32 | V_ACCVGPR_WRITE_B32),
            Cdna::Two => is_double(inst.opcode),
            _ => return,
        };
        self.hidden = self.written.filter(|_| hides);
        self.written =
            inst.defs[0].span().filter(|regs| regs.is_vector() && !hides && !accesses_memory(inst));
    }
}

impl State for Products {
    fn merge(&mut self, other: &Self) -> bool {
        let hull = |a: Option<Span>, b: Option<Span>| {
            a.into_iter().chain(b).reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) })
        };
        let before = (self.written, self.hidden);
        (self.written, self.hidden) = (hull(self.written, other.written), hull(self.hidden, other.hidden));
        unite(&mut self.running, &other.running) | (before != (self.written, self.hidden))
    }
}

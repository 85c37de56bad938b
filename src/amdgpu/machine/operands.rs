//! How an instruction's values group into operands, and which operands the hardware accepts.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Bank, Function, Op, Src, Word};
use crate::amdgpu::isa::{
    Banks, Flags, Info, MOST_SOURCES, OperandInfo, OperandType, Slot, Subtarget, is_inline_constant,
    is_literal,
};
use crate::mir::Inst;

/// The dwords in each operand of an instruction. One that is left out has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Widths {
    pub(crate) defs: [u8; 2],
    pub(crate) srcs: [u8; MOST_SOURCES],
}

impl Widths {
    pub(crate) fn new(defs: &[u8], srcs: &[u8]) -> Self {
        let mut widths = Self::default();
        widths.defs[..defs.len()].copy_from_slice(defs);
        widths.srcs[..srcs.len()].copy_from_slice(srcs);
        widths
    }

    pub(crate) fn are_sources_single(self) -> bool {
        self.srcs.iter().fold(0, |all, width| all | width) <= 1
    }

    pub(crate) fn are_single(self) -> bool {
        self.are_sources_single() && self.defs[0] | self.defs[1] <= 1
    }

    /// Where each result lies among the instruction's defs.
    pub(crate) fn def_ranges(self) -> [Range<usize>; 2] {
        ranges(self.defs)
    }

    /// Where each source lies among the instruction's arguments.
    pub(crate) fn src_ranges(self) -> [Range<usize>; MOST_SOURCES] {
        ranges(self.srcs)
    }
}

#[inline(always)]
fn ranges<const N: usize>(widths: [u8; N]) -> [Range<usize>; N] {
    let mut end = 0;
    let mut ranges = [const { 0..0 }; N];
    for (range, width) in ranges.iter_mut().zip(widths) {
        *range = end..end + usize::from(width);
        end = range.end;
    }
    ranges
}

impl Function {
    /// The operands of any instruction but a phi. Those of calls, returns and inline assembly are left out.
    pub(crate) fn widths(&self, inst: Inst) -> Widths {
        let counts = || (self.defs(inst).len() as u8, self.args(inst).len() as u8);
        match self.op(inst) {
            Op::Native(native) | Op::Terminator(native) => native.widths,
            Op::Call(_) | Op::Return | Op::Assembly { .. } => Widths::default(),
            Op::IfBreak => Widths::new(&[counts().0], &[counts().0; 2]),
            _ => Widths::new(&[counts().0], &[counts().1]),
        }
    }
}

/// Where an instruction takes a source from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// A constant in the instruction, or a source that is left out.
    Encoded,
    Registers(Bank),
}

/// Routes each source so that few must be copied, given that an instruction has one literal and that
/// a vector instruction reads all its scalars over a narrow bus.
pub(super) fn routes(f: &Function, subtarget: Subtarget, info: &Info, srcs: &[Src]) -> [Route; MOST_SOURCES] {
    let limit = match info.format.is_valu() {
        true if info.is(Flags::ONE_SCALAR) => 1,
        true => subtarget.chip.constant_bus,
        false => usize::MAX,
    };
    let mut bus = Bus { limit, reads: SmallVec::new(), literal: None };
    let mut routes = [Route::Encoded; _];
    // Sources that can only be scalar claim the bus first.
    let mut later = 0_u8;
    let wanted = |index: usize| {
        info.srcs().get(index).map(|&src| OperandInfo { banks: info.banks(src, subtarget), ..src })
    };
    for (index, src) in srcs.iter().enumerate() {
        let takes = |banks| info.srcs().get(index).is_some_and(|it| it.banks.intersects(banks));
        if !takes(Banks::VGPR | Banks::AGPR) {
            routes[index] = bus.route(f, src, wanted(index).as_ref(), false);
        } else if src.words.first().is_some_and(|word| word.bank(f) == Some(Bank::Vector)) {
            routes[index] = Route::Registers(Bank::Vector);
        } else {
            later |= 1 << index;
        }
    }
    while later != 0 {
        let index = later.trailing_zeros() as usize;
        later &= later - 1;
        routes[index] = bus.route(f, &srcs[index], wanted(index).as_ref(), true);
    }
    routes
}

/// Whether an instruction can read these sources as they are.
pub(crate) fn fits(f: &Function, subtarget: Subtarget, info: &Info, srcs: &[Src]) -> bool {
    srcs.iter().zip(routes(f, subtarget, info, srcs)).all(|(src, route)| match route {
        Route::Encoded => true,
        Route::Registers(bank) => {
            let mut defined = src.words.iter().filter(|&&word| word != Word::Undef);
            src.words[0] != Word::Undef && defined.all(|word| word.bank(f) == Some(bank))
        }
    })
}

/// How a literal's top bit widens to 64 bits depends on the opcode. LLVM never relies on that, so no
/// real code vouches for it, and emulators disagree.
fn is_extended_top_bit(bits: u64, ty: OperandType) -> bool {
    matches!(ty, OperandType::B64 | OperandType::I64) && bits >> 31 != 0
}

struct Bus<'a> {
    limit: usize,
    reads: SmallVec<[&'a [Word]; 4]>,
    literal: Option<(&'a [Word], OperandType)>,
}

impl<'a> Bus<'a> {
    fn route(
        &mut self,
        f: &Function,
        src: &'a Src,
        wanted: Option<&OperandInfo>,
        takes_vector: bool,
    ) -> Route {
        if src.words.is_empty() {
            return Route::Encoded;
        }
        if let (Some(bits), Some(wanted)) = (src.constant(), wanted) {
            if wanted.slot == Slot::Imm
                || wanted.banks.contains(Banks::INLINE) && is_inline_constant(bits, wanted.ty)
            {
                return Route::Encoded;
            }
            if wanted.banks.contains(Banks::LITERAL)
                && is_literal(bits, wanted.ty)
                && !is_extended_top_bit(bits, wanted.ty)
                && self.literal.is_none_or(|(literal, ty)| {
                    literal == &src.words[..] && (literal.len() == 1 || ty == wanted.ty)
                })
                && self.carry(&src.words)
            {
                self.literal = Some((&src.words, wanted.ty));
                return Route::Encoded;
            }
        }
        if !takes_vector && self.limit == usize::MAX {
            return Route::Registers(Bank::Scalar);
        }
        let takes_scalar = wanted.is_none_or(|wanted| wanted.banks.contains(Banks::SGPR));
        let is_scalar = src.words.iter().all(|word| word.bank(f) != Some(Bank::Vector));
        let has_room = self.reads.len() < self.limit;
        // A constant in a register is another read than the same constant as a literal.
        let is_shared = self.reads.contains(&&src.words[..])
            && self.literal.is_none_or(|(literal, _)| literal != &src.words[..]);
        if takes_vector && !(takes_scalar && is_scalar && (has_room || is_shared)) {
            return Route::Registers(Bank::Vector);
        }
        if !is_shared {
            self.reads.push(&src.words);
        }
        Route::Registers(Bank::Scalar)
    }

    fn carry(&mut self, literal: &'a [Word]) -> bool {
        let has_room = self.reads.len() < self.limit;
        if self.literal.is_none() && has_room {
            self.reads.push(literal);
        }
        self.literal.is_some() || has_room
    }
}

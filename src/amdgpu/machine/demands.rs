//! What an instruction demands of the registers that its operands get.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Function, Native, Op};
use crate::amdgpu::isa::{Flags, Format, Reg, Subtarget};
use crate::mir::Inst;

/// One operand: some values in a row, which get registers in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demand {
    /// Where it starts among the results, or among the arguments.
    pub(crate) start: u16,
    pub(crate) width: u8,
    pub(crate) fixed: Option<Reg>,
    /// For a source, the result that takes over its registers.
    pub(crate) tie: Option<u16>,
    /// For a result, whether it must overlap no source but one that is tied to it.
    pub(crate) is_early: bool,
    /// The number by which inline assembly names it.
    pub(crate) name: Option<u16>,
}

impl Demand {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start.into()..usize::from(self.start) + usize::from(self.width)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demands {
    pub(crate) defs: SmallVec<[Demand; 2]>,
    pub(crate) srcs: SmallVec<[Demand; 4]>,
}

/// A piece of inline assembly. Each register that it clobbers is a result that nothing reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assembly {
    /// As LLVM IR has it, with `$0` for the first operand.
    pub(crate) text: String,
    pub(crate) defs: Vec<Demand>,
    pub(crate) srcs: Vec<Demand>,
    /// The numbers and the spellings of the operands that the allocator has no part in.
    pub(crate) settled: Vec<(u16, String)>,
}

impl Native {
    /// Whether [`Function::demands`] would give only the widths of its operands.
    pub(crate) fn makes_no_demands(self, subtarget: Subtarget) -> bool {
        let info = self.opcode.info();
        info.tied().is_none()
            && !info.is(Flags::EARLY_CLOBBER)
            && self.widths.srcs.get(info.srcs().len()).is_none_or(|&implied| implied == 0)
            && !(info.format == Format::Smem && subtarget.may_replay())
    }
}

impl Function {
    /// For any instruction but a phi, a call or a return. Where a load `may_replay`, it reads its address again.
    pub(crate) fn demands(&self, inst: Inst, may_replay: bool) -> Demands {
        let op = self.op(inst);
        if let Op::Assembly { index, .. } = op {
            let Assembly { defs, srcs, .. } = &self.info.assemblies[index as usize];
            return Demands { defs: defs[..].into(), srcs: srcs[..].into() };
        }
        let (widths, info) = (self.widths(inst), op.opcode().map(|opcode| opcode.info()));
        let plain = |range: Range<usize>| Demand {
            start: range.start as u16,
            width: range.len() as u8,
            ..Demand::default()
        };
        let is_replayed =
            may_replay && widths.defs[0] > 1 && info.is_some_and(|info| info.format == Format::Smem);
        let is_early = is_replayed || op.flags().contains(Flags::EARLY_CLOBBER);
        let mut demands = Demands::default();
        for range in widths.def_ranges().into_iter().filter(|range| !range.is_empty()) {
            let fixed = if let Op::Input(reg) = op { Some(reg) } else { None };
            demands.defs.push(Demand { fixed, is_early, ..plain(range) });
        }
        let first_tied = info.and_then(|info| info.tied());
        for (index, range) in
            widths.src_ranges().into_iter().enumerate().filter(|(_, range)| !range.is_empty())
        {
            let is_implied = info.is_some_and(|info| index == info.srcs().len());
            let tie = match first_tied {
                Some(first) if index == first && widths.defs[0] > 0 => Some(0),
                Some(_) if info.is_some_and(|info| info.swaps()) => Some(1),
                _ => None,
            };
            demands.srcs.push(Demand { fixed: is_implied.then_some(Reg::VCC_LO), tie, ..plain(range) });
        }
        demands
    }
}

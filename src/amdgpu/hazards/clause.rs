//! With XNACK, a page fault replays a whole *clause*: a run of scalar or of vector memory instructions.
//! So a clause must not overwrite what it reads, nor store after it has loaded.

use super::{Hazard, Remedy};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::{Flags, Format, Instruction, Span, Subtarget};

/// The registers of the run that may be going on, for scalar and for vector memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Clause([Run; 2]);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Run {
    read: Vec<Span>,
    written: Vec<Span>,
}

fn kind(inst: &Instruction) -> Option<usize> {
    let format = inst.opcode.info().format;
    (format == Format::Smem || format.is_vmem()).then(|| format.is_vmem().into())
}

fn sources(inst: &Instruction) -> impl Iterator<Item = Span> {
    inst.srcs.iter().filter_map(|src| src.span())
}

impl Clause {
    pub(super) fn new(subtarget: Subtarget) -> Option<Self> {
        subtarget.may_replay().then(Self::default)
    }

    pub(super) fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let run = Some(&self.0[kind(inst)?]).filter(|run| !run.written.is_empty())?;
        let is_read =
            |regs: Span| run.read.iter().copied().chain(sources(inst)).any(|read| read.overlaps(regs));
        (inst.opcode.info().is(Flags::STORE)
            || run.written.iter().copied().chain(inst.defs[0].span()).any(is_read))
        .then_some(Hazard { name: "a clause cannot be replayed", remedy: Remedy::Nop })
    }

    pub(super) fn advance(&mut self, inst: &Instruction) {
        for (index, run) in self.0.iter_mut().enumerate() {
            if kind(inst) == Some(index) {
                sources(inst).for_each(|regs| _ = unite(&mut run.read, &[regs]));
                unite(&mut run.written, inst.defs[0].span().as_slice());
            } else {
                run.read.clear();
                run.written.clear();
            }
        }
    }
}

impl State for Clause {
    fn merge(&mut self, other: &Self) -> bool {
        (self.0.iter_mut().zip(&other.0)).fold(false, |grew, (run, other)| {
            grew | unite(&mut run.read, &other.read) | unite(&mut run.written, &other.written)
        })
    }
}

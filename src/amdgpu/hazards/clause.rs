//! With XNACK, a page fault replays a whole *clause*: a run of scalar or of vector memory instructions.
//! So a clause must not overwrite what it reads, nor store after it has loaded.

use super::{Hazard, Remedy, Rigour};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::{Flags, Format, Instruction, Span, Subtarget};

/// How many instructions of a clause llc looks back at.
const PROVEN_REACH: u8 = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Clause {
    rigour: Rigour,
    /// The run that may be going on, for scalar and for vector memory.
    runs: [Run; 2],
}

/// Registers, each with the number of instructions since.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Run {
    read: Vec<(Span, u8)>,
    written: Vec<(Span, u8)>,
}

fn kind(inst: &Instruction) -> Option<usize> {
    let format = inst.opcode.info().format;
    (format == Format::Smem || format.is_vmem()).then(|| format.is_vmem().into())
}

fn sources(inst: &Instruction) -> impl Iterator<Item = Span> {
    inst.srcs.iter().filter_map(|src| src.span())
}

impl Clause {
    pub(super) fn new(subtarget: Subtarget, rigour: Rigour) -> Option<Self> {
        subtarget.may_replay().then(|| Self { rigour, runs: Default::default() })
    }

    pub(super) fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let run = Some(&self.runs[kind(inst)?]).filter(|run| !run.written.is_empty())?;
        let is_read =
            |regs: Span| run.read.iter().map(|it| it.0).chain(sources(inst)).any(|read| read.overlaps(regs));
        (inst.opcode.info().is(Flags::STORE)
            || run.written.iter().map(|it| it.0).chain(inst.defs[0].span()).any(is_read))
        .then_some(Hazard { name: "a clause cannot be replayed", remedy: Remedy::Nop })
    }

    pub(super) fn advance(&mut self, inst: &Instruction) {
        let (kind, step) = (kind(inst), u8::from(self.rigour == Rigour::Proven));
        for (index, Run { read, written }) in self.runs.iter_mut().enumerate() {
            if kind != Some(index) {
                read.clear();
                written.clear();
                continue;
            }
            for regs in [&mut *read, written] {
                regs.retain_mut(|(_, age)| {
                    *age += step;
                    *age < PROVEN_REACH
                });
            }
            sources(inst).for_each(|regs| _ = unite(read, &[(regs, 0)]));
            unite(written, inst.defs[0].span().map(|regs| (regs, 0)).as_slice());
        }
    }
}

impl State for Clause {
    fn merge(&mut self, other: &Self) -> bool {
        (self.runs.iter_mut().zip(&other.runs)).fold(false, |grew, (run, other)| {
            grew | unite(&mut run.read, &other.read) | unite(&mut run.written, &other.written)
        })
    }
}

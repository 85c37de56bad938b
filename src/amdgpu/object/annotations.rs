//! What assembly says beside the code: a comment for each item, and a summary of each kernel.

use std::fmt::{self, Display, Formatter};

use smallvec::SmallVec;

use super::{Kernel, Program};
use crate::amdgpu::isa::{Flags, Occupancy, Opcode, Unit, decode};
use crate::mir::Loc;

/// What a code generator knows about a kernel, and its bytes do not show.
#[derive(Debug, Default)]
pub(crate) struct Annotations {
    /// In ascending order of offset. Each holds until the next.
    pub(crate) comments: Vec<Comment>,
    pub(crate) uniform_branches: u32,
    pub(crate) divergent_branches: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    /// Of the instruction, in bytes.
    pub(crate) offset: usize,
    pub(crate) heading: Option<Heading>,
    /// How many divergent `if`s and loops are around it.
    pub(crate) depth: u32,
    /// It has several if it does the work of several instructions.
    pub(crate) sources: SmallVec<[Loc; 2]>,
    pub(crate) remark: Option<(Topic, String)>,
}

/// The start of a block.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    /// No other block of the function has it.
    pub(crate) number: u32,
    pub(crate) title: String,
    /// Whether it is the first of a divergent loop.
    pub(crate) heads_loop: bool,
}

impl Display for Heading {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", one_line(&self.title), if self.heads_loop { ", a divergent loop" } else { "" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Source,
    /// Lanes are set aside, or the wave branches on how many are left.
    Narrowing,
    /// Lanes that were set aside come back.
    Widening,
    Wait,
    Hazard,
    Spill,
    /// The symbol that a number stands for.
    Address,
}

/// What an instruction is counted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    VectorAlu,
    ScalarAlu,
    VectorMemory,
    ScalarMemory,
    Lds,
    Branch,
    Wait,
    Other,
}

impl Kind {
    pub(crate) const ALL: [(Self, &str); 8] = [
        (Self::VectorAlu, "vector ALU"),
        (Self::ScalarAlu, "scalar ALU"),
        (Self::VectorMemory, "vector memory"),
        (Self::ScalarMemory, "scalar memory"),
        (Self::Lds, "LDS"),
        (Self::Branch, "branch"),
        (Self::Wait, "wait"),
        (Self::Other, "other"),
    ];

    pub(crate) fn of(opcode: Opcode) -> Self {
        let info = opcode.info();
        match info.unit() {
            _ if opcode == Opcode::S_ENDPGM => Self::Other,
            _ if info.is(Flags::BRANCH) => Self::Branch,
            _ if info.name.starts_with("s_wait") || matches!(opcode, Opcode::S_NOP | Opcode::V_NOP) => {
                Self::Wait
            }
            Unit::Control => Self::Other,
            Unit::Salu => Self::ScalarAlu,
            Unit::Smem => Self::ScalarMemory,
            Unit::Lds => Self::Lds,
            Unit::Vmem => Self::VectorMemory,
            _ => Self::VectorAlu,
        }
    }
}

/// What a kernel takes of the chip. The figures that the metadata has too are the same there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    /// By [`Kind`]. A dual-issue pair is one.
    instructions: [u32; Kind::ALL.len()],
    code_bytes: usize,
    sgprs: u16,
    vgprs: u16,
    sgpr_spills: u32,
    vgpr_spills: u32,
    lds_bytes: u32,
    scratch_bytes: u32,
    occupancy: Occupancy,
    uniform_branches: u32,
    divergent_branches: u32,
}

impl Program {
    /// For a kernel that has annotations.
    pub(super) fn summary(&self, kernel: &Kernel) -> Option<Summary> {
        let (annotations, resources) = (kernel.annotations.as_ref()?, kernel.resources);
        let (mut instructions, mut rest) = ([0; Kind::ALL.len()], &kernel.code.bytes[..]);
        while let Some(decoded) = decode(rest, kernel.code.subtarget) {
            instructions[Kind::of(decoded.instruction.opcode) as usize] += 1;
            rest = &rest[decoded.size..];
        }
        let sgprs = kernel.all_sgprs();
        let group =
            kernel.required_workgroup_size.map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        Some(Summary {
            instructions,
            code_bytes: kernel.code.size(),
            sgprs,
            vgprs: kernel.vector_registers(),
            sgpr_spills: resources.sgpr_spills,
            vgpr_spills: resources.vgpr_spills,
            lds_bytes: resources.lds_bytes,
            scratch_bytes: resources.scratch_bytes,
            occupancy: Occupancy::of(
                kernel.code.subtarget,
                sgprs,
                kernel.vector_registers(),
                resources.lds_bytes,
                group.unwrap_or(kernel.max_flat_workgroup_size),
            ),
            uniform_branches: annotations.uniform_branches,
            divergent_branches: annotations.divergent_branches,
        })
    }
}

/// As lines of comment.
impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kinds = Kind::ALL.iter().zip(self.instructions).filter(|&(_, count)| count > 0);
        let kinds: Vec<String> = kinds.map(|((_, name), count)| format!("{count} {name}")).collect();
        let total: u32 = self.instructions.iter().sum();
        let Self { code_bytes, sgprs, vgprs, sgpr_spills, vgpr_spills, lds_bytes, scratch_bytes, .. } = self;
        writeln!(f, "; Instructions:   {total} in {code_bytes} bytes ({})", kinds.join(", "))?;
        writeln!(
            f,
            "; Branches:       {} uniform, {} divergent",
            self.uniform_branches, self.divergent_branches
        )?;
        writeln!(f, "; Registers:      {sgprs} SGPRs, {vgprs} VGPRs")?;
        writeln!(f, "; Spill slots:    {sgpr_spills} scalar, {vgpr_spills} vector")?;
        writeln!(
            f,
            "; Memory:         {lds_bytes} bytes of LDS, {scratch_bytes} bytes of scratch for each lane"
        )?;
        writeln!(f, "; Waves per SIMD: {}, limited by {}", self.occupancy.waves, self.occupancy.limit)
    }
}

/// One for each divergent `if` or loop around an instruction.
pub(super) fn bars(depth: u32) -> String {
    const MOST: usize = 8;
    match depth as usize {
        depth @ ..=MOST => "| ".repeat(depth),
        depth => format!("| x {depth:<width$}", width = 2 * MOST - 4),
    }
}

/// Text that cannot end its line.
pub(crate) fn one_line(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| if c.is_control() { c.escape_default().fmt(f) } else { c.fmt(f) })
    })
}

/// As much of a line of the input as is worth quoting.
pub(crate) fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(64) {
        text.replace_range(end.., "...");
    }
    text
}

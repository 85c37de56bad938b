//! The facts of an inspection. As JSON they are a stored format, which `docs/inspecting.md` describes:
//! a field may be added, but any other change needs a new [`VERSION`].

use serde::Serialize;

use crate::amdgpu::isa::Limit;
use crate::amdgpu::object::{Kind, Summary};
use crate::llvm::{Line, Lines};

const VERSION: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Report {
    format: &'static str,
    version: u32,
    input: String,
    pub(super) targets: Vec<Target>,
}

impl Report {
    pub(crate) fn new(input: &str, targets: Vec<Target>) -> Self {
        Self { format: "lanec-inspect", version: VERSION, input: input.to_owned(), targets }
    }

    pub(crate) fn drop_explanations(&mut self) {
        for target in &mut self.targets {
            if let Target::Amdgpu(chip) = target {
                chip.kernels.iter_mut().for_each(|kernel| kernel.explanation = None);
            }
        }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has no map with odd keys") + "\n"
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Target {
    Amdgpu(Chip),
    Spirv(SpirvModule),
}

#[derive(Serialize)]
pub(crate) struct Chip {
    pub(super) cpu: String,
    /// That of the first kernel.
    pub(super) wave_size: u32,
    pub(super) kernels: Vec<Kernel>,
}

#[derive(Serialize)]
pub(super) struct Kernel {
    pub(super) name: String,
    pub(super) wave_size: u32,
    pub(super) instructions: Instructions,
    pub(super) code_bytes: usize,
    pub(super) sgprs: u16,
    pub(super) vgprs: u16,
    pub(super) sgpr_spills: u32,
    pub(super) vgpr_spills: u32,
    pub(super) lds_bytes: u32,
    pub(super) scratch_bytes: u32,
    pub(super) waves_per_simd: u16,
    #[serde(with = "LimitName")]
    pub(super) limited_by: Limit,
    pub(super) uniform_branches: u32,
    pub(super) divergent_branches: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) explanation: Option<Explanation>,
}

#[derive(Serialize)]
#[serde(remote = "Limit", rename_all = "snake_case")]
enum LimitName {
    WaveSlots,
    Vgprs,
    Sgprs,
    Lds,
}

#[derive(Serialize)]
pub(super) struct Instructions {
    pub(super) total: u32,
    pub(super) vector_alu: u32,
    pub(super) scalar_alu: u32,
    pub(super) vector_memory: u32,
    pub(super) scalar_memory: u32,
    pub(super) lds: u32,
    pub(super) branch: u32,
    pub(super) wait: u32,
    pub(super) other: u32,
}

impl Kernel {
    pub(super) fn new(name: &str, summary: &Summary) -> Self {
        let count = |kind: Kind| summary.instructions[kind as usize];
        Self {
            name: name.to_owned(),
            wave_size: summary.wave.lanes(),
            instructions: Instructions {
                total: summary.instructions.iter().sum(),
                vector_alu: count(Kind::VectorAlu),
                scalar_alu: count(Kind::ScalarAlu),
                vector_memory: count(Kind::VectorMemory),
                scalar_memory: count(Kind::ScalarMemory),
                lds: count(Kind::Lds),
                branch: count(Kind::Branch),
                wait: count(Kind::Wait),
                other: count(Kind::Other),
            },
            code_bytes: summary.code_bytes,
            sgprs: summary.sgprs,
            vgprs: summary.vgprs,
            sgpr_spills: summary.sgpr_spills,
            vgpr_spills: summary.vgpr_spills,
            lds_bytes: summary.lds_bytes,
            scratch_bytes: summary.scratch_bytes,
            waves_per_simd: summary.occupancy.waves,
            limited_by: summary.occupancy.limit,
            uniform_branches: summary.uniform_branches,
            divergent_branches: summary.divergent_branches,
            explanation: None,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Explanation {
    pub(super) divergent_branches: Vec<Branch>,
    pub(super) vector_peak: Peak,
    pub(super) scalar_peak: Peak,
}

/// A line of the input.
#[derive(Serialize)]
pub(super) struct Place {
    file: String,
    line: usize,
    pub(super) text: String,
    /// Such as `line 12`.
    pub(super) name: String,
}

impl Place {
    pub(super) fn new(lines: &Lines, line: Line) -> Self {
        let file = lines.file_name(line).to_owned();
        Self { file, line: line.number, text: lines.statement(line), name: lines.place(line) }
    }
}

#[derive(Serialize)]
pub(super) struct Branch {
    pub(super) kind: BranchKind,
    pub(super) block: Option<String>,
    pub(super) place: Option<Place>,
    /// From the condition back to the value that differs for a reason of its own.
    pub(super) chain: Vec<Link>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BranchKind {
    If,
    Loop,
}

/// An instruction whose result differs between lanes.
#[derive(Serialize)]
pub(super) struct Link {
    /// How many instructions between this one and the link before are left out.
    pub(super) skipped: u32,
    pub(super) opcode: &'static str,
    pub(super) place: Option<Place>,
    pub(super) reason: Reason,
    /// The reason, in words.
    pub(super) description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    Operand,
    Address,
    Join,
    LoopExit,
    LaneId,
    PrivateLoad,
    Atomic,
    Call,
    Parameter,
}

impl Reason {
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Operand => "an operand differs",
            Self::Address => "each lane loads from its own address",
            Self::Join => "lanes arrive by both ways of a divergent if",
            Self::LoopExit => "lanes leave the loop in different rounds",
            Self::LaneId => "each lane has its own id",
            Self::PrivateLoad => "the memory may be each lane's own",
            Self::Atomic => "each lane sees another step of the atomic",
            Self::Call => "the call gives each lane its own result",
            Self::Parameter => "each lane passes its own argument",
        }
    }
}

/// Where most registers of one kind are needed at once.
#[derive(Default, Serialize)]
pub(super) struct Peak {
    pub(super) registers: u32,
    pub(super) place: Option<Place>,
    /// Those that take the most registers first.
    pub(super) live: Vec<Live>,
}

/// The live results of one line.
#[derive(Serialize)]
pub(super) struct Live {
    pub(super) registers: u32,
    pub(super) place: Option<Place>,
}

#[derive(Serialize)]
pub(crate) struct SpirvModule {
    pub(super) spirv_version: String,
    pub(super) bytes: usize,
    pub(super) instructions: usize,
    pub(super) functions: usize,
    pub(super) capabilities: Vec<String>,
    pub(super) extensions: Vec<String>,
    pub(super) entry_points: Vec<EntryPoint>,
}

/// Its sizes count every function that it can reach, once.
#[derive(Serialize)]
pub(super) struct EntryPoint {
    pub(super) name: String,
    pub(super) execution_model: String,
    pub(super) functions: usize,
    pub(super) blocks: usize,
    pub(super) instructions: usize,
    pub(super) bytes: usize,
}

//! The facts of an inspection. As JSON they are a stored format, which `docs/inspecting.md` describes:
//! a field may be added, but any other change needs a new [`VERSION`].

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;

use crate::amdgpu::isa::Limit;
use crate::amdgpu::object::{Kind, one_line};
use crate::llvm::{Line, Lines};
use crate::mir::{Loc, SourceLine};
use crate::run::profile::Cost;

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
                let own = chip.kernels.iter_mut().map(|kernel| &mut kernel.own);
                own.chain(&mut chip.functions).for_each(|function| function.explanation = None);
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
    /// Those that the kernels may call.
    pub(super) functions: Vec<Function>,
}

impl Chip {
    /// The kernel of this index, and its callees. Each has its index among all kernels and then all functions.
    pub(super) fn reached(&self, kernel: usize) -> impl Iterator<Item = (usize, &Function)> + Clone {
        let Kernel { own, calls, .. } = &self.kernels[kernel];
        let callees = calls.iter().map(|&callee| (self.kernels.len() + callee, &self.functions[callee]));
        std::iter::once((kernel, own)).chain(callees)
    }
}

#[derive(Serialize)]
pub(super) struct Kernel {
    #[serde(flatten)]
    pub(super) own: Function,
    #[serde(flatten)]
    pub(super) resources: Resources,
    /// Indices into [`Chip::functions`].
    pub(super) calls: Vec<usize>,
    pub(super) with_callees: Size,
}

/// They cover the kernel's callees.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Resources {
    pub(super) wave_size: u32,
    pub(super) sgprs: u32,
    pub(super) vgprs: u32,
    pub(super) sgpr_spills: u32,
    pub(super) vgpr_spills: u32,
    pub(super) lds_bytes: u32,
    pub(super) scratch_bytes: u32,
    pub(super) waves_per_simd: u16,
    #[serde(with = "LimitName")]
    pub(super) limited_by: Limit,
}

#[derive(Serialize)]
pub(super) struct Function {
    pub(super) name: String,
    /// Demangled and short.
    pub(super) title: String,
    #[serde(flatten)]
    pub(super) size: Size,
    /// In the order of their code.
    pub(super) loops: Vec<Loop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cost: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) costliest: Option<Vec<Costly>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) explanation: Option<Explanation>,
    #[serde(skip)]
    pub(super) opcodes: Opcodes,
}

/// How often each occurs, by its name on gfx11.
pub(super) type Opcodes = BTreeMap<&'static str, u32>;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Size {
    pub(super) instructions: Instructions,
    pub(super) code_bytes: usize,
    pub(super) uniform_branches: u32,
    pub(super) divergent_branches: u32,
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.code_bytes += other.code_bytes;
        self.uniform_branches += other.uniform_branches;
        self.divergent_branches += other.divergent_branches;
    }
}

/// Its figures include those of the loops within it.
#[derive(Serialize)]
pub(super) struct Loop {
    /// Its first, and where that starts.
    pub(super) block: String,
    pub(super) offset: usize,
    /// 1 if no other is around it.
    pub(super) depth: u32,
    /// Of the branch back.
    pub(super) place: Option<Place>,
    /// The same by debug information, by which the loop is found in another compiler's code.
    #[serde(skip)]
    pub(super) origin: Option<SourceLine>,
    pub(super) instructions: Instructions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rounds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cost: Option<Cost>,
    #[serde(skip)]
    pub(super) opcodes: Opcodes,
}

impl Loop {
    pub(super) fn title(&self) -> String {
        let place = self.place.as_ref().map(|place| format!(" ({})", place.name)).unwrap_or_default();
        one_line(&format!("loop {}{place}", self.block)).to_string()
    }
}

/// An instruction.
#[derive(Serialize)]
pub(super) struct Costly {
    pub(super) offset: usize,
    pub(super) text: String,
    pub(super) place: Option<Place>,
    pub(super) cost: Cost,
}

#[derive(Serialize)]
#[serde(remote = "Limit", rename_all = "snake_case")]
enum LimitName {
    WaveSlots,
    Vgprs,
    Sgprs,
    Lds,
}

/// By [`Kind`]. A dual-issue pair is one.
#[derive(Clone, Copy, Default)]
pub(super) struct Instructions([u32; Kind::ALL.len()]);

impl Instructions {
    pub(super) fn count(&mut self, kind: Kind) {
        self.0[kind as usize] += 1;
    }

    pub(super) fn of(&self, kind: Kind) -> u32 {
        self.0[kind as usize]
    }

    pub(super) fn total(&self) -> u32 {
        self.0.iter().sum()
    }
}

impl AddAssign for Instructions {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, theirs)| *own += theirs);
    }
}

impl Serialize for Instructions {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        const KEYS: [&str; Kind::ALL.len()] =
            ["vector_alu", "scalar_alu", "vector_memory", "scalar_memory", "lds", "branch", "wait", "other"];
        out.collect_map([("total", self.total())].into_iter().chain(KEYS.into_iter().zip(self.0)))
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Explanation {
    pub(super) divergent_branches: Vec<Branch>,
    pub(super) vector_peak: Peak,
    pub(super) scalar_peak: Peak,
}

/// A line of the input.
#[derive(Clone, Serialize)]
pub(super) struct Place {
    file: String,
    line: usize,
    pub(super) text: String,
    /// Such as `line 12`.
    pub(super) name: String,
}

impl Place {
    pub(super) fn at(lines: &Lines, loc: Loc) -> Option<Self> {
        Some(Self::new(lines, lines.at(loc)?))
    }

    pub(super) fn new(lines: &Lines, line: Line) -> Self {
        let file = lines.file_name(line).to_owned();
        Self { file, line: line.number, text: lines.statement(line), name: lines.place(line) }
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Branch {
    pub(super) kind: BranchKind,
    pub(super) block: Option<String>,
    pub(super) place: Option<Place>,
    /// Of its instruction, if it was found in a code object. It has no chain then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) offset: Option<usize>,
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
#[derive(Clone, Serialize)]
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
#[derive(Clone, Default, Serialize)]
pub(super) struct Peak {
    pub(super) registers: u32,
    pub(super) place: Option<Place>,
    /// Those that take the most registers first.
    pub(super) live: Vec<Live>,
}

/// The live results of one line.
#[derive(Clone, Serialize)]
pub(super) struct Live {
    pub(super) registers: u32,
    pub(super) place: Option<Place>,
}

#[derive(Clone, Serialize)]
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
#[derive(Clone, Serialize)]
pub(super) struct EntryPoint {
    pub(super) name: String,
    pub(super) execution_model: String,
    pub(super) functions: usize,
    pub(super) blocks: usize,
    pub(super) instructions: usize,
    pub(super) bytes: usize,
}

//! The metadata that MIR keeps. Readers skip all other nodes unread.

use super::Translator;
use crate::mir::{DataLayout, Fault, Flags, FunctionDecl, Inst, KernelArgInfo, Loc, Symbol};
use crate::vocabulary::{Verdict, Vocabulary, harmless, honoured, refused};

/// An operand of a metadata tuple.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Int(u64),
    Float(f64),
    String(String),
    /// A node, by the number that its file gives it.
    Node(u64),
    /// A node that is written in place, or that has been looked up.
    Tuple(Vec<Operand>),
    /// A function or a variable, by its name.
    Global(String),
    Other,
}

/// What an attachment says.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// Of an instruction, by being there.
    Marker(Flags),
    /// Of an instruction, by its operands.
    Promise(fn(&DataLayout, &[Operand]) -> Flags),
    /// Of a loop's last branch, by the nodes that it lists.
    Loop,
    /// Of an instruction's result.
    Range,
    /// Of a function.
    Sizes(fn(&mut FunctionDecl, &[Operand])),
    /// Of each of a kernel's parameters.
    Arguments(fn(&mut KernelArgInfo) -> &mut String),
    /// Of anything, by the nodes that it lists.
    Decorations,
    /// The readers of source lines look for it themselves.
    Line,
}

const PLACE: &str = "Lets an atomic be one instruction.";
const REPORTED: &str = "Goes to the runtime.";

pub(crate) static METADATA_KINDS: Vocabulary<Meaning> = Vocabulary::new(&[
    honoured("nontemporal", Meaning::Marker(Flags::NONTEMPORAL), "Chooses cache bits."),
    honoured("invariant.load", Meaning::Marker(Flags::INVARIANT), "Lets a load be scalar."),
    honoured("amdgpu.noclobber", Meaning::Marker(Flags::NOCLOBBER), "Lets a load be scalar."),
    honoured("amdgpu.no.fine.grained.memory", Meaning::Marker(Flags::COARSE_GRAINED), PLACE),
    honoured("amdgpu.no.remote.memory", Meaning::Marker(Flags::NOT_REMOTE), PLACE),
    honoured("amdgpu.ignore.denormal.mode", Meaning::Marker(Flags::ANY_DENORMAL_MODE), PLACE),
    honoured("noalias.addrspace", Meaning::Promise(excluded_space_flags), PLACE),
    honoured("fpmath", Meaning::Promise(accuracy_flags), "Allows a cheaper quotient or root."),
    honoured(
        "llvm.loop",
        Meaning::Loop,
        "Its `llvm.loop.unroll.*` steer the [unrolling](optimiser.md#from--o1).",
    ),
    honoured("range", Meaning::Range, "Tells which high bits of an `i32` or an `i64` are zero."),
    honoured("dbg", Meaning::Line, "Gives errors and listings their source lines."),
    honoured(
        "intel_reqd_sub_group_size",
        Meaning::Sizes(set_sub_group_size),
        "Goes to the driver. On AMDGPU, it chooses the wave size.",
    ),
    honoured(
        "reqd_work_group_size",
        Meaning::Sizes(|decl, node| decl.reqd_work_group_size = numbers(node)),
        REPORTED,
    ),
    honoured(
        "work_group_size_hint",
        Meaning::Sizes(|decl, node| decl.work_group_size_hint = numbers(node)),
        REPORTED,
    ),
    honoured("kernel_arg_access_qual", Meaning::Arguments(|arg| &mut arg.access), REPORTED),
    honoured("kernel_arg_type", Meaning::Arguments(|arg| &mut arg.type_name), REPORTED),
    honoured("kernel_arg_base_type", Meaning::Arguments(|arg| &mut arg.base_type_name), REPORTED),
    honoured("kernel_arg_type_qual", Meaning::Arguments(|arg| &mut arg.qualifiers), REPORTED),
    honoured("kernel_arg_name", Meaning::Arguments(|arg| &mut arg.name), REPORTED),
    honoured("spirv.Decorations", Meaning::Decorations, "See [below](#decorations-and-execution-modes)."),
    harmless("spirv.ParameterDecorations", "The parameters' attributes and the accesses say what counts."),
    harmless("kernel_arg_addr_space", "The parameter's type says the same."),
    harmless(
        "alias.scope align callback callee_type callees captures dereferenceable dereferenceable_or_null \
         invariant.group llvm.access.group llvm.mem.parallel_loop_access mmra noalias nofpclass nofree nonnull noundef tbaa \
         tbaa.struct type vcall_visibility amdgpu.uniform amdgpu.no.fine.grained.host.memory \
         amdgpu.no.remote.memory.access",
        "A promise or a permission that is not used.",
    ),
    harmless(
        "amdgpu.last.use block.uniformity.profile callsite inline_history irr_loop make.implicit mem.cache_hint memprof prof section_prefix unpredictable vec_type_hint \
         spirv.DecorationCacheControlINTEL",
        "Only tunes the code.",
    ),
    harmless(
        "DIAssignID alloc_token annotation call_target callgraph coro.outside.frame elf_section_properties exclude guid implicit.ref kcfi_type \
         llvm.preserve.access.index metadata_section_kind nosanitize pcsections srcloc",
        "Speaks to a debugger, to a pass that the front end runs, or to a CPU's linker.",
    ),
    refused("absolute_symbol associated func_sanitize", "Fixes where a symbol lies, or what lies beside it."),
    refused("spirv.*", "It could change a result."),
]);

/// What an attachment of this kind says, if anything. One that is not known is taken for a hint.
pub(in crate::llvm) fn kind(name: &[u8], loc: Loc) -> Result<Option<Meaning>, Fault> {
    judge(&METADATA_KINDS, name, loc)
}

fn judge<T: Copy>(vocabulary: &Vocabulary<T>, name: &[u8], loc: Loc) -> Result<Option<T>, Fault> {
    match vocabulary.verdict(name) {
        Some(Verdict::Honoured(meaning)) => Ok(Some(meaning)),
        Some(Verdict::Refused) => {
            Err(Fault::unsupported(format_args!("the metadata `!{}`", name.escape_ascii()), loc))
        }
        Some(Verdict::Harmless) | None => Ok(None),
    }
}

/// What `!fpmath` with these operands allows.
fn accuracy_flags(_: &DataLayout, node: &[Operand]) -> Flags {
    match node {
        [Operand::Float(2.5..), ..] => Flags::ULP_1 | Flags::ULP_2_5,
        [Operand::Float(1.0..), ..] => Flags::ULP_1,
        _ => Flags::empty(),
    }
}

/// What one property of a loop asks for. A count is rounded down to a power of two.
fn unrolling_flags(property: &Operand) -> Flags {
    let Operand::Tuple(property) = property else { return Flags::empty() };
    let [Operand::String(name), operands @ ..] = &property[..] else { return Flags::empty() };
    match (name.strip_prefix("llvm.loop.unroll."), operands) {
        (Some("enable" | "full"), _) => Flags::UNROLL,
        (Some("disable"), _) | (Some("count"), [Operand::Int(..2)]) => Flags::NO_UNROLL,
        (Some("count"), [Operand::Int(..4)]) => Flags::UNROLL_BY_2,
        (Some("count"), [Operand::Int(..8)]) => Flags::UNROLL_BY_4,
        (Some("count"), _) => Flags::UNROLL | Flags::UNROLL_BY_2 | Flags::UNROLL_BY_4,
        _ => Flags::empty(),
    }
}

/// What `!noalias.addrspace` with these operands promises. They are half-open ranges, which may wrap.
fn excluded_space_flags(layout: &DataLayout, node: &[Operand]) -> Flags {
    let private = u64::from(layout.alloca_space().0);
    let has_private = |range: &[Operand]| match *range {
        [Operand::Int(start), Operand::Int(end)] => private.wrapping_sub(start) < end.wrapping_sub(start),
        _ => false,
    };
    if node.chunks(2).any(has_private) { Flags::NOT_PRIVATE } else { Flags::empty() }
}

pub(super) fn numbers<const N: usize>(node: &[Operand]) -> Option<[u32; N]> {
    let number =
        |operand: &Operand| if let Operand::Int(int) = *operand { int.try_into().ok() } else { None };
    node.iter().map(number).collect::<Option<Vec<u32>>>()?.try_into().ok()
}

fn set_sub_group_size(decl: &mut FunctionDecl, node: &[Operand]) {
    decl.reqd_sub_group_size = numbers(node).map(|[size]| size);
}

impl Meaning {
    /// Whether the node's operands count. If not, readers skip them.
    pub(in crate::llvm) fn reads_node(self) -> bool {
        !matches!(self, Self::Marker(_) | Self::Line)
    }

    /// Puts the nodes that `node` lists in its place as tuples, if they count.
    pub(in crate::llvm) fn look_up_inner_nodes(
        self,
        node: &mut [Operand],
        mut look_up: impl FnMut(u64) -> Result<Vec<Operand>, Fault>,
    ) -> Result<(), Fault> {
        for operand in node {
            if let (Self::Decorations | Self::Loop, &Operand::Node(number)) = (self, &*operand) {
                *operand = Operand::Tuple(look_up(number)?);
            }
        }
        Ok(())
    }
}

/// What metadata is attached to.
#[derive(Clone, Copy)]
pub(in crate::llvm) enum Holder {
    Instruction(Inst),
    Function(Symbol),
    /// A variable, a declaration, or an instruction that was read as nothing.
    Other,
}

impl Translator<'_> {
    pub(in crate::llvm) fn attach(
        &mut self,
        holder: Holder,
        meaning: Meaning,
        node: Vec<Operand>,
    ) -> Result<(), Fault> {
        match (meaning, holder) {
            (Meaning::Marker(flags), Holder::Instruction(inst)) => {
                self.f.set_flags(inst, self.f.flags(inst) | flags)
            }
            (Meaning::Promise(flags_of), Holder::Instruction(inst)) => {
                self.f.set_flags(inst, self.f.flags(inst) | flags_of(&self.cx().layout, &node))
            }
            (Meaning::Loop, Holder::Instruction(inst)) if self.f.is_terminator(inst) => {
                self.f.set_flags(inst, node.iter().map(unrolling_flags).collect())
            }
            (Meaning::Range, Holder::Instruction(inst)) => self.bound_result(inst, &node),
            (Meaning::Decorations, Holder::Instruction(inst)) => self.decorate(Some(inst), &node)?,
            (Meaning::Decorations, _) => self.decorate(None, &node)?,
            (Meaning::Sizes(set), Holder::Function(function)) => set(self.decl_mut(function), &node),
            (Meaning::Arguments(field), Holder::Function(function)) => {
                let params = self.cx().signature(self.cx().decl(function).signature).params.len();
                let args = &mut self.decl_mut(function).kernel_args;
                args.resize_with(params, KernelArgInfo::default);
                for (arg, operand) in args.iter_mut().zip(node) {
                    if let Operand::String(text) = operand {
                        *field(arg) = text;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Takes one node of a module's named metadata.
type Describe = fn(&mut Translator, &[Operand]) -> Result<(), Fault>;

pub(crate) static NAMED_METADATA: Vocabulary<Describe> = Vocabulary::new(&[
    honoured(
        "llvm.module.flags",
        add_flag,
        "`amdhsa_code_object_version` counts. LLVM 22's other flags concern debuggers, the front end or CPUs.",
    ),
    honoured("llvm.printf.fmts", add_format, REPORTED),
    honoured("opencl.ocl.version", set_opencl_version, REPORTED),
    honoured(
        "spirv.ExecutionMode",
        |out, node| out.set_execution_mode(node),
        "See [below](#decorations-and-execution-modes).",
    ),
    harmless(
        "llvm.ident llvm.commandline llvm.dbg.cu llvm.errno.tbaa opencl.* spirv.Source spirv.SourceExtension spirv.Generator \
         spirv.String",
        "Tells where the module comes from, or gives a permission that is not used.",
    ),
    harmless(
        "spirv.MemoryModel spirv.Extension spirv.Capability spirv.EntryPoint",
        "Follows from the triple and from the code.",
    ),
    harmless("llvm.linker.options llvm.dependent-libraries", "A symbol that is missing is an error anyway."),
    refused("spirv.*", "It could change a result."),
]);

/// What takes the nodes of this named metadata, if anything does.
pub(in crate::llvm) fn named(name: &[u8], loc: Loc) -> Result<Option<Describe>, Fault> {
    judge(&NAMED_METADATA, name, loc)
}

fn add_flag(out: &mut Translator, node: &[Operand]) -> Result<(), Fault> {
    if let [_, Operand::String(key), Operand::Int(value)] = node {
        out.cx_mut().flags.push((key.clone(), *value));
    }
    Ok(())
}

fn add_format(out: &mut Translator, node: &[Operand]) -> Result<(), Fault> {
    if let [Operand::String(format)] = node {
        out.cx_mut().printf_formats.push(format.clone());
    }
    Ok(())
}

fn set_opencl_version(out: &mut Translator, node: &[Operand]) -> Result<(), Fault> {
    out.cx_mut().opencl_version = out.cx().opencl_version.or(numbers(node));
    Ok(())
}

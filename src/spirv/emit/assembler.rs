//! Collects a module's instructions: ids, sections, shared declarations, and what the module requires.
//!
//! rspirv turns each instruction into words. Its `Builder` is not used, since that searches a list for every
//! type and every opcode, and keeps every instruction.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::{self, INSTRUCTION_TABLE};
use rspirv::spirv::{Capability, Decoration, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::{Fault, Loc};
use crate::spirv::target::{Target, Version};

pub(super) type Id = u32;
pub(super) type Ids = SmallVec<[Id; 8]>;
pub(super) type Operands = SmallVec<[Operand; 6]>;

/// Ids as operands.
pub(super) fn ids(ids: &[Id]) -> impl Iterator<Item = Operand> {
    ids.iter().copied().map(Operand::IdRef)
}

/// The most ids that every consumer must take.
const MOST_IDS: u32 = 0x3f_ffff;

/// The parts of a module, in order.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    /// The names of source files.
    Files,
    Debug,
    Decorations,
    /// Types, constants and variables.
    Globals,
    /// Functions without a body.
    Declarations,
    Functions,
    /// The code of the function that is being written. Its variables and phis are known only at its end.
    Body,
}

pub(super) struct Assembler {
    /// What is being written, for faults.
    pub(super) loc: Loc,
    sections: [Vec<u32>; Section::Body as usize + 1],
    last_id: Id,
    /// The instruction that is being written, kept for the room in its operands.
    current: Instruction,
    /// The rows that have been looked up, each by the low bits of its opcode.
    grammar: Box<[Option<&'static grammar::Instruction<'static>>; 512]>,
    /// By their words, without the result.
    shared: FxHashMap<SmallVec<[u32; 6]>, Id>,
    key: Vec<u32>,
    /// Each with the first place that needs it.
    capabilities: BTreeMap<Capability, Loc>,
    /// Those that were asked for since they were last taken, with repeats.
    recent_capabilities: Vec<Capability>,
    /// Those that no capability implies.
    extensions: BTreeSet<&'static str>,
    /// The first fault. Writing goes on after it, so that making a type or a constant cannot fail.
    fault: Option<Fault>,
}

impl Assembler {
    pub(super) fn new() -> Self {
        Self {
            loc: Loc::default(),
            sections: Default::default(),
            last_id: 0,
            current: Instruction::new(Op::Nop, None, None, Vec::new()),
            grammar: Box::new([None; _]),
            shared: FxHashMap::default(),
            key: Vec::new(),
            capabilities: BTreeMap::new(),
            recent_capabilities: Vec::new(),
            extensions: BTreeSet::new(),
            fault: None,
        }
    }

    pub(super) fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn fail(&mut self, fault: Fault) -> Id {
        self.fault.get_or_insert(fault);
        0
    }

    pub(super) fn refuse(&mut self, construct: impl std::fmt::Display) -> Id {
        self.fail(Fault::unsupported(construct, self.loc))
    }

    pub(super) fn check(&mut self) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)
    }

    pub(super) fn require(&mut self, capability: Capability) {
        self.capabilities.entry(capability).or_insert(self.loc);
        self.recent_capabilities.push(capability);
    }

    pub(super) fn require_extension(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains_key(&capability)
    }

    pub(super) fn grammar_of(&mut self, op: Op) -> &'static grammar::Instruction<'static> {
        let known = &mut self.grammar[op as usize % self.grammar.len()];
        known.filter(|row| row.opcode == op).unwrap_or_else(|| known.insert(INSTRUCTION_TABLE.get(op)))
    }

    fn prepare(&mut self, op: Op, ty: Option<Id>, operands: impl IntoIterator<Item = Operand>) {
        self.current.class = self.grammar_of(op);
        self.current.result_type = ty;
        self.current.result_id = None;
        self.current.operands.clear();
        operands.into_iter().for_each(|operand| self.current.operands.push(operand));
    }

    fn write_current(&mut self, section: Section) {
        let words = &mut self.sections[section as usize];
        let start = words.len();
        self.current.assemble_into(words);
        if words.len() - start > u16::MAX.into() {
            let what = format_args!("the number of words in an `Op{}`", self.current.class.opname);
            self.fail(Fault::limit(what, u16::MAX.into(), self.loc));
        }
    }

    /// Writes an instruction without a result.
    pub(super) fn push(&mut self, section: Section, op: Op, operands: impl IntoIterator<Item = Operand>) {
        self.prepare(op, None, operands);
        self.write_current(section);
    }

    /// Writes an instruction whose result already has its `id`, and a result type if `ty` is one.
    pub(super) fn define_as(
        &mut self,
        section: Section,
        id: Id,
        op: Op,
        ty: Option<Id>,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        self.prepare(op, ty, operands);
        self.current.result_id = Some(id);
        self.write_current(section);
    }

    pub(super) fn define(
        &mut self,
        section: Section,
        op: Op,
        ty: Option<Id>,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Id {
        let id = self.id();
        self.define_as(section, id, op, ty, operands);
        id
    }

    /// A type or a constant, which is written the first time that it is asked for.
    pub(super) fn share(
        &mut self,
        op: Op,
        ty: Option<Id>,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Id {
        self.prepare(op, ty, operands);
        self.key.clear();
        self.current.assemble_into(&mut self.key);
        if let Some(&id) = self.shared.get(&self.key[..]) {
            return id;
        }
        let id = self.id();
        self.current.result_id = Some(id);
        self.write_current(Section::Globals);
        self.shared.insert(self.key[..].into(), id);
        id
    }

    pub(super) fn decorate(
        &mut self,
        id: Id,
        decoration: Decoration,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        self.push(
            Section::Decorations,
            Op::Decorate,
            [Operand::IdRef(id), decoration.into()].into_iter().chain(operands),
        );
    }

    pub(super) fn string(&mut self, text: &str) -> Operand {
        if text.contains('\0') {
            self.refuse("a name that holds a zero byte");
        }
        text.into()
    }

    /// How far [`Section::Body`] has been written.
    pub(super) fn body_position(&self) -> usize {
        self.sections[Section::Body as usize].len()
    }

    /// Appends the body to its function's start. At each of the positions in `gaps`, `fill` adds what was left out.
    pub(super) fn close_body<T>(
        &mut self,
        gaps: impl IntoIterator<Item = (usize, T)>,
        mut fill: impl FnMut(&mut Self, T),
    ) {
        let mut body = std::mem::take(&mut self.sections[Section::Body as usize]);
        let mut done = 0;
        for (position, gap) in gaps {
            self.sections[Section::Functions as usize].extend(&body[done..position]);
            fill(self, gap);
            done = position;
        }
        self.sections[Section::Functions as usize].extend(&body[done..]);
        body.clear();
        self.sections[Section::Body as usize] = body;
    }

    pub(super) fn take_recent_capabilities(&mut self) -> impl Iterator<Item = Capability> {
        self.recent_capabilities.drain(..)
    }

    pub(super) fn finish(mut self, target: &Target) -> Result<Vec<u32>, Fault> {
        if self.last_id >= MOST_IDS {
            self.fail(Fault::limit("the number of SPIR-V ids in the module", MOST_IDS.into(), self.loc));
        }
        if self.has(Capability::Float16) {
            self.capabilities.remove(&Capability::Float16Buffer);
        }
        let mut extensions = std::mem::take(&mut self.extensions);
        for (capability, loc) in std::mem::take(&mut self.capabilities) {
            extensions.extend(extension_for(capability, target).map_err(|needs| {
                Fault::unsupported(format_args!("without {needs}, the capability `{capability:?}`"), loc)
            })?);
            self.push(Section::Capabilities, Op::Capability, [capability.into()]);
        }
        for extension in extensions {
            self.push(Section::Extensions, Op::Extension, [extension.into()]);
        }
        self.check()?;
        // Generator 0 is for tools that Khronos has not registered.
        let mut header = ModuleHeader { generator: 0, ..ModuleHeader::new(self.last_id + 1) };
        header.set_version(1, target.version.0);
        let mut words = header.assemble();
        self.sections.iter().for_each(|section| words.extend(section));
        Ok(words)
    }
}

/// The version from which a capability needs no extension.
fn core_since(capability: Capability) -> Option<Version> {
    use Capability::*;
    Some(Version(match capability {
        SubgroupDispatch | NamedBarrier | PipeStorage => 1,
        _ if (GroupNonUniform..=GroupNonUniformQuad).contains(&capability) => 3,
        StorageBuffer16BitAccess => 3,
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE => 4,
        StorageBuffer8BitAccess | PhysicalStorageBufferAddresses => 5,
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => 5,
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => 6,
        _ if capability < GroupNonUniform => 0,
        _ => return None,
    }))
}

/// The extension to declare for a capability. The error names what the target lacks.
fn extension_for(capability: Capability, target: &Target) -> Result<Option<&'static str>, String> {
    let since = core_since(capability);
    if since.is_some_and(|since| since <= target.version) {
        return Ok(None);
    }
    let extensions = Operand::Capability(capability).required_extensions();
    match (extensions.iter().find(|extension| target.allows(extension)), extensions.first(), since) {
        (Some(allowed), ..) => Ok(Some(allowed)),
        (_, Some(extension), _) => Err(format!("`-spirv-ext=+{extension}`")),
        (.., since) => Err(format!("SPIR-V {} in the triple", since.unwrap_or(Version(6)))),
    }
}

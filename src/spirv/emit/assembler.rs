//! The words of a module: ids, sections, shared declarations, and what the module requires.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::{Fault, Loc};
use crate::spirv::target::{Target, Version};

pub(super) type Id = u32;
pub(super) type Words = SmallVec<[u32; 8]>;

/// The most ids that every consumer must take.
const MOST_IDS: u32 = 0x3f_ffff;

/// The parts of a module after its capabilities and extensions, in order.
#[derive(Clone, Copy)]
pub(super) enum Section {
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
}

#[derive(Default)]
pub(super) struct Assembler {
    /// What is being written, for faults.
    pub(super) loc: Loc,
    sections: [Vec<u32>; Section::Functions as usize + 1],
    last_id: Id,
    shared: FxHashMap<Words, Id>,
    /// Each with the first place that needs it.
    capabilities: BTreeMap<Capability, Loc>,
    /// The first fault. Writing goes on after it, so that making a type or a constant cannot fail.
    fault: Option<Fault>,
}

impl Assembler {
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
    }

    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains_key(&capability)
    }

    /// The first word of an instruction with `length` more.
    pub(super) fn opcode_word(&mut self, op: Op, length: usize) -> u32 {
        if length >= u16::MAX.into() {
            self.fail(Fault::limit(
                format_args!("the number of words in an `Op{op:?}`"),
                u16::MAX.into(),
                self.loc,
            ));
        }
        (length as u32 + 1) << 16 | op as u32
    }

    pub(super) fn push(&mut self, section: Section, op: Op, operands: &[u32]) {
        let first = self.opcode_word(op, operands.len());
        self.extend(section, &[first]);
        self.extend(section, operands);
    }

    pub(super) fn extend(&mut self, section: Section, words: &[u32]) {
        self.sections[section as usize].extend(words);
    }

    /// Writes an instruction that has a result, and a result type if `ty` is one.
    pub(super) fn define(&mut self, section: Section, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        let words: Words = ty.into_iter().chain([id]).chain(operands.iter().copied()).collect();
        self.push(section, op, &words);
        id
    }

    /// A type or a constant, which is written the first time that it is asked for.
    pub(super) fn share(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key: Words = [op as u32].into_iter().chain(ty).chain(operands.iter().copied()).collect();
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let id = self.define(Section::Globals, op, ty, operands);
            self.shared.insert(key, id);
            id
        })
    }

    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let words: Words = [id, decoration as u32].iter().chain(operands).copied().collect();
        self.push(Section::Decorations, Op::Decorate, &words);
    }

    /// A literal string.
    pub(super) fn string(&mut self, text: &str) -> Vec<u32> {
        if text.contains('\0') {
            self.refuse("a name that holds a zero byte");
        }
        let mut bytes = Vec::from(text);
        bytes.resize((text.len() + 1).next_multiple_of(4), 0);
        bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }

    pub(super) fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.capabilities.keys().copied()
    }

    pub(super) fn finish(mut self, target: &Target) -> Result<Vec<u32>, Fault> {
        if self.last_id >= MOST_IDS {
            self.fail(Fault::limit("the number of SPIR-V ids in the module", MOST_IDS.into(), self.loc));
        }
        if self.has(Capability::Float16) {
            self.capabilities.remove(&Capability::Float16Buffer);
        }
        let mut words =
            vec![MAGIC_NUMBER, 1 << 16 | u32::from(target.version.0) << 8, 0, self.last_id + 1, 0];
        let mut extensions = BTreeSet::new();
        for (&capability, &loc) in &self.capabilities {
            extensions.extend(extension_for(capability, target).map_err(|needs| {
                Fault::unsupported(format_args!("without {needs}, the capability `{capability:?}`"), loc)
            })?);
            words.extend([2 << 16 | Op::Capability as u32, capability as u32]);
        }
        for extension in extensions {
            let name = self.string(extension);
            words.push(self.opcode_word(Op::Extension, name.len()));
            words.extend(name);
        }
        self.check()?;
        words.extend(self.sections.iter().flatten());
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
        SignedZeroInfNanPreserve | RoundingModeRTE => 4,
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

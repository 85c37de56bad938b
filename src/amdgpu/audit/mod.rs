//! The static checker: finds missing waits and hazards on every path of a code object, whoever made it.
//!
//! It decodes each function back into items, and runs the rules of [`super::waits`] and
//! [`super::hazards`] over them without changing anything. Nothing is pending when a function starts.

mod misuses;

use std::fmt;

use object::read::elf::{ElfFile64, ElfSymbol64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::dataflow;
use super::hazards::{Hazards, Rigour};
use super::isa::{
    Decoded, Flags, Format, Instruction, Opcode, Operand, Subtarget, Wait, WaveSize, decode, describe_unknown,
};
use super::object::descriptor::Descriptor;
use super::object::{Item, Label};
use super::waits::Scoreboard;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AuditError {
    #[error("it is not an ELF file: {0}")]
    Elf(#[from] object::Error),
    #[error("it is not a code object for a chip that lanec knows")]
    Chip,
    #[error("the function `{0}` lies outside its section")]
    Outside(String),
}

/// An instruction that may go wrong, or that the checker cannot judge.
#[derive(Debug)]
pub(crate) struct Finding {
    /// In bytes from the start of the function.
    offset: usize,
    message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#05x}: {}", self.offset, self.message)
    }
}

/// Each function's name, and what is wrong with it.
pub(crate) fn code_object(elf: &[u8]) -> Result<Vec<(String, Vec<Finding>)>, AuditError> {
    let file = ElfFile64::<LittleEndian>::parse(elf)?;
    let header = file.elf_header();
    let flags =
        (header.e_machine(LittleEndian) == object::elf::EM_AMDGPU).then(|| header.e_flags(LittleEndian).0);
    let subtarget =
        flags.and_then(|flags| Subtarget::from_elf_flags(flags, WaveSize::Wave64)).ok_or(AuditError::Chip)?;
    let contents = |symbol: &ElfSymbol64<'_, '_, LittleEndian>| {
        file.section_by_index(symbol.section_index()?)
            .ok()?
            .data_range(symbol.address(), symbol.size())
            .ok()?
    };
    let symbols: Vec<_> =
        if file.symbol_table().is_some() { file.symbols() } else { file.dynamic_symbols() }.collect();
    let wave_of = |symbol: &ElfSymbol64<'_, '_, _>| {
        let kernel = symbol.name().ok()?.strip_suffix(".kd")?.to_owned();
        Some((kernel, Descriptor::from_bytes(contents(symbol)?.first_chunk()?).wave_size()))
    };
    let waves: std::collections::BTreeMap<String, WaveSize> = symbols.iter().filter_map(wave_of).collect();
    let functions =
        symbols.iter().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    // A function may have several names.
    let mut seen = std::collections::BTreeSet::new();
    functions
        .filter(|symbol| {
            seen.insert((symbol.section_index().map(|it| it.0), symbol.address(), symbol.size()))
        })
        .map(|symbol| {
            let name = symbol.name()?.to_owned();
            let code = contents(symbol).ok_or_else(|| AuditError::Outside(name.clone()))?;
            // A function that is called runs in the waves of its kernels.
            let wave =
                waves.get(&name).or(waves.values().next()).copied().unwrap_or(subtarget.chip.usual_wave());
            let findings = Listing::new(code, Subtarget { wave, ..subtarget })
                .map_or_else(|it| vec![it], |it| it.findings());
            Ok((name, findings))
        })
        .collect()
}

/// A function's code as items. Each label's number is its offset in dwords.
pub(super) struct Listing {
    subtarget: Subtarget,
    pub(super) items: Vec<Item>,
    /// Each item's offset in bytes. The halves of a dual-issue pair have the same.
    offsets: Vec<usize>,
}

impl Listing {
    pub(super) fn new(code: &[u8], subtarget: Subtarget) -> Result<Self, Finding> {
        let (mut decoded, mut offset) = (Vec::new(), 0);
        while offset < code.len() {
            let message =
                || format!("lanec cannot decode {}", describe_unknown(&code[offset..], subtarget.chip));
            let next =
                decode(&code[offset..], subtarget).ok_or_else(|| Finding { offset, message: message() })?;
            decoded.push((offset, next));
            offset += next.size;
        }
        let target = |index: usize| branch_target(&decoded[..=index]).filter(|&target| target <= code.len());
        let mut is_target = vec![false; code.len() + 1];
        (0..decoded.len()).filter_map(target).for_each(|target| is_target[target] = true);

        let mut listing = Self { subtarget, items: Vec::new(), offsets: Vec::new() };
        let label = |offset: usize| Label((offset / 4) as u32);
        for (index, &(offset, Decoded { instruction, dual, .. })) in decoded.iter().enumerate() {
            listing.items.extend(is_target[offset].then_some(Item::Label(label(offset))));
            listing.items.push(match (target(index), instruction.opcode) {
                (Some(target), Opcode::S_SETPC_B64) => Item::Branch(Opcode::S_BRANCH, label(target)),
                (Some(target), opcode) => Item::Branch(opcode, label(target)),
                (None, _) => Item::Instruction(instruction),
            });
            listing.items.extend(dual.map(Item::Instruction));
            listing.offsets.resize(listing.items.len(), offset);
        }
        Ok(listing)
    }

    pub(super) fn findings(&self) -> Vec<Finding> {
        let (subtarget, generation) = (self.subtarget, self.subtarget.chip.generation);
        let finding = |index: usize, inst: &Instruction, problem: &dyn fmt::Display| Finding {
            offset: self.offsets[index],
            message: format!("`{}` {problem}", inst.assembly(subtarget)),
        };
        let mut findings = dataflow::solve(
            &self.items,
            Scoreboard::new(subtarget, Rigour::Proven),
            |board, index, inst, found| {
                let missed = board.missed(inst);
                for wait in missed.instructions(generation) {
                    found.push(finding(
                        index,
                        inst,
                        &format_args!("needs `{}` before it", wait.assembly(subtarget)),
                    ));
                }
                [missed, inst.wait(generation).unwrap_or_default()]
                    .into_iter()
                    .for_each(|wait: Wait| board.apply(wait));
                board.issue(inst);
            },
        );
        findings.extend(dataflow::solve(
            &self.items,
            Hazards::new(self.subtarget, Rigour::Proven),
            |hazards, index, inst, found| {
                found.extend(
                    hazards
                        .missed(inst)
                        .map(|name| finding(index, inst, &format_args!("meets a hazard: {name}"))),
                );
                // One gap is reported once.
                while hazards.next_remedy(inst, false).is_some() {}
                hazards.advance(inst);
            },
        ));
        for (index, item) in self.items.iter().enumerate() {
            if let Item::Instruction(inst) = item
                && let Some(problem) = misuses::find(inst, &self.items[index + 1..], self.subtarget)
            {
                findings.push(finding(index, inst, &problem));
            }
        }
        findings.sort_by_key(|finding| finding.offset);
        findings
    }
}

/// Where the last of these instructions goes, if it is a branch or ends a long jump.
fn branch_target(decoded: &[(usize, Decoded)]) -> Option<usize> {
    const LONGEST_JUMP: usize = 8;
    let end = |&(offset, Decoded { size, .. }): &(usize, Decoded)| offset + size;
    let last @ (_, Decoded { instruction, .. }) = decoded.last()?;
    let info = instruction.opcode.info();
    if info.format == Format::Sopp && info.is(Flags::BRANCH) && !info.srcs().is_empty() {
        return end(last).checked_add_signed(4 * isize::from(instruction.immediate() as i16));
    }
    let pair = instruction.srcs[0].first_reg().filter(|_| instruction.opcode == Opcode::S_SETPC_B64)?;
    let writer = |opcode| {
        let recent = decoded.iter().rev().take(LONGEST_JUMP);
        recent.into_iter().find(|(_, it)| {
            it.instruction.opcode == opcode && it.instruction.defs[0].first_reg() == Some(pair)
        })
    };
    // A distance of zero is left to a relocation, so it is a call.
    let Operand::Imm(distance @ 1..) = writer(Opcode::S_ADD_U32)?.1.instruction.srcs[1] else { return None };
    end(writer(Opcode::S_GETPC_B64)?).checked_add_signed(distance as i32 as isize)
}

#[cfg(test)]
mod tests;

//! The static checker: finds missing waits and hazards on every path of a code object, whoever made it.
//!
//! It decodes each function back into items, and runs the rules of [`super::waits`] and
//! [`super::hazards`] over them without changing anything. Nothing is pending when a function starts.

mod misuses;

use std::fmt;

use super::dataflow;
use super::disassembly::{CodeObject, Listing, ReadError, Routine};
use super::hazards::{Hazards, Rigour};
use super::isa::{Instruction, Wait, describe_unknown};
use super::object::Item;
use super::waits::Scoreboard;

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
pub(crate) fn code_object(elf: &[u8]) -> Result<Vec<(String, Vec<Finding>)>, ReadError> {
    let check = |Routine { name, bytes, subtarget, .. }| {
        let listing = Listing::new(bytes, subtarget);
        let Some(&offset) = listing.unknown.first() else { return (name, listing.findings()) };
        let message = format!("lanec cannot decode {}", describe_unknown(&bytes[offset..], subtarget.chip));
        (name, vec![Finding { offset, message }])
    };
    Ok(CodeObject::read(elf)?.routines()?.into_iter().map(check).collect())
}

impl Listing {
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

#[cfg(test)]
mod tests;

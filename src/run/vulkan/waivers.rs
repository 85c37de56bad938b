//! The requests of a module that are taken out for a device that lacks them. Most kernels are right without.

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, ExecutionMode, Op};

use super::malformed;
use crate::run::Error;
use crate::spirv::RECONVERGENCE;
use crate::spirv::vulkan::reflection::{CHAINS, KEEPS_DENORMALS, RECONVERGES};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waiver {
    /// Of floats with this width.
    Denormals(u32),
    Reconvergence,
    Chains,
}

impl Waiver {
    /// The waiver for a feature or a property of the reflection's.
    pub(super) fn of(need: &str) -> Option<Self> {
        match need {
            CHAINS => Some(Self::Chains),
            RECONVERGES => Some(Self::Reconvergence),
            _ => need.strip_prefix(KEEPS_DENORMALS)?.parse().ok().map(Self::Denormals),
        }
    }

    pub(super) fn caveat(self, device: &str) -> String {
        match self {
            Self::Denormals(bits) => format!("{device} may flush the denormals of {bits}-bit floats"),
            Self::Chains => format!("{device} need not pass on to a third work-item what a second acquired"),
            Self::Reconvergence => format!("{device} may split a sub-group inside a branch or a loop"),
        }
    }

    fn that_removes(inst: &Instruction) -> Option<Self> {
        use ExecutionMode::{DenormPreserve, MaximallyReconvergesKHR};
        match &inst.operands[..] {
            &[_, Operand::ExecutionMode(DenormPreserve), Operand::LiteralBit32(bits)] => {
                Some(Self::Denormals(bits))
            }
            [_, Operand::ExecutionMode(MaximallyReconvergesKHR)] => Some(Self::Reconvergence),
            [Operand::LiteralString(name)] if inst.class.opcode == Op::Extension && name == RECONVERGENCE => {
                Some(Self::Reconvergence)
            }
            _ => None,
        }
    }
}

/// The module's words, less the requests that are waived.
pub(super) fn apply(spirv: &[u8], waivers: &[Waiver]) -> Result<Vec<u32>, Error> {
    const HEADER_WORDS: usize = 5;
    let mut words = ash::util::read_spv(&mut std::io::Cursor::new(spirv)).map_err(malformed)?;
    if waivers.is_empty() {
        return Ok(words);
    }
    let mut module = crate::spirv::emit::instructions(spirv).map_err(malformed)?;
    module.retain(|inst| Waiver::that_removes(inst).is_none_or(|waiver| !waivers.contains(&waiver)));
    if !module.iter().any(|inst| matches!(Waiver::that_removes(inst), Some(Waiver::Denormals(_)))) {
        module.retain(|inst| inst.operands != [Capability::DenormPreserve.into()]);
    }
    words.truncate(HEADER_WORDS);
    module.iter().for_each(|inst| inst.assemble_into(&mut words));
    Ok(words)
}

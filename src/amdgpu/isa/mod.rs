//! The AMDGPU instruction set as plain data, independent of any IR.
//!
//! [`table`] has one row for each opcode, and [`layout`] the bit fields of each encoding. The
//! checker, encoder, decoder, printer and parser all read those two. A generation is a column of numbers in
//! the first and a set of layouts in the second.
//!
//! An [`Instruction`] looks the same on every chip: it has gfx11's opcode names, register numbers and
//! order of operands. Only its bytes and its assembly differ.

mod availability;
mod check;
mod chip;
mod constant;
mod conversion;
mod decode;
mod dual;
mod element;
mod encode;
mod extension;
mod instruction;
mod layout;
mod left_out;
mod matrix;
mod modifiers;
mod occupancy;
mod opcode;
mod parse;
mod print;
mod profile;
mod reg;
mod setting;
mod span;
mod subtarget;
mod table;
#[cfg(test)]
mod tests;
mod transfer;
mod wait;
mod waitcnt;

pub(crate) use check::IllegalInstruction;
pub(crate) use chip::{Chip, Features, Generation};
pub(crate) use constant::{is_inline_constant, is_literal};
pub(crate) use conversion::Conversion;
pub(crate) use decode::{Decoded, decode};
pub(crate) use dual::Half;
pub(crate) use element::Element;
pub(crate) use extension::{Dpp, Extension, Sdwa, Selection};
pub(crate) use instruction::{Instruction, MOST_SOURCES, Operand, Tag};
pub(crate) use left_out::describe_unknown;
pub(crate) use matrix::{Matrix, Spreading};
pub(crate) use modifiers::{Dim, ModifierFlags, Modifiers};
pub(crate) use occupancy::{Limit, Occupancy};
pub(crate) use opcode::{Flags, Format, Info, Unit};
pub(crate) use parse::{Scanner, SyntaxError};
pub(crate) use profile::{Banks, Coordinates, OperandInfo, OperandType, Slot};
pub(crate) use reg::Reg;
pub(crate) use setting::Setting;
pub(crate) use span::{Footprint, Halves, Span};
pub(crate) use subtarget::{Subtarget, WaveSize};
pub(crate) use table::Opcode;
pub(crate) use transfer::{Number, Transfer, Update};
pub(crate) use wait::{Counter, Wait};
pub(crate) use waitcnt::DepCtr;
use waitcnt::Waitcnt;

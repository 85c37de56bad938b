//! Every opcode: its format, operands and flags, and its numbers in gfx9, gfx10, gfx11 and gfx12.
//!
//! `_` is a generation that lacks the opcode, and columns that are left out repeat the last. A VALU
//! number from 256 up is that of the `Vop3` form, and tells by its range whether there is a short one.
//! Braces hold the features that a chip of gfx9 must have, or after `!` lack, to have the opcode.
//!
//! Each file adds its rows to those of the files before, and hands them on to the next.

mod compare;
mod matrix;
mod memory;
mod narrow;
mod scalar;
mod vector;

use super::Coordinates::*;
use super::Element::*;
use super::OperandType::*;
use super::availability::Condition;
use super::conversion::convert;
use super::matrix::{mfma, wmma, wmma_rdna3};
use super::opcode::{lower_case, opcodes};
use super::profile::*;
use super::{Features, Flags, Format, Info};

scalar::rows! {}

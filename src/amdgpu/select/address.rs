//! Addresses: which parts an instruction can add by itself, and casts between address spaces.

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::integer::Alu;
use super::wide::{Pair, constant_pair, pair};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Features, Reg};
use crate::amdgpu::kernel::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::amdgpu::object::Inputs;
use crate::amdgpu::platform::LAUNCH;
use crate::mir::generic::IntCond;
use crate::mir::{AddrSpace, Align, Fault, Flags, Op, Type, Value};

/// The instructions that reach one kind of memory from each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Global,
    Flat,
    Private,
    Local,
}

impl Space {
    pub(super) fn of(pointer: Type) -> Option<Self> {
        match pointer.addr_space().unwrap_or_default() {
            GLOBAL | CONSTANT => Some(Self::Global),
            FLAT => Some(Self::Flat),
            PRIVATE => Some(Self::Private),
            LOCAL => Some(Self::Local),
            _ => None,
        }
    }
}

/// The sum of a vector part, a scalar part and a constant. A part without words is left out.
pub(super) struct Address {
    pub(super) space: Space,
    vector: Words,
    scalar: Words,
    pub(super) offset: i32,
}

impl Address {
    /// The sources of an instruction with this address and `data`.
    pub(super) fn srcs(&self, data: &[&[Word]]) -> SmallVec<[Src; 4]> {
        let base = matches!(self.space, Space::Global | Space::Private).then_some(&self.scalar[..]);
        [&self.vector[..]].into_iter().chain(data.iter().copied()).chain(base).map(Src::from).collect()
    }
}

/// An address for the scalar unit.
pub(super) struct ScalarAddress {
    pub(super) base: Pair,
    pub(super) index: Option<Word>,
    pub(super) offset: i32,
    /// Whether the base alone is known to be a multiple of four.
    pub(super) is_aligned: bool,
}

/// A chain of constant offsets is cut short after so many, so that each access takes constant time.
const LONGEST_CHAIN: usize = 8;

impl Selector<'_> {
    pub(super) fn space_of(&self, pointer: Value) -> Result<Space, Fault> {
        let ty = self.f.ty(pointer);
        let AddrSpace(number) = ty.addr_space().unwrap_or_default();
        Space::of(ty).ok_or_else(|| Fault::unsupported(format_args!("address space {number}"), self.loc()))
    }

    /// The pointer and the offset that are added to make `pointer`, if the addition has `promises`.
    fn as_sum(&self, pointer: Value, promises: Flags) -> Option<[Value; 2]> {
        let inst = self.f.def_inst(pointer)?;
        (self.f.op(inst) == Op::PtrAdd && self.f.flags(inst).contains(promises))
            .then(|| self.f.first_args(inst))
    }

    /// Takes as much constant offset out of `pointer` as stays within `range`.
    fn split_offset(&self, mut pointer: Value, range: &RangeInclusive<i64>, promises: Flags) -> (Value, i64) {
        let mut total: i64 = 0;
        for _ in 0..LONGEST_CHAIN {
            let step = self.as_sum(pointer, promises).and_then(|[base, offset]| {
                Some((base, total.checked_add(self.f.as_signed(offset)?).filter(|sum| range.contains(sum))?))
            });
            let Some(step) = step else { break };
            (pointer, total) = step;
        }
        (pointer, total)
    }

    /// `pointer + offset` as a pointer, a round offset and one in `range`, so that neighbouring accesses
    /// share the first addition.
    fn split_far_offset(
        &self,
        pointer: Value,
        offset: i64,
        range: &RangeInclusive<i64>,
    ) -> Option<(Value, i64, i64)> {
        let [base, step] = self.as_sum(pointer, Flags::empty())?;
        let (total, lowest) = (self.f.as_signed(step)?.wrapping_add(offset), *range.start());
        let near = total.wrapping_sub(lowest).checked_rem_euclid(-2 * lowest)? + lowest;
        range.contains(&near).then(|| (base, total.wrapping_sub(near), near))
    }

    /// A scalar base and an unsigned 32-bit offset that add up to `pointer`.
    fn base_and_index(&mut self, pointer: Value) -> Option<(Pair, Word)> {
        let [base, index] = self.as_sum(pointer, Flags::empty())?.map(|part| self.pair(part));
        (self.e.are_scalar(&base) && index[1] == Word::ZERO).then_some((base, index[0]))
    }

    /// An address in global memory that has no constant part.
    pub(super) fn global_address(&mut self, pointer: Value) -> Address {
        let whole = self.words(pointer);
        let (scalar, vector) = if self.e.are_scalar(&whole) {
            (whole, smallvec![Word::ZERO])
        } else if let Some((base, index)) = self.base_and_index(pointer) {
            (base[..].into(), smallvec![index])
        } else {
            (Words::new(), whole)
        };
        Address { space: Space::Global, vector, scalar, offset: 0 }
    }

    /// The address of an access to `size` bytes.
    pub(super) fn address(&mut self, pointer: Value, size: u32) -> Result<Address, Fault> {
        let space = self.space_of(pointer)?;
        // The hardware looks at the part in registers alone to find a flat address's memory and to
        // check a private one, so that part must already point into the object.
        let (sample, promises) = match space {
            Space::Global => (GLOBAL_LOAD_B32, Flags::empty()),
            Space::Flat => (FLAT_LOAD_B32, Flags::INBOUNDS),
            Space::Private => (SCRATCH_LOAD_B32, Flags::INBOUNDS),
            Space::Local => (DS_LOAD_B32, Flags::empty()),
        };
        let offsets = sample.info().offsets(self.e.subtarget);
        let lowest = if space == Space::Global { *offsets.start() } else { 0 };
        let range = i64::from(lowest)..=i64::from(*offsets.end()) - i64::from(size);
        let (pointer, offset) = self.split_offset(pointer, &range, promises);
        let split = self.split_far_offset(pointer, offset, &range).filter(|_| space == Space::Global);
        let (pointer, far, offset) = split.unwrap_or((pointer, 0, offset));
        let mut address =
            Address { space, vector: self.words(pointer), scalar: Words::new(), offset: offset as i32 };
        let absorbs =
            |word: Word| word.constant().filter(|&start| range.contains(&(offset + i64::from(start))));
        match space {
            Space::Flat => {}
            Space::Global => address = Address { offset: address.offset, ..self.global_address(pointer) },
            Space::Local | Space::Private => {
                let parts = self.as_sum(pointer, promises).filter(|&[base, index]| {
                    let is_object = matches!(self.f.def_op(base), Some((Op::Alloca { .. }, _)));
                    space == Space::Local || is_object || self.known(index).is_non_negative()
                });
                let [start, rest] = match parts {
                    Some(parts) if address.vector[0].constant().is_none() => {
                        parts.map(|part| self.word(part))
                    }
                    _ => [address.vector[0], Word::ZERO],
                };
                if let Some(start) = absorbs(start) {
                    address.offset += start as i32;
                    address.vector[0] = rest;
                }
                if space == Space::Private && self.e.are_scalar(&address.vector) {
                    let needs_base = !self.e.subtarget.has(Features::CONSTANT_SCRATCH_ADDRESSES);
                    address.scalar =
                        address.vector.drain(..).filter(|&word| word != Word::ZERO || needs_base).collect();
                }
            }
        }
        if far != 0 {
            let base = if address.scalar.is_empty() { &mut address.vector } else { &mut address.scalar };
            *base = self.add_pairs(Alu::Add, pair(base), constant_pair(far.cast_unsigned()))[..].into();
        }
        Ok(address)
    }

    /// The address of `size` bytes, if the scalar unit has all its parts.
    pub(super) fn scalar_address(&mut self, pointer: Value, size: u32) -> Option<ScalarAddress> {
        // Room is left for the start of the hidden arguments.
        let range = 0..=i64::from(*S_LOAD_B32.info().offsets(self.e.subtarget).end()) / 2 - i64::from(size);
        let (pointer, offset) = self.split_offset(pointer, &range, Flags::empty());
        let words = self.words(pointer);
        let mut address =
            ScalarAddress { base: pair(&words), index: None, offset: offset as i32, is_aligned: false };
        match self.f.def_intrinsic(pointer) {
            _ if !self.e.are_scalar(&words) => return None,
            Some(intrinsic) if intrinsic == LAUNCH.record => {
                address.base = pair(&self.input(Inputs::KERNARG_PTR));
                address.offset += self.environment.arguments.hidden_offset() as i32;
                address.is_aligned = true;
            }
            Some(intrinsic) => address.is_aligned = intrinsic.row().behaviour.align >= Align::DWORD,
            // The hardware aligns each part by itself.
            None if let Some([_, index]) = self.as_sum(pointer, Flags::empty())
                && self.known(index).trailing_zeros() >= 2
                && let Some((base, index)) = self.base_and_index(pointer) =>
            {
                (address.base, address.index) = (base, Some(index));
            }
            None => {}
        }
        Some(address)
    }

    /// The sum of a scalar address's parts, for an access whose constant offset is not a multiple of four.
    pub(super) fn summed(&mut self, address: ScalarAddress) -> ScalarAddress {
        let base = self.add_pairs(Alu::Add, address.base, constant_pair(address.offset as u64));
        ScalarAddress { base, offset: 0, ..address }
    }

    /// The high word of the flat addresses that reach LDS or private memory.
    pub(super) fn aperture(&mut self, space: AddrSpace) -> Word {
        let aperture = self.e.f.physical(if space == LOCAL { Reg::SHARED_BASE } else { Reg::PRIVATE_BASE });
        self.e.op(S_MOV_B64, &[[Word::Value(aperture); 2].into()])[1]
    }

    /// Null is zero in the flat space, but all ones in LDS and private memory.
    pub(super) fn cast_address(&mut self, pointer: Value, to: Type) -> Option<Words> {
        let words = self.words(pointer);
        let (null, cast, cast_null): (Words, Words, Words) =
            match (self.f.ty(pointer).addr_space()?, to.addr_space()?) {
                (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT) => return Some(words),
                (from @ (LOCAL | PRIVATE), FLAT) => (
                    smallvec![Word::ONES],
                    smallvec![words[0], self.aperture(from)],
                    smallvec![Word::ZERO; 2],
                ),
                (FLAT, LOCAL | PRIVATE) => {
                    (smallvec![Word::ZERO; 2], smallvec![words[0]], smallvec![Word::ONES])
                }
                _ => return None,
            };
        if Src::from(&words).constant().is_some() {
            return Some(if words == null { cast_null } else { cast });
        }
        let is_null = self.compare_words(IntCond::Eq, &words, &null);
        let is_scalar = self.e.are_scalar(&words);
        // A scalar comparison has left its result in SCC too.
        let choose = |(&cast, &null): (&Word, &Word)| match is_scalar {
            true => self.e.word(S_CSELECT_B32, &[null.into(), cast.into()]),
            false => self.e.word(V_CNDMASK_B32, &[cast.into(), null.into(), (&is_null).into()]),
        };
        Some(cast.iter().zip(&cast_null).map(choose).collect())
    }
}

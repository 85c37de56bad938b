//! The `llvm.amdgcn.{raw,struct}[.ptr].buffer.*` intrinsics, and the descriptors that they take.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::address::Space;
use super::atomic::{Direction, float_number};
use super::image::cache_policy;
use super::integer::Alu;
use super::intrinsic::uniform_operands;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{
    self, Chip, Features, Format, Generation, ModifierFlags, Modifiers, Number, Update,
};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::mir::generic::Access;
use crate::mir::{Align, Flags, Inst, Type, Value};

/// The operands are `data…, descriptor, [index,] offset, scalar offset, cache`.
#[derive(Clone, Copy)]
pub(super) enum BufferAccess {
    Load,
    Store,
    /// These two convert as the descriptor says.
    LoadFormat,
    StoreFormat,
    Atomic(Update),
    SignedAtomic(Update),
    FloatAtomic(Update),
}

/// By the number of dwords, from one.
const LOADS: [Opcode; 4] = [BUFFER_LOAD_B32, BUFFER_LOAD_B64, BUFFER_LOAD_B96, BUFFER_LOAD_B128];
const STORES: [Opcode; 4] = [BUFFER_STORE_B32, BUFFER_STORE_B64, BUFFER_STORE_B96, BUFFER_STORE_B128];
const FORMAT_LOADS: [Opcode; 4] =
    [BUFFER_LOAD_FORMAT_X, BUFFER_LOAD_FORMAT_XY, BUFFER_LOAD_FORMAT_XYZ, BUFFER_LOAD_FORMAT_XYZW];
const FORMAT_STORES: [Opcode; 4] =
    [BUFFER_STORE_FORMAT_X, BUFFER_STORE_FORMAT_XY, BUFFER_STORE_FORMAT_XYZ, BUFFER_STORE_FORMAT_XYZW];
/// By the logarithm of the number of dwords.
const SCALAR_LOADS: [Opcode; 5] =
    [S_BUFFER_LOAD_B32, S_BUFFER_LOAD_B64, S_BUFFER_LOAD_B128, S_BUFFER_LOAD_B256, S_BUFFER_LOAD_B512];

impl BufferAccess {
    /// For data of a type that has so many `bits`.
    fn opcode(self, ty: Type, bits: u32, chip: &Chip) -> Option<Opcode> {
        let lanes = u32::from(ty.lanes());
        let atomic = |update, number| Opcode::atomics(chip, Format::Mubuf, (update, number), bits / 8).next();
        let by_dwords = match (self, lanes, bits) {
            (Self::Load, _, 8) => return Some(BUFFER_LOAD_U8),
            (Self::Load, _, 16) => return Some(BUFFER_LOAD_U16),
            (Self::Store, _, 8) => return Some(BUFFER_STORE_B8),
            (Self::Store, _, 16) => return Some(BUFFER_STORE_B16),
            (Self::LoadFormat, 4, 64) => return Some(BUFFER_LOAD_D16_FORMAT_XYZW),
            (Self::StoreFormat, 4, 64) => return Some(BUFFER_STORE_D16_FORMAT_XYZW),
            _ if !bits.is_multiple_of(32) => return None,
            (Self::Load, ..) => &LOADS,
            (Self::Store, ..) => &STORES,
            (Self::LoadFormat, ..) if bits == 32 * lanes => &FORMAT_LOADS,
            (Self::StoreFormat, ..) if bits == 32 * lanes => &FORMAT_STORES,
            (Self::Atomic(update), 1, _) => return atomic(update, Number::Unsigned),
            (Self::SignedAtomic(update), 1, _) => return atomic(update, Number::Signed),
            (Self::FloatAtomic(update), ..) => return atomic(update, float_number(ty)?),
            _ => return None,
        };
        by_dwords.get(bits as usize / 32 - 1).copied()
    }
}

impl Selector<'_> {
    pub(super) fn buffer(&mut self, inst: Inst, access: BufferAccess) -> Option<Words> {
        let (f, subtarget) = (self.f, self.e.subtarget);
        let (args, result) = (f.args(inst), f.defs(inst).first().copied());
        let ty = Some(f.ty(result.unwrap_or(args[0]))).filter(|ty| ty.lane() != Type::I1)?;
        let opcode =
            access.opcode(ty, self.bits(ty), subtarget.chip).filter(|it| it.exists_on(subtarget.chip))?;
        let (data, &[descriptor, ref index @ .., offset, scalar_offset, cache]) =
            args.split_at(uniform_operands(f, inst)[0])
        else {
            return None;
        };
        let (descriptor, cache) = (self.words(descriptor), f.as_bits(cache)?);

        let mut mods = Modifiers { flags: cache_policy(cache, subtarget.chip), ..Modifiers::default() };
        let mut address: Words = index.iter().map(|&index| self.word(index)).collect();
        let offset = self.word(offset);
        match offset
            .constant()
            .and_then(|it| i32::try_from(it).ok())
            .filter(|it| opcode.info().offsets(subtarget).contains(it))
        {
            Some(constant) => mods.offset = constant,
            None => {
                mods.flags |= ModifierFlags::OFFEN;
                address.push(offset);
            }
        }
        mods.flags.set(ModifierFlags::IDXEN, !index.is_empty());
        let data: Words = data.iter().flat_map(|&data| self.words(data)).collect();
        let mut width = result.map_or(0, |_| self.size(ty));
        if opcode.info().is(isa::Flags::ATOMIC) {
            // Of the cache bits only the scope matters. The old value takes the place of all the data.
            mods.flags -= ModifierFlags::GLC | ModifierFlags::SLC;
            mods.flags
                .set(ModifierFlags::DLC, mods.has(ModifierFlags::DLC) && subtarget.has(Features::CDNA3));
            // Before gfx12, the clamped difference works only in the form that returns.
            let must_return =
                opcode == BUFFER_ATOMIC_CSUB_U32 && subtarget.chip.generation < Generation::Gfx12;
            let returns = must_return || result.is_some_and(|result| self.is_used(result));
            if returns && opcode.info().adds_without_return(subtarget.chip) {
                return None;
            }
            width = if returns { data.len() } else { 0 };
        }

        let mut srcs: SmallVec<[Src; 4]> = (!data.is_empty()).then(|| data.into()).into_iter().collect();
        srcs.extend([address.into(), descriptor.into(), self.word(scalar_offset).into()]);
        let mut words = self.access_resource(inst, opcode, mods, width, &srcs);
        words.resize(result.map_or(0, |_| self.size(ty)), Word::Undef);
        Some(words)
    }

    /// An access to a buffer or an image, with what a volatile one needs. It gives `width` words.
    pub(super) fn access_resource(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        mods: Modifiers,
        width: usize,
        srcs: &[Src],
    ) -> Words {
        let direction = match opcode.info().flags & isa::Flags::ATOMIC {
            isa::Flags::ATOMIC => Direction::Exchange { returns: width > 0 },
            isa::Flags::STORE => Direction::Store,
            _ => Direction::Load,
        };
        let is_pinned =
            matches!(direction, Direction::Exchange { .. }) || self.f.flags(inst).contains(Flags::VOLATILE);
        let flags = if is_pinned { Flags::VOLATILE } else { Flags::empty() };
        self.ordered(inst, Access::plain(Align::BYTE), Space::Global, direction, |this, cache| {
            let mods = Modifiers { flags: mods.flags | cache, ..mods };
            let access = this.e.sized(opcode, mods, [width as u8, 0], srcs, flags);
            this.e.results(access)
        })
    }

    /// The scalar unit loads if the wave agrees on the offset.
    pub(super) fn scalar_buffer_load(&mut self, inst: Inst, size: usize) -> Option<Words> {
        // Narrower loads extend their result, and ignore fewer bits of the offset.
        if size > 16 || !self.bits(self.f.ty(self.f.result(inst))).is_multiple_of(32) {
            return None;
        }
        let [descriptor, offset] = self.f.first_args(inst);
        let (descriptor, offset) = (self.words(descriptor), self.word(offset));
        if self.e.are_scalar(&[offset]) && size.is_power_of_two() {
            return Some(self.e.op(SCALAR_LOADS[size.ilog2() as usize], &[descriptor.into(), offset.into()]));
        }
        let piece = |start: usize| {
            let opcode = LOADS[(size - start).min(4) - 1];
            let mods = Modifiers { flags: ModifierFlags::OFFEN, ..Modifiers::offset(4 * start as i32) };
            self.e.op_with(opcode, mods, &[offset.into(), (&descriptor).into(), 0.into()])
        };
        Some((0..size).step_by(4).flat_map(piece).collect())
    }

    /// `base, [offset,] length`
    pub(super) fn prefetch(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        let (&[base, ref offset @ .., length], subtarget) = (args, self.e.subtarget) else { return None };
        let offset = offset.first().map_or(Some(0), |&offset| self.f.as_bits(offset))? as i32;
        let (base, info) = (self.words(base), opcode.info());
        let fits = info.srcs()[0].ty.dwords(subtarget.wave) == Some(base.len() as u8);
        (opcode.exists_on(subtarget.chip) && fits && info.offsets(subtarget).contains(&offset))
            .then_some(())?;
        let srcs = [base.into(), self.word(length).into(), 0.into()];
        Some(self.e.op_with(opcode, Modifiers::offset(offset), &srcs))
    }

    /// From a 48-bit address, a stride, a number of records and the last dword.
    pub(super) fn buffer_descriptor(&mut self, [base, stride, records, last]: [Value; 4]) -> Option<Words> {
        let [low, high] = *self.words(base) else { return None };
        let (high, stride) = (self.alu(Alu::And, high, 0xffff), self.word(stride));
        let stride = self.alu(Alu::Shl, stride, 16);
        Some(smallvec![low, self.alu(Alu::Or, high, stride), self.word(records), self.word(last)])
    }
}

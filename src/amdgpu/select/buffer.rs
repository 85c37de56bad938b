//! The `llvm.amdgcn.{raw,struct}[.ptr].buffer.*` intrinsics, and the descriptors that they take.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::image::cache_policy;
use super::integer::Alu;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Features, ModifierFlags, Modifiers};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::mir::{Flags, Inst, Type, Value};

/// Each atomic operation as intrinsics and as mnemonics spell it, without the width.
const ATOMICS: [(&str, &str); 14] = [
    ("swap", "swap_b"),
    ("cmpswap", "cmpswap_b"),
    ("add", "add_u"),
    ("sub", "sub_u"),
    ("smin", "min_i"),
    ("umin", "min_u"),
    ("smax", "max_i"),
    ("umax", "max_u"),
    ("and", "and_b"),
    ("or", "or_b"),
    ("xor", "xor_b"),
    ("inc", "inc_u"),
    ("dec", "dec_u"),
    ("fadd", "add_f"),
];

/// The bit of the last operand that makes an access volatile.
const VOLATILE: u64 = 1 << 31;

/// The operands of such an intrinsic: `data…, descriptor, [index,] offset, scalar offset, cache`.
#[derive(Clone, Copy)]
pub(super) struct BufferAccess<'a> {
    has_index: bool,
    /// What follows `buffer.` in the name.
    operation: &'a str,
}

impl<'a> BufferAccess<'a> {
    pub(super) fn named(name: &'a str) -> Option<Self> {
        let (form, operation) = name.split_once(".buffer.")?;
        let has_index = match form.strip_suffix(".ptr").unwrap_or(form) {
            "raw" => false,
            "struct" => true,
            _ => return None,
        };
        Some(Self { has_index, operation })
    }

    pub(super) fn is_atomic(self) -> bool {
        self.operation.starts_with("atomic.")
    }

    /// How far from the end the descriptor and the scalar offset stand.
    pub(super) fn uniform_operands(self) -> &'static [usize] {
        if self.has_index { &[5, 2] } else { &[4, 2] }
    }

    /// The opcode for data of so many `bits`, and how many of the operands are data.
    fn opcode(self, ty: Type, bits: u32) -> Option<(Opcode, usize)> {
        let mut words = self.operation.split('.');
        let (direction, detail) = (words.next()?, words.next().unwrap_or_default());
        let data = usize::from(direction != "load");
        let (name, data) = match (direction, detail) {
            ("atomic", _) if !ty.is_vector() => {
                let operation = ATOMICS.iter().find(|atomic| atomic.0 == detail)?.1;
                (format!("buffer_atomic_{operation}{bits}"), 1 + usize::from(detail == "cmpswap"))
            }
            ("load" | "store", "format") => {
                let halves = if bits == 16 * u32::from(ty.lanes()) { "_d16" } else { "" };
                let is_plain = !halves.is_empty() || bits == 32 * u32::from(ty.lanes());
                (
                    format!(
                        "buffer_{direction}{halves}_format_{}",
                        "xyzw".get(..ty.lanes().into()).filter(|_| is_plain)?
                    ),
                    data,
                )
            }
            (_, "lds") => return None,
            ("load", _) if bits < 32 => (format!("buffer_load_u{bits}"), data),
            ("load" | "store", _) => (format!("buffer_{direction}_b{bits}"), data),
            _ => return None,
        };
        Some((Opcode::from_name(&name)?, data))
    }
}

impl Selector<'_> {
    pub(super) fn buffer(&mut self, inst: Inst, access: BufferAccess<'_>, args: &[Value]) -> Option<Words> {
        let (f, subtarget) = (self.f, self.e.subtarget);
        let result = f.defs(inst).first().copied();
        let ty = Some(f.ty(result.or(args.first().copied())?)).filter(|ty| ty.scalar().is_some())?;
        let (opcode, data) = access.opcode(ty, self.bits(ty)).filter(|it| it.0.exists_on(subtarget.chip))?;
        let (data, &[descriptor, ref index @ .., offset, scalar_offset, cache]) =
            args.split_at_checked(data)?
        else {
            return None;
        };
        let (descriptor, cache) = (self.words(descriptor), f.as_bits(cache)?);
        if descriptor.len() != 4
            || index.len() != usize::from(access.has_index)
            || data.iter().any(|&it| f.ty(it) != ty)
        {
            return None;
        }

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
        mods.flags.set(ModifierFlags::IDXEN, access.has_index);
        let data: Words = data.iter().flat_map(|&data| self.words(data)).collect();
        let mut width = result.map_or(0, |_| self.size(ty));
        if access.is_atomic() {
            // Of the cache bits only the scope matters. The old value takes the place of all the data.
            mods.flags -= ModifierFlags::GLC | ModifierFlags::SLC;
            mods.flags
                .set(ModifierFlags::DLC, mods.has(ModifierFlags::DLC) && subtarget.has(Features::CDNA3));
            width = if result.is_some_and(|result| self.use_counts[result] > 0) { data.len() } else { 0 };
        }

        let mut srcs: SmallVec<[Src; 4]> = (!data.is_empty()).then(|| data.into()).into_iter().collect();
        srcs.extend([address.into(), descriptor.into(), self.word(scalar_offset).into()]);
        let flags =
            if access.is_atomic() || cache & VOLATILE != 0 { Flags::VOLATILE } else { Flags::empty() };
        let inst = self.e.sized(opcode, mods, [width as u8, 0], &srcs, flags);
        let mut words = self.e.results(inst);
        words.resize(result.map_or(0, |_| self.size(ty)), Word::Undef);
        Some(words)
    }

    /// The scalar unit loads if the wave agrees on the offset.
    pub(super) fn scalar_buffer_load(
        &mut self,
        [descriptor, offset, _]: [Value; 3],
        size: usize,
    ) -> Option<Words> {
        let (descriptor, offset) =
            (Some(self.words(descriptor)).filter(|it| it.len() == 4)?, self.word(offset));
        if self.e.are_scalar(&[offset])
            && let Some(opcode) = Opcode::from_name(&format!("s_buffer_load_b{}", 32 * size))
        {
            return Some(self.e.op(opcode, &[descriptor.into(), offset.into()]));
        }
        let piece = |start: usize| {
            let opcode = [BUFFER_LOAD_B32, BUFFER_LOAD_B64, BUFFER_LOAD_B96, BUFFER_LOAD_B128]
                [(size - start).min(4) - 1];
            let mods = Modifiers { flags: ModifierFlags::OFFEN, ..Modifiers::offset(4 * start as i32) };
            self.e.op_with(opcode, mods, &[offset.into(), (&descriptor).into(), 0.into()])
        };
        (size <= 16).then(|| (0..size).step_by(4).flat_map(piece).collect())
    }

    /// From a 48-bit address, a stride, a number of records and the last dword.
    pub(super) fn buffer_descriptor(&mut self, [base, stride, records, last]: [Value; 4]) -> Option<Words> {
        let [low, high] = *self.words(base) else { return None };
        let (high, stride) = (self.alu(Alu::And, high, 0xffff), self.word(stride));
        let stride = self.alu(Alu::Shl, stride, 16);
        Some(smallvec![low, self.alu(Alu::Or, high, stride), self.word(records), self.word(last)])
    }
}

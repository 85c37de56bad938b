//! The `llvm.amdgcn.image.*` intrinsics.

use super::Selector;
use super::intrinsic::uniform_operands;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Chip, Dim, Features, Generation, Instruction, ModifierFlags, Modifiers};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::mir::{Inst, Type};

/// The cache bits that an intrinsic's last operand asks for.
pub(super) fn cache_policy(bits: u64, chip: &Chip) -> ModifierFlags {
    use ModifierFlags as M;
    let flags: &[M] = match chip.generation {
        Generation::Gfx9 if chip.has(Features::CDNA3) => &[M::GLC, M::SLC, M::empty(), M::empty(), M::DLC],
        Generation::Gfx9 => &[M::GLC, M::SLC],
        Generation::Gfx10 | Generation::Gfx11 => &[M::GLC, M::SLC, M::DLC],
        // The hints from 3 up only tune the caches further, so they are left out.
        Generation::Gfx12 if bits & 7 > 2 => &[M::empty(), M::empty(), M::empty(), M::SCOPE_SE, M::SCOPE_DEV],
        Generation::Gfx12 => &[M::GLC, M::SLC, M::empty(), M::SCOPE_SE, M::SCOPE_DEV],
    };
    (0..).zip(flags).filter(|&(bit, _)| bits >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}

impl Selector<'_> {
    /// The operands are `[data,] channels, coordinates…, image, [sampler, unnormalized,] failure, cache`.
    pub(super) fn image(&mut self, inst: Inst, opcode: Opcode, dim: Dim) -> Option<Words> {
        let chip = Some(self.e.subtarget.chip).filter(|chip| opcode.exists_on(chip))?;
        let samples = uniform_operands(self.f, inst).len() == 2;
        let (data, args) = self.f.args(inst).split_at(usize::from(self.f.defs(inst).is_empty()));
        let (&channels, args) = args.split_first()?;
        let (args, &[failure, cache]) = args.split_last_chunk()?;
        let (args, sampling) = args.split_at(args.len() - 2 * usize::from(samples));
        let (&image, coordinates) = args.split_last()?;
        let ty = self.f.ty(*data.first().or(self.f.defs(inst).first())?);

        let mut flags = cache_policy(self.f.as_bits(cache)?, chip);
        flags.set(
            ModifierFlags::UNORM,
            sampling.get(1).map_or(chip.generation < Generation::Gfx12, |&unnormalized| {
                self.f.as_bits(unnormalized) == Some(1)
            }),
        );
        let has_halves = coordinates.iter().any(|&coordinate| self.bits(self.f.ty(coordinate)) == 16);
        flags.set(ModifierFlags::A16, has_halves);
        flags.set(ModifierFlags::D16, ty.lane() == Type::F16);
        let mut dmask = self.f.as_bits(channels)? as u8 & 15;
        while dmask.count_ones() > ty.lanes().into() {
            dmask &= !(1 << dmask.ilog2());
        }
        let is_gather = opcode == IMAGE_GATHER4_LZ;
        let is_odd = is_gather && !dmask.is_power_of_two() || opcode == IMAGE_SAMPLE_D && has_halves;
        if is_odd || dmask == 0 || self.f.as_bits(failure)? != 0 {
            return None;
        }
        let channels = if is_gather { 4 } else { dmask.count_ones() };
        let width = (channels * self.bits(ty.lane())).div_ceil(32) as usize;

        let mut srcs = Vec::<Src>::with_capacity(4);
        srcs.extend(data.iter().map(|&data| self.words(data)[..width].into()));
        let mods = Modifiers { flags, dmask, dim, ..Modifiers::default() };
        let needed = Instruction { mods, ..Instruction::new(opcode, &[], &[]) }.image_address_dwords();
        srcs.push(
            Some(self.build_vector(coordinates)).filter(|words| words.len() == usize::from(needed))?.into(),
        );
        for (&descriptor, dwords) in [(&image, 8)].into_iter().chain(sampling.first().zip(Some(4))) {
            srcs.push(Some(self.words(descriptor)).filter(|words| words.len() == dwords)?.into());
        }
        let width = if data.is_empty() { width } else { 0 };
        let mut words = self.access_resource(inst, opcode, mods, width, &srcs);
        words.resize(if data.is_empty() { self.size(ty) } else { 0 }, Word::Undef);
        Some(words)
    }
}

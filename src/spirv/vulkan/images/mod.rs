//! Turns OpenCL's images into Vulkan's, and its samplers into arithmetic.
//!
//! Needs a kernel whose calls are inlined. Afterwards its image and sampler parameters are `i32`s: an image's format, and
//! a sampler's bits. A value that held an image holds its binding, and an operation on one that is not constant tests for
//! each image of its type.
//!
//! ```text
//! %s = SampledImage %image, EDGE_NEAREST          %size = ImageQuerySizeLod IMAGE_0, 0
//! %t = ImageSampleExplicitLod %s, %x        →     %at = G_SMAX (G_SMIN %x, %size - 1), 0
//!                                                 %t = ImageFetch IMAGE_0, %at, Lod 0
//! ```

mod sampling;

use rspirv::spirv::{AccessQualifier, ImageOperands, Op as Spv};

use super::descriptors::{ImageDescriptor, Texel, is_sampler};
use super::reflection::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE, Kernel, Passing};
use crate::lower::expand::control;
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Const, Context, Fault, FnAttrs, Function, Inst, Op, Scalar, Type, Value};
use crate::spirv::native::{Known, Native, Natives, PURE, RETURNS};

#[derive(Clone, Copy)]
struct Image {
    descriptor: ImageDescriptor,
    /// The type that the source gives it.
    ty: Type,
    /// OpenCL's number for its channel order, and in the upper half for its channel type.
    format: Value,
}

/// One call of an image instruction.
struct Use {
    inst: Inst,
    op: Spv,
    /// The type of its image.
    ty: Type,
    /// How it sees the channels, if it accesses any.
    texel: Option<Texel>,
}

/// Returns whether the kernel has any image or sampler.
pub(super) fn lower(
    natives: &mut Natives,
    known: &Known,
    f: &mut Function,
    kernel: &Kernel,
) -> Result<bool, Fault> {
    let mut images = Vec::new();
    for (&format, argument) in f.params().iter().zip(&kernel.arguments) {
        if let Passing::Image { binding, .. } = argument.passing {
            let ty = f.ty(format);
            let descriptor = ImageDescriptor::of_parameter(natives.cx, ty, binding);
            images.extend(descriptor.map(|descriptor| Image { descriptor, ty, format }));
        }
    }
    let op_of = |f: &Function, inst| match known[f.callee(inst)?] {
        Some(Native::Core(op)) => Some(op),
        _ => None,
    };
    let calls: Vec<(Inst, Spv)> = f.all_insts().filter_map(|inst| Some((inst, op_of(f, inst)?))).collect();
    let mut uses = Vec::new();
    for &(inst, op) in
        calls.iter().filter(|call| (Spv::ImageSampleImplicitLod..=Spv::ImageQuerySamples).contains(&call.1))
    {
        // A sample takes its image and its sampler apart.
        if let (Spv::ImageSampleExplicitLod, &[callee, pair, ref rest @ ..]) = (op, f.args(inst))
            && let Some(pairing) =
                f.def_inst(pair).filter(|&pairing| op_of(f, pairing) == Some(Spv::SampledImage))
        {
            let (op, args) = (f.op(inst), [&[callee], &f.args(pairing)[1..], rest].concat());
            f.rewrite(inst, op, &args);
        }
        let ty = f.args(inst).get(1).map_or(Type::Void, |&image| f.ty(image));
        uses.push(Use { inst, op, ty, texel: texel_of(f, inst, op) });
    }
    // A query gets the same view as the accesses, so that one variable serves all.
    for image in &mut images {
        let reaches = |it: &&Use| {
            it.ty == image.ty
                && (f.args(it.inst)[1] == image.format || !f.params().contains(&f.args(it.inst)[1]))
        };
        image.descriptor.texel = uses.iter().filter(reaches).find_map(|it| it.texel).unwrap_or(Texel::Float);
    }

    let (counts, has_handles) = (f.use_counts(), make_numbers(natives.cx, f, &images));
    for &(inst, op) in &calls {
        match (op, f.args(inst)) {
            (Spv::ConstantSampler, &[_, mode, is_normalised, is_linear]) => {
                let field = |value| f.as_bits(value).unwrap_or_default() as i64;
                let bits = field(is_normalised) | field(mode) << 1 | (field(is_linear) + 1) << 4;
                let bits = f.int(Type::I32, bits);
                f.replace_value(f.result(inst), bits);
                f.remove_inst(inst);
            }
            (Spv::SampledImage, _) if counts[f.result(inst)] == 0 => f.remove_inst(inst),
            _ => {}
        }
    }
    f.resolve_aliases();
    // Backwards, so that a block that is split again and again is never long.
    for it in uses.iter().rev() {
        replace(natives, f, it, &images)?;
    }
    f.resolve_aliases();
    Ok(has_handles)
}

fn texel_of(f: &Function, inst: Inst, op: Spv) -> Option<Texel> {
    let (args, result) = (f.args(inst), f.defs(inst).first());
    let (value, mask) = match op {
        Spv::ImageRead => (result, args.get(3)),
        Spv::ImageSampleExplicitLod => (result, args.get(4)),
        Spv::ImageWrite => (args.get(3), args.get(4)),
        _ => return None,
    };
    let mask = mask.and_then(|&mask| f.as_bits(mask)).unwrap_or_default() as u32;
    Some(match f.ty(*value?).float_kind() {
        Some(_) => Texel::Float,
        None if mask & ImageOperands::SIGN_EXTEND.bits() != 0 => Texel::Signed,
        None => Texel::Unsigned,
    })
}

/// Gives every image and sampler the type `i32`, and returns whether there was one.
fn make_numbers(cx: &Context, f: &mut Function, images: &[Image]) -> bool {
    let is_handle = |ty: Type| is_sampler(cx, ty) || ImageDescriptor::of_parameter(cx, ty, 0).is_some();
    let mut handles: Vec<Value> = f.params().to_vec();
    for inst in f.list_insts() {
        handles.extend(f.defs(inst));
        for index in 0..f.args(inst).len() {
            let arg = f.args(inst)[index];
            if is_handle(f.ty(arg)) {
                f.equal_args_mut(inst)[index] = match images.iter().find(|image| image.format == arg) {
                    Some(image) => f.int(Type::I32, image.descriptor.binding.into()),
                    None if f.is_const(arg) => f.zero(Type::I32),
                    None => arg,
                };
            }
        }
    }
    handles.retain(|&value| is_handle(f.ty(value)));
    handles.iter().for_each(|&handle| f.set_type(handle, Type::I32));
    !handles.is_empty()
}

fn replace(natives: &mut Natives, f: &mut Function, it: &Use, images: &[Image]) -> Result<(), Fault> {
    f.resolve_args(it.inst);
    let loc = f.loc(it.inst);
    let refuse = || Fault::unsupported(format_args!("on Vulkan, this use of `Op{:?}`", it.op), loc);
    let (args, old) = (f.args(it.inst).to_vec(), f.defs(it.inst).first().copied());
    let &[_, handle, ref operands @ ..] = &*args else { return Err(refuse()) };
    let known = f.as_bits(handle);
    let candidates: Vec<&Image> = (images.iter())
        .filter(|image| {
            image.ty == it.ty && known.is_none_or(|binding| binding == u64::from(image.descriptor.binding))
        })
        .collect();
    let ty = old.map_or(Type::I1, |old| f.ty(old));
    let (mut result, b) = (f.undef(ty), &mut Builder::before(f, it.inst));
    let mut is_built = !candidates.is_empty();
    for image in &candidates {
        let descriptor =
            ImageDescriptor { texel: it.texel.unwrap_or(image.descriptor.texel), ..image.descriptor };
        let mut operate = |b: &mut Builder| {
            let built =
                Access { natives, image: Image { descriptor, ..**image } }.build(b, it.op, ty, operands);
            is_built &= built.is_some();
            [built.unwrap_or(result)]
        };
        [result] = if candidates.len() == 1 {
            operate(b)
        } else {
            let is_this = b.icmp(IntCond::Eq, handle, i64::from(descriptor.binding));
            control::when(b, is_this, [result], operate)
        };
    }
    if let Some(old) = old {
        f.replace_value(old, result);
    }
    f.remove_inst(it.inst);
    is_built.then_some(()).ok_or_else(refuse)
}

/// Builds operations on one image.
struct Access<'a, 'm> {
    natives: &'a mut Natives<'m>,
    image: Image,
}

impl Access<'_, '_> {
    /// None if Vulkan has no such operation.
    fn build(&mut self, b: &mut Builder, op: Spv, ty: Type, operands: &[Value]) -> Option<Value> {
        let descriptor = self.image.descriptor;
        let is_plain = |b: &Builder, mask: &[Value], expected: ImageOperands| {
            let bits = mask.first().map_or(Some(0), |&mask| b.f.as_bits(mask));
            let signs = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
            bits.is_some_and(|bits| bits as u32 & !signs.bits() == expected.bits())
        };
        let texel = match (op, operands) {
            (Spv::ImageQueryOrder, []) => {
                let order = b.and(self.image.format, 0xffff);
                let number = b.sub(order, i64::from(FIRST_CHANNEL_ORDER));
                return Some(b.resize(Op::ZExt, ty, number));
            }
            (Spv::ImageQueryFormat, []) => {
                let channel = b.lshr(self.image.format, 16);
                let number = b.sub(channel, i64::from(FIRST_CHANNEL_TYPE));
                return Some(b.resize(Op::ZExt, ty, number));
            }
            (Spv::ImageQuerySize | Spv::ImageQuerySizeLod, _) => {
                let sizes = self.sizes(b, operands.first().copied());
                return (b.f.ty(sizes).lanes() == ty.lanes()).then(|| b.resize(Op::ZExt, ty, sizes));
            }
            (Spv::ImageQueryLevels, []) if !descriptor.has_levels() => return Some(b.f.int(ty, 1)),
            (Spv::ImageQueryLevels | Spv::ImageQuerySamples, []) => {
                return Some(self.call(b, op, PURE, ty, &[]));
            }
            (Spv::ImageWrite, &[place, texel, ref mask @ ..])
                if descriptor.is_storage() && is_plain(b, mask, ImageOperands::NONE) =>
            {
                let (place, texel) = (self.place(b, place)?, self.widen(b, texel)?);
                self.call(b, op, RETURNS, Type::Void, &[place, texel]);
                return Some(b.f.undef(ty));
            }
            _ if descriptor.access == AccessQualifier::WriteOnly => return None,
            (Spv::ImageRead, &[place, ref mask @ ..]) if is_plain(b, mask, ImageOperands::NONE) => {
                let place = self.place(b, place)?;
                self.fetch(b, place, None)
            }
            (Spv::ImageRead, &[place, mask, sample]) if is_plain(b, &[mask], ImageOperands::SAMPLE) => {
                let place = self.place(b, place)?;
                self.fetch(b, place, Some(sample))
            }
            (Spv::ImageSampleExplicitLod, &[sampler, place, mask, level])
                if is_plain(b, &[mask], ImageOperands::LOD) && b.f.as_bits(level) == Some(0) =>
            {
                (usize::from(b.f.ty(place).lanes()) >= self.coordinates()).then_some(())?;
                sampling::sample(self, b, sampler, place)
            }
            _ => return None,
        };
        let texel = if ty.is_vector() { texel } else { b.extract_lane(texel, 0) };
        matches!(ty.lanes(), 1 | 4).then(|| match descriptor.texel {
            Texel::Float => b.cast(Op::FpTrunc, ty, texel),
            _ => b.resize(Op::ZExt, ty, texel),
        })
    }

    fn call(&mut self, b: &mut Builder, op: Spv, attrs: FnAttrs, ty: Type, operands: &[Value]) -> Value {
        let image = b.f.constant(self.image.descriptor.intern(self.natives.cx), Const::Zero);
        self.natives.call(b, Native::Core(op), attrs, ty.into(), &[&[image], operands].concat(), None)
    }

    /// With that of the layer.
    fn coordinates(&self) -> usize {
        self.image.descriptor.axes() + usize::from(self.image.descriptor.is_arrayed)
    }

    fn place_type(&self) -> Type {
        match self.coordinates() {
            1 => Type::I32,
            count => Type::Vector(Scalar::Int(32), count as u16),
        }
    }

    fn texel_type(&self) -> Type {
        let lane = if self.image.descriptor.texel == Texel::Float { Type::F32 } else { Type::I32 };
        Type::Vector(lane.scalar().expect("a number"), 4)
    }

    fn sizes(&mut self, b: &mut Builder, level: Option<Value>) -> Value {
        if !self.image.descriptor.has_levels() {
            return self.call(b, Spv::ImageQuerySize, PURE, self.place_type(), &[]);
        }
        let level = level.unwrap_or_else(|| b.f.zero(Type::I32));
        self.call(b, Spv::ImageQuerySizeLod, PURE, self.place_type(), &[level])
    }

    /// OpenCL's coordinates may have a lane to spare.
    fn place(&self, b: &mut Builder, given: Value) -> Option<Value> {
        let (ty, wanted) = (b.f.ty(given), self.place_type());
        (ty.lane() == Type::I32 && ty.lanes() >= wanted.lanes()).then_some(())?;
        if ty == wanted {
            return Some(given);
        }
        let lanes: Vec<Value> = (0..wanted.lanes()).map(|lane| b.extract_lane(given, lane)).collect();
        Some(if wanted.is_vector() { b.value(Op::BuildVector, wanted, &lanes) } else { lanes[0] })
    }

    /// A texel to write, in four channels of 32 bits. A depth has only one.
    fn widen(&self, b: &mut Builder, texel: Value) -> Option<Value> {
        let ty = b.f.ty(texel);
        let texel = match ty.lanes() {
            1 => b.value(Op::BuildVector, Type::Vector(ty.scalar()?, 4), &[texel; 4]),
            4 => texel,
            _ => return None,
        };
        Some(match self.image.descriptor.texel {
            Texel::Float => b.cast(Op::FpExt, self.texel_type(), texel),
            Texel::Signed => b.resize(Op::SExt, self.texel_type(), texel),
            Texel::Unsigned => b.resize(Op::ZExt, self.texel_type(), texel),
        })
    }

    fn fetch(&mut self, b: &mut Builder, place: Value, sample: Option<Value>) -> Value {
        let mut operands = vec![place];
        let level = self.image.descriptor.has_levels().then(|| (ImageOperands::LOD, b.f.zero(Type::I32)));
        if let Some((mask, operand)) = sample.map(|sample| (ImageOperands::SAMPLE, sample)).or(level) {
            operands.extend([b.f.int(Type::I32, mask.bits().into()), operand]);
        }
        match self.image.descriptor.is_storage() {
            true => self.call(b, Spv::ImageRead, RETURNS, self.texel_type(), &operands),
            false => {
                self.call(b, Spv::ImageFetch, PURE - FnAttrs::SPECULATABLE, self.texel_type(), &operands)
            }
        }
    }
}

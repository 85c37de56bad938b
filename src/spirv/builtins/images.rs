//! Images and samplers.

use rspirv::spirv::{Dim, ImageOperands, Op as Spv};

use super::{Call, handles};
use crate::mir::{Op, Opaque, Scalar, Type, Value};
use crate::spirv::native::{Native, RETURNS};
use crate::spirv::sampler::{ADDRESSING, LINEAR, MIRRORED_REPEAT, NORMALISED};
use crate::spirv::vulkan::reflection::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE};

struct Image {
    value: Value,
    ty: Opaque,
    dim: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
}

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    if call.name == "__translate_sampler_initializer" {
        return call.operands("os").and_then(|[bits]| sampler(call, call.ty, bits));
    }
    let value = *call.args.first()?;
    let Type::Opaque(id) = call.type_of(value) else { return None };
    let ty = call.natives.cx.types[id].clone();
    let &[dim, _, arrayed, multisampled, ..] = &*ty.ints else { return None };
    let image = Image {
        value,
        dim: Dim::from_u32(dim)?,
        is_arrayed: arrayed == 1,
        is_multisampled: multisampled == 1,
        ty,
    };
    let extension = |texel: &str| match texel {
        "f" | "h" => Some(ImageOperands::NONE),
        "i" => Some(ImageOperands::SIGN_EXTEND),
        "ui" => Some(ImageOperands::ZERO_EXTEND),
        _ => None,
    };
    if let Some(texel) = call.name.strip_prefix("read_image") {
        read(call, &image, extension(texel)?)
    } else if let Some(texel) = call.name.strip_prefix("write_image") {
        write(call, &image, extension(texel)?)
    } else {
        let property = call.name.strip_prefix("get_image_").filter(|_| call.fits("io"))?;
        query(call, &image, property)
    }
}

fn sampler(call: &mut Call, ty: Type, bits: Value) -> Option<Value> {
    let bits = call.b.f.as_bits(bits)? as i64;
    let addressing = (bits & ADDRESSING).min(MIRRORED_REPEAT) / 2;
    let fields = [addressing as u32, (bits & NORMALISED != 0).into(), (bits & LINEAR != 0).into()];
    let fields = fields.map(|field| call.word(field));
    Some(call.natives.compute(&mut call.b, Native::Core(Spv::ConstantSampler), ty, &fields))
}

/// `leading`, then the mask and its operands unless it is empty.
fn with_mask(call: &mut Call, leading: &[Value], mask: ImageOperands, operands: &[Value]) -> Vec<Value> {
    let mask = (!mask.is_empty()).then(|| call.word(mask.bits()));
    leading.iter().chain(&mask).chain(operands).copied().collect()
}

fn read(call: &mut Call, image: &Image, extension: ImageOperands) -> Option<Value> {
    let (mut args, lane) = (call.args.clone(), call.ty.scalar()?);
    // Before version 4, clang passed a literal sampler as its bits. The coordinate then follows.
    if let [_, bits, coordinate, ..] = args[..]
        && !image.is_multisampled
        && call.type_of(bits) == Type::I32
        && call.type_of(coordinate).lanes() > 1
    {
        let ty = call.natives.cx.types.intern_opaque(handles::simple("spirv.Sampler"));
        args[1] = sampler(call, ty, bits)?;
    }
    let &[_, second, ref rest @ ..] = &*args else { return None };
    if !matches!(call.type_of(second), Type::Opaque(_)) {
        let mask = match rest {
            [] => ImageOperands::NONE,
            [_] if image.is_multisampled => ImageOperands::SAMPLE,
            _ => return None,
        };
        let operands = with_mask(call, &args[..2], mask | extension, rest);
        return Some(call.core(Spv::ImageRead, call.ty, &operands));
    }
    let (&coordinate, detail) = rest.split_first()?;
    let (mask, detail) = match detail {
        [] => (ImageOperands::LOD, vec![call.b.f.float(Type::F32, 0.0)]),
        [_] => (ImageOperands::LOD, detail.to_vec()),
        [_, _] => (ImageOperands::GRAD, detail.to_vec()),
        _ => return None,
    };
    let sampled =
        call.natives.cx.types.intern_opaque(Opaque { name: "spirv.SampledImage".into(), ..image.ty.clone() });
    // It must stay in the block of its use, so it does not pass for pure.
    let pair = call.natives.call(
        &mut call.b,
        Native::Core(Spv::SampledImage),
        RETURNS,
        sampled.into(),
        &args[..2],
        None,
    );
    let operands = with_mask(call, &[pair, coordinate], mask | extension, &detail);
    let sample = Native::Core(Spv::ImageSampleExplicitLod);
    let texel =
        call.natives.call(&mut call.b, sample, RETURNS, Type::Vector(lane, 4).into(), &operands, None);
    Some(if call.ty.is_vector() { texel } else { call.b.extract_lane(texel, 0) })
}

fn write(call: &mut Call, image: &Image, extension: ImageOperands) -> Option<Value> {
    let operands = match *call.args {
        [_, coordinate, texel] => with_mask(call, &[image.value, coordinate, texel], extension, &[]),
        [_, coordinate, level, texel] => {
            with_mask(call, &[image.value, coordinate, texel], ImageOperands::LOD | extension, &[level])
        }
        _ => return None,
    };
    Some(call.core(Spv::ImageWrite, Type::Void, &operands))
}

fn query(call: &mut Call, image: &Image, property: &str) -> Option<Value> {
    let axes = match image.dim {
        Dim::Dim3D => 3,
        Dim::Dim2D => 2,
        _ => 1,
    };
    let mut count = |op, first: u32| {
        let number = call.natives.compute(&mut call.b, Native::Core(op), Type::I32, &[image.value]);
        Some(call.b.add(number, i64::from(first)))
    };
    let lanes = match property {
        "channel_data_type" => return count(Spv::ImageQueryFormat, FIRST_CHANNEL_TYPE),
        "channel_order" => return count(Spv::ImageQueryOrder, FIRST_CHANNEL_ORDER),
        "num_mip_levels" => return count(Spv::ImageQueryLevels, 0),
        "num_samples" => return count(Spv::ImageQuerySamples, 0),
        "width" => 0..1,
        "height" if axes > 1 => 1..2,
        "depth" if axes > 2 => 2..3,
        "array_size" if image.is_arrayed => axes..axes + 1,
        "dim" => 0..axes,
        _ => return None,
    };
    let has_levels = image.dim != Dim::DimBuffer && !image.is_multisampled;
    let args = [image.value, call.word(0)];
    let (op, args) =
        if has_levels { (Spv::ImageQuerySizeLod, &args[..]) } else { (Spv::ImageQuerySize, &args[..1]) };
    let length = axes + u16::from(image.is_arrayed);
    let ty = if length == 1 { Type::I32 } else { Type::Vector(Scalar::Int(32), length) };
    let sizes = call.natives.compute(&mut call.b, Native::Core(op), ty, args);
    let mut parts: Vec<Value> =
        lanes.map(|lane| if length == 1 { sizes } else { call.b.extract_lane(sizes, lane) }).collect();
    parts.resize(call.ty.lanes().into(), call.word(0));
    let value = call.build_vector(&parts);
    Some(call.b.resize(Op::ZExt, call.ty, value))
}

//! `vload`, `vstore` and their forms for halves; asynchronous copies.

use rspirv::spirv::{self, Op as Spv, OpenclStd100Op as Ocl};

use super::{Call, handles};
use crate::mir::{Flags, Op, Type, Value};
use crate::spirv::native::{Native, strip_rounding};

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let (name, rounding) = strip_rounding(call.opencl_name());
    // OpenCL C puts the number of lanes in the name; `OpenCL.std` has an `n` there, and an operand.
    let name =
        name.trim_end_matches("_r").trim_end_matches(|char: char| char.is_ascii_digit() || char == 'n');
    match (name, call.spirv_name()) {
        ("vload", _) if call.fits("_sp") || call.fits("_sps") => {
            let address = element_address(call, call.ty, 0);
            Some(call.b.load(call.ty, address, call.natives.cx.layout.align_of(call.ty.lane())))
        }
        ("vstore", _) => {
            let [data, ..] = call.operands::<3>("v_sp")?;
            let ty = call.type_of(data);
            let address = element_address(call, ty, 1);
            call.b.store(data, address, call.natives.cx.layout.align_of(ty.lane()));
            Some(call.nothing())
        }
        ("vload_half" | "vloada_half", _) if call.fits("fsp") || call.fits("fsps") => {
            let mut args = call.args[..2].to_vec();
            let op = match name {
                _ if !call.ty.is_vector() => Ocl::vload_half,
                "vload_half" => Ocl::vload_halfn,
                _ => Ocl::vloada_halfn,
            };
            args.extend(call.ty.is_vector().then(|| call.word(call.ty.lanes().into())));
            Some(access_halves(call, op, &args))
        }
        ("vstore_half" | "vstorea_half", _) if call.fits("vfsp") || call.fits("vfsps") => {
            let mut args = call.args.clone();
            args.extend(rounding.filter(|_| args.len() == 3).map(|mode| call.word(mode as u32)));
            let ops = match name {
                _ if !call.type_of(args[0]).is_vector() => [Ocl::vstore_half, Ocl::vstore_half_r],
                "vstore_half" => [Ocl::vstore_halfn, Ocl::vstore_halfn_r],
                _ => [Ocl::vstorea_halfn, Ocl::vstorea_halfn_r],
            };
            Some(access_halves(call, ops[args.len() - 3], &args))
        }
        ("prefetch", _) if call.fits("vps") => Some(call.nothing()),
        ("async_work_group_copy", _) => {
            let [to, from, count, event] = call.operands("oppso")?;
            let stride = call.b.f.int(call.type_of(count), 1);
            async_copy(call, 0, [to, from, count, stride, event])
        }
        ("async_work_group_strided_copy", _) => async_copy(call, 0, call.operands("oppsso")?),
        (_, Some("GroupAsyncCopy")) => {
            let [_, operands @ ..] = call.operands::<6>("osppsso")?;
            async_copy(call, 1, operands)
        }
        ("wait_group_events", _) => wait(call, call.operands("vsp")?),
        (_, Some("GroupWaitEvents")) => {
            let [_, operands @ ..] = call.operands::<3>("vssp")?;
            wait(call, operands)
        }
        _ => None,
    }
}

/// The address of the `ty` that an index, which is argument `first`, and the pointer after it name.
fn element_address(call: &mut Call, ty: Type, first: usize) -> Value {
    let (index, base, layout) = (call.args[first], call.args[first + 1], &call.natives.cx.layout);
    let offset_type = layout.offset_type(call.type_of(base).addr_space().unwrap_or_default());
    let index = call.b.resize(Op::ZExt, offset_type, index);
    let offset = call.b.mul(index, layout.store_size(ty) as i64);
    call.b.with(Flags::INBOUNDS).binary(Op::PtrAdd, base, offset)
}

fn access_halves(call: &mut Call, op: Ocl, args: &[Value]) -> Value {
    call.natives.call(&mut call.b, Native::OpenCl(op), call.attrs, call.ty.into(), args, Some(Type::F16))
}

/// Parameter `destination` of the mangled name tells what is copied.
fn async_copy(call: &mut Call, destination: usize, operands: [Value; 5]) -> Option<Value> {
    let element = match call.mangled.get(destination)?.ty {
        // A vector of three is copied as one of four.
        Type::Vector(lane, 3) => Type::Vector(lane, 4),
        ty => ty,
    };
    let args = [&[call.word(spirv::Scope::Workgroup as u32)], &operands[..]].concat();
    let copy = Native::Core(Spv::GroupAsyncCopy);
    Some(call.natives.call(&mut call.b, copy, call.attrs, call.ty.into(), &args, Some(element)))
}

fn wait(call: &mut Call, [count, events]: [Value; 2]) -> Option<Value> {
    let event = call.natives.cx.types.intern_opaque(handles::simple("spirv.Event"));
    let args = [call.word(spirv::Scope::Workgroup as u32), count, events];
    let wait = Native::Core(Spv::GroupWaitEvents);
    Some(call.natives.call(&mut call.b, wait, call.attrs, Type::Void.into(), &args, Some(event)))
}

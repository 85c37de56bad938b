//! The maths, integer, common and geometric functions, `shuffle` and `printf`: the instructions of
//! `OpenCL.std`. Those that a generic opcode equals become that opcode, which the optimiser knows.

use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use rspirv::spirv::{Op as Spv, OpenclStd100Op as Ocl};

use super::Call;
use crate::mir::{Flags, Op, Scalar, Value};
use crate::spirv::native::{Native, PURE, opencl_instruction};
use crate::spirv::select::generic_equivalent;

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let name = call.opencl_name();
    if name == "dot" || call.spirv_name() == Some("Dot") {
        let [x, y] = call.operands("lff")?;
        let is_scalar = !call.type_of(x).is_vector();
        let dot = Native::Core(Spv::Dot);
        return Some(if is_scalar {
            call.b.fmul(x, y)
        } else {
            call.natives.compute(&mut call.b, dot, call.ty, &[x, y])
        });
    }
    let is_float = call.type_of(*call.args.first()?).float_kind().is_some();
    let op = match name {
        "clamp" if is_float => Ocl::fclamp,
        "max" if is_float => Ocl::fmax_common,
        "min" if is_float => Ocl::fmin_common,
        _ => opencl_instruction(name)
            .or_else(|| opencl_instruction(&[if call.is_signed() { "s_" } else { "u_" }, name].concat()))?,
    };
    let (pattern, pointee) = signature(op)?;
    let given = call.args.clone();
    spread_scalars(call, op);
    let args = call.args.clone();
    let fits = match op {
        Ocl::printf => call.ty.int_bits() == Some(32) && call.type_of(args[0]).addr_space().is_some(),
        Ocl::shuffle | Ocl::shuffle2 => {
            let source = call.type_of(args[0]);
            let are_alike = args[..args.len() - 1].iter().all(|&arg| call.type_of(arg) == source);
            call.fits(pattern)
                && are_alike
                && source.lane() == call.ty.lane()
                && source.is_vector()
                && source.lanes().is_power_of_two()
        }
        _ => call.fits(pattern),
    };
    if !fits {
        call.args = given;
        return None;
    }
    let b = &mut call.b;
    Some(match (op, generic_equivalent(op)) {
        (_, Some(generic)) => b.with(call.flags - Flags::INT_PROMISES).apply(generic, &args),
        (Ocl::u_abs, _) => args[0],
        (Ocl::rotate, _) => b.apply(Op::FShl, &[args[0], args[0], args[1]]),
        _ => {
            let attrs = if pattern.contains('p') { call.attrs } else { PURE };
            let pointee =
                pointee.map(|lane| call.ty.with_lane(lane)).or(Some(call.ty).filter(|_| op != Ocl::printf));
            call.natives.call(b, Native::OpenCl(op), attrs, call.ty.into(), &args, pointee)
        }
    })
}

/// The [`Call::fits`] pattern of an instruction, and the lanes that its pointer points to if those
/// are not the result's.
fn signature(op: Ocl) -> Option<(&'static str, Option<Scalar>)> {
    use Ocl::*;
    let pattern = match op {
        frexp | lgamma_r => return Some(("ffp", Some(Scalar::Int(32)))),
        remquo => return Some(("fffp", Some(Scalar::Int(32)))),
        fract | modf | sincos => "ffp",
        ilogb => "wf",
        ldexp | pown | rootn => "ffw",
        nan => "fi",
        length | fast_length => "lf",
        distance | fast_distance => "lff",
        u_upsample | s_upsample => "nii",
        shuffle => "n_i",
        shuffle2 => "n__i",
        printf => "sp",
        // The other families build these.
        _ if (vloadn..=select).contains(&op) => return None,
        _ => {
            let count = OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(op as u32)?.operands.len();
            &(if op >= s_abs { "iiii" } else { "ffff" })[..=count]
        }
    };
    Some((pattern, None))
}

/// OpenCL C lets some operands of a vector function be scalars; `OpenCL.std` does not.
fn spread_scalars(call: &mut Call, op: Ocl) {
    let lanes = usize::from(call.ty.lanes());
    for index in 0..call.args.len() {
        let arg = call.args[index];
        let ty = call.type_of(arg);
        if op != Ocl::printf && !ty.is_vector() && (ty.int_bits().is_some() || ty.float_kind().is_some()) {
            call.args[index] = call.build_vector(&vec![arg; lanes]);
        }
    }
}

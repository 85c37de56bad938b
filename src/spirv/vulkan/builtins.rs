//! `vulkan-builtins`: replaces what only OpenCL's SPIR-V has.
//!
//! Needs the calls that `spirv-builtins` leaves, after `vulkan-arguments`. Afterwards the only
//! native calls are barriers, sub-group and image operations, dot products, specialisation constants and
//! Vulkan's own built-in variables, and none takes a pointer. Maths that `GLSL.std.450` lacks, or
//! computes too loosely for OpenCL, comes from [`super::maths`].

use rspirv::spirv::{BuiltIn, FPRoundingMode, Op as Spv, OpenclStd100Op as Ocl};

use super::descriptors::ImageDescriptor;
use super::maths::{self, Library};
use super::memory::points_into;
use super::{work_groups, work_items};
use crate::ids::IdSet;
use crate::lower::expand::control;
use crate::lower::legality::Operation;
use crate::mir::generic::IntCond;
use crate::mir::{Align, Builder, Fault, Flags, FnAttrs, Inst, Module, Op, Scalar, Symbol, Type, Value};
use crate::spirv::native::{Native, Natives, RETURNS};
use crate::spirv::select::opencl_equivalent;
use crate::spirv::synchronization::ALL_MEMORY;
use crate::spirv::target::{LOCAL, Target};

pub(crate) fn run(module: &mut Module, target: &Target) -> Result<(), Fault> {
    let known = Native::by_symbol(module);
    let mut defined = IdSet::new();
    defined.extend(module.functions.iter().map(|f| f.symbol));
    let natives = Natives::new(&mut module.context, &known);
    let mut pass = Pass { natives, library: Library::new(target), defined, slots: Default::default() };
    for f in &mut module.functions {
        pass.slots.clear();
        // Backwards, so that a block that is split again and again is never long.
        for inst in f.list_insts().into_iter().rev() {
            let native = f.callee(inst).and_then(|callee| known[callee]);
            let b = &mut Builder::before(f, inst);
            if let Some(result) = pass.lower(b, inst, native, target)? {
                if let Some(&old) = f.defs(inst).first() {
                    f.replace_value(old, result);
                }
                f.remove_inst(inst);
            }
        }
        f.resolve_aliases();
    }
    module.functions.extend(pass.library.into_functions());
    Ok(())
}

struct Pass<'m> {
    natives: Natives<'m>,
    library: Library<'m>,
    defined: IdSet<Symbol>,
    slots: work_groups::Slots,
}

impl Pass<'_> {
    /// Builds what replaces `inst`, unless it stays.
    fn lower(
        &mut self,
        b: &mut Builder,
        inst: Inst,
        native: Option<Native>,
        target: &Target,
    ) -> Result<Option<Value>, Fault> {
        let operation @ Operation { op, ty, flags, .. } = Operation::of(b.f, inst);
        let Some(native) = native else {
            return Ok(match (op, opencl_equivalent(op)) {
                (Op::Call(_), _) if b.f.callee(inst).is_some_and(|callee| self.defined.contains(callee)) => {
                    None
                }
                (Op::Call(_), _) if let Some(callee) = b.f.callee(inst) => {
                    let name = &self.natives.cx.symbols[callee].name;
                    let construct = format_args!("on Vulkan, a call to `@{name}`, which has no body,");
                    return Err(Fault::unsupported(construct, b.loc));
                }
                (Op::Call(_), _) => return Err(Fault::unsupported("an indirect call", b.loc)),
                (Op::FDiv, _) if !flags.intersects(Flags::ARCP | Flags::AFN) => maths::divide(b, inst),
                (Op::FPow, _) if flags.contains(Flags::AFN) && ty.lane() == Type::F32 => {
                    Some(maths::rough_power(b, inst))
                }
                (_, Some(equivalent))
                    if target.select(operation).is_none() && maths::is_in_library(equivalent) =>
                {
                    let args = b.f.args(inst).to_vec();
                    Some(self.library.build(self.natives.cx, b, equivalent, ty, &args)?)
                }
                // Copies are done at once, so events hold nothing.
                (Op::Load(_) | Op::Store(_) | Op::Phi | Op::Select, _) if matches!(ty, Type::Opaque(_)) => {
                    Some(b.f.undef(ty))
                }
                _ => None,
            });
        };
        let args = b.f.args(inst)[1..].to_vec();
        Ok(Some(match (native, &*args) {
            (Native::BuiltIn(which), _) => work_items::read(&mut self.natives, b, which, ty),
            (Native::Rounded(op, mode), &[x]) => maths::convert(b, op, mode, ty, x),
            (Native::OpenCl(op), _) if (Ocl::vload_half..=Ocl::vstorea_halfn_r).contains(&op) => {
                access_halves(b, op, ty, &args)?
            }
            (Native::OpenCl(op), _) => self.library.build(self.natives.cx, b, op, ty, &args)?,
            (Native::Core(Spv::GenericCastToPtrExplicit), &[pointer, _]) => {
                let (fits, null) =
                    (points_into(b, pointer, ty.addr_space().unwrap_or_default()), b.f.zero(ty));
                let cast = b.cast(Op::AddrSpaceCast, ty, pointer);
                b.select(fits, cast, null)
            }
            (Native::Core(Spv::GenericPtrMemSemantics), &[pointer]) => {
                let is_local = points_into(b, pointer, LOCAL);
                b.choose(ty, is_local, 0x100, 0x200)
            }
            (Native::Core(Spv::GroupAsyncCopy), &[_, to, from, count, stride, _]) => {
                let Op::Call(site) = op else { unreachable!("a native is called") };
                let element = self.natives.cx.signature(site.signature).params[1].pointee.unwrap_or(Type::I8);
                self.copy_together(b, element, [to, from], count, stride);
                b.f.undef(ty)
            }
            (Native::Core(Spv::GroupWaitEvents), &[scope, ..]) => {
                let semantics = ALL_MEMORY | rspirv::spirv::MemorySemantics::ACQUIRE_RELEASE;
                let args = [scope, scope, b.f.int(Type::I32, semantics.bits().into())];
                let barrier = Native::Core(Spv::ControlBarrier);
                self.natives.call(b, barrier, RETURNS | FnAttrs::CONVERGENT, Type::Void.into(), &args, None)
            }
            (Native::Core(Spv::ControlBarrier | Spv::MemoryBarrier | Spv::SpecConstant | Spv::Dot), _) => {
                return Ok(None);
            }
            _ if native.name().starts_with("__spirv_GroupNonUniform") => return Ok(None),
            (_, &[image, ..]) if ImageDescriptor::of(self.natives.cx, b.f.ty(image)).is_some() => {
                return Ok(None);
            }
            (Native::Core(op), _)
                if let Some(result) =
                    work_groups::lower(&mut self.natives, &mut self.slots, b, op, &args) =>
            {
                result
            }
            _ => return Err(Fault::unsupported(format_args!("on Vulkan, `{}`", native.name()), b.loc)),
        }))
    }

    /// Each work-item of the group copies every so-manyth element. The stride is that of the side
    /// in global memory.
    fn copy_together(
        &mut self,
        b: &mut Builder,
        element: Type,
        sides: [Value; 2],
        count: Value,
        stride: Value,
    ) {
        let (size, align) =
            (self.natives.cx.layout.size_of(element), self.natives.cx.layout.align_of(element));
        let first = work_items::read(&mut self.natives, b, BuiltIn::LocalInvocationIndex, Type::I64);
        let step = work_items::group_size(&mut self.natives, b);
        let [count, stride] = [count, stride].map(|number| b.resize(Op::ZExt, Type::I64, number));
        let has_work = b.icmp(IntCond::Ult, first, count);
        control::when(b, has_work, [], |b| {
            control::repeat(b, [first], |b, [index]| {
                let [to, from] = sides.map(|base| {
                    let index = if b.f.ty(base) == Type::Ptr(LOCAL) { index } else { b.mul(index, stride) };
                    let offset = b.mul(index, size as i64);
                    b.binary(Op::PtrAdd, base, offset)
                });
                let value = b.load(element, from, align);
                b.store(value, to, align);
                let next = b.add(index, step);
                ([next], b.icmp(IntCond::Ult, next, count))
            });
            []
        });
    }
}

/// `vload_half`, `vstore_half` and their like. Halves are converted as integers, which needs no
/// feature and keeps their denormals.
fn access_halves(b: &mut Builder, op: Ocl, result: Type, args: &[Value]) -> Result<Value, Fault> {
    let is_load = matches!(op, Ocl::vload_half | Ocl::vload_halfn | Ocl::vloada_halfn);
    let (ty, rest) = if is_load { (result, args) } else { (b.f.ty(args[0]), &args[1..]) };
    let is_aligned = matches!(op, Ocl::vloada_halfn | Ocl::vstorea_halfn | Ocl::vstorea_halfn_r);
    let stride = 2 * u64::from(if is_aligned { ty.lanes().next_power_of_two() } else { ty.lanes() });
    let align = Align::covering(if is_aligned { stride } else { 2 });
    let index = b.resize(Op::ZExt, Type::I64, rest[0]);
    let offset = b.mul(index, stride as i64);
    let address = b.binary(Op::PtrAdd, rest[1], offset);
    if is_load {
        let bits = b.load(ty.with_lane(Scalar::Int(16)), address, align);
        return Ok(maths::widen_half(b, bits, ty));
    }
    let mode = rest
        .get(2)
        .map_or(Some(FPRoundingMode::RTE), |&mode| FPRoundingMode::from_u32(b.f.as_bits(mode)? as u32));
    let mode = mode.ok_or_else(|| Fault::invalid("a rounding mode must be a constant", b.loc))?;
    let bits = maths::narrow_to_half(b, args[0], mode);
    b.store(bits, address, align);
    Ok(bits)
}

//! Rewrites functions and calls to pass dwords, as the calling convention assigns them.
//!
//! Needs: generic MIR. Guarantees: every function but a kernel takes only `i32`s, of which
//! the first 31 are registers and the rest the stack, and returns nothing or a vector of `i32`. The
//! conversions at both ends are left for legalization to dissolve.
//!
//! ```text
//! define {i8, double} @f(ptr %p)    →    define <3 x i32> @f(i32 %p.low, i32 %p.high)
//! ```

use smallvec::SmallVec;

use super::{ARGUMENT_REGISTERS, RESULT_REGISTERS};
use crate::amdgpu::buffers::{from_dwords, to_dwords};
use crate::amdgpu::kernel::{DESCRIPTOR, FAT_POINTER, PRIVATE};
use crate::mir::generic::CallSite;
use crate::mir::{
    Align, Builder, Context, Fault, Flags, FnAttrs, Function, Inst, Loc, Module, Op, Param, ParamAttrs,
    Scalar, Signature, SignatureId, Symbol, SymbolKind, Type, Value,
};

/// The most bytes that one argument or result may have.
const LARGEST_VALUE: u64 = 16 << 10;

pub(crate) fn run(Module { context: cx, functions }: &mut Module) -> Result<(), Fault> {
    for f in functions {
        for call in f.find_notable(|inst| matches!(f.op(inst), Op::Call(_))) {
            convert_call(cx, f, call)?;
        }
        f.resolve_aliases();
        if !cx.is_kernel(f.symbol) {
            convert_body(cx, f)?;
        }
    }
    for symbol in cx.symbols.keys() {
        let data = &cx.symbols[symbol];
        let decl = data.as_function().filter(|_| !cx.is_kernel(symbol));
        // A declaration that cannot be converted is not called.
        if let Some(plan) = decl.and_then(|decl| Plan::new(cx, decl.signature, Some(symbol), data.loc).ok())
            && let signature = cx.intern_signature(plan.dwords())
            && let SymbolKind::Function(decl) = &mut cx.symbols[symbol].kind
        {
            (decl.signature, decl.attrs) = (signature, plan.attrs(decl.attrs));
        }
    }
    Ok(())
}

/// How the values of one signature travel.
struct Plan {
    signature: Signature,
    /// For each parameter, the positions of its dwords among all arguments.
    positions: Vec<SmallVec<[usize; 4]>>,
    count: usize,
    /// The dwords of the result, unless it is so large that it goes through a pointer in the first argument.
    result: Option<usize>,
}

impl Plan {
    /// `inreg` asks for SGPRs. A local function, whose callers are all at hand, can do without.
    fn new(cx: &Context, id: SignatureId, callee: Option<Symbol>, loc: Loc) -> Result<Self, Fault> {
        let signature = cx.signature(id).clone();
        let values = || signature.params.iter().chain([&signature.result]);
        let is_internal = callee.is_some_and(|callee| cx.symbols[callee].linkage.is_local());
        let construct = if signature.variadic {
            Some("a variadic function")
        } else if signature.conv.is_kernel() {
            Some("an indirect or recursive call of a kernel")
        } else if !is_internal && values().any(|param| param.attrs.contains(ParamAttrs::IN_REG)) {
            Some("an `inreg` parameter of an indirect call or of a function that is not internal")
        } else {
            None
        };
        construct.map_or(Ok(()), |construct| Err(Fault::unsupported(construct, loc)))?;
        if values().any(|param| cx.layout.size_of(copied(param).unwrap_or(param.ty)) > LARGEST_VALUE) {
            return Err(Fault::limit("the size of an argument or a result in bytes", LARGEST_VALUE, loc));
        }

        let result = Some(dword_count(cx, signature.result.ty)).filter(|&count| count <= RESULT_REGISTERS);
        let (mut registers, mut stack) = (usize::from(result.is_none()), 0usize);
        let mut positions = Vec::new();
        for param in &signature.params {
            let (count, in_registers) = match copied(param) {
                Some(ty) => {
                    let align = param.align.unwrap_or(cx.layout.align_of(ty)).bytes().min(LARGEST_VALUE);
                    stack = stack.next_multiple_of(align.div_ceil(4) as usize);
                    (cx.layout.size_of(ty).div_ceil(4) as usize, 0)
                }
                None => {
                    (dword_count(cx, param.ty), dword_count(cx, param.ty).min(ARGUMENT_REGISTERS - registers))
                }
            };
            let on_stack = (stack..stack + count - in_registers).map(|slot| ARGUMENT_REGISTERS + slot);
            positions.push((registers..registers + in_registers).chain(on_stack).collect());
            (registers, stack) = (registers + in_registers, stack + count - in_registers);
        }
        let count = if stack == 0 { registers } else { ARGUMENT_REGISTERS + stack };
        Ok(Self { signature, positions, count, result })
    }

    fn result_type(&self) -> Type {
        match self.result.unwrap_or_default() {
            0 => Type::Void,
            1 => Type::I32,
            count => Type::Vector(Scalar::Int(32), count as u16),
        }
    }

    /// Those of `attrs` that still hold. Pointers become integers, and a large result is a write.
    fn attrs(&self, attrs: FnAttrs) -> FnAttrs {
        let attrs = attrs - FnAttrs::ARG_MEMORY_ONLY;
        if self.result.is_some() { attrs } else { attrs - FnAttrs::NO_WRITE - FnAttrs::SPECULATABLE }
    }

    fn dwords(&self) -> Signature {
        let params = vec![Type::I32.into(); self.count].into();
        Signature { result: self.result_type().into(), params, ..self.signature.clone() }
    }
}

/// The type of which a `byval` parameter passes a copy.
fn copied(param: &Param) -> Option<Type> {
    param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL))
}

fn convert_call(cx: &mut Context, f: &mut Function, call: Inst) -> Result<(), Fault> {
    let Op::Call(site) = f.op(call) else { return Ok(()) };
    if site.in_funclet {
        return Err(Fault::unsupported("exception handling", f.loc(call)));
    }
    if let Some(callee) =
        f.callee(call).map(|callee| &cx.symbols[callee]).filter(|callee| callee.is_reserved())
    {
        return Err(Fault::unsupported(format_args!("the intrinsic `@{}`", callee.name), f.loc(call)));
    }
    let plan = Plan::new(cx, site.signature, f.callee(call), f.loc(call))?;
    let signature = cx.intern_signature(plan.dwords());
    let op = Op::Call(CallSite { signature, attrs: plan.attrs(site.attrs), ..site });
    let (old_args, ty) = (f.args(call).to_vec(), plan.signature.result.ty);
    let buffer = plan.result.is_none().then(|| new_variable(f, ty, cx.layout.align_of(ty)));
    let mut args = vec![f.undef(Type::I32); plan.count];
    let b = &mut Builder::before(f, call);
    if let Some(buffer) = buffer {
        args[0] = b.value(Op::PtrToInt, Type::I32, &[buffer]);
    }
    for ((param, positions), &arg) in plan.signature.params.iter().zip(&plan.positions).zip(&old_args[1..]) {
        let mut dwords = Vec::new();
        match copied(param) {
            Some(ty) => for_each_dword(cx, b, arg, cx.layout.size_of(ty), |b, address, ty| {
                let part = b.load(ty, address, Align::BYTE);
                dwords.push(b.cast(Op::ZExt, Type::I32, part));
            }),
            None => split(cx, b, arg, param.attrs, &mut dwords),
        }
        positions.iter().zip(dwords).for_each(|(&position, dword)| args[position] = dword);
    }
    args.insert(0, old_args[0]);
    let result = Some(plan.result_type()).filter(|&ty| ty != Type::Void).map(|ty| b.f.new_value(ty));
    b.inst(op, result.as_slice(), &args);

    if let Some(&old) = b.f.defs(call).first() {
        let dwords: Vec<Value> = match result {
            Some(vector) if b.f.ty(vector).is_vector() => {
                (0..b.f.ty(vector).lanes()).map(|lane| b.extract_lane(vector, lane)).collect()
            }
            _ => result.into_iter().collect(),
        };
        let new = match buffer {
            Some(buffer) => b.load(ty, buffer, cx.layout.align_of(ty)),
            None => join(cx, b, ty, &mut dwords.into_iter()),
        };
        b.f.replace_value(old, new);
    }
    f.remove_inst(call);
    Ok(())
}

fn convert_body(cx: &Context, f: &mut Function) -> Result<(), Fault> {
    let loc = cx.symbols[f.symbol].loc;
    let plan = Plan::new(cx, cx.decl(f.symbol).signature, Some(f.symbol), loc)?;
    let old_params = f.take_params();
    let dwords: Vec<Value> = (0..plan.count).map(|_| f.add_param(Type::I32)).collect();
    let start = f.start_of(f.entry());
    for ((param, positions), old) in plan.signature.params.iter().zip(&plan.positions).zip(old_params) {
        let mut parts = positions.iter().map(|&position| dwords[position]);
        let copy =
            copied(param).map(|ty| (new_variable(f, ty, param.align.unwrap_or(cx.layout.align_of(ty))), ty));
        let b = &mut Builder::new(f, start, loc);
        let new = match copy {
            Some((copy, ty)) => {
                for_each_dword(cx, b, copy, cx.layout.size_of(ty), |b, address, ty| {
                    let part = b.cast(Op::Trunc, ty, parts.next().expect("the plan has each dword"));
                    b.store(part, address, Align::BYTE);
                });
                b.cast(Op::AddrSpaceCast, param.ty, copy)
            }
            None => join(cx, b, param.ty, &mut parts),
        };
        f.replace_value(old, new);
    }
    f.resolve_aliases();

    for ret in f.all_insts().filter(|&inst| f.op(inst) == Op::Ret).collect::<Vec<_>>() {
        let Some(&value) = f.args(ret).first() else { continue };
        let (b, mut parts) = (&mut Builder::before(f, ret), Vec::new());
        if plan.result.is_some() {
            split(cx, b, value, plan.signature.result.attrs, &mut parts);
        } else {
            let buffer = b.value(Op::IntToPtr, Type::Ptr(PRIVATE), &dwords[..1]);
            b.store(value, buffer, cx.layout.align_of(plan.signature.result.ty));
        }
        if parts.len() > 1 {
            parts = vec![b.value(Op::BuildVector, plan.result_type(), &parts)];
        }
        f.rewrite(ret, Op::Ret, &parts);
    }
    Ok(())
}

fn new_variable(f: &mut Function, ty: Type, align: Align) -> Value {
    let (start, loc) = (f.start_of(f.entry()), f.last_loc(f.entry()));
    Builder::new(f, start, loc).variable(ty, align, PRIVATE)
}

/// Visits `size` bytes of memory as integers of a dword, of which the last may be narrower.
fn for_each_dword(
    cx: &Context,
    b: &mut Builder,
    start: Value,
    size: u64,
    mut visit: impl FnMut(&mut Builder, Value, Type),
) {
    let offset_type = cx.layout.offset_type(b.f.ty(start).addr_space().unwrap_or_default());
    for offset in (0..size).step_by(4) {
        let bytes = b.f.int(offset_type, offset as i64);
        let address = b.with(Flags::INBOUNDS).binary(Op::PtrAdd, start, bytes);
        visit(b, address, Type::Int(8 * (size - offset).min(4) as u16));
    }
}

/// How a type comes apart.
enum Anatomy {
    Fields(Vec<Type>),
    Lanes(u16),
    /// Lanes of sixteen bits, which travel in pairs.
    Packed(u16),
    Bits(u16),
    Descriptor,
    /// One, or a vector. All descriptors come first, and then all offsets.
    FatPointers(u16),
}

fn anatomy(cx: &Context, ty: Type) -> Anatomy {
    match ty {
        Type::Void | Type::Token => Anatomy::Fields(Vec::new()),
        Type::Aggregate(id) if cx.layout.size_of(ty) > 0 => Anatomy::Fields(
            (0..cx.types[id].field_count()).filter_map(|index| cx.types[id].field(index)).collect(),
        ),
        Type::Aggregate(_) | Type::Opaque(_) => Anatomy::Fields(Vec::new()),
        Type::Ptr(DESCRIPTOR) => Anatomy::Descriptor,
        _ if ty.addr_space() == Some(FAT_POINTER) => Anatomy::FatPointers(ty.lanes()),
        Type::Vector(lane, lanes) if cx.layout.scalar_bits(lane) == 16 => Anatomy::Packed(lanes),
        Type::Vector(_, lanes) => Anatomy::Lanes(lanes),
        _ => Anatomy::Bits(cx.layout.bits_of(ty) as u16),
    }
}

fn dword_count(cx: &Context, ty: Type) -> usize {
    match anatomy(cx, ty) {
        Anatomy::Fields(fields) => fields.into_iter().map(|field| dword_count(cx, field)).sum(),
        Anatomy::Lanes(lanes) => usize::from(lanes) * dword_count(cx, ty.lane()),
        Anatomy::Packed(lanes) => lanes.div_ceil(2).into(),
        Anatomy::Bits(bits) => bits.div_ceil(32).into(),
        Anatomy::Descriptor | Anatomy::FatPointers(_) => cx.layout.bits_of(ty) as usize / 32,
    }
}

fn split(cx: &Context, b: &mut Builder, value: Value, attrs: ParamAttrs, dwords: &mut Vec<Value>) {
    let ty = b.f.ty(value);
    match anatomy(cx, ty) {
        Anatomy::Fields(fields) => fields.into_iter().zip(0..).for_each(|(field, index)| {
            let part = b.value(Op::ExtractValue(index), field, &[value]);
            split(cx, b, part, attrs, dwords);
        }),
        Anatomy::Lanes(lanes) => (0..lanes).for_each(|lane| {
            let part = b.extract_lane(value, lane);
            split(cx, b, part, attrs, dwords);
        }),
        Anatomy::Packed(lanes) => dwords.extend((0..lanes).step_by(2).map(|low| {
            let halves = [low, (low + 1).min(lanes - 1)].map(|lane| b.extract_lane(value, lane));
            let pair = b.value(Op::BuildVector, Type::Vector(ty.scalar().expect("a vector"), 2), &halves);
            b.bitcast(Type::I32, pair)
        })),
        Anatomy::Descriptor => {
            let vector = to_dwords(cx, b, value);
            dwords.extend((0..4).map(|lane| b.extract_lane(vector, lane)));
        }
        Anatomy::FatPointers(lanes) => {
            let mut offsets = Vec::new();
            for lane in 0..lanes {
                let pointer = if ty.is_vector() { b.extract_lane(value, lane) } else { value };
                let vector = to_dwords(cx, b, pointer);
                offsets.push(b.extract_lane(vector, 0));
                dwords.extend((1..5).map(|lane| b.extract_lane(vector, lane)));
            }
            dwords.extend(offsets);
        }
        Anatomy::Bits(bits) => {
            let integer = b.cast(
                if ty.addr_space().is_some() { Op::PtrToInt } else { Op::Bitcast },
                Type::Int(bits),
                value,
            );
            let extend = if attrs.contains(ParamAttrs::SIGN_EXT) { Op::SExt } else { Op::ZExt };
            dwords.extend((0..bits).step_by(32).map(|start| {
                let rest = if start == 0 { integer } else { b.binary_imm(Op::LShr, integer, start.into()) };
                b.resize(extend, Type::I32, rest)
            }));
        }
    }
}

fn join(cx: &Context, b: &mut Builder, ty: Type, dwords: &mut dyn Iterator<Item = Value>) -> Value {
    let lanes: Vec<Value> = match anatomy(cx, ty) {
        Anatomy::Fields(fields) => {
            let empty = b.f.undef(ty);
            return fields.into_iter().zip(0..).fold(empty, |whole, (field, index)| {
                let part = join(cx, b, field, dwords);
                b.binary(Op::InsertValue(index), whole, part)
            });
        }
        Anatomy::Bits(bits) => {
            let zero = b.f.int(Type::Int(bits), 0);
            let integer = (0..bits).step_by(32).zip(dwords).fold(zero, |low, (start, dword)| {
                let part = b.resize(Op::ZExt, Type::Int(bits), dword);
                let raised = b.binary_imm(Op::Shl, part, start.into());
                b.binary(Op::Or, low, raised)
            });
            return b.cast(if ty.addr_space().is_some() { Op::IntToPtr } else { Op::Bitcast }, ty, integer);
        }
        Anatomy::Descriptor => return join_pointer(cx, b, ty, &Vec::from_iter(dwords.take(4))),
        Anatomy::FatPointers(lanes) => {
            let descriptors = Vec::from_iter(dwords.take(4 * usize::from(lanes)));
            let mut pointers = Vec::new();
            for (descriptor, offset) in descriptors.chunks(4).zip(dwords) {
                pointers.push(join_pointer(cx, b, ty.lane(), &[&[offset], descriptor].concat()));
            }
            if !ty.is_vector() {
                return pointers[0];
            }
            pointers
        }
        Anatomy::Lanes(lanes) => (0..lanes).map(|_| join(cx, b, ty.lane(), dwords)).collect(),
        Anatomy::Packed(lanes) => {
            let pair_type = Type::Vector(ty.scalar().expect("a vector"), 2);
            let pairs: Vec<Value> =
                dwords.take(lanes.div_ceil(2).into()).map(|dword| b.bitcast(pair_type, dword)).collect();
            (0..lanes).map(|lane| b.extract_lane(pairs[usize::from(lane / 2)], lane % 2)).collect()
        }
    };
    b.value(Op::BuildVector, ty, &lanes)
}

fn join_pointer(cx: &Context, b: &mut Builder, ty: Type, dwords: &[Value]) -> Value {
    let vector = b.value(Op::BuildVector, Type::Vector(Scalar::Int(32), dwords.len() as u16), dwords);
    from_dwords(cx, b, ty, vector)
}

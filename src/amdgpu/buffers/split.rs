//! Replaces each fat pointer with its descriptor and its offset.
//!
//! Needs a function that is legal but for them, and for the bitcasts of [`super::prepare`]. Guarantees a legal one.
//!
//! ```text
//! %p = phi [%start, %next]                    %p.offset = phi [%start.offset, %next.offset]
//! %next = ptradd %p, 4                →       %next.offset = add %p.offset, 4
//! ```

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::access::Pointer;
use super::{dwords_like, from_dwords, has_buffer_pointers, to_dwords};
use crate::amdgpu::isa::Subtarget;
use crate::amdgpu::kernel::{DESCRIPTOR, FAT_POINTER};
use crate::amdgpu::platform::MAKE_DESCRIPTOR;
use crate::lower::expand::Results;
use crate::mir::{Builder, Const, Context, Fault, Flags, Function, Inst, Op, Type, Value};

const FAT: Type = Type::Ptr(FAT_POINTER);
const BUFFER: Type = Type::Ptr(DESCRIPTOR);

pub(in crate::amdgpu) fn finish(cx: &Context, f: &mut Function, subtarget: Subtarget) -> Result<(), Fault> {
    if !has_buffer_pointers(f) {
        return Ok(());
    }
    let mut splitter = Splitter { cx, subtarget, parts: FxHashMap::default(), choices: Vec::new() };
    for inst in f.list_insts() {
        let has = |ty| f.operands(inst).iter().any(|&value| f.ty(value) == ty);
        let (has_fat_pointer, is_descriptor_cast) = (has(FAT), f.op(inst) == Op::Bitcast && has(BUFFER));
        let b = &mut Builder::before(f, inst);
        let results = if has_fat_pointer {
            splitter.split(b, inst).ok_or_else(|| unsupported(cx, b.f, inst))?
        } else if is_descriptor_cast {
            smallvec![cast_descriptor(cx, b, b.f.args(inst)[0])]
        } else {
            continue;
        };
        for (at, new) in results.into_iter().enumerate() {
            f.replace_value(f.defs(inst)[at], new);
        }
        f.remove_inst(inst);
    }
    drop_needless_choices(f, &splitter.choices);
    f.resolve_aliases();
    Ok(())
}

/// To dwords, or from them.
fn cast_descriptor(cx: &Context, b: &mut Builder, x: Value) -> Value {
    if b.f.ty(x) == BUFFER { to_dwords(cx, b, x) } else { from_dwords(cx, b, BUFFER, x) }
}

fn unsupported(cx: &Context, f: &Function, inst: Inst) -> Fault {
    let types = f.operands(inst).iter().map(|&it| cx.types.display(f.ty(it)).to_string());
    let (name, types) = (f.op(inst).llvm_name(), Vec::from_iter(types).join(", "));
    Fault::unsupported(format_args!("with a buffer fat pointer, this `{name}` on `{types}`"), f.loc(inst))
}

/// Most pointers stay in one buffer. Where lanes part, a phi of its descriptor would count as divergent, and cost
/// a loop around each access.
fn drop_needless_choices(f: &mut Function, choices: &[Inst]) {
    // What each gives, as far as is known. One that has met two descriptors stands for itself from then on.
    let mut sources: FxHashMap<Value, Option<Value>> =
        choices.iter().map(|&it| (f.result(it), None)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &choice in choices {
            let (result, first) = (f.result(choice), usize::from(f.op(choice) == Op::Select));
            let inputs = f.args(choice)[first..].iter().map(|&input| f.resolve(input));
            let known = inputs.filter_map(|input| sources.get(&input).copied().unwrap_or(Some(input)));
            let source = known.reduce(|a, b| if a == b { a } else { result });
            if sources[&result] != Some(result) {
                has_changed |= sources.insert(result, source) != Some(source);
            }
        }
    }
    for &choice in choices {
        let result = f.result(choice);
        if let Some(source) = sources[&result].filter(|&source| source != result) {
            f.replace_value(result, source);
            f.remove_inst(choice);
        }
    }
}

struct Splitter<'a> {
    cx: &'a Context,
    subtarget: Subtarget,
    parts: FxHashMap<Value, Pointer>,
    /// The phis and selects of descriptors that the pass has made.
    choices: Vec<Inst>,
}

impl Splitter<'_> {
    /// If the walk has not reached the definition, new values stand in until it does.
    fn parts(&mut self, f: &mut Function, pointer: Value) -> Option<Pointer> {
        let (descriptor, offset) = match f.as_const(pointer) {
            None => {
                let pending = || Pointer { descriptor: f.new_value(BUFFER), offset: f.new_value(Type::I32) };
                return Some(*self.parts.entry(pointer).or_insert_with(pending));
            }
            Some(Const::Undef) => (Const::Undef, Const::Undef),
            Some(&Const::Bits(bits)) => (Const::Bits(bits >> 32), Const::Bits(bits & 0xffff_ffff)),
            Some(_) => return None,
        };
        Some(Pointer { descriptor: f.constant(BUFFER, descriptor), offset: f.constant(Type::I32, offset) })
    }

    fn define(&mut self, f: &mut Function, pointer: Value, parts: Pointer) {
        if let Some(pending) = self.parts.insert(pointer, parts) {
            f.replace_value(pending.descriptor, parts.descriptor);
            f.replace_value(pending.offset, parts.offset);
        }
    }

    /// Builds what `inst` does. Returns what stands for its results, unless that is a fat pointer.
    fn split(&mut self, b: &mut Builder, inst: Inst) -> Option<Results> {
        let (op, args) = (b.f.op(inst), SmallVec::<[Value; 4]>::from_slice(b.f.args(inst)));
        let result = b.f.defs(inst).first().copied();
        if let Some(result) = result.filter(|&result| b.f.ty(result) == FAT) {
            let parts = self.compute(b, inst, &args)?;
            self.define(b.f, result, parts);
            return Some(Results::new());
        }
        let ty = result.map_or(Type::Void, |result| b.f.ty(result));
        Some(match (op, &args[..]) {
            (Op::Load(_), &[address]) => smallvec![self.load(b, inst, ty, address)?],
            (Op::Store(access), &[mut value, address]) => {
                if b.f.ty(value) == FAT {
                    value = self.pack(b, value).filter(|_| !access.is_atomic())?;
                }
                if b.f.ty(address) == FAT {
                    self.parts(b.f, address)?.store(self.cx, b, inst, value)?;
                } else {
                    b.with(b.f.flags(inst)).inst(op, &[], &[value, address]);
                }
                Results::new()
            }
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[address, ..]) => {
                self.parts(b.f, address)?.update(self.cx, b, inst, self.subtarget)?
            }
            (Op::ICmp(cond), &[x, y]) => {
                let (x, y) = (self.parts(b.f, x)?, self.parts(b.f, y)?);
                smallvec![b.icmp(cond, x.offset, y.offset)]
            }
            (Op::PtrToInt, &[pointer]) => smallvec![self.parts(b.f, pointer)?.offset],
            (Op::Bitcast, &[pointer]) => smallvec![self.pack(b, pointer)?],
            _ => return None,
        })
    }

    /// The parts of the fat pointer that `inst` gives.
    fn compute(&mut self, b: &mut Builder, inst: Inst, args: &[Value]) -> Option<Pointer> {
        let start = |b: &mut Builder, descriptor| Pointer { descriptor, offset: b.f.zero(Type::I32) };
        Some(match (b.f.op(inst), args) {
            (Op::AddrSpaceCast, &[descriptor]) if b.f.ty(descriptor) == BUFFER => start(b, descriptor),
            (Op::AddrSpaceCast, &[null]) if b.f.as_bits(null) == Some(0) || b.f.is_undef(null) => {
                let descriptor = b.f.zero(BUFFER);
                start(b, descriptor)
            }
            (MAKE_DESCRIPTOR, &[base, ..]) if b.f.ty(base) != FAT => {
                let descriptor = b.value(MAKE_DESCRIPTOR, BUFFER, args);
                start(b, descriptor)
            }
            (Op::PtrAdd, &[base, step]) => {
                let (base, flags) = (self.parts(b.f, base)?, b.f.flags(inst));
                let goes_up = flags.contains(Flags::INBOUNDS) && b.f.as_signed(step) >= Some(0);
                let flags = if goes_up { Flags::NUW } else { flags & Flags::NUW };
                Pointer { offset: b.with(flags).add(base.offset, step), ..base }
            }
            (Op::PtrMask, &[base, mask]) => {
                let base = self.parts(b.f, base)?;
                Pointer { offset: b.and(base.offset, mask), ..base }
            }
            (Op::Freeze, &[x]) => {
                let x = self.parts(b.f, x)?;
                Pointer {
                    descriptor: b.unary(Op::Freeze, x.descriptor),
                    offset: b.unary(Op::Freeze, x.offset),
                }
            }
            (Op::Select, &[condition, x, y]) => {
                let (x, y) = (self.parts(b.f, x)?, self.parts(b.f, y)?);
                let descriptor = b.select(condition, x.descriptor, y.descriptor);
                self.choices.extend(b.f.def_inst(descriptor));
                Pointer { descriptor, offset: b.select(condition, x.offset, y.offset) }
            }
            (Op::Phi, _) => {
                let (mut descriptors, mut offsets) = (Vec::new(), Vec::new());
                for (at, &input) in args.iter().enumerate() {
                    let (pred, input) = (b.f.targets(inst)[at], self.parts(b.f, input)?);
                    descriptors.push((pred, input.descriptor));
                    offsets.push((pred, input.offset));
                }
                let descriptor = b.phi(BUFFER, &descriptors);
                self.choices.extend(b.f.def_inst(descriptor));
                Pointer { descriptor, offset: b.phi(Type::I32, &offsets) }
            }
            (Op::Load(access), &[address]) if !access.is_atomic() => {
                let dwords = self.load(b, inst, dwords_like(self.cx, FAT), address)?;
                self.unpack(b, dwords)
            }
            (Op::Bitcast, &[dwords]) => self.unpack(b, dwords),
            _ => return None,
        })
    }

    fn load(&mut self, b: &mut Builder, inst: Inst, ty: Type, address: Value) -> Option<Value> {
        if b.f.ty(address) == FAT {
            self.parts(b.f, address)?.load(self.cx, b, inst, ty)
        } else {
            let (op, flags) = (b.f.op(inst), b.f.flags(inst));
            Some(b.with(flags).value(op, ty, &[address]))
        }
    }

    /// The five dwords of a fat pointer, as memory holds them.
    fn pack(&mut self, b: &mut Builder, pointer: Value) -> Option<Value> {
        let Pointer { descriptor, offset } = self.parts(b.f, pointer)?;
        let descriptor = to_dwords(self.cx, b, descriptor);
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|lane| b.extract_lane(descriptor, lane));
        Some(b.value(Op::BuildVector, dwords_like(self.cx, FAT), &[offset, first, second, third, fourth]))
    }

    fn unpack(&self, b: &mut Builder, dwords: Value) -> Pointer {
        let [offset, descriptor @ ..] = [0, 1, 2, 3, 4].map(|lane| b.extract_lane(dwords, lane));
        let descriptor = b.value(Op::BuildVector, dwords_like(self.cx, BUFFER), &descriptor);
        Pointer { descriptor: from_dwords(self.cx, b, BUFFER, descriptor), offset }
    }
}

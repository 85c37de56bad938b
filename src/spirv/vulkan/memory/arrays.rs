//! Lays out a kernel's private and local objects in arrays of words.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rspirv::spirv::Op as Spv;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::classes::Classes;
use super::{space_tag, usage};
use crate::mir::{
    AddrSpace, Aggregate, Align, Builder, Const, Context, Fault, Function, Initializer, Inst, Op, Symbol,
    SymbolKind, Type, Value,
};
use crate::spirv::native::{Known, Native, Natives};
use crate::spirv::stack::element_count;
use crate::spirv::target::{GENERIC, LOCAL, PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER, Target};
use crate::spirv::vulkan::{BufferDescriptor, BufferUse, SpecArray, declare_variable};

/// The most bytes in one array. Offsets have 32 bits.
const LARGEST: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct Array {
    pub(super) space: AddrSpace,
    /// The variable.
    pub(super) base: Value,
    pub(super) word: Type,
    /// The upper half of the pointers into it.
    pub(super) tag: i64,
    /// Whether reading a part of a word would race with a write of its rest.
    pub(super) is_contended: bool,
}

/// Where an access may go.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Array(Array),
    Buffer,
}

/// An alloca or a variable.
struct Object {
    symbol: Option<Symbol>,
    /// The pointers that are known to be its start plus a constant.
    addresses: Vec<(Value, i64)>,
    size: u64,
    /// The specialisation constants that add to its size.
    size_ids: Vec<u32>,
    align: Align,
}

/// A class of pointers and an address space: what one array serves.
type Key = (Value, AddrSpace);

pub(super) struct Arrays {
    classes: Classes,
    arrays: FxHashMap<Key, Array>,
    /// By class, in the portable flavour. Buffers cannot share an array.
    buffers: Option<FxHashMap<Value, Vec<Array>>>,
    /// The integer that stands for each alloca and each constant address.
    addresses: SecondaryMap<Value, Option<Value>>,
    pub(super) local_bytes: u64,
}

impl Arrays {
    /// Declares the arrays at the start of `f`, whose own instructions are `insts`.
    pub(super) fn of(
        natives: &mut Natives,
        known: &Known,
        f: &mut Function,
        insts: &[Inst],
        target: &Target,
    ) -> Result<Self, Fault> {
        let classes = Classes::of(f, insts, !target.is_portable());
        let objects = objects(natives, f, insts, &classes, target)?;
        let usages = usage::survey(natives.cx, f, insts, &classes);
        let synchronises = target.is_portable() && usage::synchronises(known, f, insts);
        let mut arrays = Self {
            classes,
            arrays: FxHashMap::default(),
            buffers: target.is_portable().then(FxHashMap::default),
            addresses: SecondaryMap::new(),
            local_bytes: 0,
        };
        let b =
            &mut Builder::new(f, crate::mir::Position::Before(insts[0]), natives.cx.symbols[f.symbol].loc);
        for (key @ (class, space), objects) in objects {
            let usage = usages.get(&key).copied().unwrap_or_default();
            let word = usage.word(space, target);
            if space == STORAGE_BUFFER {
                let mut uses = if usage.is_written { BufferUse::WRITTEN } else { BufferUse::empty() };
                uses.set(BufferUse::COHERENT, synchronises);
                objects
                    .into_iter()
                    .try_for_each(|object| arrays.bind(natives.cx, b, class, word, uses, object))?;
            } else {
                // Only Vulkan's own memory model minds such a race.
                let is_contended =
                    space == LOCAL && !target.is_portable() && matches!(word, Type::I32 | Type::I64);
                arrays.declare(natives, b, key, word, is_contended, objects)?;
            }
        }
        Ok(arrays)
    }

    /// Completes the declaration of a storage buffer.
    fn bind(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        class: Value,
        word: Type,
        uses: BufferUse,
        object: Object,
    ) -> Result<(), Fault> {
        let declared = object.symbol.and_then(|symbol| {
            Some((symbol, BufferDescriptor::of(cx, cx.symbols[symbol].as_variable()?.ty)?))
        });
        let (symbol, descriptor) =
            declared.ok_or_else(|| Fault::unsupported("on Vulkan, a variable in address space 11", b.loc))?;
        let ty = BufferDescriptor { word, uses: descriptor.uses | uses, ..descriptor }.intern(cx);
        if let SymbolKind::Variable(variable) = &mut cx.symbols[symbol].kind {
            variable.ty = ty;
        }
        let tag = i64::from(descriptor.binding) + 1;
        for (pointer, offset) in object.addresses {
            self.addresses[pointer] = Some(b.f.int(Type::I64, (tag << 32).wrapping_add(offset)));
        }
        let base = b.f.constant(Type::Ptr(STORAGE_BUFFER), Const::Address { symbol, offset: 0 });
        let array = Array { space: STORAGE_BUFFER, base, word, tag, is_contended: false };
        self.buffers.get_or_insert_default().entry(class).or_default().push(array);
        Ok(())
    }

    fn declare(
        &mut self,
        natives: &mut Natives,
        b: &mut Builder,
        key: Key,
        word: Type,
        is_contended: bool,
        mut objects: Vec<Object>,
    ) -> Result<(), Fault> {
        let space = key.1;
        let tag = space_tag(space).unwrap_or_default() << 56 | (self.arrays.len() as i64) << 32;
        objects.sort_by_key(|object| (!object.size_ids.is_empty(), std::cmp::Reverse(object.align)));
        let first_address = objects[0].addresses[0].0;
        // The end so far is `bytes`, or once an object's size is the host's to choose, `end`.
        let (mut bytes, mut end, mut size_ids) = (0, None, Vec::new());
        for object in objects {
            let slack = object.align.bytes() - 1;
            let start = match end {
                Some(end) => {
                    bytes += slack;
                    let beyond = b.add(end, slack as i64);
                    b.and(beyond, !slack as i64)
                }
                None => {
                    bytes = object.align.round_up(bytes);
                    b.f.int(Type::I64, tag.wrapping_add(bytes as i64))
                }
            };
            bytes = bytes.saturating_add(object.size);
            if bytes > LARGEST {
                return Err(Fault::limit(
                    "on Vulkan, the size of private or local memory in bytes",
                    LARGEST,
                    b.loc,
                ));
            }
            for (pointer, offset) in object.addresses {
                self.addresses[pointer] = Some(match b.f.as_bits(start) {
                    Some(start) => b.f.int(Type::I64, (start as i64).wrapping_add(offset)),
                    None => b.add(start, offset),
                });
            }
            for &id in &object.size_ids {
                let operands = [id, 0].map(|operand| b.f.int(Type::I32, operand.into()));
                let size = natives.compute(b, Native::Core(Spv::SpecConstant), Type::I32, &operands);
                let size = b.cast(Op::ZExt, Type::I64, size);
                end = Some(b.add(size, start));
            }
            size_ids.extend(object.size_ids);
        }

        let cx = &mut *natives.cx;
        let stride = cx.layout.size_of(word);
        let ty = if size_ids.is_empty() {
            cx.intern_aggregate(Aggregate::Array { element: word, length: bytes.div_ceil(stride).max(1) })
        } else {
            SpecArray { element: word, fixed_bytes: bytes as u32, size_ids }.intern(cx)
        };
        let (align, one) = (Align::covering(stride), b.f.int(Type::I32, 1));
        let base = match (space, b.f.as_const(first_address)) {
            (PUSH_CONSTANT, Some(&Const::Address { symbol, .. })) => {
                b.f.constant(Type::Ptr(space), Const::Address { symbol, offset: 0 })
            }
            (PRIVATE, _) => b.value(Op::Alloca { ty, align }, Type::Ptr(space), &[one]),
            _ => {
                self.local_bytes += bytes.next_multiple_of(stride);
                declare_variable(cx, b.f, "local", space, ty, align)
            }
        };
        self.arrays.insert(key, Array { space, base, word, tag: tag >> 32, is_contended });
        Ok(())
    }

    pub(super) fn address(&self, pointer: Value) -> Value {
        self.addresses[pointer].expect("each alloca and each address of a variable belongs to an object")
    }

    /// Where an access through `pointer` may go. With no place, it can only be undefined.
    pub(super) fn places(&self, f: &Function, pointer: Value) -> SmallVec<[Place; 1]> {
        let array = |space| self.arrays.get(&(self.classes.root(pointer), space)).copied().map(Place::Array);
        let buffers = |may_be_address: bool| -> SmallVec<[Place; 1]> {
            match &self.buffers {
                Some(bound) => bound
                    .get(&self.classes.root(pointer))
                    .into_iter()
                    .flatten()
                    .copied()
                    .map(Place::Array)
                    .collect(),
                None => may_be_address.then_some(Place::Buffer).into_iter().collect(),
            }
        };
        match f.ty(pointer).addr_space().unwrap_or_default() {
            GENERIC => [array(PRIVATE), array(LOCAL)]
                .into_iter()
                .flatten()
                .chain(buffers(self.classes.is_unknown(pointer)))
                .collect(),
            space if space_tag(space).is_some() => array(space).into_iter().collect(),
            _ => buffers(true),
        }
    }

    /// Whether `pointer` may be an address that the host has put somewhere.
    pub(super) fn may_be_foreign(&self, f: &Function, pointer: Value) -> bool {
        let is_number = f.as_bits(pointer).is_some_and(|bits| bits != 0);
        (is_number || self.classes.is_unknown(pointer))
            && f.ty(pointer).addr_space().and_then(space_tag).is_none()
    }
}

pub(super) fn is_atomic(op: Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.is_atomic(),
        _ => matches!(op, Op::AtomicRmw(..) | Op::CmpXchg { .. }),
    }
}

/// The objects that `insts` name, by the array that they go in.
fn objects(
    natives: &Natives,
    f: &Function,
    insts: &[Inst],
    classes: &Classes,
    target: &Target,
) -> Result<IndexMap<Key, Vec<Object>, FxBuildHasher>, Fault> {
    let cx = &*natives.cx;
    let mut objects = IndexMap::<Key, Vec<Object>, _>::default();
    let (mut seen, mut places) = (FxHashSet::default(), FxHashMap::<Symbol, usize>::default());
    for &inst in insts {
        let refuse =
            |construct: String| Err(Fault::unsupported(format_args!("on Vulkan, {construct}"), f.loc(inst)));
        let is_call = matches!(f.op(inst), Op::Call(_));
        if let Op::Alloca { ty, align } = f.op(inst) {
            let (size, pointer) =
                (cx.layout.size_of(ty).saturating_mul(element_count(f, inst)?), f.result(inst));
            let object =
                Object { symbol: None, addresses: vec![(pointer, 0)], size, size_ids: Vec::new(), align };
            objects.entry((classes.root(pointer), PRIVATE)).or_default().push(object);
        }
        for &value in f.args(inst).iter().skip(is_call.into()).chain(f.defs(inst)) {
            let Type::Ptr(space) = f.ty(value) else { continue };
            if space != GENERIC && target.storage_class(space).is_none() {
                return refuse(format!("address space {}", space.0));
            }
            let Some(&Const::Address { symbol, offset }) = f.as_const(value).filter(|_| seen.insert(value))
            else {
                continue;
            };
            let about = &cx.symbols[symbol];
            let Some(variable) = about
                .as_variable()
                .filter(|it| it.initializer == Some(Initializer::Undef) && space != PRIVATE)
            else {
                return refuse(format!(
                    "the address of `@{}`, which is no uninitialized local variable,",
                    about.name
                ));
            };
            let group = objects.entry((classes.root(value), space)).or_default();
            let place = *places.entry(symbol).or_insert_with(|| {
                let spec =
                    if let Type::Opaque(id) = variable.ty { SpecArray::of(&cx.types[id]) } else { None };
                let (size, size_ids) =
                    spec.map_or((cx.layout.size_of(variable.ty), Vec::new()), |spec| (0, spec.size_ids));
                group.push(Object {
                    symbol: Some(symbol),
                    addresses: Vec::new(),
                    size,
                    size_ids,
                    align: variable.align,
                });
                group.len() - 1
            });
            group[place].addresses.push((value, offset));
        }
    }
    Ok(objects)
}

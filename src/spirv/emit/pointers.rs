//! Typed pointers for untyped ones.
//!
//! An address in MIR is a base and a byte offset, and any pointer can be cast to any pointee, so
//! the type that a pointer is declared with never changes what a program means. It only decides
//! how many casts there are. Calls pass pointers to bytes. Any other pointer is declared to point
//! to what is accessed through it, and an offset that is a multiple of that becomes an index:
//!
//! ```text
//! %o = G_SHL %i, 2
//! %q = G_PTR_ADD %p, %o         %q = OpPtrAccessChain %ptr_float %p %i
//! %x: float = G_LOAD %q         %x = OpLoad %float %q
//! ```

use cranelift_entity::SecondaryMap;
use rspirv::spirv::{Decoration, Op as Spv, StorageClass};

use super::assembler::{Id, ids};
use super::body::Body;
use super::{Emitter, Pointer, alignment};
use crate::mir::{AddrSpace, Const, Flags, Function, Inst, Op, Symbol, Type, Value};
use crate::spirv::stack::element_count;
use crate::spirv::target::PRIVATE;

/// How a `G_PTR_ADD` counts.
#[derive(Clone, Copy)]
enum Step {
    Bytes,
    /// So many of a type.
    Constant(Type, i64),
    Index(Type, Value),
}

/// What each pointer of a function is declared to point to.
pub(super) struct Plan {
    accessed: SecondaryMap<Value, Option<Type>>,
    steps: SecondaryMap<Value, Step>,
    /// How many uses each value has that have not become indices.
    uses: SecondaryMap<Value, u32>,
}

impl Plan {
    pub(super) fn of(e: &Emitter, f: &Function) -> Self {
        let mut plan = Self {
            accessed: f.value_table(),
            steps: SecondaryMap::with_default(Step::Bytes),
            uses: f.use_counts(),
        };
        for inst in f.list_insts().into_iter().rev() {
            let (ty, pointers) = match (f.op(inst), f.args(inst)) {
                (op, args) if let Some(at) = op.address_position() => {
                    (f.access(inst).map(|(_, ty)| ty), &args[at..=at])
                }
                (Op::PtrAdd, args) => (Some(plan.choose_step(e, f, inst)), &args[..1]),
                (Op::Phi | Op::Select, args) => (plan.accessed[f.result(inst)], args),
                _ => continue,
            };
            for &pointer in
                pointers.iter().filter(|&&pointer| ty.is_some() && matches!(f.ty(pointer), Type::Ptr(_)))
            {
                plan.accessed[pointer] = ty;
            }
        }
        plan
    }

    /// Decides how a `G_PTR_ADD` counts, and returns in what.
    fn choose_step(&mut self, e: &Emitter, f: &Function, inst: Inst) -> Type {
        let (result, offset) = (f.result(inst), f.args(inst)[1]);
        let unit = self.accessed[result].filter(|ty| ty.scalar().is_some()).unwrap_or(Type::I8);
        let size = e.cx.layout.size_of(unit);
        self.steps[result] = match (f.as_signed(offset), f.def_op(offset)) {
            (Some(bytes), _) if bytes % size as i64 == 0 => Step::Constant(unit, bytes / size as i64),
            (_, Some((Op::Shl, &[index, amount]))) if f.as_bits(amount) == Some(size.ilog2().into()) => {
                Step::Index(unit, index)
            }
            (_, Some((Op::Mul, &[index, scale]))) if f.as_bits(scale) == Some(size) => {
                Step::Index(unit, index)
            }
            _ => Step::Bytes,
        };
        match self.steps[result] {
            Step::Bytes => Type::I8,
            Step::Constant(..) => unit,
            Step::Index(..) => {
                self.uses[offset] -= 1;
                unit
            }
        }
    }

    pub(super) fn accessed(&self, pointer: Value) -> Option<Type> {
        self.accessed[pointer]
    }

    pub(super) fn is_used(&self, value: Value) -> bool {
        self.uses[value] > 0
    }

    /// Whether `inst` only scaled an index that access chains now scale.
    pub(super) fn is_folded(&self, f: &Function, inst: Inst) -> bool {
        matches!(f.op(inst), Op::Shl | Op::Mul) && !self.is_used(f.result(inst))
    }
}

impl Body<'_, '_> {
    fn space(&self, pointer: Value) -> AddrSpace {
        self.f.ty(pointer).addr_space().unwrap_or_default()
    }

    pub(super) fn planned_pointee(&mut self, pointer: Value) -> Id {
        self.e.pointee_ty(self.plan.accessed(pointer).unwrap_or(Type::I8))
    }

    /// The id of a pointer, cast if need be to point to the type of id `pointee`.
    pub(super) fn pointer_to(&mut self, value: Value, pointee: Id) -> Id {
        let pointer = self.pointer(value, Some(pointee));
        self.cast(self.space(value), pointer, pointee)
    }

    /// A pointer with the pointee that it has. A constant that has none takes the `preferred` one.
    pub(super) fn pointer(&mut self, value: Value, preferred: Option<Id>) -> Pointer {
        let space = self.space(value);
        let Some(constant) = self.f.as_const(value) else { return self.values[value] };
        if let &Const::Address { symbol, offset } = constant {
            let start = self.symbols.get(&symbol).copied().unwrap_or_else(|| self.symbol_address(symbol));
            self.symbols.insert(symbol, start);
            if offset == 0 {
                return start;
            }
            let offset = self.e.scalar(self.e.cx.layout.offset_type(space), offset as u64);
            let byte = self.e.ty(Type::I8);
            let base = self.cast(space, start, byte);
            return self.derive(Spv::PtrAccessChain, space, byte, &[base, offset]);
        }
        let pointee = preferred.unwrap_or_else(|| self.e.ty(Type::I8));
        let ty = Some(self.e.pointer_ty(space, pointee));
        let id = match *constant {
            Const::Undef => self.e.asm.share(Spv::Undef, ty, []),
            Const::Bits(0) => self.e.asm.share(Spv::ConstantNull, ty, []),
            Const::Bits(bits) => {
                let address = self.e.scalar(self.e.cx.layout.offset_type(space), bits);
                return self.derive(Spv::ConvertUToPtr, space, pointee, &[address]);
            }
            _ => self.e.asm.refuse("`blockaddress`"),
        };
        Pointer { id, pointee }
    }

    fn symbol_address(&mut self, symbol: Symbol) -> Pointer {
        let cx = self.e.cx;
        // SPIR-V has no private memory outside functions, so one that uses such a constant has a copy.
        if let (PRIVATE, Some(variable)) = (cx.symbols[symbol].space, cx.symbols[symbol].as_variable())
            && variable.is_constant
            && variable.initializer.is_some()
            && (cx.is_kernel(self.f.symbol) || self.stack.only_loads_from(self.f, symbol))
        {
            let (pointee, initializer) = self.e.contents(variable);
            let copy = self.variable(pointee, initializer);
            self.e.asm.decorate(copy.id, Decoration::Alignment, [alignment(variable.align)]);
            return copy;
        }
        self.needs.symbols.insert(symbol);
        self.e.variable(symbol)
    }

    fn cast(&mut self, space: AddrSpace, pointer: Pointer, pointee: Id) -> Id {
        if pointer.pointee == pointee {
            return pointer.id;
        }
        match self.casts.get(&(pointer.id, pointee)) {
            Some(&(cast, block)) if block == self.block || self.tree.dominates(block, self.block) => cast,
            _ => {
                let cast = self.derive(Spv::Bitcast, space, pointee, &[pointer.id]).id;
                self.casts.insert((pointer.id, pointee), (cast, self.block));
                cast
            }
        }
    }

    /// Writes an instruction whose result is a pointer.
    pub(super) fn derive(&mut self, op: Spv, space: AddrSpace, pointee: Id, operands: &[Id]) -> Pointer {
        let ty = self.e.pointer_ty(space, pointee);
        Pointer { id: self.define(op, ty, ids(operands)), pointee }
    }

    pub(super) fn pointer_bits(&mut self, pointer: Value, ty: Type) -> Id {
        let pointer = self.pointer(pointer, None).id;
        self.compute(Spv::ConvertPtrToU, ty, &[pointer])
    }

    pub(super) fn write_pointer(&mut self, inst: Inst) -> Pointer {
        let f = self.f;
        let (result, args) = (f.result(inst), f.args(inst));
        let space = self.space(result);
        match f.op(inst) {
            Op::Alloca { .. } => self.write_alloca(inst),
            Op::AddrSpaceCast => self.write_space_cast(args[0], space),
            Op::Bitcast | Op::Freeze => self.pointer(args[0], None),
            Op::IntToPtr => {
                let (pointee, address) = (self.planned_pointee(result), self.operand(args[0]));
                self.derive(Spv::ConvertUToPtr, space, pointee, &[address])
            }
            Op::Select => {
                let pointee = self.planned_pointee(result);
                let operands = [
                    self.operand(args[0]),
                    self.pointer_to(args[1], pointee),
                    self.pointer_to(args[2], pointee),
                ];
                self.derive(Spv::Select, space, pointee, &operands)
            }
            _ => {
                let (pointee, index) = match self.plan.steps[result] {
                    Step::Bytes => (self.e.ty(Type::I8), self.operand(args[1])),
                    Step::Constant(unit, count) => {
                        (self.e.pointee_ty(unit), self.e.scalar(f.ty(args[1]), count as u64))
                    }
                    Step::Index(unit, index) => (self.e.pointee_ty(unit), self.operand(index)),
                };
                let is_in_bounds = f.flags(inst).contains(Flags::INBOUNDS);
                let op = if is_in_bounds { Spv::InBoundsPtrAccessChain } else { Spv::PtrAccessChain };
                let base = self.pointer_to(args[0], pointee);
                self.derive(op, space, pointee, &[base, index])
            }
        }
    }

    fn write_alloca(&mut self, inst: Inst) -> Pointer {
        let f = self.f;
        let Op::Alloca { ty, align } = f.op(inst) else { unreachable!("the caller matched the opcode") };
        let count = element_count(f, inst).unwrap_or_else(|fault| self.e.asm.fail(fault).into());
        let mut pointee = self.e.pointee_ty(ty);
        if count > 1 {
            pointee = self.e.array_ty(pointee, count);
        }
        let variable = self.variable(pointee, None);
        if !self.e.target.is_vulkan() {
            self.e.asm.decorate(variable.id, Decoration::Alignment, [alignment(align)]);
        }
        variable
    }

    fn write_space_cast(&mut self, source: Value, space: AddrSpace) -> Pointer {
        use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
        let pointer @ Pointer { id, pointee } = self.pointer(source, None);
        let from = self.space(source);
        match (self.e.storage_class(from), self.e.storage_class(space)) {
            (from, to) if from == to => pointer,
            (Function | Workgroup | CrossWorkgroup, Generic) => {
                self.derive(Spv::PtrCastToGeneric, space, pointee, &[id])
            }
            (Generic, Function | Workgroup | CrossWorkgroup) => {
                self.derive(Spv::GenericCastToPtr, space, pointee, &[id])
            }
            _ => {
                let address = self.compute(Spv::ConvertPtrToU, self.e.cx.layout.offset_type(from), &[id]);
                self.derive(Spv::ConvertUToPtr, space, pointee, &[address])
            }
        }
    }
}

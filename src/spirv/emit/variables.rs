//! Module-level variables and their initializers.

use rspirv::dr::Operand::{self, IdRef};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::assembler::{Id, Section, ids};
use super::types::Storage;
use super::{Emitter, Pointer, alignment};
use crate::ids::IdSet;
use crate::mir::{Fault, Initializer, Relocation, Symbol, Type, Variable};
use crate::spirv::target::{GENERIC, LOCAL, PRIVATE, PUSH_CONSTANT};
use crate::spirv::vulkan::BufferDescriptor;

/// The most elements in one `OpConstantComposite`. A longer array is declared as rows of this many.
const ROW: usize = 1 << 14;

impl Emitter<'_> {
    /// Declares the variables that other modules can name.
    pub(super) fn export_variables(&mut self) {
        for (symbol, data) in &self.cx.symbols {
            let is_defined = data.as_variable().is_some_and(|variable| variable.initializer.is_some());
            if is_defined
                && !data.linkage.is_local()
                && ![PRIVATE, LOCAL].contains(&data.space)
                && !data.is_reserved()
            {
                self.variable(symbol);
            }
        }
    }

    /// The address of a variable, which is declared on first use, after those that it points to.
    pub(super) fn variable(&mut self, symbol: Symbol) -> Pointer {
        let (cx, loc) = (self.cx, self.asm.loc);
        let (mut pending, mut entered) = (vec![symbol], IdSet::new());
        while let Some(&next) = pending.last() {
            let data = &cx.symbols[next];
            let Some(variable) = data.as_variable() else {
                self.asm.refuse(format_args!("the address of the function `@{}`", data.name));
                break;
            };
            if self.variables[next].is_some() {
                pending.pop();
            } else if entered.insert(next) {
                pending.extend(variable.relocations().iter().map(|relocation| relocation.symbol));
            } else {
                self.asm.loc = data.loc;
                self.variables[next] = Some(self.declare_variable(next, variable));
            }
        }
        self.asm.loc = loc;
        self.variables[symbol].unwrap_or_default()
    }

    fn declare_variable(&mut self, symbol: Symbol, variable: &Variable) -> Pointer {
        let data = &self.cx.symbols[symbol];
        match (data.space, &variable.initializer) {
            (PRIVATE | GENERIC, _) => {
                self.asm
                    .refuse(format_args!("the variable `@{}` in address space {}", data.name, data.space.0));
            }
            _ if data.name.starts_with("__spirv_BuiltIn") => {
                self.asm.refuse(format_args!("this use of `@{}`", data.name));
            }
            (LOCAL, Some(Initializer::Zero | Initializer::Bytes { .. })) => {
                self.asm.refuse(format_args!("the initializer of `@{}` in local memory", data.name));
            }
            _ => {}
        }
        let buffer = BufferDescriptor::of(self.cx, variable.ty);
        let (pointee, initializer) = match data.space {
            _ if let Some(buffer) = buffer => (self.block_ty(buffer.word, None), None),
            PUSH_CONSTANT => (self.block_ty(Type::I32, Some(self.storage(variable.ty).count)), None),
            _ => self.contents(variable),
        };
        let ty = self.pointer_ty(data.space, pointee);
        let operands = [self.storage_class(data.space).into()].into_iter().chain(initializer.map(IdRef));
        let id = self.asm.define(Section::Globals, Op::Variable, Some(ty), operands);
        self.name(id, &data.name);
        if let Some(buffer) = buffer {
            self.decorate_buffer(id, buffer);
        }
        if !self.target.is_vulkan() {
            self.asm.decorate(id, Decoration::Alignment, [alignment(variable.align)]);
            if variable.is_constant {
                self.asm.decorate(id, Decoration::Constant, []);
            }
            if data.space != LOCAL || variable.initializer.is_none() {
                self.link(id, symbol, variable.initializer.is_some());
            }
        }
        Pointer { id, pointee }
    }

    /// The type that a variable is declared with, and its initial value.
    pub(super) fn contents(&mut self, variable: &Variable) -> (Id, Option<Id>) {
        let Some(Initializer::Bytes { bytes, relocations }) = &variable.initializer else {
            let ty = self.pointee_ty(variable.ty);
            let is_null = match variable.initializer {
                Some(Initializer::Undef) => variable.is_constant,
                _ => variable.initializer.is_some(),
            };
            return (ty, is_null.then(|| self.asm.share(Op::ConstantNull, Some(ty), [])));
        };
        let element = match self.storage(variable.ty).element.lane() {
            _ if !relocations.is_empty() => Type::Int(self.target.pointer_bits),
            lane @ (Type::Int(_) | Type::F32 | Type::F64) => lane,
            _ => self.integer_storage(variable.ty, 8).element,
        };
        let size = self.cx.layout.size_of(element);
        let bits = |chunk: &[u8]| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let mut parts: Vec<Id> =
            bytes.chunks(size as usize).map(|chunk| self.scalar(element, bits(chunk))).collect();
        for relocation in relocations {
            if relocation.position % size != 0 {
                self.asm.refuse("a misaligned pointer in an initializer");
            }
            parts[(relocation.position / size) as usize] = self.address_constant(relocation, element);
        }
        // An address is a specialization constant, and so must be whatever holds one.
        let composite =
            if relocations.is_empty() { Op::ConstantComposite } else { Op::SpecConstantComposite };
        let (ty, value) = self.array_constant(composite, element, parts);
        (ty, Some(value))
    }

    fn array_constant(&mut self, composite: Op, element: Type, mut parts: Vec<Id>) -> (Id, Id) {
        let mut ty = self.storage_ty(Storage { element, count: 1 });
        while parts.len() != 1 {
            let row = parts.len().clamp(1, ROW);
            if !parts.len().is_multiple_of(row) || parts.is_empty() {
                parts.resize(
                    parts.len().next_multiple_of(row).max(1),
                    self.asm.share(Op::ConstantNull, Some(ty), []),
                );
            }
            ty = self.array_ty(ty, row as u64);
            parts = parts.chunks(row).map(|row| self.asm.share(composite, Some(ty), ids(row))).collect();
        }
        (ty, parts[0])
    }

    /// A pointer in an initializer, as an integer of type `ty`.
    fn address_constant(&mut self, relocation: &Relocation, ty: Type) -> Id {
        let Some(Pointer { mut id, mut pointee }) = self.variables[relocation.symbol] else {
            return self
                .asm
                .fail(Fault::unsupported("a cycle of pointers between initializers", self.asm.loc));
        };
        // Intel's compiler cannot add to an address once it is an integer.
        if relocation.offset != 0 {
            pointee = self.ty(Type::I8);
            // rspirv reads such a chain back only if it has exactly one index.
            let row = self.array_ty(pointee, 1);
            let [rows, bytes] =
                [row, pointee].map(|to| self.pointer_ty(self.cx.symbols[relocation.symbol].space, to));
            let start = self.spec_operation(Op::Bitcast, rows, &[id]);
            let operands = [start, self.scalar(ty, relocation.offset as u64), self.scalar(ty, 0)];
            id = self.spec_operation(Op::PtrAccessChain, bytes, &operands);
        }
        if relocation.space == GENERIC {
            let generic = self.pointer_ty(GENERIC, pointee);
            id = self.spec_operation(Op::PtrCastToGeneric, generic, &[id]);
        }
        let integer = self.ty(ty);
        self.spec_operation(Op::ConvertPtrToU, integer, &[id])
    }

    pub(super) fn built_in(&mut self, which: BuiltIn, ty: Type) -> Id {
        self.require_one_of(&Operand::BuiltIn(which).required_capabilities());
        if let Some(&id) = self.built_ins.get(&(which, ty)) {
            return id;
        }
        let operands = [StorageClass::Input.into(), IdRef(self.ty(ty))];
        let pointer = self.asm.share(Op::TypePointer, None, operands);
        let id = self.asm.define(Section::Globals, Op::Variable, Some(pointer), [StorageClass::Input.into()]);
        self.asm.decorate(id, Decoration::BuiltIn, [which.into()]);
        if !self.target.is_vulkan() {
            self.asm.decorate(id, Decoration::Constant, []);
        }
        self.built_ins.insert((which, ty), id);
        id
    }
}

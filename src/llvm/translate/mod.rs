//! What LLVM's constructs mean in generic MIR, for the text reader and the bitcode reader alike.
//!
//! Nothing here checks what the verifier checks afterwards, but nothing may panic on it either.

mod accesses;
mod address;
mod assembly;
pub(super) mod attributes;
mod bounds;
mod calls;
mod constants;
mod fixed_point;
pub(super) mod guards;
mod initializer;
mod intrinsic_calls;
pub(super) mod intrinsics;
mod link_time;
pub(super) mod metadata;
pub(super) mod spirv;
pub(super) mod types;
mod vectors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use address::GepFlags;
pub(super) use calls::{Call, Callee};

use self::guards::Guard;
use super::link::Linker;
use crate::limits;
use crate::mir::generic::{Access, Ordering, Scope};
use crate::mir::{
    AddrSpace, Aggregate, Align, Block, Builder, Const, Context, Fault, Flags, Function, FunctionDecl, Inst,
    Loc, Op, Position, Scalar, Symbol, SymbolData, SymbolKind, Type, Value,
};

pub(super) type Operands = SmallVec<[Value; 8]>;

/// The name of the global that text calls `@number`.
pub(super) fn unnamed(number: u64) -> String {
    format!("__unnamed_{}", number.saturating_add(1))
}

/// Whether a definition is part of the program, and not a note to LLVM such as `@llvm.used`.
pub(super) fn is_program_data(data: &SymbolData) -> Result<bool, Fault> {
    match data.name.as_str() {
        "llvm.global_ctors" | "llvm.global_dtors" => {
            Err(Fault::unsupported("a global constructor or destructor", data.loc))
        }
        _ if data.is_reserved() && data.as_function().is_some() => {
            Err(Fault::invalid("an intrinsic cannot have a body", data.loc))
        }
        _ => Ok(!data.is_reserved() || data.linkage.is_local()),
    }
}

/// Builds one function body. An initializer is built as the constants of a body that is thrown away.
///
/// A constant expression that MIR has no constant for becomes instructions where it is used.
pub(crate) struct Translator<'l> {
    pub(super) linker: &'l mut Linker,
    pub(super) f: Function,
    pub(super) loc: Loc,
    position: Position,
    /// How many calls of [`Nested::nested`] are open.
    depth: u32,
    /// Whether a body is being read, and not an initializer.
    pub(super) is_in_function: bool,
    /// The struct that stands for the two results of an instruction, and those.
    pairs: FxHashMap<Value, [Value; 2]>,
    /// The last phi that took an input from each block, and that input.
    phi_inputs: SecondaryMap<Block, (PackedOption<Inst>, PackedOption<Value>)>,
    guards: Vec<Guard>,
    /// The instructions that [`bounds`] has added.
    masks: Vec<Inst>,
}

/// A reader. All its recursion goes through [`Self::nested`].
pub(super) trait Nested<'l>: Sized {
    fn translator(&mut self) -> &mut Translator<'l>;

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let out = self.translator();
        if out.depth == limits::NESTING {
            let what = "the nesting of types, constants and aliases";
            return Err(Fault::limit(what, limits::NESTING.into(), out.loc));
        }
        out.depth += 1;
        let result = read(self);
        self.translator().depth -= 1;
        result
    }
}

impl<'l> Translator<'l> {
    /// A body with an entry block. It belongs to no symbol until [`Self::start_function`].
    pub(super) fn new(linker: &'l mut Linker) -> Self {
        let mut f = Function::new(Symbol::from_u32(0));
        let position = Position::End(f.append_block());
        Self {
            linker,
            f,
            loc: Loc(0),
            position,
            depth: 0,
            is_in_function: false,
            pairs: FxHashMap::default(),
            phi_inputs: SecondaryMap::new(),
            guards: Vec::new(),
            masks: Vec::new(),
        }
    }

    pub(super) fn cx(&self) -> &Context {
        &self.linker.module.context
    }

    pub(super) fn cx_mut(&mut self) -> &mut Context {
        &mut self.linker.module.context
    }

    pub(super) fn decl_mut(&mut self, function: Symbol) -> &mut FunctionDecl {
        match &mut self.cx_mut().symbols[function].kind {
            SymbolKind::Function(decl) => decl,
            _ => unreachable!("a body belongs to a function symbol"),
        }
    }

    pub(super) fn invalid(&self, message: impl std::fmt::Display) -> Fault {
        Fault::invalid(message, self.loc)
    }

    pub(super) fn unsupported(&self, construct: impl std::fmt::Display) -> Fault {
        Fault::unsupported(construct, self.loc)
    }

    pub(super) fn type_name(&self, ty: Type) -> String {
        self.cx().types.display(ty).to_string()
    }

    pub(super) fn start_function(&mut self, symbol: Symbol) {
        (self.f.symbol, self.is_in_function) = (symbol, true);
        let cx = &self.linker.module.context;
        for param in &cx.signature(cx.decl(symbol).signature).params {
            self.f.add_param(param.ty);
        }
    }

    /// Hands the body to the linker, which verifies it.
    pub(super) fn finish_function(mut self) {
        self.f.resolve_aliases();
        self.remove_unused_pairs();
        self.read_through_masks();
        self.linker.unverified.push((self.f, self.guards));
    }

    /// Puts `block` last, and continues in it.
    pub(super) fn start_block(&mut self, block: Block) {
        self.f.place_block(block, None);
        self.position = Position::End(block);
    }

    /// Sends code to the end of the entry block until [`Self::resume`]. The constant expressions of
    /// phis and pads go there, since nothing may stand before those.
    pub(super) fn hoist(&mut self) -> Position {
        std::mem::replace(&mut self.position, self.f.before_terminators(self.f.entry()))
    }

    pub(super) fn resume(&mut self, position: Position) {
        self.position = position;
    }

    pub(super) fn check_size(&self) -> Result<(), Fault> {
        let (insts, values) = (self.f.inst_count() as u64, self.f.value_count() as u64);
        self.at_most("the number of instructions in one function", insts, limits::INSTRUCTIONS)?;
        self.at_most("the number of values in one function or initializer", values, limits::VALUES).map(drop)
    }

    pub(super) fn builder(&mut self, flags: Flags) -> Builder<'_> {
        Builder { f: &mut self.f, position: self.position, loc: self.loc, flags }
    }

    pub(super) fn value(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Value {
        self.builder(flags).value(op, ty, args)
    }

    /// An instruction without a result.
    pub(super) fn statement(&mut self, op: Op, args: &[Value], targets: &[Block], flags: Flags) -> Inst {
        self.builder(flags).branch(op, args, targets)
    }

    /// Gives a value that was used before its definition the meaning of `value`.
    pub(super) fn resolve_forward(&mut self, placeholder: Value, value: Value) -> Result<(), Fault> {
        let (used, defined) = (self.f.ty(placeholder), self.f.ty(value));
        if used != defined {
            let (used, defined) = (self.type_name(used), self.type_name(defined));
            return Err(self.invalid(format_args!("this value is a `{defined}`, but was used as a `{used}`")));
        }
        // Unreachable code may define a value as a copy of itself.
        let value = if self.f.resolve(value) == placeholder { self.f.undef(used) } else { value };
        self.f.replace_value(placeholder, value);
        Ok(())
    }

    /// Adds an input to `phi`, unless it repeats one: LLVM lists an input for each edge of a switch.
    pub(super) fn add_phi_input(&mut self, phi: Inst, pred: Block, value: Value) -> Result<(), Fault> {
        let (last_phi, last) = std::mem::replace(&mut self.phi_inputs[pred], (phi.into(), value.into()));
        match last.expand().filter(|_| last_phi == phi.into()) {
            None => self.f.add_phi_input(phi, pred, value),
            // Each use of a constant expression is an instruction of its own, newer than the phi.
            Some(last) if last == value || self.f.def_inst(last).min(self.f.def_inst(value)) > Some(phi) => {}
            Some(_) => return Err(self.invalid("this phi has two different values for one block")),
        }
        Ok(())
    }

    pub(super) fn cast(&mut self, op: Op, ty: Type, x: Value, flags: Flags) -> Value {
        match (op, self.f.as_bits(x), ty) {
            (Op::Bitcast, ..) if self.f.ty(x) == ty && ty.scalar().is_some() => x,
            // LLVM 23's byte types are read as integers, and may be cast to pointers and back.
            (Op::Bitcast, ..) if let Some(address) = self.address_as_bytes(self.f.ty(x), ty) => {
                let mut b = self.builder(Flags::empty());
                let bytes = if ty.addr_space().is_some() { x } else { b.cast(Op::PtrToInt, address, x) };
                let bytes = b.bitcast(if ty.addr_space().is_some() { address } else { ty }, bytes);
                b.cast(Op::IntToPtr, ty, bytes)
            }
            (Op::UiToFp | Op::SiToFp, ..) => self.value(op, ty, &[x], flags - Flags::FAST_MATH),
            (Op::IntToPtr, Some(bits), Type::Ptr(space))
                if self
                    .f
                    .ty(x)
                    .int_bits()
                    .is_some_and(|from| from <= self.cx().layout.pointer_bits(space)) =>
            {
                self.f.constant(ty, Const::Bits(bits))
            }
            _ => self.value(op, ty, &[x], flags),
        }
    }

    /// If one type is made of pointers and the other of integers, the integers that hold those pointers.
    fn address_as_bytes(&self, a: Type, b: Type) -> Option<Type> {
        let (pointers, bytes) = if a.addr_space().is_some() { (a, b) } else { (b, a) };
        let (space, _) = (pointers.addr_space()?, bytes.int_bits()?);
        Some(pointers.with_lane(Scalar::Int(self.cx().layout.pointer_bits(space))))
    }

    pub(super) fn shuffle(&mut self, [a, b, mask]: [Value; 3]) -> Value {
        let lane = self.f.ty(a).scalar();
        let ty = lane.map_or(self.f.ty(a), |lane| self.f.ty(mask).with_lane(lane));
        self.value(Op::ShuffleVector, ty, &[a, b, mask], Flags::empty())
    }

    /// The stack has one address space. An `alloca` that names another one is cast to that.
    pub(super) fn alloca(&mut self, ty: Type, count: Value, align: Option<Align>, space: AddrSpace) -> Value {
        let layout = &self.cx().layout;
        let (align, stack) = (align.unwrap_or(layout.align_of(ty)), layout.alloca_space());
        let slot = self.value(Op::Alloca { ty, align }, Type::Ptr(stack), &[count], Flags::empty());
        self.builder(Flags::empty()).cast(Op::AddrSpaceCast, Type::Ptr(space), slot)
    }

    pub(super) fn compare_exchange(
        &mut self,
        access: Access,
        on_failure: Ordering,
        args: [Value; 3],
        flags: Flags,
    ) -> Result<Value, Fault> {
        let types = [self.f.ty(args[1]), Type::I1];
        let ty = self.aggregate(Aggregate::Struct { fields: types.into(), packed: false })?;
        self.pair(Op::CmpXchg { access, on_failure }, ty, &args, flags)
    }

    /// The scope that a `syncscope` name stands for, in AMDGPU's spelling or SPIR-V's.
    pub(super) fn scope(&self, name: &str) -> Result<Scope, Fault> {
        // `one-as` orders fewer address spaces, so ignoring it is safe.
        match name.strip_suffix("one-as").map_or(name, |name| name.trim_end_matches('-')) {
            "work_item" => Ok(Scope::Thread),
            "subgroup" | "sub_group" => Ok(Scope::Subgroup),
            "device" | "cluster" => Ok(Scope::Device),
            "all_svm_devices" => Ok(Scope::System),
            known => {
                Scope::from_keyword(known).ok_or_else(|| self.unsupported(format_args!("the scope {name:?}")))
            }
        }
    }

    /// An instruction with two results, which are returned as a struct of type `ty`.
    fn pair(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Result<Value, Fault> {
        let results = [self.field_type(ty, 0)?, self.field_type(ty, 1)?].map(|field| self.f.new_value(field));
        self.builder(flags).inst(op, &results, args);
        Ok(self.pack_pair(ty, results))
    }

    fn pack_pair(&mut self, ty: Type, results: [Value; 2]) -> Value {
        let empty = self.f.undef(ty);
        let half = self.value(Op::InsertValue(0), ty, &[empty, results[0]], Flags::empty());
        let pair = self.value(Op::InsertValue(1), ty, &[half, results[1]], Flags::empty());
        self.pairs.insert(pair, results);
        pair
    }

    fn remove_unused_pairs(&mut self) {
        if self.pairs.is_empty() {
            return;
        }
        let uses = self.f.use_counts();
        for &pair in self.pairs.keys().filter(|&&pair| uses[pair] == 0) {
            let second = self.f.def_inst(pair).expect("`pack_pair` defined it");
            let first = self.f.def_inst(self.f.args(second)[0]).expect("`pack_pair` defined it");
            self.f.remove_inst(second);
            self.f.remove_inst(first);
        }
    }

    pub(super) fn field_type(&self, ty: Type, index: u64) -> Result<Type, Fault> {
        let field = if let Type::Aggregate(id) = ty { self.cx().types[id].field(index) } else { None };
        field.ok_or_else(|| self.invalid(format_args!("`{}` has no field {index}", self.type_name(ty))))
    }

    pub(super) fn extract_value(&mut self, aggregate: Value, path: &[u64]) -> Result<Value, Fault> {
        path.iter().try_fold(aggregate, |aggregate, &index| {
            let ty = self.field_type(self.f.ty(aggregate), index)?;
            Ok(match self.pairs.get(&aggregate).and_then(|results| results.get(index as usize)) {
                Some(&result) => result,
                None => self.value(Op::ExtractValue(index as u32), ty, &[aggregate], Flags::empty()),
            })
        })
    }

    pub(super) fn insert_value(
        &mut self,
        aggregate: Value,
        field: Value,
        path: &[u64],
    ) -> Result<Value, Fault> {
        let (&index, rest) =
            path.split_first().ok_or_else(|| self.invalid("`insertvalue` needs an index"))?;
        let ty = self.f.ty(aggregate);
        self.field_type(ty, index)?;
        let field = if rest.is_empty() {
            field
        } else {
            let inner = self.extract_value(aggregate, &[index])?;
            self.insert_value(inner, field, rest)?
        };
        Ok(self.value(Op::InsertValue(index as u32), ty, &[aggregate, field], Flags::empty()))
    }

    pub(super) fn catch_switch(
        &mut self,
        parent: Value,
        mut targets: Vec<Block>,
        unwind: Option<Block>,
    ) -> Value {
        let (op, token) = (Op::CatchSwitch { unwinds: unwind.is_some() }, self.f.new_value(Type::Token));
        let inst = self.builder(Flags::empty()).inst(op, &[token], &[parent]);
        targets.extend(unwind);
        self.f.set_targets(inst, &targets);
        token
    }

    /// Whether `value` is computed by an instruction newer than the first `known` ones.
    pub(super) fn is_fresh(&self, value: Value, known: usize) -> bool {
        self.f.def_inst(value).is_some_and(|inst| inst.index() >= known)
    }

    /// The last instruction, if it is newer than the first `known` ones.
    pub(super) fn newest_inst(&self, known: usize) -> Option<Inst> {
        (known..self.f.inst_count()).next_back().map(Inst::new)
    }
}

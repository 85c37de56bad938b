//! Instruction selection.
//!
//! Needs: a legal, structured function in generic MIR.
//!
//! Guarantees: machine code in SSA form, with divergent control flow as `SI_*` instructions. It may hold
//! dead instructions, where a user has folded an operand's computation into its own.
//!
//! ```text
//! %x: i64 = G_ZEXT %id                     %0: v = V_LSHLREV_B32 2, %id
//! %y: i64 = G_SHL %x, 2              →     %1: v = GLOBAL_LOAD_B32 %0, %base.lo, %base.hi
//! %p: ptr(1) = G_PTR_ADD %base, %y
//! %v: i32 = G_LOAD %p
//! ```
//!
//! One walk in layout order gives each generic value its [`Words`]. An operation goes to the scalar unit
//! if all its operands are scalar and the unit has it, so banks follow from the operands, dword by
//! dword. Integers narrower than a dword have any bits above their width, and a boolean is a lane mask
//! with any bits in the inactive lanes.

mod address;
mod assembly;
mod atomic;
mod bits;
mod boolean;
mod buffer;
mod caches;
mod call;
mod control;
mod environment;
mod extremes;
mod float;
mod image;
mod inputs;
mod integer;
mod intrinsic;
mod lanes;
mod lds;
mod memory;
mod packed;
mod phi;
mod product;
mod special;
mod stack;
#[cfg(all(test, feature = "run"))]
mod tests;
mod wave;
mod whole_wave;
mod wide;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::smallvec;

pub(crate) use self::assembly::names_agprs;
pub(crate) use self::atomic::{atomic_of, has_atomic_opcode};
pub(crate) use self::bits::LOW_HALVES;
pub(crate) use self::inputs::GROUP_ID_X;
pub(crate) use self::intrinsic::{divergence, input_read_by, reduction, uniform_operands};
pub(crate) use self::packed::packed_opcode;

use self::control::Region;
use self::inputs::Environment;
use super::calls::Needs;
use super::machine::{self, Emitter, Word, Words};
use super::modes::{FloatMode, Mode};
use crate::ids::IdSet;
use crate::lower::structure::Structure;
use crate::lower::uniformity::Uniformity;
use crate::mir::{
    Block, Const, Context, Fault, Flags, FloatKind, Function, Inst, Loc, Op, Type, Users, Value,
};
use crate::opt::{Bits, KnownBits};

pub(crate) fn run(
    cx: &Context,
    f: &Function,
    needs: &Needs,
    Mode { subtarget, floats }: Mode,
) -> Result<machine::Function, Fault> {
    let structure = Structure::of(f)?;
    let users = Users::new(f);
    let uniformity = uniformity(cx, f, &structure, &users);
    let mut out = machine::Function::new(f.symbol);
    out.reserve(2 * f.inst_count());
    out.info.wave = subtarget.wave;
    out.info.spreads_groups = Some(subtarget.spreads_groups);
    out.info.is_callee = !cx.is_kernel(f.symbol);
    if !out.info.is_callee {
        out.info.unused_services = !needs.services(cx, f, &users);
    }
    let dynamic_allocas = stack::dynamic_allocas(f, &structure);
    out.info.grows_stack = !dynamic_allocas.is_empty();
    out.info.uses_stack = out.info.grows_stack || f.has_notable(|inst| intrinsic::uses_stack(f.op(inst)));
    needs.outside.constrain(f.symbol, &mut out.info);
    let environment = Environment::new(cx, f, &out.info)?;
    let mut blocks = f.block_table();
    for block in f.blocks() {
        blocks[block] = Some(out.append_block_like(f, block));
    }
    let mut selector = Selector {
        cx,
        f,
        floats,
        structure,
        uniformity,
        known: KnownBits::of(cx, f),
        users,
        e: Emitter::new(out, subtarget),
        words: f.values().map(|_| Words::new()).collect(),
        blocks,
        regions: f.block_table(),
        environment,
        dynamic_allocas,
        needs,
        whole_values: None,
    };
    selector.locate_lds();
    if selector.e.f.info.is_callee {
        selector.receive_arguments()
    } else {
        selector.load_parameters()
    }
    f.blocks().try_for_each(|block| selector.select_block(block))?;
    selector.declare_inputs()?;
    selector.e.f.inherit_absorbed_locs(f);
    Ok(selector.e.f)
}

pub(crate) fn uniformity(cx: &Context, f: &Function, structure: &Structure, users: &Users) -> Uniformity {
    Uniformity::of(cx, f, structure, users, |inst| divergence(f, inst))
}

struct Selector<'a> {
    cx: &'a Context,
    f: &'a Function,
    floats: FloatMode,
    structure: Structure,
    uniformity: Uniformity,
    known: KnownBits,
    users: Users,
    e: Emitter,
    words: PrimaryMap<Value, Words>,
    /// The machine block of each generic one.
    blocks: SecondaryMap<Block, Option<Block>>,
    /// What is known of the `if` or the loop that each header begins.
    regions: SecondaryMap<Block, Region>,
    environment: Environment,
    dynamic_allocas: IdSet<Inst>,
    needs: &'a Needs,
    /// The values whose inactive lanes have been set, once that matters.
    whole_values: Option<IdSet<Value>>,
}

impl<'a> Selector<'a> {
    fn select_block(&mut self, block: Block) -> Result<(), Fault> {
        let f = self.f;
        self.enter_block(block);
        for inst in f.insts(block).filter(|&inst| !f.is_phi(inst) && !f.is_terminator(inst)) {
            self.e.loc = f.loc(inst);
            let words = self.select(inst)?;
            self.define_results(inst, words);
        }
        self.leave_block(block);
        Ok(())
    }

    /// `words` are those of each result in turn.
    fn define_results(&mut self, inst: Inst, mut words: Words) {
        let Some((&first, others)) = self.f.defs(inst).split_first() else { return };
        for &other in others.iter().rev() {
            self.words[other] = words.drain(words.len() - self.size(self.f.ty(other))..).collect();
        }
        self.define(first, words);
    }

    #[inline]
    fn define(&mut self, value: Value, mut words: Words) {
        if self.fits_low_word(value) {
            words[1] = Word::ZERO;
        }
        self.words[value] = words;
    }

    fn select(&mut self, inst: Inst) -> Result<Words, Fault> {
        let f = self.f;
        let (op, args) = (f.op(inst), f.args(inst));
        let ty = f.defs(inst).first().map_or(Type::Void, |&def| f.ty(def));
        let words = match op {
            Op::Load(access) => return self.load(inst, access),
            Op::Store(access) => return self.store(inst, access),
            Op::AtomicRmw(operation, access) => return self.atomic_rmw(inst, operation, access),
            Op::CmpXchg { access, on_failure } => return self.compare_exchange(inst, access, on_failure),
            Op::Alloca { ty, align } => return self.alloca(inst, ty, align),
            Op::Call(_) => Some(self.call_function(inst)),
            Op::Intrinsic(intrinsic) => return self.intrinsic(inst, intrinsic),
            Op::Fence(ordering, scope) => Some(self.fence(ordering, scope)),
            Op::Trap => Some(self.trap()),
            Op::And if f.flags(inst).contains(Flags::IDLE_MASK) && f.is_const(args[1]) => {
                Some(self.words(args[0]))
            }
            Op::Freeze => Some(self.frozen(args[0])),
            Op::Bitcast | Op::BuildVector | Op::ExtractElement => self.rearrange(inst),
            Op::Select => Some(self.choose(args[0], args[1], args[2])),
            Op::FpTrunc if ty.lane() == Type::Float(FloatKind::BFloat) => self.narrow_to_bfloats(args[0]),
            _ if ty.is_vector() => self.packed(inst),
            Op::ICmp(_) | Op::FCmp(_) | Op::IsFpClass(_) => self.compare(inst, false),
            Op::AddrSpaceCast => self.cast_address(args[0], ty),
            Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::IntToPtr => self.resize(op, args[0], ty),
            _ if ty.float_kind().is_some() || matches!(op, Op::FpToSi | Op::FpToUi) => self.float(inst),
            _ if ty == Type::I1 => self.logic(inst),
            _ if self.size(ty) == 2 => self.wide(inst).map(|pair| Words::from_slice(&pair)),
            _ => self.integer(inst).map(Words::from),
        };
        words.ok_or_else(|| self.unsupported(inst))
    }

    fn unsupported(&self, inst: Inst) -> Fault {
        let f = self.f;
        let types = f.operands(inst).iter().map(|&value| self.cx.types.display(f.ty(value)));
        let types: Vec<String> = types.map(|ty| ty.to_string()).collect();
        Fault::unsupported(
            format_args!("`{}` on `{}`", f.op(inst).llvm_name(), types.join(", ")),
            f.loc(inst),
        )
    }

    fn loc(&self) -> Loc {
        self.e.loc
    }

    /// How many words a value of this type has.
    fn size(&self, ty: Type) -> usize {
        match ty {
            Type::I1 => self.e.subtarget.wave.mask_dwords().into(),
            Type::I32 | Type::F32 => 1,
            _ => self.bits(ty).div_ceil(32) as usize,
        }
    }

    fn bits(&self, ty: Type) -> u32 {
        self.cx.layout.bits_of(ty) as u32
    }

    fn known(&self, value: Value) -> Bits {
        self.known.get(self.f, value)
    }

    /// Whether `value` is an `i64` whose high word is zero.
    fn fits_low_word(&self, value: Value) -> bool {
        matches!(self.f.ty(value), Type::I64) && self.known(value).fits_unsigned(32)
    }

    fn is_used(&self, value: Value) -> bool {
        !self.users.of(value).is_empty()
    }

    /// The instruction that defines `value`, if nothing else needs its result.
    fn sole_def(&self, value: Value) -> Option<Inst> {
        self.f.def_inst(value).filter(|_| self.users.of(value).len() == 1)
    }

    #[inline]
    fn words(&mut self, value: Value) -> Words {
        if let [word] = *self.words[value] { word.into() } else { self.any_words(value) }
    }

    fn any_words(&mut self, value: Value) -> Words {
        let ty = self.f.ty(value);
        match self.f.as_const(value) {
            None => Words::from_slice(&self.words[value]),
            Some(&Const::Bits(bit)) if ty == Type::I1 => self.mask_of(bit != 0),
            Some(&Const::Bits(bits)) if matches!(ty, Type::I32 | Type::F32) => {
                Word::Const(bits as u32).into()
            }
            Some(&Const::Bits(bits)) => {
                let mut words = Words::from_slice(&wide::constant_pair(bits));
                words.resize(self.size(ty), Word::ZERO);
                words
            }
            Some(Const::Composite(lanes)) => self.build_vector(lanes),
            Some(&Const::Address { symbol, offset }) => self.symbol_address(symbol, offset),
            Some(Const::Zero) => smallvec![Word::ZERO; self.size(ty)],
            Some(Const::Undef | Const::BlockAddress(_)) => smallvec![Word::Undef; self.size(ty)],
        }
    }

    /// A register holds one value, whatever was promised about it. Only what has no register needs one.
    fn frozen(&mut self, value: Value) -> Words {
        self.words(value)
            .into_iter()
            .map(|word| if word == Word::Undef { Word::ZERO } else { word })
            .collect()
    }

    /// The lowest word of `value`.
    fn word(&mut self, value: Value) -> Word {
        self.words[value].first().copied().unwrap_or_else(|| self.words(value)[0])
    }

    fn pair(&mut self, value: Value) -> [Word; 2] {
        wide::pair(&self.words(value))
    }
}

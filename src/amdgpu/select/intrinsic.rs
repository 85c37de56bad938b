//! The intrinsics: how each row of [`crate::mir::intrinsic`] is selected.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::buffer::BufferAccess;
use super::environment::Control;
use super::float::{self, ByWidth};
use super::inputs::GROUP_IDS;
use super::lanes::Permutation;
use super::lds::Awaited;
use super::product::Options;
use crate::amdgpu::calls::STACK_POINTER;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Dim, Modifiers, OperandInfo, OperandType, Update};
use crate::amdgpu::kernel::{FLAT, LOCAL, PRIVATE};
use crate::amdgpu::machine::{self, Bank, Src, Word, Words};
use crate::amdgpu::object::Inputs;
use crate::mir::generic::IntCond;
use crate::mir::intrinsic::{self, Role};
use crate::mir::{AddrSpace, Divergence, Fault, Function, Inst, Intrinsic, Op, Type, Value};

/// How an intrinsic is selected.
#[derive(Clone, Copy)]
enum Recipe {
    /// One instruction on the operands as they are.
    Direct(Opcode),
    /// The same with the first of these that the chip has.
    FirstOf(&'static [Opcode]),
    /// One instruction that has no use for the operands.
    Bare(Opcode),
    /// A note for the pass that places waits.
    Note(Opcode),
    /// As `Direct`, for a result of one dword, and for one of two.
    ByResult([Opcode; 2]),
    /// The same by the type of the first operand: for half, for float and, if there is one, for double.
    Float(&'static [Opcode]),
    Input(Inputs),
    ItemId(u32),
    GroupId(u32),
    WaveId,
    Barrier,
    SignalFirst,
    NamedBarrier(Opcode),
    HiddenArguments,
    IsIn(AddrSpace),
    Ballot,
    /// A ballot on a comparison, whose condition is the last operand.
    ComparisonBallot,
    InverseBallot,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    Swizzle,
    Permute(Permutation),
    SwapRows(Opcode),
    Shuffle,
    /// It has become a loop by now.
    Reduction(Op),
    WholeWave,
    SetInactive,
    Convert(Opcode),
    TruthTable,
    FlushingMad,
    FastDivision,
    ClampedRsq,
    Environment(Control),
    /// Of the opcodes, a chip has at most one.
    Product(Options, &'static [Opcode]),
    Buffer(BufferAccess),
    BufferDescriptor,
    LoadToLds(Awaited),
    Transposed(Opcode),
    CountLanes(Opcode),
    OrderedSum,
    Prefetch(Opcode),
    DivisionScale,
    DivisionFma,
    WaveSize,
    StaticLdsSize,
    Boundary,
    Divider,
    Group,
    /// Asks for products and accesses to LDS to take turns, as the scheduler has them anyway.
    Interleaving,
    Message(Opcode),
    Image(Opcode, Dim),
    /// `[operand,] counter`
    WaveSync(Opcode),
    ScalarBufferLoad,
    /// As `Float`, in whatever rounding mode the code has set.
    Strict(ByWidth),
    StrictDifference,
    Cycles,
    RealTime,
    SaveStack,
    RestoreStack,
    Assembly,
    End,
}

macro_rules! recipes {
    (amdgpu { $($params:tt -> $results:tt, $behaviour:ident { $($name:literal => $recipe:expr),* $(,)? })* } spirv $others:tt) => {
        [$($($recipe,)*)*]
    };
}

/// The first rows of the table are this target's.
static RECIPES: &[Recipe] = {
    use BufferAccess::*;
    use Options::*;
    use Recipe::*;
    use Update::*;
    &intrinsic::table!(recipes)
};

fn recipe(op: Op) -> Option<Recipe> {
    if let Op::Intrinsic(intrinsic) = op { RECIPES.get(intrinsic.index()).copied() } else { None }
}

pub(crate) fn divergence(f: &Function, inst: Inst) -> Divergence {
    match f.op(inst) {
        Op::Intrinsic(intrinsic) => intrinsic.row().behaviour.divergence,
        Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Call(_) => Divergence::Divergent,
        Op::Load(_) if matches!(f.ty(f.args(inst)[0]), Type::Ptr(PRIVATE | FLAT)) => Divergence::Divergent,
        _ => Divergence::AsOperands,
    }
}

/// What `op` combines the values of all active lanes with, if it does that.
pub(crate) fn reduction(op: Op) -> Option<Op> {
    if let Some(Recipe::Reduction(combine)) = recipe(op) { Some(combine) } else { None }
}

pub(super) fn leaves_whole_wave(op: Op) -> bool {
    matches!(recipe(op), Some(Recipe::WholeWave))
}

pub(super) fn sets_inactive(op: Op) -> bool {
    matches!(recipe(op), Some(Recipe::SetInactive))
}

/// Whether `op` needs the stack pointer.
pub(super) fn uses_stack(op: Op) -> bool {
    matches!(op, Op::Call(_)) || matches!(recipe(op), Some(Recipe::SaveStack | Recipe::RestoreStack))
}

/// The input of the kernel that `op` reads. Any work-item id brings that in x with it.
pub(crate) fn input_read_by(op: Op) -> Inputs {
    match recipe(op) {
        Some(Recipe::Input(input)) => input,
        Some(Recipe::HiddenArguments) => Inputs::KERNARG_PTR,
        Some(Recipe::GroupId(axis)) => GROUP_IDS[axis as usize],
        Some(Recipe::ItemId(2)) => Inputs::ITEM_ID_Z,
        Some(Recipe::ItemId(_)) => Inputs::ITEM_ID_Y,
        _ => Inputs::empty(),
    }
}

pub(super) fn reads_item_y_or_z(op: Op) -> bool {
    matches!(recipe(op), Some(Recipe::ItemId(1..)))
}

/// Which operands of `inst` are descriptors, scalar offsets or callees, which the whole wave must agree on.
pub(crate) fn uniform_operands(f: &Function, inst: Inst) -> SmallVec<[usize; 2]> {
    match f.op(inst) {
        Op::Call(_) if f.callee(inst).is_none() => smallvec![0],
        Op::Intrinsic(intrinsic) => intrinsic.row().operands(Role::Uniform).collect(),
        _ => SmallVec::new(),
    }
}

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic) -> Result<Words, Fault> {
        let f = self.f;
        match recipe(f.op(inst)) {
            Some(Recipe::Assembly) => return self.assembly(inst, intrinsic),
            Some(Recipe::WholeWave) => return self.whole_wave(inst),
            Some(Recipe::OrderedSum) => return self.ordered_sum(inst),
            _ => {}
        }
        let size = f.defs(inst).iter().map(|&def| self.size(f.ty(def))).sum();
        let words = recipe(f.op(inst)).and_then(|recipe| self.follow(recipe, inst, size));
        words.filter(|words| words.len() == size).ok_or_else(|| {
            let (chip, name) = (self.e.subtarget.chip.name, intrinsic.row().name);
            Fault::unsupported(format_args!("on {chip}, this call to `@llvm.{name}`"), f.loc(inst))
        })
    }

    /// None if the chip has no instruction for these types and settings. The results have `size` words.
    fn follow(&mut self, recipe: Recipe, inst: Inst, size: usize) -> Option<Words> {
        let args = self.f.args(inst);
        Some(match (recipe, args) {
            (Recipe::Direct(opcode), _) => self.direct(opcode, args)?,
            (Recipe::FirstOf(opcodes), _) => opcodes.iter().find_map(|&opcode| self.direct(opcode, args))?,
            (Recipe::Bare(opcode), _) => self.direct(opcode, &[])?,
            (Recipe::Note(opcode), _) => {
                let srcs = self.srcs(args);
                self.e.op(opcode, &srcs)
            }
            (Recipe::ByResult(opcodes), _) => self.direct(*opcodes.get(size - 1)?, args)?,
            (Recipe::Float(opcodes), &[first, ..]) => {
                self.direct(*opcodes.get(float::column(self.f.ty(first))?)?, args)?
            }
            (Recipe::Buffer(access), _) => self.buffer(inst, access)?,
            (Recipe::LoadToLds(awaited), _) => self.load_to_lds(inst, awaited)?,
            (Recipe::Transposed(opcode), &[pointer]) => self.load_transposed(opcode, pointer)?,
            (Recipe::CountLanes(opcode), &[counter, _]) => self.count_lanes(opcode, counter)?,
            (Recipe::Prefetch(opcode), _) => self.prefetch(opcode, args)?,
            (Recipe::Convert(opcode), _) => self.convert(opcode, args)?,
            (Recipe::TruthTable, &[a, b, c, table]) => self.truth_table([a, b, c], table)?,
            (Recipe::FlushingMad, &[first, ..]) => {
                let opcode = [V_MAC_F16, V_MAC_F32].get(float::column(self.f.ty(first))?).copied()?;
                self.product(Options::Plain, &[opcode], args)?
            }
            (Recipe::FastDivision, &[dividend, divisor]) => self.fast_division(dividend, divisor),
            (Recipe::ClampedRsq, &[x]) => self.clamped_rsq(x)?,
            (Recipe::Environment(control), _) => self.control_floats(control, args)?,
            (Recipe::SwapRows(opcode), _) => self.swap_rows(opcode, args)?,
            (Recipe::Shuffle, &[x, lane]) => self.shuffle(x, lane)?,
            (Recipe::SetInactive, &[x, _]) => self.words(x),
            (Recipe::WaveId, []) => smallvec![self.wave_id()?],
            (Recipe::SignalFirst, &[barrier]) => self.signal_first(barrier)?,
            (Recipe::NamedBarrier(opcode), _) => self.named_barrier(opcode, args)?,
            (Recipe::End, []) => self.end_program(),
            (Recipe::Image(opcode, dim), _) => self.image(inst, opcode, dim)?,
            (Recipe::DivisionScale, _) => self.division_scale(args)?,
            (Recipe::Input(input), []) => self.input(input),
            (Recipe::ItemId(axis), []) => smallvec![self.item_id(axis)],
            (Recipe::GroupId(axis), []) => smallvec![self.group_id(axis)],
            (Recipe::Permute(permutation), _) => self.permute(permutation, args)?,
            (Recipe::Product(options, opcodes), _) => self.product(options, opcodes, args)?,
            (Recipe::BufferDescriptor, _) => self.buffer_descriptor(args.try_into().ok()?)?,
            (Recipe::Barrier, []) => self.barrier(),
            (Recipe::HiddenArguments, []) => self.hidden_arguments(),
            (Recipe::IsIn(space), &[pointer]) => {
                let (high, aperture) = (*self.words(pointer).get(1)?, self.aperture(space));
                self.compare_words(IntCond::Eq, &[high], &[aperture])
            }
            (Recipe::WaveSize, []) => smallvec![Word::Const(self.e.subtarget.wave.lanes())],
            (Recipe::StaticLdsSize, []) => smallvec![self.static_lds_size()],
            (Recipe::Divider, &[mask]) => {
                let passes = self.f.as_bits(mask)? as u16;
                self.e.builder().inst(machine::Op::Divider { passes }, &[], &[]);
                Words::new()
            }
            (Recipe::Group, &[mask, size, _]) => {
                let (kinds, size) =
                    (self.f.as_bits(mask)? as u16, self.f.as_bits(size)?.try_into().unwrap_or(u16::MAX));
                self.e.builder().inst(machine::Op::Group { kinds, size }, &[], &[]);
                Words::new()
            }
            (Recipe::Interleaving, _) => Words::new(),
            (Recipe::Boundary, _) => {
                self.e.builder().inst(machine::Op::Boundary, &[], &[]);
                Words::new()
            }
            (Recipe::Message(opcode), &[ref message @ .., data]) => self.message(opcode, message, data),
            (Recipe::Ballot, &[condition]) => {
                let mask = self.words(condition);
                self.ballot(&mask, size)
            }
            (Recipe::ComparisonBallot, &[a, b, condition]) => {
                self.comparison_ballot([a, b], condition, size)?
            }
            (Recipe::InverseBallot, &[lanes]) => self.in_sgprs(lanes)?,
            (Recipe::WaveSync(opcode), &[ref operand @ .., counter]) => {
                self.wave_sync(opcode, operand, counter)?
            }
            (Recipe::ScalarBufferLoad, _) => self.scalar_buffer_load(inst, size)?,
            (Recipe::Strict(opcodes), _) => self.strict(opcodes, args, false)?,
            (Recipe::StrictDifference, _) => self.strict(float::ADD, args, true)?,
            (Recipe::Cycles, []) => self.cycles(),
            (Recipe::RealTime, []) => self.real_time(),
            (Recipe::SaveStack, []) => smallvec![self.stack_top()],
            (Recipe::RestoreStack, &[top]) => {
                let top = self.word(top);
                self.write_register(STACK_POINTER, top);
                Words::new()
            }
            (Recipe::ReadFirstLane, &[x]) => self.in_sgprs(x)?,
            (Recipe::ReadLane, &[x, lane]) => {
                let lane = self.word(lane);
                self.each_word(x, |this, word| this.e.word(V_READLANE_B32, &[word.into(), lane.into()]))?
            }
            (Recipe::WriteLane, &[x, lane, old]) => {
                let (lane, mut old) = (self.word(lane), self.words(old).into_iter());
                self.each_word(x, |this, word| {
                    this.e.word(
                        V_WRITELANE_B32,
                        &[word.into(), lane.into(), old.next().unwrap_or(Word::Undef).into()],
                    )
                })?
            }
            (Recipe::DivisionFma, &[x, _, _, was_scaled]) => {
                let opcode =
                    [None, Some(V_DIV_FMAS_F32), Some(V_DIV_FMAS_F64)][float::column(self.f.ty(x))?]?;
                let mut srcs: SmallVec<[Src; 4]> = self.srcs(&args[..3]);
                srcs.push(self.words(was_scaled).into());
                self.e.op(opcode, &srcs)
            }
            (Recipe::Swizzle, &[x, pattern]) => {
                let (x, pattern) = (self.word(x), Modifiers::offset(self.f.as_bits(pattern)? as u16 as i32));
                self.e.op_with(DS_SWIZZLE_B32, pattern, &[x.into()])
            }
            _ => return None,
        })
    }

    /// The scaled dividend or divisor, and the mask of the lanes whose quotient is scaled with it.
    fn division_scale(&mut self, args: &[Value]) -> Option<Words> {
        let &[dividend, divisor, scales_dividend] = args else { return None };
        let opcode =
            [None, Some(V_DIV_SCALE_F32), Some(V_DIV_SCALE_F64)][float::column(self.f.ty(dividend))?]?;
        let scaled = if self.f.as_bits(scales_dividend)? == 0 { divisor } else { dividend };
        let srcs = [scaled, divisor, dividend].map(|operand| Src::from(self.words(operand)));
        Some(self.e.op(opcode, &srcs))
    }

    pub(super) fn each_word(
        &mut self,
        x: Value,
        mut change: impl FnMut(&mut Self, Word) -> Word,
    ) -> Option<Words> {
        let words = (self.f.ty(x) != Type::I1).then(|| self.words(x))?;
        Some(words.into_iter().map(|word| change(self, word)).collect())
    }

    fn in_sgprs(&mut self, x: Value) -> Option<Words> {
        self.each_word(x, |this, word| Word::Value(this.e.in_bank(word, Bank::Scalar)))
    }

    pub(super) fn direct(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        let (info, wave) = (opcode.info(), self.e.subtarget.wave);
        let fits = |(&arg, wanted): (&Value, &OperandInfo)| {
            let bits = match wanted.ty {
                OperandType::Imm16 => return true,
                ty if ty.is_16_bit() => 16,
                ty => 32 * u32::from(ty.dwords(wave).unwrap_or_default()),
            };
            // An `i32` may have bits to spare, as do the classes that a half is tested for.
            let ty = self.f.ty(arg);
            !ty.is_vector() && self.bits(ty) == bits || ty == Type::I32 && bits < 32
        };
        if !opcode.exists_on(self.e.subtarget.chip) || !args.iter().zip(info.srcs()).all(fits) {
            return None;
        }
        let srcs: SmallVec<[Src; 4]> = self.srcs(args);
        Some(self.e.op(opcode, &srcs))
    }
}

//! The intrinsics that are calls in MIR: `llvm.amdgcn.*`, and a few general ones.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::buffer::BufferAccess;
use super::float::{self, ByWidth};
use super::image::takes_sampler;
use super::inputs::GROUP_IDS;
use super::lanes::Permutation;
use super::product::Product;
use crate::amdgpu::calls::STACK_POINTER;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Modifiers, OperandType, Reg};
use crate::amdgpu::kernel::{BUFFER_RESOURCE, FLAT, LOCAL, PRIVATE};
use crate::amdgpu::machine::{self, Bank, Src, Word, Words};
use crate::amdgpu::object::Inputs;
use crate::lower::uniformity::Source;
use crate::mir::generic::IntCond;
use crate::mir::{Context, Fault, Function, Inst, Op, Scalar, Type, Value};

/// How an intrinsic is selected.
#[derive(Clone, Copy)]
enum Recipe {
    /// One instruction on the operands as they are.
    Direct(Opcode),
    /// The same, for a result that depends on the lane.
    PerLane(Opcode),
    /// The same, by the type of the first operand. A type without an instruction has that of another.
    Float(ByWidth),
    Input(Inputs),
    ItemId(u32),
    GroupId(u32),
    Barrier,
    HiddenArguments,
    IsIn(crate::mir::AddrSpace),
    Ballot,
    /// A ballot on a comparison, whose condition is the last operand.
    ComparisonBallot,
    InverseBallot,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    Swizzle,
    Permute(Permutation),
    Product(Product),
    BufferDescriptor,
    DivisionScale,
    DivisionFma,
    WaveSize,
    Boundary,
    Message(Opcode),
    Image,
    /// `operand, counter`
    WaveSync(Opcode),
    ScalarBufferLoad,
    /// As `Float`, in whatever rounding mode the code has set.
    Strict(ByWidth),
    StrictDifference,
    Cycles,
    RealTime,
    SaveStack,
    RestoreStack,
}

/// The recipe for a name without its type suffixes.
fn recipe(name: &str) -> Option<Recipe> {
    use Recipe::*;
    Some(match name {
        "workitem.id.x" => ItemId(0),
        "workitem.id.y" => ItemId(1),
        "workitem.id.z" => ItemId(2),
        "workgroup.id.x" => GroupId(0),
        "workgroup.id.y" => GroupId(1),
        "workgroup.id.z" => GroupId(2),
        "dispatch.ptr" => Input(Inputs::DISPATCH_PTR),
        "dispatch.id" => Input(Inputs::DISPATCH_ID),
        "queue.ptr" => Input(Inputs::QUEUE_PTR),
        "kernarg.segment.ptr" => Input(Inputs::KERNARG_PTR),
        "implicitarg.ptr" => HiddenArguments,
        "is.shared" => IsIn(LOCAL),
        "is.private" => IsIn(PRIVATE),
        "wavefrontsize" => WaveSize,

        "s.barrier" => Barrier,
        "s.barrier.signal" => Direct(S_BARRIER_SIGNAL),
        "s.barrier.wait" => Direct(S_BARRIER_WAIT),
        "ds.gws.init" => WaveSync(DS_GWS_INIT),
        "ds.gws.barrier" => WaveSync(DS_GWS_BARRIER),
        "s.wait.loadcnt" => Direct(S_WAIT_LOADCNT),
        "s.wait.storecnt" => Direct(S_WAIT_STORECNT),
        "s.wait.dscnt" => Direct(S_WAIT_DSCNT),
        "s.wait.kmcnt" => Direct(S_WAIT_KMCNT),
        "s.sleep" => Direct(S_SLEEP),
        "s.setprio" => Direct(S_SETPRIO),
        "s.sethalt" => Direct(S_SETHALT),
        "s.nop" => Direct(S_NOP),
        "s.waitcnt" => Direct(S_WAITCNT),
        "s.getreg" => Direct(S_GETREG_B32),
        "s.setreg" => Direct(S_SETREG_B32),
        "s.getpc" => Direct(S_GETPC_B64),
        "s.memtime" => Direct(S_MEMTIME),
        "s.memrealtime" => Direct(S_MEMREALTIME),
        "s.sendmsg.rtn.i32" => Direct(S_SENDMSG_RTN_B32),
        "s.sendmsg.rtn.i64" => Direct(S_SENDMSG_RTN_B64),
        "s.sendmsg" => Message(S_SENDMSG),
        "wave.barrier" | "sched.barrier" | "sched.group.barrier" | "iglp.opt" => Boundary,

        "ballot" => Ballot,
        "icmp" | "fcmp" => ComparisonBallot,
        "inverse.ballot" => InverseBallot,
        "readfirstlane" => ReadFirstLane,
        "readlane" => ReadLane,
        "writelane" => WriteLane,
        "mbcnt.lo" => PerLane(V_MBCNT_LO_U32_B32),
        "mbcnt.hi" => PerLane(V_MBCNT_HI_U32_B32),
        "ds.permute" => PerLane(DS_PERMUTE_B32),
        "ds.bpermute" => PerLane(DS_BPERMUTE_B32),
        "ds.swizzle" => Swizzle,
        "update.dpp" | "mov.dpp" => Permute(Permutation::Dpp),
        "mov.dpp8" => Permute(Permutation::Dpp8),
        "permlane16" => Permute(Permutation::WithinRows),
        "permlanex16" => Permute(Permutation::AcrossRows),
        "permlane64" => Permute(Permutation::Halves),

        "rcp" => Float(float::RCP),
        "rsq" => Float([V_RSQ_F16, V_RSQ_F32, V_RSQ_F64]),
        "sqrt" => Float([V_SQRT_F16, V_SQRT_F32, V_SQRT_F64]),
        "exp2" => Float([V_EXP_F16, V_EXP_F32, V_EXP_F32]),
        "log" => Float([V_LOG_F16, V_LOG_F32, V_LOG_F32]),
        "sin" => Float([V_SIN_F16, V_SIN_F32, V_SIN_F32]),
        "cos" => Float([V_COS_F16, V_COS_F32, V_COS_F32]),
        "fract" => Float([V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]),
        "fmed3" => Float([V_MED3_F16, V_MED3_F32, V_MED3_F32]),
        "ldexp" => Float([V_LDEXP_F32, V_LDEXP_F32, V_LDEXP_F64]),
        "div.fixup" => Float(float::DIV_FIXUP),
        "div.scale" => DivisionScale,
        "div.fmas" => DivisionFma,
        "frexp.mant" => Float(float::FREXP_MANT),
        "frexp.exp" => Float(float::FREXP_EXP),
        "class" => Float(float::CLASS),
        "trig.preop" => Direct(V_TRIG_PREOP_F64),
        "fmul.legacy" => Direct(V_MUL_DX9_ZERO_F32),
        "fma.legacy" => Direct(V_FMA_DX9_ZERO_F32),
        "cubeid" => Direct(V_CUBEID_F32),
        "cubema" => Direct(V_CUBEMA_F32),
        "cubesc" => Direct(V_CUBESC_F32),
        "cubetc" => Direct(V_CUBETC_F32),
        "cvt.pkrtz" => Direct(V_CVT_PK_RTZ_F16_F32),
        "cvt.pknorm.i16" => Direct(V_CVT_PK_NORM_I16_F32),
        "cvt.pknorm.u16" => Direct(V_CVT_PK_NORM_U16_F32),
        "cvt.pk.i16" => Direct(V_CVT_PK_I16_I32),
        "cvt.pk.u16" => Direct(V_CVT_PK_U16_U32),
        "cvt.pk.u8" => Direct(V_CVT_PK_U8_F32),

        "ubfe" => Direct(V_BFE_U32),
        "sbfe" => Direct(V_BFE_I32),
        "sffbh" => Direct(V_CLS_I32),
        "perm" => Direct(V_PERM_B32),
        "alignbyte" => Direct(V_ALIGNBYTE_B32),
        "lerp" => Direct(V_LERP_U8),
        "sad.u8" => Direct(V_SAD_U8),
        "sad.hi.u8" => Direct(V_SAD_HI_U8),
        "sad.u16" => Direct(V_SAD_U16),
        "msad.u8" => Direct(V_MSAD_U8),
        "qsad.pk.u16.u8" => Direct(V_QSAD_PK_U16_U8),
        "mqsad.pk.u16.u8" => Direct(V_MQSAD_PK_U16_U8),
        "mul.u24" => Direct(V_MUL_U32_U24),
        "mul.i24" => Direct(V_MUL_I32_I24),
        "mulhi.u24" => Direct(V_MUL_HI_U32_U24),
        "mulhi.i24" => Direct(V_MUL_HI_I32_I24),
        "image" => Image,
        "make.buffer.rsrc" => BufferDescriptor,
        "s.buffer.load" => ScalarBufferLoad,

        "llvm.experimental.constrained.fadd" => Strict(float::ADD),
        "llvm.experimental.constrained.fsub" => StrictDifference,
        "llvm.experimental.constrained.fmul" => Strict(float::MUL),
        "llvm.experimental.constrained.fma" => Strict(float::FMA),
        "llvm.readcyclecounter" => Cycles,
        "llvm.readsteadycounter" => RealTime,
        "llvm.stacksave" => SaveStack,
        "llvm.stackrestore" => RestoreStack,
        _ => Product(super::product::Product::named(name)?),
    })
}

/// The name of the intrinsic that `inst` calls, without any `llvm.amdgcn.` at its start.
pub(super) fn name<'a>(cx: &'a Context, f: &Function, inst: Inst) -> Option<&'a str> {
    let name = &cx.symbols[f.callee(inst)?].name;
    name.strip_prefix("llvm.amdgcn.").or_else(|| name.starts_with("llvm.").then_some(name))
}

/// The recipe of the longest known prefix of `name`, and the rest.
fn look_up(name: &str) -> Option<(Recipe, &str)> {
    let is_type = |word: &str| {
        word.contains(|char: char| char.is_ascii_digit()) || ["half", "float", "double"].contains(&word)
    };
    let mut end = name.len();
    loop {
        let rest = name[end..].trim_start_matches('.');
        match recipe(&name[..end]) {
            Some(Recipe::Image) => return Some((Recipe::Image, rest)),
            Some(recipe) => {
                return (rest.is_empty() || rest.split('.').all(is_type)).then_some((recipe, rest));
            }
            None => end = name[..end].rfind('.')?,
        }
    }
}

/// Whether the results of `inst` can differ between lanes.
pub(crate) fn divergence(cx: &Context, f: &Function, inst: Inst) -> Source {
    match f.op(inst) {
        Op::AtomicRmw(..) | Op::CmpXchg { .. } => Source::Divergent,
        Op::Load(_) if matches!(f.ty(f.args(inst)[0]), Type::Ptr(PRIVATE | FLAT)) => Source::Divergent,
        Op::Call(_) if name(cx, f, inst).and_then(BufferAccess::named).is_some_and(|it| !it.is_atomic()) => {
            Source::AsOperands
        }
        Op::Call(_) => match name(cx, f, inst).and_then(look_up).map(|(recipe, _)| recipe) {
            None
            | Some(
                Recipe::ItemId(_)
                | Recipe::PerLane(_)
                | Recipe::InverseBallot
                | Recipe::WriteLane
                | Recipe::Swizzle
                | Recipe::Permute(_),
            ) => Source::Divergent,
            Some(Recipe::Product(product)) if product.is_matrix() => Source::Divergent,
            Some(Recipe::Ballot | Recipe::ComparisonBallot | Recipe::ReadFirstLane | Recipe::ReadLane) => {
                Source::Uniform
            }
            Some(_) => Source::AsOperands,
        },
        _ => Source::AsOperands,
    }
}

/// Whether `inst` reads or writes the stack pointer by name.
pub(super) fn names_stack(cx: &Context, f: &Function, inst: Inst) -> bool {
    name(cx, f, inst).is_some_and(|name| name.starts_with("llvm.stack"))
}

/// The input of the kernel that `inst` reads. Any work-item id brings that in x with it.
pub(crate) fn input_read_by(cx: &Context, f: &Function, inst: Inst) -> Inputs {
    match name(cx, f, inst).and_then(look_up).map(|(recipe, _)| recipe) {
        Some(Recipe::Input(input)) => input,
        Some(Recipe::HiddenArguments) => Inputs::KERNARG_PTR,
        Some(Recipe::GroupId(axis)) => GROUP_IDS[axis as usize],
        Some(Recipe::ItemId(2)) => Inputs::ITEM_ID_Z,
        Some(Recipe::ItemId(_)) => Inputs::ITEM_ID_Y,
        _ => Inputs::empty(),
    }
}

pub(super) fn reads_item_y_or_z(cx: &Context, f: &Function, inst: Inst) -> bool {
    matches!(name(cx, f, inst).and_then(look_up), Some((Recipe::ItemId(1..), _)))
}

/// Which operands of `inst` are descriptors, scalar offsets or callees, which the whole wave must agree on.
pub(crate) fn uniform_operands(cx: &Context, f: &Function, inst: Inst) -> SmallVec<[usize; 2]> {
    if matches!(f.op(inst), Op::Call(_)) && f.callee(inst).is_none() {
        return smallvec![0];
    }
    let count = f.args(inst).len();
    let from_end: &[usize] = match name(cx, f, inst) {
        Some(name) if name.strip_prefix("image.").is_some_and(takes_sampler) => &[5, 4],
        Some(name) if name.starts_with("image.") || name.starts_with("s.buffer.load") => &[3],
        Some(name) if let Some(access) = BufferAccess::named(name) => access.uniform_operands(),
        _ => &[],
    };
    let operands = from_end.iter().filter_map(|&distance| count.checked_sub(distance));
    let is_dwords =
        |ty| matches!(ty, Type::Vector(Scalar::Int(32), _) | Type::I32 | Type::Ptr(BUFFER_RESOURCE));
    operands.filter(|&index| is_dwords(f.ty(f.args(inst)[index]))).collect()
}

impl Selector<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> Result<Words, Fault> {
        let (cx, f) = (self.cx, self.f);
        let args = &f.args(inst)[1..];
        let size = f.defs(inst).first().map_or(0, |&def| self.size(f.ty(def)));
        let words = match name(cx, f, inst).and_then(look_up) {
            Some((Recipe::Image, rest)) => self.image(inst, rest, args),
            // Narrower ones extend their result, and ignore fewer bits of the offset.
            Some((Recipe::ScalarBufferLoad, "i8" | "i16" | "f16" | "v2i8" | "v3i16" | "v3f16")) => None,
            Some((Recipe::DivisionScale, _)) => self.division_scale(args),
            Some((recipe, _)) => self.follow(recipe, args, size).filter(|words| words.len() == size),
            None => name(cx, f, inst)
                .and_then(BufferAccess::named)
                .and_then(|access| self.buffer(inst, access, args)),
        };
        let name = f.callee(inst).map_or("", |callee| &cx.symbols[callee].name);
        words.ok_or_else(|| Fault::unsupported(format_args!("this call to `@{name}`"), f.loc(inst)))
    }

    /// None if the operands are not those of the intrinsic. The result should have `size` words.
    fn follow(&mut self, recipe: Recipe, args: &[Value], size: usize) -> Option<Words> {
        Some(match (recipe, args) {
            (Recipe::Direct(opcode) | Recipe::PerLane(opcode), _) => self.direct(opcode, args)?,
            (Recipe::Float(opcodes), &[first, ..]) => {
                self.direct(opcodes[float::column(self.f.ty(first))?], args)?
            }
            (Recipe::Input(input), []) => self.input(input),
            (Recipe::ItemId(axis), []) => smallvec![self.item_id(axis)],
            (Recipe::GroupId(axis), []) => smallvec![self.group_id(axis)],
            (Recipe::Permute(permutation), _) => self.permute(permutation, args)?,
            (Recipe::Product(product), _) => self.product(product, args)?,
            (Recipe::BufferDescriptor, _) => self.buffer_descriptor(args.try_into().ok()?)?,
            (Recipe::Barrier, []) => self.barrier(),
            (Recipe::HiddenArguments, []) => self.hidden_arguments(),
            (Recipe::IsIn(space), &[pointer]) => {
                let (high, aperture) = (*self.words(pointer).get(1)?, self.aperture(space));
                self.compare_words(IntCond::Eq, &[high], &[aperture])
            }
            (Recipe::WaveSize, []) => smallvec![Word::Const(self.e.subtarget.wave.lanes())],
            (Recipe::Boundary, _) => {
                self.e.builder().inst(machine::Op::Boundary, &[], &[]);
                Words::new()
            }
            (Recipe::Message(opcode), &[message, data]) => {
                let (message, data) = (self.f.as_bits(message)? as u32, self.word(data));
                self.write_register(Reg::M0, data);
                self.e.op(opcode, &[message.into()])
            }
            (Recipe::Ballot, &[condition]) if self.f.ty(condition) == Type::I1 => {
                let mask = self.words(condition);
                self.ballot(&mask, size)
            }
            (Recipe::ComparisonBallot, &[a, b, condition]) => {
                self.comparison_ballot([a, b], condition, size)?
            }
            (Recipe::InverseBallot, &[lanes]) => self.in_sgprs(lanes)?,
            (Recipe::WaveSync(opcode), &[operand, counter]) => self.wave_sync(opcode, operand, counter)?,
            (Recipe::ScalarBufferLoad, _) => self.scalar_buffer_load(args.try_into().ok()?, size)?,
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
            (Recipe::WriteLane, &[x, lane, old]) if self.f.ty(x) == self.f.ty(old) => {
                let (lane, mut old) = (self.word(lane), self.words(old).into_iter());
                self.each_word(x, |this, word| {
                    this.e.word(
                        V_WRITELANE_B32,
                        &[word.into(), lane.into(), old.next().unwrap_or(Word::Undef).into()],
                    )
                })?
            }
            (Recipe::DivisionFma, &[x, _, _, was_scaled]) if self.f.ty(was_scaled) == Type::I1 => {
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

    fn each_word(&mut self, x: Value, mut change: impl FnMut(&mut Self, Word) -> Word) -> Option<Words> {
        let words = (self.f.ty(x) != Type::I1).then(|| self.words(x))?;
        Some(words.into_iter().map(|word| change(self, word)).collect())
    }

    fn in_sgprs(&mut self, x: Value) -> Option<Words> {
        self.each_word(x, |this, word| Word::Value(this.e.in_bank(word, Bank::Scalar)))
    }

    fn direct(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        let (info, wave) = (opcode.info(), self.e.subtarget.wave);
        let fits = |(&arg, wanted): (&Value, &crate::amdgpu::isa::OperandInfo)| {
            let ty = self.f.ty(arg);
            let is_immediate = wanted.ty != OperandType::Imm16 || self.f.as_bits(arg).is_some();
            let agrees = float::column(ty).is_none()
                || wanted.ty.is_float() && wanted.ty.is_16_bit() == (ty == Type::F16);
            is_immediate && agrees && wanted.ty.dwords(wave) == Some(self.size(ty) as u8)
        };
        if !opcode.exists_on(self.e.subtarget.chip)
            || args.len() != info.srcs().len()
            || !args.iter().zip(info.srcs()).all(fits)
        {
            return None;
        }
        let srcs: SmallVec<[Src; 4]> = self.srcs(args);
        Some(self.e.op(opcode, &srcs))
    }
}

//! Whole-wave mode: the operand of `llvm.amdgcn.strict.wwm` is computed in every lane, active or not.
//!
//! Its computation is selected once more, with all lanes on. An inactive lane of an ordinary register may hold
//! anybody's value, so that code has VGPRs of its own, which the allocator never gives away.
//!
//! ```text
//! %a = set.inactive %x, 0              $v4 = V_MOV_B32 %x
//! %b = update.dpp 0, %a, …       →     %active = S_OR_SAVEEXEC_B32 -1
//! %c = strict.wwm %b                   $v5 = V_CNDMASK_B32 0, $v4, %active
//!                                      …
//!                                      $exec_lo = S_MOV_B32 %active
//!                                      %c = V_MOV_B32 $v6
//! ```

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::Selector;
use super::intrinsic::{leaves_whole_wave, sets_inactive};
use crate::amdgpu::frame::{MOST_WHOLE_WAVE_VGPRS, whole_wave_vgprs};
use crate::amdgpu::isa::Opcode::V_CNDMASK_B32;
use crate::amdgpu::isa::{self, Reg};
use crate::amdgpu::machine::{self, Bank, Builder, MaskOp, Word, Words, mask_regs};
use crate::ids::IdSet;
use crate::mir::{Fault, Flags, FnAttrs, Function, Inst, Op, Position, Type, Users, Value};

const MOST_INSTRUCTIONS: usize = 1024;

impl Selector<'_> {
    pub(super) fn whole_wave(&mut self, exit: Inst) -> Result<Words, Fault> {
        let (f, wave, loc) = (self.f, self.e.subtarget.wave, self.f.loc(exit));
        let ([operand], slice) = (f.first_args(exit), self.slice(exit)?);
        let all = self.mask_of(true);
        let enter = self.e.sized(
            MaskOp::OR_SAVEEXEC.opcode(wave),
            Default::default(),
            [all.len() as u8, 0],
            &[all.into()],
            Flags::VOLATILE,
        );
        let active = self.e.results(enter);
        // Copies that were made under one mask do not serve under another.
        self.e.move_to(self.e.position());

        let results = || slice.iter().flat_map(|&inst| f.defs(inst));
        let ordinary: Vec<Words> = results().map(|&result| self.words[result].clone()).collect();
        for &inst in &slice {
            let words = match *f.args(inst) {
                [x] if leaves_whole_wave(f.op(inst)) => self.words(x),
                [x, other] if sets_inactive(f.op(inst)) && f.ty(x) != Type::I1 => {
                    let pairs = self.words(x).into_iter().zip(self.words(other));
                    pairs
                        .map(|(x, other)| {
                            self.e.word(V_CNDMASK_B32, &[other.into(), x.into(), (&active).into()])
                        })
                        .collect()
                }
                _ if sets_inactive(f.op(inst)) => return Err(self.unsupported(inst)),
                _ => self.select(inst)?,
            };
            self.define_results(inst, words);
        }
        let mut words = self.words(operand);
        results().zip(ordinary).for_each(|(&result, words)| self.words[result] = words);

        let mut region = Region::new(&mut self.e.f, enter, &words);
        let too_many =
            || Fault::limit("the number of VGPRs in whole-wave mode", MOST_WHOLE_WAVE_VGPRS.into(), loc);
        region.assign(self.e.subtarget.vgpr_alignment()).ok_or_else(too_many)?;
        let homes = region.homes;
        self.e.move_to(self.e.position());
        mask_regs(Reg::EXEC_LO, wave).zip(active).for_each(|(half, word)| self.write_register(half, word));
        for word in &mut words {
            if let Word::Value(value) = *word
                && let Some(&home) = homes.get(&value)
            {
                let home = self.e.f.physical(Reg::vgpr(home));
                *word =
                    Word::Value(self.e.builder().with(Flags::VOLATILE).value(copy(), Bank::Vector, &[home]));
            }
        }
        Ok(words)
    }

    /// The instructions that compute the operand of `exit` again, in order. Loads, phis and the like are not among
    /// them, so what those give is undefined in the inactive lanes.
    fn slice(&mut self, exit: Inst) -> Result<Vec<Inst>, Fault> {
        let f = self.f;
        let is_repeatable = |inst: Inst| match f.op(inst) {
            Op::Intrinsic(intrinsic) => {
                let behaviour = intrinsic.row().behaviour;
                behaviour.attrs.contains(FnAttrs::NO_READ | FnAttrs::NO_WRITE)
                    && !behaviour.is_assembly
                    && (f.block_of(inst) == f.block_of(exit)
                        || !behaviour.attrs.contains(FnAttrs::CONVERGENT))
            }
            Op::Phi
            | Op::Load(_)
            | Op::Call(_)
            | Op::Alloca { .. }
            | Op::AtomicRmw(..)
            | Op::CmpXchg { .. } => false,
            _ => true,
        };
        let whole_values = self.whole_values.get_or_insert_with(|| whole_values(f));
        let (mut slice, mut seen, mut path) = (Vec::new(), FxHashSet::default(), vec![(exit, 0)]);
        while let Some((inst, next)) = path.pop() {
            let Some(&arg) = f.args(inst).get(next) else {
                slice.extend((inst != exit).then_some(inst));
                continue;
            };
            path.push((inst, next + 1));
            match f.def_inst(arg) {
                Some(def) if is_repeatable(def) => path.extend(seen.insert(def).then_some((def, 0))),
                Some(def) if whole_values.contains(arg) => {
                    let what = "whole-wave mode across blocks, memory, calls or inline assembly";
                    return Err(Fault::unsupported(what, f.loc(def)));
                }
                _ => {}
            }
            if seen.len() > MOST_INSTRUCTIONS {
                let what = "the number of instructions in whole-wave mode";
                return Err(Fault::limit(what, MOST_INSTRUCTIONS as u64, f.loc(exit)));
            }
        }
        Ok(slice)
    }
}

/// The values that follow from one whose inactive lanes were set, up to the end of whole-wave mode.
fn whole_values(f: &Function) -> IdSet<Value> {
    let (users, mut values) = (Users::new(f), IdSet::new());
    let mut pending: Vec<Inst> = f.all_insts().filter(|&inst| sets_inactive(f.op(inst))).collect();
    while let Some(inst) = pending.pop() {
        for &def in f.defs(inst).iter().filter(|&&def| !leaves_whole_wave(f.op(inst)) && values.insert(def)) {
            pending.extend(users.of(def));
        }
    }
    values
}

fn copy() -> machine::Op {
    machine::Op::copy(Bank::Vector, Bank::Vector)
}

/// The machine code that runs in all lanes, and its VGPRs.
struct Region<'f> {
    f: &'f mut machine::Function,
    enter: Inst,
    insts: Vec<Inst>,
    /// None for a value that is read afterwards.
    last_readers: FxHashMap<Value, Option<Inst>>,
    homes: FxHashMap<Value, u16>,
    busy: FxHashSet<u16>,
}

impl<'f> Region<'f> {
    /// It reaches from `enter` to the end of the block. What `results` do not need is removed.
    fn new(f: &'f mut machine::Function, enter: Inst, results: &[Word]) -> Self {
        let values =
            results.iter().filter_map(|&word| if let Word::Value(value) = word { Some(value) } else { None });
        let mut last_readers: FxHashMap<_, _> = values.map(|value| (value, None)).collect();
        let (mut insts, mut needs_scc) = (Vec::new(), false);
        let all: Vec<Inst> = std::iter::successors(f.next_inst(enter), |&inst| f.next_inst(inst)).collect();
        for inst in all.into_iter().rev() {
            let flags = f.op(inst).flags();
            let gives_scc = flags.contains(isa::Flags::WRITES_SCC) && std::mem::take(&mut needs_scc);
            let is_read = f.defs(inst).iter().any(|def| last_readers.contains_key(def));
            if !(is_read || gives_scc || flags.contains(isa::Flags::SIDE_EFFECTS)) {
                f.remove_inst(inst);
                continue;
            }
            needs_scc |= flags.contains(isa::Flags::READS_SCC);
            f.args(inst).iter().for_each(|&arg| _ = last_readers.entry(arg).or_insert(Some(inst)));
            insts.push(inst);
        }
        insts.reverse();
        Self { f, enter, insts, last_readers, homes: FxHashMap::default(), busy: FxHashSet::default() }
    }

    /// Replaces each vector value with a register. None if there are too few.
    fn assign(&mut self, alignment: u16) -> Option<()> {
        let insts = std::mem::take(&mut self.insts);
        let own: FxHashSet<Value> = insts.iter().flat_map(|&inst| self.f.defs(inst)).copied().collect();
        for arg in insts.iter().flat_map(|&inst| self.f.args(inst)).copied().collect::<Vec<_>>() {
            if self.f.ty(arg) == Bank::Vector && !own.contains(&arg) && !self.homes.contains_key(&arg) {
                let home = self.take(1, 1)?.start;
                self.homes.insert(arg, home);
                if !self.f.is_undef(arg) {
                    self.copy_before(self.enter, home, arg);
                }
            }
        }
        insts.into_iter().try_for_each(|inst| self.assign_operands(inst, alignment))
    }

    fn assign_operands(&mut self, inst: Inst, alignment: u16) -> Option<()> {
        let (mut defs, mut args) = (self.f.defs(inst).to_vec(), self.f.args(inst).to_vec());
        let demands = self.f.demands(inst, false);
        let (mut freed, mut tied): (Vec<u16>, smallvec::SmallVec<[_; 2]>) = (Vec::new(), smallvec![None; 2]);
        for src in &demands.srcs {
            let values = &mut args[src.range()];
            let Some(homes) =
                values.iter().map(|value| self.homes.get(value).copied()).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let dying = values.iter().zip(&homes).filter(|(value, _)| self.last_readers[value] == Some(inst));
            freed.extend(dying.map(|(_, &home)| home));
            let stays = homes.len() == 1 && src.tie.is_none();
            let window = if stays { homes[0]..homes[0] + 1 } else { self.take(src.width, alignment)? };
            for ((value, from), to) in values.iter_mut().zip(homes).zip(window.clone()) {
                *value = self.f.physical(Reg::vgpr(to));
                if !stays {
                    let from = self.f.physical(Reg::vgpr(from));
                    self.copy_before(inst, to, from);
                }
            }
            match src.tie {
                Some(def) => tied[usize::from(def)] = Some(window),
                None => freed.extend(window.filter(|_| !stays)),
            }
        }
        for (def, tied) in demands.defs.iter().zip(tied) {
            if def.width > 0 && self.f.ty(defs[def.range().start]) == Bank::Vector {
                let window = tied.or_else(|| self.take(def.width, alignment))?;
                for (value, home) in defs[def.range()].iter_mut().zip(window) {
                    self.homes.insert(*value, home);
                    freed.extend((!self.last_readers.contains_key(value)).then_some(home));
                    *value = self.f.physical(Reg::vgpr(home));
                }
            }
        }
        freed.iter().for_each(|home| _ = self.busy.remove(home));
        self.f.set_operands(inst, &defs, &args);
        self.f.set_flags(inst, Flags::VOLATILE);
        Some(())
    }

    fn take(&mut self, width: u8, alignment: u16) -> Option<Range<u16>> {
        let (first, width) = (whole_wave_vgprs(&self.f.info).start, u16::from(width));
        let starts = (first..=first + MOST_WHOLE_WAVE_VGPRS.checked_sub(width)?)
            .step_by(width.min(alignment).max(1).into());
        let window = starts
            .map(|start| start..start + width)
            .find(|window| !window.clone().any(|it| self.busy.contains(&it)))?;
        self.busy.extend(window.clone());
        self.f.info.whole_wave_vgprs = self.f.info.whole_wave_vgprs.max(window.end - first);
        Some(window)
    }

    fn copy_before(&mut self, inst: Inst, to: u16, from: Value) {
        let (to, loc) = (self.f.physical(Reg::vgpr(to)), self.f.loc(inst));
        Builder::new(self.f, Position::Before(inst), loc).with(Flags::VOLATILE).inst(copy(), &[to], &[from]);
    }
}

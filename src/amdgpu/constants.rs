//! Builds the scalar operands that several instructions share only once, and outside their loops.
//!
//! Needs: SSA form. Guarantees: the same. Two kinds of operand gain:
//!
//! - A literal where the encoding has no room for one, as in the long ones of gfx9. It would be put into a
//!   temporary before each use.
//! - A buffer's descriptor. It gets four values of its own, or the allocator would gather them before each use.
//!
//! ```text
//!                                            %k = S_MOV_B32 0x7fff
//! %x = V_ADD3_U32 %a, %b, 0x7fff      →      %x = V_ADD3_U32 %a, %b, %k
//! %y = V_ADD3_U32 %c, %d, 0x7fff             %y = V_ADD3_U32 %c, %d, %k
//! ```

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::isa::{Banks, Features, Format, Modifiers, Opcode, Subtarget, is_inline_constant};
use super::machine::{Bank, Builder, Function, Native, Op};
use crate::mir::{Block, Inst, Position, Value};

/// The literals that one loop keeps in registers.
const MOST_HOISTED: usize = 16;

type Operand = SmallVec<[Value; 4]>;

pub(crate) fn run(f: &mut Function, subtarget: Subtarget) {
    let is_buffer_access = |inst| f.op(inst).opcode().is_some_and(|it| it.info().format == Format::Mubuf);
    if subtarget.has(Features::LONG_LITERALS) && !f.has_notable(is_buffer_access) {
        return;
    }
    let mut sharer = Sharer {
        preheaders: f.preheaders(),
        order: f.inst_table(),
        made: FxHashMap::default(),
        hoisted: SecondaryMap::new(),
    };
    for (inst, position) in f.list_insts().into_iter().zip(1..) {
        sharer.order[inst] = position;
        let Some(Native { opcode, mods, widths }) = f.op(inst).native() else { continue };
        let info = opcode.info();
        let is_long = matches!(info.format, Format::Vop3 | Format::Vop3p | Format::Vopc)
            || info.format.is_valu() && mods != Modifiers::default();
        let has_short_twin = opcode == Opcode::V_FMA_F32
            && mods == Modifiers::default()
            && Opcode::V_FMAAK_F32.exists_on(subtarget.chip)
            && f.args(inst).iter().filter(|&&arg| f.ty(arg) == Bank::Vector).count() == 2;
        let is_long = is_long && !has_short_twin && !subtarget.has(Features::LONG_LITERALS);
        if !is_long && info.format != Format::Mubuf {
            continue;
        }
        for (src, range) in info.srcs().iter().zip(widths.src_ranges()).filter(|it| !it.1.is_empty()) {
            let values = &f.args(inst)[range.clone()];
            if info.format == Format::Mubuf && values.len() == 4 && src.banks.contains(Banks::SGPR) {
                sharer.share_descriptor(f, inst, range);
            } else if is_long && src.banks.contains(Banks::SGPR) {
                let bits = f.constant_operand(values);
                if bits.is_some_and(|bits| !is_inline_constant(bits, src.ty)) {
                    sharer.share_literal(f, inst, range);
                }
            }
        }
    }
    if !sharer.made.is_empty() {
        super::dce::run(f);
    }
}

struct Sharer {
    preheaders: SecondaryMap<Block, Option<Block>>,
    order: SecondaryMap<Inst, u32>,
    /// The copies of each operand, by the block that has them.
    made: FxHashMap<(Operand, Block), Operand>,
    hoisted: SecondaryMap<Block, usize>,
}

impl Sharer {
    fn share_literal(&mut self, f: &mut Function, inst: Inst, range: Range<usize>) {
        let literal = Operand::from_slice(&f.args(inst)[range.clone()]);
        let has_room = |&block: &Block| {
            self.hoisted[block] < MOST_HOISTED || self.made.contains_key(&(literal.clone(), block))
        };
        let (block, position) = match self.preheaders[f.block_of(inst)].filter(has_room) {
            Some(preheader) => (preheader, f.before_terminators(preheader)),
            None => (f.block_of(inst), Position::Before(inst)),
        };
        let is_hoisted = block != f.block_of(inst) && !self.made.contains_key(&(literal.clone(), block));
        self.hoisted[block] += usize::from(is_hoisted);
        self.use_copy(f, (inst, range), (literal, block), position, None);
    }

    /// The copies follow the last of its words that is no constant.
    fn share_descriptor(&mut self, f: &mut Function, inst: Inst, range: Range<usize>) {
        let words: Operand =
            f.args(inst)[range.clone()].iter().map(|&it| f.moved_constant(it).unwrap_or(it)).collect();
        let has_constant = words.iter().any(|&word| f.as_bits(word).is_some());
        let last = words.iter().filter_map(|&word| f.def_inst(word)).max_by_key(|&def| self.order[def]);
        let is_plain = |word: &Value| f.as_reg(*word).is_none() && !f.is_undef(*word);
        if let Some(last) = last.filter(|&last| matches!(f.op(last), Op::Native(_)))
            && has_constant
            && words.iter().all(is_plain)
        {
            let own = Some(f.result(last)).filter(|_| f.defs(last).len() == 1);
            self.use_copy(f, (inst, range), (words, f.block_of(last)), f.after(last), own);
        }
    }

    /// `own` is a word that was made for this operand, and needs no copy.
    fn use_copy(
        &mut self,
        f: &mut Function,
        (inst, range): (Inst, Range<usize>),
        key: (Operand, Block),
        position: Position,
        own: Option<Value>,
    ) {
        let loc = f.loc(inst);
        let copy = self.made.entry(key).or_insert_with_key(|(words, _)| {
            let op = Op::copy(Bank::Scalar, Bank::Scalar);
            let copy = |&word: &Value| match own {
                Some(own) if own == word => word,
                _ => Builder::new(f, position, loc).value(op, Bank::Scalar, &[word]),
            };
            words.iter().map(copy).collect()
        });
        f.args_mut(inst)[range].copy_from_slice(copy);
    }
}

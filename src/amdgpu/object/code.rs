//! Encodes one kernel, and relaxes its branches.
//!
//! Needs: legal instructions. SCC is dead at every branch target, and one SGPR pair is dead at every branch.
//!
//! A branch reaches 128 KiB either way. One that must go further becomes a jump:
//!
//! ```text
//! s_cbranch_execz far      s_cbranch_execnz 5
//!                          s_getpc_b64 s[8:9]
//!                          s_add_u32 s8, s8, far - .
//!                          s_addc_u32 s9, s9, 0
//!                          s_setpc_b64 s[8:9]
//! ```
//!
//! Every branch starts long, and those that then reach are shortened. That only brings labels closer,
//! so the result is right after any number of rounds, and a fixed number keeps the time linear.

use super::{Address, LineRow, ObjectError, Symbol};
use crate::amdgpu::isa::{DepCtr, Features, Generation, Half, Instruction, Opcode, Operand, Reg, Subtarget};

/// Numbered densely within a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Label(Label),
    Instruction(Instruction),
    /// `s_branch` or one of the `s_cbranch_*`.
    Branch(Opcode, Label),
    /// Puts an address into the SGPR pair that starts at the register. Clobbers SCC.
    Address(Reg, Address),
}

impl Item {
    /// Whether it is a conditional branch that does not look at the exec mask.
    pub(crate) fn is_uniform_branch(&self) -> bool {
        use Opcode::*;
        matches!(self, Self::Branch(S_CBRANCH_SCC0 | S_CBRANCH_SCC1 | S_CBRANCH_VCCZ | S_CBRANCH_VCCNZ, _))
    }
}

/// What the bytes at an offset mean, where they do not say so themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    Label(Label),
    Branch(Label),
    /// An `s_add_u32` whose literal is the distance to the label from so many bytes before its own start.
    JumpDistance(Label, u8),
    /// An `s_add_u32` or `s_addc_u32`, whose literal is half the distance from itself to the address.
    Low(Address),
    High(Address),
    /// No text assembles to these bytes.
    Verbatim,
}

/// A kernel's machine code.
#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) subtarget: Subtarget,
    pub(super) bytes: Vec<u8>,
    /// In ascending order of offset.
    pub(super) marks: Vec<(usize, Mark)>,
    /// The same. Each row holds until the next.
    pub(crate) lines: Vec<(usize, LineRow)>,
    /// The SGPR pair of long jumps, if there are any.
    jump_pair: Option<Reg>,
    item_offsets: Vec<usize>,
}

/// An item other than an instruction, and its place among the bytes of those.
struct Gap<'i> {
    at: usize,
    index: usize,
    item: &'i Item,
    size: usize,
}

const BRANCH_SIZE: usize = 4;
const SHORTENING_ROUNDS: usize = 4;

impl Code {
    /// `spare_pair` is the first of two SGPRs that long jumps may overwrite.
    pub(crate) fn new(items: &[Item], spare_pair: Reg, subtarget: Subtarget) -> Result<Self, ObjectError> {
        let (mut plain, mut gaps) =
            (Vec::with_capacity(8 * items.len() + 16), Vec::with_capacity(items.len() / 4));
        let (jump_size, address_size) = sizes(subtarget);
        let (mut item_offsets, mut first_half) = (Vec::with_capacity(items.len()), None);
        for (index, item) in items.iter().enumerate() {
            item_offsets.push(plain.len());
            let size = match item {
                Item::Instruction(instruction) => {
                    let half = || Half::of(instruction).expect("only what can be a half is paired");
                    match first_half.take() {
                        None if instruction.leads_pair => first_half = Some(half()),
                        None => instruction.encode(subtarget, &mut plain),
                        Some(first) => first.encode_with(half(), &mut plain),
                    }
                    continue;
                }
                Item::Label(_) => 0,
                Item::Branch(Opcode::S_BRANCH, _) => jump_size,
                Item::Branch(..) => BRANCH_SIZE + jump_size,
                Item::Address(..) => address_size,
            };
            gaps.push(Gap { at: plain.len(), index, item, size });
        }
        for _ in 0..SHORTENING_ROUNDS {
            if !shorten(&mut gaps)? {
                break;
            }
        }

        let labels = Labels::place(&gaps);
        let size = plain.len() + gaps.iter().map(|gap| gap.size).sum::<usize>();
        make_room_for(&gaps, &mut item_offsets);
        let (bytes, marks) = (Vec::with_capacity(size), Vec::with_capacity(gaps.len()));
        let code = Self { item_offsets, ..Self::of_bytes(bytes, marks, subtarget) };
        let mut writer = Writer { code };
        let mut copied = 0;
        for gap in gaps {
            writer.code.bytes.extend_from_slice(&plain[copied..gap.at]);
            copied = gap.at;
            match *gap.item {
                Item::Label(label) => writer.mark(Mark::Label(label)),
                Item::Branch(opcode, label) if gap.size == BRANCH_SIZE => {
                    writer.branch(opcode, label, &labels)?
                }
                Item::Branch(opcode, label) => writer.jump(opcode, label, &labels, spare_pair)?,
                Item::Address(pair, address) => writer.address(pair, address),
                Item::Instruction(_) => unreachable!("instructions leave no gap"),
            }
        }
        writer.code.bytes.extend_from_slice(&plain[copied..]);
        Ok(writer.code)
    }

    pub(crate) fn of_bytes(bytes: Vec<u8>, marks: Vec<(usize, Mark)>, subtarget: Subtarget) -> Self {
        Self { subtarget, bytes, marks, lines: Vec::new(), jump_pair: None, item_offsets: Vec::new() }
    }

    pub(crate) fn symbols_mut(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.marks.iter_mut().filter_map(|(_, mark)| match mark {
            Mark::Low(address) | Mark::High(address) => Some(&mut address.symbol),
            _ => None,
        })
    }

    /// In bytes, by the item's index.
    pub(crate) fn offset_of_item(&self, index: usize) -> usize {
        self.item_offsets[index]
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn sgprs_for_jumps(&self) -> u16 {
        self.jump_pair.and_then(Reg::sgpr_index).map_or(0, |first| first + 2)
    }
}

/// The bytes of an unconditional jump and of an address.
fn sizes(subtarget: Subtarget) -> (usize, usize) {
    let (wait, extension) =
        (4 * usize::from(subtarget.has_sgpr_write_hazard()), usize::from(pc_needs_sign(subtarget)));
    let address = 20 + wait + extension * (4 + wait);
    (address + wait, address)
}

/// Whether `s_getpc_b64` gives only the low 48 bits.
fn pc_needs_sign(subtarget: Subtarget) -> bool {
    subtarget.chip.generation == Generation::Gfx12
}

/// Each label's offset.
struct Labels(Vec<Option<usize>>);

impl Labels {
    fn place(gaps: &[Gap]) -> Self {
        let number =
            |gap: &Gap| if let Item::Label(Label(index)) = *gap.item { Some(index as usize) } else { None };
        let (mut offsets, mut inserted) =
            (vec![None; gaps.iter().filter_map(number).max().map_or(0, |last| last + 1)], 0);
        for gap in gaps {
            if let Some(index) = number(gap) {
                offsets[index] = Some(gap.at + inserted);
            }
            inserted += gap.size;
        }
        Self(offsets)
    }

    /// In bytes.
    fn distance(&self, from: usize, Label(index): Label) -> Result<i64, ObjectError> {
        let to = self.0.get(index as usize).copied().flatten().ok_or(ObjectError::UndefinedLabel(index))?;
        Ok(to as i64 - from as i64)
    }
}

fn make_room_for(gaps: &[Gap], item_offsets: &mut [usize]) {
    let (mut gaps, mut inserted) = (gaps.iter().peekable(), 0);
    for (index, offset) in item_offsets.iter_mut().enumerate() {
        *offset += inserted;
        inserted += gaps.next_if(|gap| gap.index == index).map_or(0, |gap| gap.size);
    }
}

/// Shortens the branches that reach, and says whether there were any.
fn shorten(gaps: &mut [Gap]) -> Result<bool, ObjectError> {
    let labels = Labels::place(gaps);
    let (mut inserted, mut changed) = (0, false);
    for gap in gaps {
        let (start, size) = (gap.at + inserted, gap.size);
        inserted += size;
        if let Item::Branch(_, label) = *gap.item
            && size != BRANCH_SIZE
        {
            // Once it is short, a forward branch no longer has to cross the rest of its own jump.
            let is_forward = labels.distance(start, label)? > 0;
            let distance = labels.distance(start + if is_forward { size } else { BRANCH_SIZE }, label)?;
            if i16::try_from(distance / 4).is_ok() {
                (gap.size, changed) = (BRANCH_SIZE, true);
            }
        }
    }
    Ok(changed)
}

struct Writer {
    code: Code,
}

impl Writer {
    fn mark(&mut self, mark: Mark) {
        self.code.marks.push((self.code.size(), mark));
    }

    fn emit(&mut self, opcode: Opcode, defs: &[Operand], srcs: &[Operand]) {
        Instruction::new(opcode, defs, srcs).encode(self.code.subtarget, &mut self.code.bytes);
    }

    /// Emits `opcode reg, reg, literal`, with a literal even if the value has an inline form.
    fn add_literal(&mut self, opcode: Opcode, reg: Reg, literal: u32) {
        const NOT_INLINE: Operand = Operand::Imm(0x1000);
        self.emit(opcode, &[reg.into()], &[reg.into(), NOT_INLINE]);
        self.code.bytes.truncate(self.code.size() - 4);
        self.code.bytes.extend(literal.to_le_bytes());
    }

    /// Lets the next instruction read the SGPR that the last one wrote. On gfx11, an earlier write of a VALU
    /// to it may still be under way.
    fn settle(&mut self) {
        let mut counters = DepCtr::SALU_SGPRS.0;
        if self.code.subtarget.has(Features::MASK_WRITE_HAZARD) {
            counters &= DepCtr::VALU_SGPRS.0;
        }
        if self.code.subtarget.has_sgpr_write_hazard() {
            self.emit(Opcode::S_WAITCNT_DEPCTR, &[], &[Operand::Imm(counters.into())]);
        }
    }

    /// Puts an address into `pair`, and returns how many bytes before the next instruction it lies.
    fn get_pc(&mut self, pair: Reg) -> u8 {
        self.emit(Opcode::S_GETPC_B64, &[Operand::tuple(pair, 2)], &[]);
        let (pc, high) = (self.code.size(), [pair.offset(1).into()]);
        self.settle();
        if pc_needs_sign(self.code.subtarget) {
            self.emit(Opcode::S_SEXT_I32_I16, &high, &high);
            self.settle();
        }
        (self.code.size() - pc) as u8
    }

    fn branch(&mut self, opcode: Opcode, label: Label, labels: &Labels) -> Result<(), ObjectError> {
        let dwords = labels.distance(self.code.size() + BRANCH_SIZE, label)? / 4;
        self.mark(Mark::Branch(label));
        self.emit(opcode, &[], &[Operand::Imm(dwords.cast_unsigned())]);
        Ok(())
    }

    fn jump(&mut self, opcode: Opcode, label: Label, labels: &Labels, pair: Reg) -> Result<(), ObjectError> {
        use Opcode::*;
        if let Some(opposite) = opcode.opposite_branch() {
            self.emit(opposite, &[], &[Operand::Imm(sizes(self.code.subtarget).0 as u64 / 4)]);
        }
        self.code.jump_pair = Some(pair);
        let (both, high) = (Operand::tuple(pair, 2), pair.offset(1).into());
        let since = self.get_pc(pair);
        let distance = labels.distance(self.code.size() - usize::from(since), label)?;
        self.mark(Mark::JumpDistance(label, since));
        self.add_literal(S_ADD_U32, pair, distance as u32);
        self.emit(S_ADDC_U32, &[high], &[high, Operand::Imm((distance >> 32).cast_unsigned())]);
        self.settle();
        self.emit(S_SETPC_B64, &[], &[both]);
        Ok(())
    }

    fn address(&mut self, pair: Reg, address: Address) {
        let since = i64::from(self.get_pc(pair));
        // A relocation counts from its own literal.
        let from_literal =
            |bytes: i64| Address { offset: address.offset.wrapping_add(since + bytes), ..address };
        self.mark(Mark::Low(from_literal(4)));
        self.add_literal(Opcode::S_ADD_U32, pair, 0);
        self.mark(Mark::High(from_literal(12)));
        self.add_literal(Opcode::S_ADDC_U32, pair.offset(1), 0);
    }
}

//! Both ends of a call. Signatures are dwords by now, and the allocator puts each in its register.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::integer::Alu;
use crate::amdgpu::calls::{self, ARGUMENT_REGISTERS, FORWARDED, RETURN_ADDRESS, STACK_POINTER};
use crate::amdgpu::isa::Opcode::{self, SCRATCH_LOAD_B32, SCRATCH_STORE_B32};
use crate::amdgpu::isa::{Features, Modifiers, Reg};
use crate::amdgpu::machine::{Bank, Op, Src, Word, Words};
use crate::amdgpu::object::Inputs;
use crate::mir::{Block, Flags, Inst, Value};

impl Selector<'_> {
    /// Takes the parameters of a function that is no kernel.
    pub(super) fn receive_arguments(&mut self) {
        let params = self.f.params();
        self.e.f.info.frame_bytes = 4 * params.len().saturating_sub(ARGUMENT_REGISTERS) as u32;
        for (index, &param) in params.iter().enumerate() {
            self.words[param] = match index.checked_sub(ARGUMENT_REGISTERS) {
                _ if !self.is_used(param) => continue,
                None => smallvec![self.arriving(Reg::vgpr(index as u16))],
                Some(slot) => self.access_stack(SCRATCH_LOAD_B32, self.e.f.info.frame_base(), slot, &[]),
            };
        }
    }

    fn access_stack(&mut self, opcode: Opcode, base: Option<Reg>, slot: usize, data: &[Word]) -> Words {
        let offset = 4 * slot as u32;
        let near =
            if opcode.info().offsets(self.e.subtarget).contains(&(offset as i32)) { offset } else { 0 };
        let base = self.stack_address(base, offset - near);
        let data = data.iter().map(|&word| word.into());
        let srcs: SmallVec<[Src; 3]> =
            [Src::default()].into_iter().chain(data).chain([base.into()]).collect();
        let widths = [opcode.info().defs().len() as u8, 0];
        let inst = self.e.sized(opcode, Modifiers::offset(near as i32), widths, &srcs, Flags::empty());
        self.e.results(inst)
    }

    /// So many bytes above the pointer in `base`, or above the start of private memory.
    pub(super) fn stack_address(&mut self, base: Option<Reg>, offset: u32) -> Word {
        let base = match base {
            None => Word::ZERO,
            Some(STACK_POINTER) if self.e.f.info.grows_stack => self.stack_top(),
            Some(base) => Word::Value(self.e.f.physical(base)),
        };
        let address = self.alu(Alu::Add, base, offset);
        self.e.detached(address)
    }

    pub(super) fn call_function(&mut self, inst: Inst) -> Words {
        let (callee, args) = self.f.args(inst).split_first().expect("a call names its callee");
        let (in_registers, on_stack) = args.split_at(args.len().min(ARGUMENT_REGISTERS));
        for (slot, &arg) in on_stack.iter().enumerate() {
            let data = self.words(arg);
            self.access_stack(SCRATCH_STORE_B32, Some(STACK_POINTER), slot, &data);
        }
        let mut words = self.words(*callee);
        let needed = self.needs.inputs(self.f.callee(inst));
        words.extend(self.forwarded_inputs(needed));
        words.extend(in_registers.iter().map(|&arg| self.word(arg)));
        if self.needs.lds.takes_row(self.f.callee(inst)) {
            words.extend((in_registers.len()..ARGUMENT_REGISTERS).map(|_| Word::Undef));
            words.push(self.environment.lds_row);
        }

        let op = Op::Call(self.f.callee(inst));
        let operands = self.in_fixed_registers(op, &words);
        let count = self.f.defs(inst).first().map_or(0, |&def| self.size(self.f.ty(def)));
        let results: SmallVec<[Value; 4]> = (0..count).map(|_| self.e.f.new_value(Bank::Vector)).collect();
        let call = self.e.builder().inst(op, &results, &operands);
        // Copies of constants are cheaper to make again than to keep across the call.
        self.e.move_to(self.e.position());
        self.e.results(call)
    }

    /// What goes in `s4` to `s14` and in `v31`.
    fn forwarded_inputs(&mut self, needed: Inputs) -> Words {
        let mut words = Words::new();
        for (input, dwords) in FORWARDED {
            let is_everywhere = dwords == 1 && self.e.subtarget.has(Features::GROUP_IDS_IN_TTMPS);
            self.e.f.info.inputs |= needed & input;
            words.extend(match input {
                _ if !needed.contains(input) || is_everywhere => smallvec![Word::Undef; dwords.into()],
                Inputs::KERNARG_PTR => self.hidden_arguments(),
                _ => self.input(input),
            });
        }
        words.push(match needed & (Inputs::ITEM_ID_Y | Inputs::ITEM_ID_Z) {
            ids if ids.is_empty() => Word::Undef,
            ids if self.has_packed_ids() => {
                self.e.f.info.inputs |= ids;
                self.input(Inputs::empty())[0]
            }
            _ => (0..3).fold(Word::ZERO, |packed, axis| {
                let id = self.item_id(axis);
                let field = self.alu(Alu::Shl, id, 10 * axis);
                self.alu(Alu::Or, packed, field)
            }),
        });
        words
    }

    fn in_fixed_registers(&mut self, op: Op, words: &[Word]) -> Vec<Value> {
        let place = |(index, &word): (usize, &Word)| {
            let bank = Bank::of(op.fixed_source(index).expect("calls and returns fix all their operands"));
            if word == Word::Undef { self.e.f.undef(bank) } else { self.e.in_bank(word, bank) }
        };
        words.iter().enumerate().map(place).collect()
    }

    pub(super) fn leave_function(&mut self, block: Block) {
        if !self.e.f.info.is_callee {
            self.e.builder().inst(Op::EndProgram, &[], &[]);
            return;
        }
        let mut words: Words = (0..2).map(|half| self.arriving(RETURN_ADDRESS.offset(half))).collect();
        let ret = self.f.last_inst(block).expect("a block has a terminator");
        words.extend(
            self.f.args(ret).iter().flat_map(|&result| self.words(result)).take(calls::RESULT_REGISTERS),
        );
        let operands = self.in_fixed_registers(Op::Return, &words);
        self.e.builder().inst(Op::Return, &[], &operands);
    }
}

//! Atomic operations: any on a lane's own memory, and on shared words those whose order does not matter.

use super::addresses::Address;
use super::memory::{FIRST_ROW, effect};
use super::values::name_last_line;
use super::{Generator, Variety};
use crate::program::{Expression, LANES, ROWS, Statement};
use crate::types::{Float, I32, Type};

impl Generator {
    fn scope(&mut self) -> &'static str {
        self.pick(&["", "syncscope(\"AGENT\")", "syncscope(\"workgroup\")"])
    }

    pub(super) fn shared_atomic(&mut self, word: Expression) -> Statement {
        const UPDATES: [&str; 7] = ["add", "sub", "or", "xor", "umax", "max", "min"];
        let (op, scope) = (self.rng.usize(..UPDATES.len()), self.scope());
        let text = format!(
            "%.at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 {}
             %.old = atomicrmw {} ptr addrspace(1) %.at, i32 $0 {scope} monotonic",
            FIRST_ROW + ROWS * LANES + op,
            UPDATES[op]
        );
        effect(text, [word])
    }

    /// The old value and the new one go to the first variable.
    pub(super) fn own_atomic(&mut self, position: Expression, variety: Variety) -> Statement {
        let bits = self.pick(&[8, 16, 32, 32, 64, 64]);
        let (ty, scope, order) = (Type::Int(bits), self.scope(), self.word("monotonic acquire seq_cst"));
        let Address { code, operand, align, .. } = self.address("at", "$0", bits as usize / 8);
        let update = match self.rng.u32(..8) {
            0 => format!("load atomic {ty}, {operand} {scope} {order}, align {align}"),
            1 => format!(
                "%.seen = load {ty}, {operand}, align 1
                 %.odd = and {ty} $1, 1
                 %.guess = xor {ty} %.seen, %.odd
                 %.pair = cmpxchg {operand}, {ty} %.guess, {ty} $1 {scope} {order} monotonic
                 %.value = extractvalue {{{ty}, i1}} %.pair, 0
                 %.done = extractvalue {{{ty}, i1}} %.pair, 1
                 select i1 %.done, {ty} $1, {ty} %.value"
            ),
            // On whole numbers, since chips differ on NaNs and denormals.
            2 if bits >= 32 => {
                let float = Type::Float(if bits == 32 { Float::Single } else { Float::Double });
                format!(
                    "%.start = sitofp i32 $0 to {float}
                     store {float} %.start, {operand}
                     %.by = sitofp {ty} $1 to {float}
                     %.float = atomicrmw {} {operand}, {float} %.by {scope} {order}
                     bitcast {float} %.float to {ty}",
                    self.word("fadd fadd fsub fmin fmax")
                )
            }
            _ => {
                let op = self.word(
                    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat",
                );
                format!("atomicrmw {op} {operand}, {ty} $1 {scope} {order}")
            }
        };
        let resize = match bits {
            ..32 => "zext",
            32 => "bitcast",
            _ => "trunc",
        };
        let text = format!(
            "{code}
             {}%.new = load {ty}, {operand}, align {align}
             %.spread = mul {ty} %.new, 3
             %.both = add {ty} %.spread, %.old
             {resize} {ty} %.both to i32",
            name_last_line(&update, "%.old")
        );
        Statement::Assign(0, Expression::code(&I32, text, [position, self.expression(&ty, variety, 1)]))
    }
}

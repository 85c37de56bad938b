//! Short chains of related integer operations with matching constants, which is what a combiner looks
//! for, and with flags that only just hold, or only just fail.

use super::chain::{Chain, Value, breaches};
use super::exact::Op::{self, *};
use super::exact::mask;
use super::values::name_last_line;
use super::{Generator, Variety};
use crate::program::Expression;
use crate::types::Type;

/// Operations that combine with one another.
const FAMILIES: [&[Op]; 7] = [
    &[Add, Sub],
    &[Add, Sub, Or, Xor, And],
    &[Shl, Shl, LShr, AShr],
    &[Shl, LShr, And, Or],
    &[Add, Mul, Shl],
    &[Mul, Mul, UDiv, SDiv, URem, SRem],
    &[UMin, UMax, SMin, SMax],
];

impl Generator {
    /// A chain on any operands.
    pub(super) fn pattern(&mut self, ty: &Type, bits: u32, variety: Variety, depth: u32) -> Expression {
        let mut chain = Chain::new(ty, "link", false, self.rng.fork());
        let width = self.chain_width(bits);
        let [_, start] = ["$1", "$0"].map(|name| chain.operand(name, width));
        let end = self.steps(&mut chain, start, 2..6);
        let (end, from) = (chain.resize(&end, bits, self.rng.bool()), chain.ty(width));
        let operands = [depth, 0].map(|depth| self.expression(&from, variety, depth));
        Expression::code(ty, chain.finish(&end), operands)
    }

    /// A known chain. Any poison in it is in the end either not chosen, or frozen.
    pub(super) fn flagged_pattern(&mut self, ty: &Type, bits: u32, variety: Variety) -> Expression {
        let mut chain = Chain::new(ty, "link", true, self.rng.fork());
        let width = self.chain_width(bits);
        let mut end = self.source(&mut chain, width, variety);
        if self.one_in(3) {
            let other = self.source(&mut chain, width, variety);
            end = self.pick(&[end, other]);
        }
        end = self.steps(&mut chain, end, 0..4);
        chain.is_reckless = self.one_in(3);
        end = self.steps(&mut chain, end, 1..3);
        chain.is_reckless = false;

        if end.poison != 0 && self.rng.bool() {
            let frozen = chain.freeze(&end);
            end = self.zero_if_consistent(&mut chain, &frozen);
        } else if end.poison != 0 {
            end = self.steps(&mut chain, end, 0..2);
            let mut is_poison = chain.hidden(end.poison, 64);
            if variety == Variety::Divergent {
                let lane = chain.lane_number(64);
                is_poison = chain.binary(LShr, &is_poison, &lane);
            }
            let (is_poison, other) = (chain.resize(&is_poison, 1, false), self.edge(&chain, end.bits));
            end = chain.select(&is_poison, &other, &end);
        }
        let end = chain.resize(&end, bits, self.rng.bool());
        Expression::code(ty, chain.finish(&end), [])
    }

    /// Lines that compute `%.<label>`, of the same type as `name`, in a way that shows what a compiler
    /// believes of that value's bits.
    pub(super) fn probe(&mut self, ty: &Type, bits: u32, name: &str, label: &'static str) -> String {
        let mut chain = Chain::new(ty, label, false, self.rng.fork());
        let x = chain.operand(name, bits);
        let end = match self.rng.u32(..4) {
            0 => {
                let amount = chain.constant((bits - 1).into(), bits);
                chain.binary(self.pick(&[LShr, AShr]), &x, &amount)
            }
            1 => {
                let limit = self.edge(&chain, bits);
                chain.compare(self.word("eq slt sgt ult ugt"), &x, &limit)
            }
            _ => self.steps(&mut chain, x, 1..3),
        };
        let end = chain.resize(&end, bits, self.rng.bool());
        name_last_line(&chain.finish(&end), &format!("%.{label}"))
    }

    /// A frozen value may be anything, but it is one thing: a probe must say the same of it as of a
    /// copy that the compiler knows nothing about.
    fn zero_if_consistent(&mut self, chain: &mut Chain, frozen: &Value) -> Value {
        let zero = chain.hidden(0, frozen.bits);
        let copy = chain.binary(Xor, frozen, &zero);
        let probe = self.probe(&chain.ty(frozen.bits), frozen.bits, "$0", "probe");
        let [direct, through_copy] = [frozen, &copy].map(|x| {
            let name = format!("{}.probe", x.name);
            chain.text += &probe.replace("%.probe", &name).replace("$0", &x.name);
            chain.operand(&name, frozen.bits)
        });
        chain.binary(Xor, &direct, &through_copy)
    }

    fn chain_width(&mut self, bits: u32) -> u32 {
        if bits > 2 && !self.one_in(3) { bits } else { self.pick(&[8, 16, 32, 32, 64, 64]) }
    }

    fn edge(&mut self, chain: &Chain, bits: u32) -> Value {
        chain.constant(self.int_number(bits) as u64, bits)
    }

    /// A value near an edge, of which the compiler may know the upper bits.
    fn source(&mut self, chain: &mut Chain, bits: u32, variety: Variety) -> Value {
        let number = if self.one_in(4) { u64::MAX } else { self.int_number(bits) as u64 };
        let mut x = chain.hidden(number, bits);
        if variety == Variety::Divergent && self.rng.bool() {
            let (lane, few) = (chain.lane_number(bits), chain.constant(self.pick(&[1, 3, 7]), bits));
            let step = chain.binary(And, &lane, &few);
            x = chain.binary(self.pick(&[Add, Sub, Xor]), &x, &step);
        }
        if self.rng.bool() {
            let any = self.rng.u32(1..bits);
            let low = mask(self.pick(&[bits - 1, bits - 1, bits / 2, any]));
            let (op, operand) = self.pick(&[(And, low), (And, low), (Or, !low)]);
            let operand = chain.constant(operand, bits);
            x = chain.binary(op, &x, &operand);
        }
        x
    }

    fn steps(&mut self, chain: &mut Chain, mut x: Value, count: std::ops::Range<u32>) -> Value {
        for _ in 0..self.rng.u32(count) {
            x = match self.rng.u32(..12) {
                0 | 1 => {
                    let earlier = self.pick(&chain.values).bits;
                    let bits = self.pick(&[8, 16, 32, 64, earlier, earlier]);
                    chain.resize(&x, bits, self.rng.bool())
                }
                2 | 3 => self.choice(chain, &x),
                4 => {
                    let other = if self.rng.bool() { x.clone() } else { self.earlier(chain, &x) };
                    let [left, right] = [&x, &other].map(|operand| self.link(chain, operand));
                    chain.binary(self.pick(&[Or, Or, Xor, And, Add, Sub]), &left, &right)
                }
                _ => self.link(chain, &x),
            };
        }
        x
    }

    /// A value of the chain that is as wide as `like`.
    fn earlier(&mut self, chain: &Chain, like: &Value) -> Value {
        let fitting: Vec<&Value> = chain.values.iter().filter(|value| value.bits == like.bits).collect();
        self.rng.choice(fitting).unwrap_or(like).clone()
    }

    /// One binary operation, likely of a family with the one before.
    fn link(&mut self, chain: &mut Chain, x: &Value) -> Value {
        let last = chain.last.clone().filter(|_| !self.one_in(3));
        let is_related = |family: &&[Op]| last.as_ref().is_none_or(|(op, _)| family.contains(op));
        let family = self.pick(&FAMILIES.into_iter().filter(is_related).collect::<Vec<_>>());
        let op = self.pick(family);
        loop {
            let y = match (self.rng.u32(..8), &last) {
                (0..=3, _) if chain.is_known && !op.flags().is_empty() => self.at_limit(chain, op, x),
                (0..=5, Some((_, before))) => self.related(chain, before, x.bits),
                (6, _) => self.earlier(chain, x),
                _ if op.is_shift() => chain.constant(self.rng.u64(..u64::from(x.bits)), x.bits),
                _ => self.edge(chain, x.bits),
            };
            if self.one_in(6) && chain.accepts(op, x) {
                return chain.binary(op, &y, x);
            }
            if chain.accepts(op, &y) {
                return chain.binary(op, x, &y);
            }
        }
    }

    /// The same operand again, or a constant that stands for the same thing in another operation.
    fn related(&mut self, chain: &Chain, before: &Value, bits: u32) -> Value {
        if !before.is_constant() && before.bits == bits {
            return before.clone();
        }
        let (c, width) = (before.lanes[0], u64::from(bits));
        let power = 1 << (c % width);
        let choices = [
            c,
            c,
            c,
            !c,
            c.wrapping_neg(),
            c.wrapping_add(1),
            c.wrapping_sub(1),
            width.wrapping_sub(c),
            power,
            power - 1,
            !(power - 1),
            mask(bits) >> (c % width),
            c.trailing_zeros().into(),
            c.count_ones().into(),
        ];
        chain.constant(self.pick(&choices), bits)
    }

    /// The last constant with which a flag of `op` holds, or in a reckless chain the one after.
    fn at_limit(&mut self, chain: &Chain, op: Op, x: &Value) -> Value {
        let (flag, bits, beyond) = (self.pick(op.flags()), x.bits, u64::from(chain.is_reckless));
        if op == Or {
            let used = x.lanes.iter().fold(0, |used, lane| used | lane);
            let shared = if chain.is_reckless { used & used.wrapping_neg() } else { 0 };
            return chain.constant(!used | shared, bits);
        }
        if op.is_division() {
            let holds = |&c: &u64| {
                let divisor = chain.constant(c, bits);
                chain.accepts(op, &divisor) && breaches(op, flag, x, &divisor) == 0
            };
            return chain.constant((1..100).rev().find(holds).unwrap_or(1) + beyond, bits);
        }
        let is_downwards = !op.is_shift() && self.one_in(3);
        let constant =
            |size: u64| chain.constant(if is_downwards { size.wrapping_neg() } else { size }, bits);
        let (mut holds, mut fails) = (0, if op.is_shift() { bits.into() } else { 1 << (bits - 1) });
        while holds + 1 < fails {
            let middle = u64::midpoint(holds, fails);
            if breaches(op, flag, x, &constant(middle)) == 0 { holds = middle } else { fails = middle }
        }
        constant(holds + beyond)
    }

    /// A comparison that is close, and a choice between values that it has to do with.
    fn choice(&mut self, chain: &mut Chain, x: &Value) -> Value {
        let y = match (self.rng.u32(..4), chain.last.clone()) {
            (0, _) => self.earlier(chain, x),
            (1, Some((_, before))) => self.related(chain, &before, x.bits),
            (2, _) if chain.is_known => {
                let near = self.pick(&x.lanes).wrapping_add_signed(self.rng.i64(-1..=1));
                chain.constant(near, x.bits)
            }
            _ => self.edge(chain, x.bits),
        };
        let condition = chain.compare(self.word("eq ne ult ule ugt uge slt sle sgt sge"), x, &y);
        if self.one_in(5) {
            return chain.resize(&condition, x.bits, self.rng.bool());
        }
        let [a, b] = [0, 1].map(|_| match self.rng.u32(..6) {
            0 | 1 => x.clone(),
            2 => y.clone(),
            3 => self.earlier(chain, x),
            _ => self.edge(chain, x.bits),
        });
        chain.select(&condition, &a, &b)
    }
}

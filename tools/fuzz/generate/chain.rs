//! Writes a chain of integer operations, and computes along with it what each lane will get.
//!
//! A chain that starts from the kernel's arguments and input is *known*: the generator can tell which
//! flags hold, though the compiler cannot. A chain that starts from any other value gets no flags.

use super::exact::{self, Flag, Op, keyword, mask, signed};
use super::twinned::division;
use crate::program::{INPUT, LANES, SCALARS};
use crate::types::{I1, Type};

/// One bit for each lane.
pub(super) type LaneSet = u64;

/// An integer, or a vector whose elements are all the same in a known chain.
#[derive(Clone)]
pub(super) struct Value {
    pub(super) name: String,
    pub(super) bits: u32,
    pub(super) lanes: [u64; LANES],
    pub(super) poison: LaneSet,
}

impl Value {
    pub(super) fn is_constant(&self) -> bool {
        !self.name.starts_with(['%', '$'])
    }
}

pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> LaneSet {
    (0..LANES).filter(|&lane| test(lane)).map(|lane| 1 << lane).sum()
}

/// The lanes in which `flag` would make the result of `op` poison.
pub(super) fn breaches(op: Op, flag: Flag, a: &Value, b: &Value) -> LaneSet {
    lanes_where(|lane| !op.keeps(flag, a.lanes[lane], b.lanes[lane], a.bits))
}

pub(super) struct Chain {
    pub(super) text: String,
    pub(super) is_known: bool,
    /// Whether flags are set even where they do not hold.
    pub(super) is_reckless: bool,
    /// What the chain has computed, in order.
    pub(super) values: Vec<Value>,
    /// The last binary operation, and its second operand.
    pub(super) last: Option<(Op, Value)>,
    /// A scalar or a vector, whose element does not matter.
    shape: Type,
    /// Makes the names of this chain differ from those of others in the same code.
    label: &'static str,
    rng: fastrand::Rng,
}

impl Chain {
    pub(super) fn new(shape: &Type, label: &'static str, is_known: bool, rng: fastrand::Rng) -> Self {
        let (text, values, shape) = (String::new(), Vec::new(), shape.clone());
        Self { text, is_known, is_reckless: false, values, last: None, shape, label, rng }
    }

    pub(super) fn ty(&self, bits: u32) -> Type {
        self.shape.with_lane(Type::Int(bits))
    }

    pub(super) fn constant(&self, number: u64, bits: u32) -> Value {
        let name = self.ty(bits).splat(signed(number, bits));
        Value { name, bits, lanes: [number & mask(bits); LANES], poison: 0 }
    }

    /// Takes in a value of which nothing is known.
    pub(super) fn operand(&mut self, name: &str, bits: u32) -> Value {
        let value = Value { name: name.to_owned(), ..self.constant(0, bits) };
        self.values.push(value.clone());
        value
    }

    /// Appends code, whose inner names start with `%..`, and returns the name of its result.
    fn line(&mut self, instruction: &str) -> String {
        let name = format!("%.{}{}", self.label, self.text.lines().count());
        self.text += &super::values::name_last_line(&instruction.replace("%..", &format!("{name}.")), &name);
        name
    }

    fn define(
        &mut self,
        instruction: &str,
        bits: u32,
        poison: LaneSet,
        lane: impl Fn(usize) -> u64,
    ) -> Value {
        let lanes = std::array::from_fn(|at| lane(at) & mask(bits));
        let value = Value { name: self.line(instruction), bits, lanes, poison };
        if bits > 1 {
            self.values.push(value.clone());
        }
        value
    }

    /// Most of the flags that are allowed, and the lanes that they make poison.
    fn flags(&mut self, candidates: &[(String, LaneSet)]) -> (String, LaneSet) {
        let (mut text, mut poison) = (String::new(), 0);
        for (flag, breaches) in candidates.iter().filter(|_| self.is_known) {
            if (*breaches == 0 || self.is_reckless) && self.rng.u32(..5) > 0 {
                text += &format!(" {flag}");
                poison |= breaches;
            }
        }
        (text, poison)
    }

    /// A scalar of `from` bits, in the chain's shape and in `bits` bits.
    fn spread(&mut self, mut name: String, from: u32, bits: u32) -> String {
        if from != bits {
            name = self
                .line(&format!("{} i{from} {name} to i{bits}", if from < bits { "zext" } else { "trunc" }));
        }
        let (ty, Some(lanes)) = (self.ty(bits), self.shape.lanes()) else { return name };
        let first = self.line(&format!("insertelement {ty} poison, i{bits} {name}, i32 0"));
        self.line(&format!("shufflevector {ty} {first}, {ty} poison, <{lanes} x i32> zeroinitializer"))
    }

    /// `number`, made from an argument or from the input so that the compiler knows none of its bits.
    pub(super) fn hidden(&mut self, number: u64, bits: u32) -> Value {
        let width = if bits > 32 { 64 } else { 32 };
        let (source, actual) = match (self.rng.bool(), width) {
            (true, 32) => ("%a".to_owned(), SCALARS.0.into()),
            (true, _) => ("%b".to_owned(), SCALARS.1),
            (false, _) => {
                let (words, at) = (INPUT.as_chunks().0, self.rng.usize(..64));
                let address =
                    self.line(&format!("getelementptr inbounds i64, ptr addrspace(1) %in, i32 {at}"));
                (
                    self.line(&format!("load i{width}, ptr addrspace(1) {address}")),
                    u64::from_le_bytes(words[at]),
                )
            }
        };
        let (source, key) = (self.spread(source, width, bits), self.constant(number ^ actual, bits));
        self.define(&format!("xor {} {source}, {}", self.ty(bits), key.name), bits, 0, |_| number)
    }

    pub(super) fn lane_number(&mut self, bits: u32) -> Value {
        let name = self.spread("%lane".to_owned(), 32, bits);
        Value { name, bits, lanes: std::array::from_fn(|lane| lane as u64 & mask(bits)), poison: 0 }
    }

    /// Whether `b` is certain to be a defined second operand of `op`.
    pub(super) fn accepts(&self, op: Op, b: &Value) -> bool {
        let is_certain = b.is_constant() || self.is_known && b.poison == 0;
        !op.is_shift() && !op.is_division()
            || is_certain && b.lanes.iter().all(|&lane| op.accepts(lane, b.bits))
    }

    pub(super) fn binary(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let candidates: Vec<_> =
            op.flags().iter().map(|&flag| (keyword(flag), breaches(op, flag, a, b))).collect();
        let (flags, poison) = self.flags(&candidates);
        let (ty, name, x, y) = (self.ty(a.bits), keyword(op), &a.name, &b.name);
        let instruction = if op.is_intrinsic() {
            format!("call {ty} @llvm.{name}.{}({ty} {x}, {ty} {y})", ty.suffix())
        } else if op.is_division() {
            division(&format!("{name}{flags}"), &ty, x, y, "%..")
        } else {
            format!("{name}{flags} {ty} {x}, {y}")
        };
        self.last = Some((op, b.clone()));
        let result = |lane: usize| op.apply(a.lanes[lane], b.lanes[lane], a.bits);
        self.define(&instruction, a.bits, poison | a.poison | b.poison, result)
    }

    pub(super) fn resize(&mut self, x: &Value, bits: u32, is_signed: bool) -> Value {
        let (unsigned, extended) = (|lane: usize| x.lanes[lane], |lane: usize| signed(x.lanes[lane], x.bits));
        let (op, candidates) = match x.bits.cmp(&bits) {
            std::cmp::Ordering::Equal => return x.clone(),
            std::cmp::Ordering::Less if is_signed => ("sext", vec![]),
            std::cmp::Ordering::Less => {
                ("zext", vec![("nneg".to_owned(), lanes_where(|lane| extended(lane) < 0))])
            }
            std::cmp::Ordering::Greater => {
                let wraps = lanes_where(|lane| unsigned(lane) > mask(bits));
                let overflows = lanes_where(|lane| signed(unsigned(lane), bits) != extended(lane));
                ("trunc", vec![("nuw".to_owned(), wraps), ("nsw".to_owned(), overflows)])
            }
        };
        let (flags, poison) = self.flags(&candidates);
        let instruction = format!("{op}{flags} {} {} to {}", self.ty(x.bits), x.name, self.ty(bits));
        let result = |lane| if is_signed { extended(lane).cast_unsigned() } else { unsigned(lane) };
        self.define(&instruction, bits, poison | x.poison, result)
    }

    pub(super) fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        let differ = lanes_where(|lane| signed(a.lanes[lane] ^ b.lanes[lane], a.bits) < 0);
        let (flags, poison) = self.flags(&[("samesign".to_owned(), differ)]);
        let instruction = format!("icmp{flags} {predicate} {} {}, {}", self.ty(a.bits), a.name, b.name);
        let result = |lane: usize| exact::compare(predicate, a.lanes[lane], b.lanes[lane], a.bits).into();
        self.define(&instruction, 1, poison | a.poison | b.poison, result)
    }

    pub(super) fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        let (ty, takes_a) = (self.ty(a.bits), lanes_where(|lane| condition.lanes[lane] == 1));
        let instruction =
            format!("select {} {}, {ty} {}, {ty} {}", ty.with_lane(I1), condition.name, a.name, b.name);
        let poison = condition.poison | a.poison & takes_a | b.poison & !takes_a;
        self.define(
            &instruction,
            a.bits,
            poison,
            |lane| if takes_a >> lane & 1 == 1 { a } else { b }.lanes[lane],
        )
    }

    /// The lanes that were poison get any value, so the result's are not to be trusted.
    pub(super) fn freeze(&mut self, x: &Value) -> Value {
        self.define(&format!("freeze {} {}", self.ty(x.bits), x.name), x.bits, 0, |lane| x.lanes[lane])
    }

    /// The chain as code that gives `result`.
    pub(super) fn finish(self, result: &Value) -> String {
        let (start, last) = self.text.trim_end().rsplit_once('\n').unwrap_or(("", self.text.trim_end()));
        match last.strip_prefix(&format!("{} = ", result.name)) {
            Some(instruction) => format!("{start}\n{instruction}").trim_start().to_owned(),
            None => format!("{0}bitcast {1} {2} to {1}", self.text, self.ty(result.bits), result.name),
        }
    }
}

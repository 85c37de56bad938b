//! Loads, stores, atomics and memory intrinsics. A lane touches only its own memory, except in
//! atomic updates whose order does not matter.

use super::values::{bitcast_line, name_last_line};
use super::{Generator, Variety, floats};
use crate::program::{ARENA_BYTES, Code, Expression, INPUT_BYTES, LANES, ROWS, Statement};
use crate::types::{I32, Type};

const FIRST_ROW: usize = LANES * ARENA_BYTES / 4;

/// An address in the first half of the input.
pub(super) fn input_address(word: Expression) -> Expression {
    let mask = INPUT_BYTES / 8 - 1;
    let text =
        format!("%.word = and i32 $0, {mask}\ngetelementptr inbounds i32, ptr addrspace(1) %in, i32 %.word");
    Expression::code(&Type::Ptr, text, [word])
}

/// Mixes a word into this lane's place in a row of the output.
pub(super) fn report(row: usize, word: Expression) -> Statement {
    let start = FIRST_ROW + row % ROWS * LANES;
    let text = format!(
        "%.word = add nuw nsw i32 %lane, {start}
         %.at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %.word
         %.old = load i32, ptr addrspace(1) %.at
         %.spread = mul i32 %.old, 5
         %.new = add i32 %.spread, $0
         store i32 %.new, ptr addrspace(1) %.at"
    );
    effect(text, [word])
}

fn effect<const N: usize>(text: String, operands: [Expression; N]) -> Statement {
    Statement::Effect(Code { text, operands: operands.into() })
}

/// LLVM leaves stray bits in such lanes when it loads them for the host.
fn has_odd_lanes(ty: &Type) -> bool {
    ty.lanes().is_some() && ty.lane().bits().is_some_and(|bits| bits > 1 && bits % 8 != 0)
}

/// The size of a type all of whose bits memory holds, if it fits half an arena.
fn plain_size(ty: &Type) -> Option<usize> {
    let bits = ty.bits().filter(|bits| bits % 8 == 0 && !has_odd_lanes(ty))?;
    Some(bits as usize / 8).filter(|&size| size <= ARENA_BYTES / 2)
}

/// Code that names an address, and what it is.
struct Address {
    code: String,
    /// With its type.
    operand: String,
    space: &'static str,
    align: usize,
}

impl Generator {
    /// A number or a vector of them, from a word of the input.
    pub(super) fn input(&mut self, ty: &Type, word: Expression) -> Expression {
        let bits = ty.bits().expect("a number");
        let (stored, int) = (Type::Int(bits.next_multiple_of(8)), Type::Int(bits));
        let address = format!(
            "%.word = and i32 $0, {}\n%.at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %.word",
            INPUT_BYTES / 8 - 1
        );
        let load = if stored == int && !has_odd_lanes(ty) {
            format!("%.value = load {ty}, ptr addrspace(1) %.at, align 4")
        } else {
            let cut = if stored == int { "bitcast" } else { "trunc" };
            format!(
                "%.bytes = load {stored}, ptr addrspace(1) %.at, align 4\n%.bits = {cut} {stored} %.bytes to {int}\n{}",
                bitcast_line("%.value", &int, "%.bits", ty)
            )
        };
        Expression::code(ty, format!("{address}\n{load}\n{}", floats::settled(ty, "%.value", "in")), [word])
    }

    /// An address in the first half of one of the lane's arenas, at an offset that may come from `operand`.
    fn arena(&mut self, label: &str, operand: &str, align: usize, arenas: &[usize]) -> Address {
        const ARENAS: [(&str, &str); 3] = [("%global", "1"), ("%local", "3"), ("%private", "PRIVATE")];
        let (base, mut space) = ARENAS[self.pick(arenas)];
        let mut code = String::new();
        let mut base = base.to_owned();
        if self.one_in(6) {
            let (other, other_space) = ARENAS[self.pick(arenas)];
            code = format!(
                "%.{label}.one = addrspacecast ptr addrspace({space}) {base} to ptr addrspace(FLAT)
                 %.{label}.other = addrspacecast ptr addrspace({other_space}) {other} to ptr addrspace(FLAT)
                 %.{label}.odd = trunc i32 {operand} to i1
                 %.{label}.base = select i1 %.{label}.odd, ptr addrspace(FLAT) %.{label}.one, ptr addrspace(FLAT) %.{label}.other\n"
            );
            (base, space) = (format!("%.{label}.base"), "FLAT");
        }
        let offset = if self.rng.bool() { operand.to_owned() } else { self.rng.u32(..256).to_string() };
        code += &format!(
            "%.{label}.offset = and i32 {offset}, {}
             %.{label} = getelementptr inbounds i8, ptr addrspace({space}) {base}, i32 %.{label}.offset",
            (ARENA_BYTES / 2 - 1) & !(align - 1)
        );
        Address { code, operand: format!("ptr addrspace({space}) %.{label}"), space, align }
    }

    fn any_arena(&mut self, label: &str, operand: &str) -> Address {
        let align = 1 << self.rng.u32(0..5);
        self.arena(label, operand, align, &[0, 1, 2, 2])
    }

    /// The address of an element of a private array.
    fn element(&mut self, array: usize) -> String {
        let (ty, length) = self.arrays[array].clone();
        let index = if self.rng.bool() { "$0".to_owned() } else { self.rng.u32(..length).to_string() };
        format!(
            "%.index = and i32 {index}, {}\n%.at = getelementptr inbounds {ty}, ptr addrspace(PRIVATE) %array{array}., i32 %.index",
            length - 1
        )
    }

    pub(super) fn load(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let position = self.expression(&I32, variety, depth);
        let array = self.arrays.iter().position(|(element, _)| element == ty);
        let text = match (self.rng.u32(..4), array) {
            (0, _) if *ty == I32 => {
                let text = "%.null = icmp eq ptr addrspace(1) $0, null
                    %.at = select i1 %.null, ptr addrspace(1) %in, ptr addrspace(1) $0
                    load i32, ptr addrspace(1) %.at";
                return Some(Expression::code(
                    ty,
                    text.to_owned(),
                    [self.expression(&Type::Ptr, variety, depth)],
                ));
            }
            (1 | 2, Some(array)) if variety == Variety::Divergent => {
                format!("{}\nload {ty}, ptr addrspace(PRIVATE) %.at", self.element(array))
            }
            (1.., _) if variety == Variety::Divergent && plain_size(ty).is_some() => {
                let Address { code, operand, align, .. } = self.any_arena("at", "$0");
                format!(
                    "{code}\n%.value = load {ty}, {operand}, align {align}\n{}",
                    floats::settled(ty, "%.value", "in")
                )
            }
            _ => return ty.bits().map(|_| self.input(ty, position)),
        };
        Some(Expression::code(ty, text, [position]))
    }

    pub(super) fn effect(&mut self) -> Statement {
        let varieties = [0; 3].map(|_| self.variety());
        let [first, second, third] = varieties.map(|variety| self.expression(&I32, variety, 1));
        let ty = self.palette_type();
        match self.rng.u32(..10) {
            0..=2 => {
                let array = self.rng.usize(..self.arrays.len());
                let ty = self.arrays[array].0.clone();
                let text = format!("{}\nstore {ty} $1, ptr addrspace(PRIVATE) %.at", self.element(array));
                effect(text, [first, self.expression(&ty, varieties[1], 1)])
            }
            3..=5 if plain_size(&ty).is_some() => {
                let Address { code, operand, align, .. } = self.any_arena("at", "$0");
                let value = name_last_line(&floats::settled(&ty, "$1", "out"), "%.value");
                let volatile = if self.one_in(8) { "volatile " } else { "" };
                effect(
                    format!("{code}\n{value}store {volatile}{ty} %.value, {operand}, align {align}"),
                    [first, self.expression(&ty, varieties[1], 1)],
                )
            }
            6 => effect(self.transfer(), [first, second, third]),
            7 => self.own_atomic(first, varieties[1]),
            8 => {
                const UPDATES: [&str; 6] = ["add", "or", "xor", "umax", "max", "min"];
                let (op, scope) = (self.rng.usize(..UPDATES.len()), self.scope());
                let text = format!(
                    "%.at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 {}
                     %.old = atomicrmw {} ptr addrspace(1) %.at, i32 $0 {scope} monotonic",
                    FIRST_ROW + ROWS * LANES + op,
                    UPDATES[op]
                );
                effect(text, [first])
            }
            _ => report(self.rng.usize(..ROWS), first),
        }
    }

    fn scope(&mut self) -> &'static str {
        self.pick(&["", "syncscope(\"AGENT\")", "syncscope(\"workgroup\")"])
    }

    fn transfer(&mut self) -> String {
        let (to, from) = (self.any_arena("to", "$0"), self.any_arena("from", "$1"));
        let length = if self.rng.bool() { "$2".to_owned() } else { self.rng.u32(..64).to_string() };
        let start = format!("{}\n%.length = and i32 {length}, {}", to.code, ARENA_BYTES / 2 - 1);
        let aligned =
            |address: &Address| address.operand.replace(" %", &format!(" align {} %", address.align));
        let (destination, space) = (aligned(&to), to.space);
        match self.rng.u32(..3) {
            0 => format!(
                "{start}\n%.byte = trunc i32 $1 to i8\ncall void @llvm.memset.p{space}.i32({destination}, i8 %.byte, i32 %.length, i1 false)"
            ),
            1 => format!(
                "{start}\ncall void @llvm.memcpy.p{space}.p1.i32({destination}, ptr addrspace(1) align 16 %in, i32 %.length, i1 false)"
            ),
            _ => format!(
                "{start}\n{}\ncall void @llvm.memmove.p{space}.p{}.i32({destination}, {}, i32 %.length, i1 false)",
                from.code,
                from.space,
                aligned(&from)
            ),
        }
    }

    /// An atomic operation on the lane's own memory, whose old value goes to the first variable.
    fn own_atomic(&mut self, position: Expression, variety: Variety) -> Statement {
        let bits = self.pick(&[8, 16, 32, 32, 32, 64]);
        let (ty, scope, order) = (Type::Int(bits), self.scope(), self.word("monotonic acquire seq_cst"));
        let Address { code, operand, .. } = self.arena("at", "$0", bits as usize / 8, &[0, 1]);
        let update = match self.rng.u32(..6) {
            0 => format!("%.old = load atomic {ty}, {operand} {scope} {order}, align {}", bits / 8),
            1 => format!(
                "%.seen = load {ty}, {operand}, align 1
                 %.odd = and {ty} $1, 1
                 %.guess = xor {ty} %.seen, %.odd
                 %.pair = cmpxchg {operand}, {ty} %.guess, {ty} $1 {scope} {order} monotonic
                 %.value = extractvalue {{{ty}, i1}} %.pair, 0
                 %.done = extractvalue {{{ty}, i1}} %.pair, 1
                 %.old = select i1 %.done, {ty} $1, {ty} %.value"
            ),
            _ => {
                let op = self.word(
                    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat",
                );
                format!("%.old = atomicrmw {op} {operand}, {ty} $1 {scope} {order}")
            }
        };
        let resize = match bits {
            ..32 => "zext",
            32 => "bitcast",
            _ => "trunc",
        };
        let text = format!("{code}\n{update}\n{resize} {ty} %.old to i32");
        Statement::Assign(0, Expression::code(&I32, text, [position, self.expression(&ty, variety, 1)]))
    }
}

//! Loads, stores and memory intrinsics. A lane writes only its own memory.

use super::addresses::Address;
use super::twinned::bitcast_line;
use super::values::name_last_line;
use super::{Generator, Variety, floats};
use crate::program::{ARENA_BYTES, Code, Expression, INPUT_BYTES, LANES, ROWS, Statement};
use crate::types::{I32, Type};

pub(super) const FIRST_ROW: usize = LANES * ARENA_BYTES / 4;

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

pub(super) fn effect<const N: usize>(text: String, operands: [Expression; N]) -> Statement {
    Statement::Effect(Code { text, operands: operands.into() })
}

/// LLVM leaves stray bits in such lanes when it loads them for the host.
pub(super) fn has_odd_lanes(ty: &Type) -> bool {
    ty.lanes().is_some() && ty.lane().bits().is_some_and(|bits| bits > 1 && bits % 8 != 0)
}

/// The size of a type all of whose bits memory holds, if it fits half an arena.
pub(super) fn plain_size(ty: &Type) -> Option<usize> {
    let bits = ty.bits().filter(|bits| bits % 8 == 0 && !has_odd_lanes(ty))?;
    Some(bits as usize / 8).filter(|&size| size <= ARENA_BYTES / 2)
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
                "%.bytes = load {stored}, ptr addrspace(1) %.at, align 4
                 %.bits = {cut} {stored} %.bytes to {int}
                 {}",
                bitcast_line("%.value", &int, "%.bits", ty)
            )
        };
        Expression::code(ty, format!("{address}\n{load}\n{}", floats::settled(ty, "%.value", "in")), [word])
    }

    /// An address to read `ARENA_BYTES / 2` from, at an offset that may come from `$0`.
    fn readable(&mut self, variety: Variety, align: usize) -> Option<Address> {
        if variety == Variety::Divergent && self.access.reads() && !(self.is_in_kernel && self.one_in(4)) {
            return Some(self.address("at", "$0", align));
        }
        let code = format!(
            "%.at.offset = and i32 $0, {}
             %.at = getelementptr inbounds i8, ptr addrspace(1) %in, i32 %.at.offset",
            INPUT_BYTES / 2 - align
        );
        self.is_in_kernel.then(|| Address {
            code,
            operand: "ptr addrspace(1) %.at".to_owned(),
            space: "1",
            align,
        })
    }

    /// The address of an element of a private array.
    fn element(&mut self, array: usize) -> String {
        let (ty, length) = self.arrays[array].clone();
        let index = if self.rng.bool() { "$0".to_owned() } else { self.rng.u32(..length).to_string() };
        format!(
            "%.index = and i32 {index}, {}
             %.at = getelementptr inbounds {ty}, ptr addrspace(PRIVATE) %array{array}., i32 %.index",
            length - 1
        )
    }

    pub(super) fn load(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let position = self.expression(&I32, variety, depth);
        let array = self.arrays.iter().position(|(element, _)| element == ty);
        let align = 1 << self.rng.u32(0..5);
        let text = match (self.rng.u32(..8), array) {
            (0, _) if *ty == I32 && self.is_in_kernel => {
                let text = "%.null = icmp eq ptr addrspace(1) $0, null
                    %.at = select i1 %.null, ptr addrspace(1) %in, ptr addrspace(1) $0
                    load i32, ptr addrspace(1) %.at";
                return Some(Expression::code(
                    ty,
                    text.to_owned(),
                    [self.expression(&Type::Ptr, variety, depth)],
                ));
            }
            (1..=4, Some(array)) if variety == Variety::Divergent => {
                format!("{}\nload {ty}, ptr addrspace(PRIVATE) %.at", self.element(array))
            }
            (1 | 5, _) if *ty == I32 => {
                let address = self.readable(variety, align)?;
                self.neighbours(&address, None) + "bitcast i32 %.sum to i32"
            }
            (2 | 6, _) if plain_size(ty).is_some() => {
                let address = self.readable(variety, align.min(2))?;
                let (test, aligns) = self.alignment_test(&address);
                let arms = [("then", aligns[0]), ("else", aligns[1])].map(|(label, align)| {
                    let value = format!("%.{label}");
                    let load = format!("{value} = load {ty}, {}, align {align}", address.operand);
                    format!("{load}\n{}", floats::settled(ty, &value, label))
                });
                return Some(Expression::branch(ty, test, arms, [position]));
            }
            (1.., _) if plain_size(ty).is_some() => {
                let Address { code, operand, .. } = self.readable(variety, align)?;
                format!(
                    "{code}\n%.value = load {ty}, {operand}, align {align}\n{}",
                    floats::settled(ty, "%.value", "in")
                )
            }
            _ => return ty.bits().filter(|_| self.is_in_kernel).map(|_| self.input(ty, position)),
        };
        Some(Expression::code(ty, text, [position]))
    }

    /// Code that asks whether an address is better aligned than is known, and its alignment either way.
    fn alignment_test(&mut self, address: &Address) -> (String, [usize; 2]) {
        let better = self.pick(&[4, 4, 8, 16]);
        let (test, aligns) = self.pick(&[("eq", [better, address.align]), ("ne", [address.align, better])]);
        let text = format!(
            "{}\n%.rest = and i32 %.at.offset, {}\nicmp {test} i32 %.rest, 0",
            address.code,
            better - 1
        );
        (text, aligns)
    }

    /// Accesses side by side, which a compiler may merge, each with the alignment that it has. They
    /// store parts of `stored`, or else load `%.sum`.
    fn neighbours(&mut self, address: &Address, stored: Option<&str>) -> String {
        let Address { code, operand, space, align } = address;
        let (usual, mut offset) = (self.pick(&[1, 2, 4, 4]), self.pick(&[0, 0, 1, 2, 4, 8usize]));
        let mut places = Vec::new();
        for _ in 0..self.rng.u32(2..6) {
            let size = if self.one_in(5) { self.pick(&[1, 2, 4]) } else { usual };
            places.push((offset, size));
            offset += size;
        }
        if self.one_in(3) {
            self.rng.shuffle(&mut places);
        }
        let (mut text, mut sum) = (format!("{code}\n"), "0".to_owned());
        for (offset, size) in places {
            let (name, ty) = (format!("%.part{offset}"), Type::Int(8 * size as u32));
            let place =
                format!("ptr addrspace({space}) {name}.at, align {}", 1 << (align | offset).trailing_zeros());
            let [narrow, widen] = if size == 4 { ["bitcast"; 2] } else { ["trunc", self.word("zext sext")] };
            text += &format!("{name}.at = getelementptr inbounds i8, {operand}, i32 {offset}\n");
            text += &match stored {
                Some(word) => format!(
                    "{name}.word = lshr i32 {word}, {offset}
                     {name} = {narrow} i32 {name}.word to {ty}
                     store {ty} {name}, {place}\n"
                ),
                None => format!(
                    "{name} = load {ty}, {place}
                     {name}.word = {widen} {ty} {name} to i32
                     {name}.spread = mul i32 {sum}, 31
                     {name}.sum = add i32 {name}.spread, {name}.word\n"
                ),
            };
            sum = format!("{name}.sum");
        }
        if stored.is_some() { text } else { format!("{text}%.sum = bitcast i32 {sum} to i32\n") }
    }

    pub(super) fn effect(&mut self) -> Statement {
        let varieties = [0; 3].map(|_| self.variety());
        let [first, second, third] = varieties.map(|variety| self.expression(&I32, variety, 1));
        match self.rng.u32(..12) {
            0..=2 => {
                let array = self.rng.usize(..self.arrays.len());
                let ty = self.arrays[array].0.clone();
                let text = format!("{}\nstore {ty} $1, ptr addrspace(PRIVATE) %.at", self.element(array));
                effect(text, [first, self.expression(&ty, varieties[1], 1)])
            }
            3..=6 => self.arena_store(),
            7 => effect(self.transfer(), [first, second, third]),
            8 | 9 => self.own_atomic(first, varieties[1]),
            10 => self.shared_atomic(first),
            _ => report(self.rng.usize(..ROWS), first),
        }
    }

    pub(super) fn arena_store(&mut self) -> Statement {
        let ty = Some(self.palette_type()).filter(|ty| plain_size(ty).is_some()).unwrap_or(I32);
        let operands = [&I32, &ty].map(|ty| {
            let variety = self.variety();
            self.expression(ty, variety, 1)
        });
        let value = name_last_line(&floats::settled(&ty, "$1", "out"), "%.value");
        match self.rng.u32(..6) {
            0 | 1 if ty == I32 => {
                let address = self.any_address("at", "$0");
                effect(self.neighbours(&address, Some("$1")), operands)
            }
            2 => {
                let address = self.address("at", "$0", 1);
                let (test, aligns) = self.alignment_test(&address);
                // Only an expression can branch on its own test, so this one gives a value that nothing reads.
                let arms = aligns.map(|align| {
                    format!("store {ty} %.value, {}, align {align}\nadd i32 0, 0", address.operand)
                });
                effect(
                    "%.unused = add i32 $0, 0".to_owned(),
                    [Expression::branch(&I32, value + &test, arms, operands)],
                )
            }
            _ => {
                let Address { code, operand, align, .. } = self.any_address("at", "$0");
                // A volatile access is more than a helper's attributes admit to.
                let volatile = if self.is_in_kernel && self.one_in(8) { "volatile " } else { "" };
                effect(
                    format!("{code}\n{value}store {volatile}{ty} %.value, {operand}, align {align}"),
                    operands,
                )
            }
        }
    }

    fn transfer(&mut self) -> String {
        let (to, from) = (self.any_address("to", "$0"), self.any_address("from", "$1"));
        let length = if self.rng.bool() { "$2".to_owned() } else { self.rng.u32(..64).to_string() };
        let start = format!("{}\n%.length = and i32 {length}, {}", to.code, ARENA_BYTES / 2 - 1);
        let aligned =
            |address: &Address| address.operand.replace(" %", &format!(" align {} %", address.align));
        let (destination, space) = (aligned(&to), to.space);
        match self.rng.u32(..3) {
            0 => format!(
                "{start}
                 %.byte = trunc i32 $1 to i8
                 call void @llvm.memset.p{space}.i32({destination}, i8 %.byte, i32 %.length, i1 false)"
            ),
            1 => format!(
                "{start}
                 call void @llvm.memcpy.p{space}.p1.i32({destination}, \
                 ptr addrspace(1) align 16 %in, i32 %.length, i1 false)"
            ),
            _ => format!(
                "{start}
                 {}
                 call void @llvm.memmove.p{space}.p{}.i32({destination}, {}, i32 %.length, i1 false)",
                from.code,
                from.space,
                aligned(&from)
            ),
        }
    }
}

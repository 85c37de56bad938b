//! Integer expressions, on scalars and on vectors.

use super::floats::spell;
use super::twinned::{division, funnel_shift, saturating_conversion};
use super::{Generator, Variety};
use crate::program::Expression;
use crate::types::{Float, I1, Type};

impl Generator {
    pub(super) fn int_constant(&mut self, bits: u32) -> String {
        self.int_number(bits).to_string()
    }

    /// Mostly the numbers at which things go wrong.
    pub(super) fn int_number(&mut self, bits: u32) -> i128 {
        let width = bits.min(128);
        let value = match self.rng.u32(..6) {
            0 | 1 => self.rng.i128(-2..12),
            2 => (1i128 << self.rng.u32(..width)).wrapping_sub(self.rng.i128(0..2)),
            3 => (1i128 << (width - 1)).wrapping_sub(self.rng.i128(0..2)),
            4 => self.rng.i128(..) >> self.rng.u32(..128),
            _ => self.rng.i128(..),
        };
        value << (128 - width) >> (128 - width)
    }

    pub(super) fn integer(&mut self, ty: &Type, bits: u32, variety: Variety, depth: u32) -> Expression {
        match self.rng.u32(..12) {
            0 | 1 if bits <= 64 && self.is_in_kernel => return self.flagged_pattern(ty, bits, variety),
            2 if bits <= 64 => return self.pattern(ty, bits, variety, depth),
            3 if bits > 1 => return self.tested_integer(ty, bits, variety, depth),
            _ => {}
        }
        if bits == 1 && !self.one_in(3) {
            return self.comparison(ty, variety, depth);
        }
        let (suffix, flags) = (ty.suffix(), ty.with_lane(I1));
        let [zero, one, ones] = [0, 1, -1].map(|constant| ty.splat(constant));
        let in_range = format!("%.amount = urem {ty} $1, {}", ty.splat(bits));
        let (text, count) = match self.rng.u32(..20) {
            0..=4 => (format!("{} {ty} $0, $1", self.word("add sub mul and or xor")), 2),
            5 | 6 => (format!("{in_range}\n{} {ty} $0, %.amount", self.word("shl lshr ashr")), 2),
            7 => (format!("{} {ty} $0, {}", self.word("shl lshr ashr"), ty.splat(self.rng.u32(..bits))), 1),
            // Poison is harmless in the arm that is not chosen.
            8 if bits > 2 => {
                let (op, width) = (self.word("shl lshr ashr"), ty.splat(bits));
                let shift = format!("%.shifted = {op} {ty} $0, $1\n%.fits = icmp ult {ty} $1, {width}");
                (format!("{shift}\nselect {flags} %.fits, {ty} %.shifted, {ty} $0"), 2)
            }
            9 if bits > 1 => {
                let divide = division(self.word("udiv urem sdiv srem"), ty, "$0", "%.by", "%.");
                let tests = format!("%.next = add {ty} $1, {one}\n%.bad = icmp ule {ty} %.next, {one}");
                (format!("{tests}\n%.by = select {flags} %.bad, {ty} {one}, {ty} $1\n{divide}"), 2)
            }
            10 if bits > 1 => {
                let divisor =
                    Some(self.int_constant(bits)).filter(|divisor| divisor != "0" && divisor != "-1");
                let divisor = divisor.map_or(one, |divisor| ty.splat(divisor));
                (division(self.word("udiv urem sdiv srem"), ty, "$0", &divisor, "%."), 1)
            }
            11 => {
                let op = self.word("umin umax smin smax uadd.sat sadd.sat usub.sat ssub.sat");
                (format!("call {ty} @llvm.{op}.{suffix}({ty} $0, {ty} $1)"), 2)
            }
            12 => match self.word(if bits.is_multiple_of(16) {
                "abs ctlz cttz ctpop bitreverse bswap"
            } else {
                "abs ctlz cttz ctpop bitreverse"
            }) {
                op @ ("abs" | "ctlz" | "cttz") => {
                    (format!("call {ty} @llvm.{op}.{suffix}({ty} $0, i1 false)"), 1)
                }
                op => (format!("call {ty} @llvm.{op}.{suffix}({ty} $0)"), 1),
            },
            13 if self.one_in(4) => (
                format!(
                    "{in_range}\ncall {ty} @llvm.{}.sat.{suffix}({ty} $0, {ty} %.amount)",
                    self.word("ushl sshl")
                ),
                2,
            ),
            13 => {
                let (op, low) = (self.word("fshl fshr"), self.word("$0 $1"));
                let amount =
                    if self.rng.bool() { "$2".to_owned() } else { ty.splat(self.int_constant(bits)) };
                (funnel_shift(op, ty, bits, low, &amount), 3)
            }
            14 => {
                let (op, pair) = (self.word("uadd sadd usub ssub umul smul"), format!("{{{ty}, {flags}}}"));
                let call =
                    format!("%.pair = call {pair} @llvm.{op}.with.overflow.{suffix}({ty} $0, {ty} $1)");
                let parts = format!(
                    "%.value = extractvalue {pair} %.pair, 0\n%.over = extractvalue {pair} %.pair, 1"
                );
                let flip = format!("%.flip = select {flags} %.over, {ty} {ones}, {ty} {zero}");
                (format!("{call}\n{parts}\n{flip}\nxor {ty} %.value, %.flip"), 2)
            }
            // Operands so small that the promises hold, and that narrower instructions will do.
            15 if bits > 3 => {
                let mask = ty.splat((1u64 << self.rng.u32(1..(bits / 2).min(34))) - 1);
                let op = self.pick(&["add nuw nsw", "sub nsw", "mul nuw nsw", "udiv", "srem"]);
                let operands = format!(
                    "%.x = and {ty} $0, {mask}\n%.low = and {ty} $1, {mask}\n%.y = or {ty} %.low, {one}"
                );
                (format!("{operands}\n{op} {ty} %.x, %.y"), 2)
            }
            16 => {
                // The host has no way from `half` to a wide integer.
                let kind = Some(self.float_kind()).filter(|&kind| bits <= 64 || kind != Float::Half);
                let from = ty.with_lane(Type::Float(kind.unwrap_or(Float::Single)));
                let op = self.word("fptosi fptoui");
                let text = if self.rng.bool() {
                    saturating_conversion(op, &from, ty, bits)
                } else {
                    let (scalar, limit) = (from.lane(), 2f64.powi((bits as i32 - 1).min(120)));
                    let limit = from.splat(spell(scalar, limit));
                    let value = if op == "fptosi" { "$0" } else { "%.size" };
                    format!(
                        "%.size = call {from} @llvm.fabs.{}({from} $0)\n%.fits = fcmp olt {from} %.size, {limit}\n\
                         %.int = {op} {from} {value} to {ty}\nselect {flags} %.fits, {ty} %.int, {ty} {zero}",
                        from.suffix()
                    )
                };
                return Expression::code(ty, text, [self.expression(&from, variety, depth)]);
            }
            _ => return self.resize(ty, bits, variety, depth),
        };
        self.on_own_type(ty, text, count, variety, depth)
    }

    /// An integer type of the shape of `ty`, from the palette if that has one.
    pub(super) fn related_int(&mut self, ty: &Type) -> (Type, u32) {
        let bits = match *self.palette_type().lane() {
            Type::Int(bits) if !self.one_in(3) => bits,
            _ => self.int_width(),
        };
        let bits = bits.min(1024 / ty.lanes().unwrap_or(1));
        (ty.with_lane(Type::Int(bits)), bits)
    }

    fn resize(&mut self, ty: &Type, bits: u32, variety: Variety, depth: u32) -> Expression {
        let (from, from_bits) = self.related_int(ty);
        let operand = self.expression(&from, variety, depth);
        if bits > 1 && self.one_in(8) {
            let text = format!(
                "call {ty} @llvm.{}.{}.{}({from} $0, {from} $1)",
                self.word("ucmp scmp"),
                ty.suffix(),
                from.suffix()
            );
            return Expression::code(ty, text, [operand, self.expression(&from, variety, depth)]);
        }
        let op = match from_bits.cmp(&bits) {
            std::cmp::Ordering::Less => self.word("zext sext"),
            std::cmp::Ordering::Equal => return operand,
            std::cmp::Ordering::Greater => "trunc",
        };
        Expression::code(ty, format!("{op} {from} $0 to {ty}"), [operand])
    }

    fn comparison(&mut self, ty: &Type, variety: Variety, depth: u32) -> Expression {
        let (from, text) = match self.palette_type().lane() {
            lane @ Type::Float(_) if self.one_in(4) => {
                // Whether a NaN is quiet is up to the machine.
                let (from, classes) =
                    (ty.with_lane(lane.clone()), self.rng.u32(..256) << 2 | self.pick(&[0, 3]));
                let text = format!("call {ty} @llvm.is.fpclass.{}({from} $0, i32 {classes})", from.suffix());
                return Expression::code(ty, text, [self.expression(&from, variety, depth)]);
            }
            lane @ Type::Float(_) => (
                ty.with_lane(lane.clone()),
                format!("fcmp {}", self.word("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une")),
            ),
            Type::Ptr => (ty.with_lane(Type::Ptr), format!("icmp {}", self.word("eq ne ult uge"))),
            _ => (
                self.related_int(ty).0,
                format!("icmp {}", self.word("eq ne ult ule ugt uge slt sle sgt sge")),
            ),
        };
        Expression::code(
            ty,
            format!("{text} {from} $0, $1"),
            [0, 1].map(|_| self.expression(&from, variety, depth)),
        )
    }
}

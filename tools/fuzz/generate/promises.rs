//! Flags on operations whose operands may be anything. The code tests whether the promise holds, and
//! has the same operation without the flag for when it does not, which invites a compiler to merge the two.

use super::values::name_last_line;
use super::{Generator, Variety, floats};
use crate::program::Expression;
use crate::types::{Float, I1, Type};

/// An operation on `$0` and `$1`, with `FLAGS` where they go.
struct Promise {
    operation: String,
    flags: &'static str,
    /// Code that tells whether the flags hold.
    test: String,
}

impl Generator {
    pub(super) fn tested_integer(
        &mut self,
        ty: &Type,
        bits: u32,
        variety: Variety,
        depth: u32,
    ) -> Expression {
        let Promise { operation, flags, test } = self.integer_promise(ty, bits);
        let [flagged, plain] = [flags, ""].map(|flags| operation.replace("FLAGS", flags));
        let operands = [0, 1].map(|_| self.expression(ty, variety, depth));
        let mut arms =
            [(flagged, "%.flagged", "inside"), (plain, "%.plain", "outside")].map(|(code, name, label)| {
                let code = name_last_line(&code.replace("%.step", &format!("{name}.step")), name);
                match bits {
                    3..=64 => {
                        format!("{code}{}xor {ty} %.{label}, {name}", self.probe(ty, bits, name, label))
                    }
                    _ => format!("{code}add {ty} {name}, {}", ty.splat(self.int_constant(bits))),
                }
            });
        if ty.lanes().is_none() && self.rng.bool() {
            if self.rng.bool() {
                return Expression::branch(ty, test, arms, operands);
            }
            arms.reverse();
            return Expression::branch(
                ty,
                name_last_line(&test, "%.holds") + "xor i1 %.holds, true",
                arms,
                operands,
            );
        }
        let text = format!(
            "{}{}{}select {} %.holds, {ty} %.kept, {ty} %.broken",
            name_last_line(&arms[0], "%.kept"),
            name_last_line(&arms[1], "%.broken"),
            name_last_line(&test, "%.holds"),
            ty.with_lane(I1)
        );
        Expression::code(ty, text, operands)
    }

    fn integer_promise(&mut self, ty: &Type, bits: u32) -> Promise {
        let (flag_type, zero) = (ty.with_lane(I1), ty.splat(0));
        let amount = ty.splat(self.rng.u32(..bits));
        let survives = |there: &str, back: &str| {
            format!(
                "%.there = {there} {ty} $0, {amount}
                 %.back = {back} {ty} %.there, {amount}
                 icmp eq {ty} %.back, $0"
            )
        };
        match self.rng.u32(..8) {
            0..=3 => {
                let (op, (sign, flags)) =
                    (self.word("add add sub mul"), self.pick(&[("s", "nsw"), ("u", "nuw")]));
                let pair = format!("{{{ty}, {flag_type}}}");
                let test = format!(
                    "%.pair = call {pair} @llvm.{sign}{op}.with.overflow.{}({ty} $0, {ty} $1)
                     %.wraps = extractvalue {pair} %.pair, 1
                     icmp eq {flag_type} %.wraps, zeroinitializer",
                    ty.suffix()
                );
                Promise { operation: format!("{op} FLAGS {ty} $0, $1"), flags, test }
            }
            4 | 5 => {
                let (op, flags, back) = self.pick(&[
                    ("shl", "nuw", "lshr"),
                    ("shl", "nsw", "ashr"),
                    ("lshr", "exact", "shl"),
                    ("ashr", "exact", "shl"),
                ]);
                Promise {
                    operation: format!("{op} FLAGS {ty} $0, {amount}"),
                    flags,
                    test: survives(op, back),
                }
            }
            6 => Promise {
                operation: format!("or FLAGS {ty} $0, $1"),
                flags: "disjoint",
                test: format!("%.both = and {ty} $0, $1\nicmp eq {ty} %.both, {zero}"),
            },
            _ => Promise {
                operation: format!(
                    "%.step = icmp FLAGS {} {ty} $0, $1\nsext {flag_type} %.step to {ty}",
                    self.word("ult uge slt sgt")
                ),
                flags: "samesign",
                test: format!("%.signs = xor {ty} $0, $1\nicmp sge {ty} %.signs, {zero}"),
            },
        }
    }

    /// An operation with `nnan`, `ninf` or both. Where they fail its result is not chosen, or is frozen.
    pub(super) fn tested_float(
        &mut self,
        ty: &Type,
        kind: Float,
        variety: Variety,
        depth: u32,
    ) -> Expression {
        let (flag_type, suffix) = (ty.with_lane(I1), ty.suffix());
        let (flags, classes) = self.pick(&[("nnan", 0x3), ("ninf", 0x204), ("nnan ninf", 0x207)]);
        let operation = match self.word("fadd fsub fmul fdiv fneg minimum maximum fcmp") {
            "fneg" => format!("fneg FLAGS {ty} $0"),
            op @ ("minimum" | "maximum") => format!("call FLAGS {ty} @llvm.{op}.{suffix}({ty} $0, {ty} $1)"),
            "fcmp" => format!(
                "%.step = fcmp FLAGS {} {ty} $0, $1\nselect {flag_type} %.step, {ty} $0, {ty} $1",
                self.word("olt ole ogt oge ult uge one ueq")
            ),
            op => format!("{op} FLAGS {ty} $0, $1"),
        };
        let mut text = String::new();
        for (flags, name) in [(flags, "%.flagged"), ("", "%.plain")] {
            text += &name_last_line(
                &operation.replace("FLAGS", flags).replace("%.step", &format!("{name}.step")),
                name,
            );
        }
        let is_special = |name: &str, x: &str| {
            format!("{name} = call {flag_type} @llvm.is.fpclass.{suffix}({ty} {x}, i32 {classes})\n")
        };
        if self.is_in_kernel && ty.lanes().is_none() && self.one_in(3) {
            // As for a frozen integer, a copy that the compiler cannot follow must be of the same class.
            let int = Type::Int(kind.bits());
            text += &format!(
                "%.frozen = freeze {ty} %.flagged
                 %.bits = bitcast {ty} %.frozen to {int}
                 {}%.same = xor {int} %.bits, %.zero
                 %.copy = bitcast {int} %.same to {ty}
                 {}{}%.differ = xor i1 %.direct, %.indirect
                 select i1 %.differ, {ty} {}, {ty} %.plain",
                self.hidden_zero(kind.bits()),
                is_special("%.direct", "%.frozen"),
                is_special("%.indirect", "%.copy"),
                floats::spell(ty, 13.0)
            );
        } else {
            text += &format!(
                "{}{}{}%.either = or {flag_type} %.first, %.second
                 %.fails = or {flag_type} %.either, %.result
                 select {flag_type} %.fails, {ty} %.plain, {ty} %.flagged",
                is_special("%.first", "$0"),
                is_special("%.second", "$1"),
                is_special("%.result", "%.plain"),
            );
        }
        self.on_own_type(ty, text, 2, variety, depth)
    }

    /// Lines that compute `%.zero`.
    fn hidden_zero(&mut self, bits: u32) -> String {
        let mut chain = super::chain::Chain::new(&I1, "hidden", true, self.rng.fork());
        let zero = chain.hidden(0, bits);
        name_last_line(&chain.finish(&zero), "%.zero")
    }

    /// Two operations that could be fused or regrouped, but for the fence between them. Another
    /// fence keeps the second from what follows.
    pub(super) fn fenced(&mut self, ty: &Type, variety: Variety, depth: u32) -> Expression {
        let fence = |x: &str| format!("call {ty} @llvm.arithmetic.fence.{}({ty} {x})", ty.suffix());
        let (flags, first, second) = self.pick(&[
            ("contract", "fmul", "fadd"),
            ("contract", "fmul", "fsub"),
            ("contract reassoc", "fmul", "fadd"),
            ("reassoc", "fadd", "fadd"),
            ("reassoc", "fmul", "fmul"),
        ]);
        let operands = self.pick(&["%.fenced, $2", "$2, %.fenced"]);
        let text = format!(
            "%.inner = {first} {flags} {ty} $0, $1
             %.fenced = {}
             %.outer = {second} {flags} {ty} {operands}
             {}",
            fence("%.inner"),
            fence("%.outer")
        );
        self.on_own_type(ty, text, 3, variety, depth)
    }
}

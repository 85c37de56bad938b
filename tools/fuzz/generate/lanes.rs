//! AMDGPU's intrinsics that work across the lanes of a wave. `@WAVE` is `@llvm.amdgcn`, or the
//! harness's model of it.

use super::values::name_last_line;
use super::{Generator, Variety};
use crate::program::WaveSize::{self, Wave32, Wave64};
use crate::program::{ARENA_BYTES, Expression, Statement};
use crate::types::{I1, I32, Type};

const ANY_SIZE: &[WaveSize] = &[Wave32, Wave64];

/// Computes `%.chosen`, an active lane that is the same for the whole wave, from `$2`.
const ACTIVE_LANE: &str = "%.active = call i64 @WAVE.ballot.i64(i1 true)
    %.wish = call i32 @WAVE.readfirstlane.i32(i32 $2)
    %.low = and i32 %.wish, 63
    %.amount = zext i32 %.low to i64
    %.later = lshr i64 %.active, %.amount
    %.is_active = trunc i64 %.later to i1
    %.zeros = call i64 @llvm.cttz.i64(i64 %.active, i1 true)
    %.first = trunc i64 %.zeros to i32
    %.chosen = select i1 %.is_active, i32 %.low, i32 %.first";

impl Generator {
    /// Assigns to a new variable. It may be uniform in a wave, but it is not in the work-group.
    pub(super) fn wave_statement(&mut self) -> Statement {
        let ty = Type::Int(self.pick(&[16, 32, 32, 32, 64]));
        let (value, sizes) = match self.rng.u32(..12) {
            0..=3 => self.vote(),
            4..=7 => (self.broadcast(&ty), ANY_SIZE),
            8 | 9 => (self.dpp(&ty), ANY_SIZE),
            _ => self.permutation(),
        };
        let variable = self.declare(value.ty.clone(), Variety::ByPath, false);
        Statement::Wave { variable, value, sizes }
    }

    fn on_lanes<const N: usize>(&mut self, ty: &Type, text: String, types: [&Type; N]) -> Expression {
        let operands = types.map(|ty| {
            let variety = if self.one_in(3) { self.variety() } else { Variety::Divergent };
            self.expression(ty, variety, 1)
        });
        Expression::code(ty, text, operands)
    }

    fn vote(&mut self) -> (Expression, &'static [WaveSize]) {
        let variety = self.variety();
        let condition = if self.one_in(5) { Expression::atom(&I1, "true") } else { self.condition(variety) };
        // Any wave can give a ballot of 64 bits, but it takes a mask only of its own size.
        let (bits, own_size): (u32, &[WaveSize]) =
            if self.one_in(3) { (32, &[Wave32]) } else { (64, &[Wave64]) };
        let (ty, sizes) = (Type::Int(bits), if bits == 32 { own_size } else { ANY_SIZE });
        let ballot = format!("call {ty} @WAVE.ballot.{ty}(i1 $0)");
        let votes = name_last_line(&ballot, "%.votes");
        let (ty, text, sizes) = match self.rng.u32(..6) {
            0 => (I1, format!("{votes}icmp {} {ty} %.votes, 0", self.word("eq ne")), sizes),
            1 => {
                let change =
                    format!("%.changed = {} {ty} %.votes, {}", self.word("shl lshr xor"), self.rng.u32(..4));
                (I1, format!("{votes}{change}\ncall i1 @WAVE.inverse.ballot.{ty}({ty} %.changed)"), own_size)
            }
            2 if bits == 32 => (I32, format!("{votes}call i32 @WAVE.mbcnt.lo(i32 %.votes, i32 0)"), sizes),
            2 | 3 if bits == 64 => {
                let text = format!(
                    "{votes}%.low = trunc i64 %.votes to i32
                     %.upper = lshr i64 %.votes, 32
                     %.high = trunc i64 %.upper to i32
                     %.some = call i32 @WAVE.mbcnt.lo(i32 %.low, i32 {})
                     call i32 @WAVE.mbcnt.hi(i32 %.high, i32 %.some)",
                    self.pick(&[0, 0, 60, -1])
                );
                (I32, text, sizes)
            }
            _ => (ty, ballot, sizes),
        };
        (Expression::code(&ty, text, [condition]), sizes)
    }

    fn broadcast(&mut self, ty: &Type) -> Expression {
        let first = format!("call {ty} @WAVE.readfirstlane.{ty}({ty} $0)");
        let text = match self.rng.u32(..6) {
            0 | 1 => return self.on_lanes(ty, first, [ty]),
            2 => {
                let (space, bits) = (self.constants.space, self.pick(&[8, 16, 32, 64]));
                let (pointer, align) = (format!("ptr addrspace({space})"), self.pick(&[1, 2, 4]));
                let text = format!(
                    "%.offset = and i32 $0, {}
                     %.own = getelementptr inbounds i8, {pointer} @SELF.record, i32 %.offset
                     %.at = call {pointer} @WAVE.readfirstlane.p{space}({pointer} %.own)
                     load i{bits}, {pointer} %.at, align {align}",
                    ARENA_BYTES / 2 - align
                );
                return self.on_lanes(&Type::Int(bits), text, [&I32]);
            }
            3 | 4 => format!("{ACTIVE_LANE}\ncall {ty} @WAVE.readlane.{ty}({ty} $0, i32 %.chosen)"),
            _ => format!(
                "{ACTIVE_LANE}
                 %.new = {first}
                 call {ty} @WAVE.writelane.{ty}({ty} %.new, i32 %.chosen, {ty} $1)"
            ),
        };
        self.on_lanes(ty, text, [ty, ty, &I32])
    }

    /// With the patterns that every chip has, often as a step of a scan.
    fn dpp(&mut self, ty: &Type) -> Expression {
        let by = self.rng.u32(1..16);
        let quad = self.rng.u32(..0x100);
        let pattern = self.pick(&[quad, quad, 0x100 + by, 0x110 + by, 0x110 + by, 0x120 + by, 0x140, 0x141]);
        let [rows, banks] = [0, 1].map(|_| if self.one_in(3) { self.rng.u32(..16) } else { 15 });
        let text = format!(
            "call {ty} @WAVE.update.dpp.{ty}({ty} {}, {ty} $0, \
             i32 {pattern}, i32 {rows}, i32 {banks}, i1 {})",
            self.word("$0 $1 $1 0 0 -1"),
            self.rng.bool()
        );
        let step = format!("{} {ty} %.moved, {}", self.word("add sub and or xor"), self.word("$0 $1"));
        let text = if self.rng.bool() { name_last_line(&text, "%.moved") + &step } else { text };
        self.on_lanes(ty, text, [ty, ty])
    }

    fn permutation(&mut self) -> (Expression, &'static [WaveSize]) {
        let (text, sizes) = match self.rng.u32(..3) {
            // In a wave of 64, some chips cannot reach the other half.
            0 => {
                let text = "%.below = call i32 @WAVE.mbcnt.lo(i32 -1, i32 0)
                    %.own = call i32 @WAVE.mbcnt.hi(i32 -1, i32 %.below)
                    %.half = and i32 %.own, 32
                    %.within = and i32 $1, 31
                    %.source = or i32 %.half, %.within
                    %.address = shl i32 %.source, 2
                    call i32 @WAVE.ds.bpermute(i32 %.address, i32 $0)";
                (text.to_owned(), ANY_SIZE)
            }
            1 => {
                let choices =
                    [0x8000 | self.rng.u32(..0x100), self.rng.u32(..32) << 10 | 31, self.rng.u32(..0x8000)];
                (format!("call i32 @WAVE.ds.swizzle(i32 $0, i32 {})", self.pick(&choices)), ANY_SIZE)
            }
            // Every chip with waves of 32 has these.
            _ => {
                let text = format!(
                    "call i32 @WAVE.{}.i32(i32 $1, i32 $0, i32 {}, i32 {}, i1 false, i1 {})",
                    self.word("permlane16 permlanex16"),
                    self.rng.i32(..),
                    self.word("%a 0 -19088744"),
                    self.rng.bool()
                );
                (text, &[Wave32][..])
            }
        };
        (self.on_lanes(&I32, text, [&I32, &I32]), sizes)
    }
}

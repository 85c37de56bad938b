//! Operations that LLVM 22 gets wrong for the host. The GPU's code has the operation itself, and the
//! twin spells it out.

use super::floats::spell;
use crate::types::{Float, I1, Type};

/// Defines `name`. For the host, LLVM takes the wrong bits for lanes that are not whole bytes, so the
/// twin shifts them out one by one.
pub(super) fn bitcast_line(name: &str, from: &Type, source: &str, to: &Type) -> String {
    let direct = format!("{name} = bitcast {from} {source} to {to}");
    let (Some(lanes), lane @ &Type::Int(width)) = (to.lanes(), to.lane()) else { return direct };
    if width % 8 == 0 || lanes == 1 {
        return direct;
    }
    let whole = Type::Int(lanes * width);
    let mut text = format!("ON_GPU {direct}\nON_HOST {name}.whole = bitcast {from} {source} to {whole}");
    let mut vector = "poison".to_owned();
    for at in 0..lanes {
        let next = if at + 1 == lanes { name.to_owned() } else { format!("{name}.to{at}") };
        text += &format!(
            "\nON_HOST {name}.from{at} = lshr {whole} {name}.whole, {}
             ON_HOST {name}.lane{at} = trunc {whole} {name}.from{at} to {lane}
             ON_HOST {next} = insertelement {to} {vector}, {lane} {name}.lane{at}, i32 {at}",
            at * width
        );
        vector = next;
    }
    text
}

/// Code for a division, whose own names start with `prefix`. For the host, LLVM divides a vector of one
/// odd-width lane by a constant wrongly, so the twin divides the lane.
pub(super) fn division(op: &str, ty: &Type, dividend: &str, divisor: &str, prefix: &str) -> String {
    let (direct, lane) = (format!("{op} {ty} {dividend}, {divisor}"), ty.lane());
    if ty.lanes() != Some(1) {
        return direct;
    }
    format!(
        "ON_GPU {prefix}result = {direct}
         ON_HOST {prefix}dividend = extractelement {ty} {dividend}, i32 0
         ON_HOST {prefix}divisor = extractelement {ty} {divisor}, i32 0
         ON_HOST {prefix}lane = {op} {lane} {prefix}dividend, {prefix}divisor
         ON_HOST {prefix}result = bitcast {lane} {prefix}lane to {ty}
         bitcast {ty} {prefix}result to {ty}"
    )
}

/// Code for `llvm.fptosi.sat` or `llvm.fptoui.sat` of `$0`. For the host, LLVM crashes on those of more
/// than 128 bits, so the twin clamps a plain conversion.
pub(super) fn saturating_conversion(op: &str, from: &Type, ty: &Type, bits: u32) -> String {
    let direct = format!("call {ty} @llvm.{op}.sat.{}.{}({from} $0)", ty.suffix(), from.suffix());
    if bits <= 128 {
        return direct;
    }
    let (flags, sign_bits) = (ty.with_lane(I1), u32::from(op == "fptosi"));
    let top = 2f64.powi((bits - sign_bits).cast_signed());
    let [bottom, top] = [-top * f64::from(sign_bits), top].map(|end| from.splat(spell(from.lane(), end)));
    format!(
        "ON_GPU %.result = {direct}
         ON_HOST %.plain = {op} {from} $0 to {ty}
         ON_HOST %.max = lshr {ty} {ones}, {}
         ON_HOST %.min = xor {ty} %.max, {ones}
         ON_HOST %.is_high = fcmp oge {from} $0, {top}
         ON_HOST %.is_low = fcmp ole {from} $0, {bottom}
         ON_HOST %.is_nan = fcmp uno {from} $0, $0
         ON_HOST %.capped = select {flags} %.is_high, {ty} %.max, {ty} %.plain
         ON_HOST %.clamped = select {flags} %.is_low, {ty} %.min, {ty} %.capped
         ON_HOST %.result = select {flags} %.is_nan, {ty} zeroinitializer, {ty} %.clamped
         bitcast {ty} %.result to {ty}",
        ty.splat(sign_bits),
        ones = ty.splat(-1)
    )
}

/// Code for `$0 * $1 + $2`. For the host, LLVM may round a 16-bit one twice. So the twin takes the exact
/// product as a `double`, and rounds an inexact sum to an odd one, which a second rounding cannot harm.
pub(super) fn fma(ty: &Type, kind: Float) -> String {
    let direct = format!("call {ty} @llvm.fma.{}({ty} $0, {ty} $1, {ty} $2)", ty.suffix());
    if kind.bits() > 16 {
        return direct;
    }
    let [wide, int, flags] = [Type::Float(Float::Double), Type::Int(64), I1].map(|lane| ty.with_lane(lane));
    format!(
        "ON_GPU %.result = {direct}
         ON_HOST %.x = fpext {ty} $0 to {wide}
         ON_HOST %.y = fpext {ty} $1 to {wide}
         ON_HOST %.z = fpext {ty} $2 to {wide}
         ON_HOST %.product = fmul {wide} %.x, %.y
         ON_HOST %.sum = fadd {wide} %.product, %.z
         ON_HOST %.z.taken = fsub {wide} %.sum, %.product
         ON_HOST %.product.taken = fsub {wide} %.sum, %.z.taken
         ON_HOST %.z.lost = fsub {wide} %.z, %.z.taken
         ON_HOST %.product.lost = fsub {wide} %.product, %.product.taken
         ON_HOST %.lost = fadd {wide} %.z.lost, %.product.lost
         ON_HOST %.is_inexact = fcmp one {wide} %.lost, zeroinitializer
         ON_HOST %.bits = bitcast {wide} %.sum to {int}
         ON_HOST %.lost.bits = bitcast {wide} %.lost to {int}
         ON_HOST %.signs = xor {int} %.bits, %.lost.bits
         ON_HOST %.excess = lshr {int} %.signs, {}
         ON_HOST %.truncated = sub {int} %.bits, %.excess
         ON_HOST %.odd = or {int} %.truncated, {}
         ON_HOST %.chosen = select {flags} %.is_inexact, {int} %.odd, {int} %.bits
         ON_HOST %.rounded = bitcast {int} %.chosen to {wide}
         ON_HOST %.result = fptrunc {wide} %.rounded to {ty}
         bitcast {ty} %.result to {ty}",
        int.splat(63),
        int.splat(1)
    )
}

/// Code for `llvm.fshl` or `llvm.fshr` of `$0` and `low`. For the host, LLVM crashes on the remainder of
/// an amount of more than 128 bits.
pub(super) fn funnel_shift(op: &str, ty: &Type, bits: u32, low: &str, amount: &str) -> String {
    let direct = format!("call {ty} @llvm.{op}.{}({ty} $0, {ty} {low}, {ty} {amount})", ty.suffix());
    if bits <= 128 {
        return direct;
    }
    // The other half moves in two steps, as it may have to move by the whole width.
    let ([shift, half], [back, other]) =
        if op == "fshl" { (["shl", "$0"], ["lshr", low]) } else { (["lshr", low], ["shl", "$0"]) };
    format!(
        "ON_GPU %.result = {direct}
         ON_HOST %.amount = urem {ty} {amount}, {}
         ON_HOST %.rest = sub {ty} {}, %.amount
         ON_HOST %.half = {shift} {ty} {half}, %.amount
         ON_HOST %.started = {back} {ty} {other}, {}
         ON_HOST %.other = {back} {ty} %.started, %.rest
         ON_HOST %.result = or {ty} %.half, %.other
         bitcast {ty} %.result to {ty}",
        ty.splat(bits),
        ty.splat(bits - 1),
        ty.splat(1)
    )
}

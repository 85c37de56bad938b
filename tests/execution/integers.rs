//! Integer division on gfx1100, against Rust's.

use fastrand::Rng;

use crate::target::evaluate;

const DIVISIONS: [&str; 4] = ["udiv", "urem", "sdiv", "srem"];

fn wrap(value: u128, bits: u32) -> u128 {
    value & u128::MAX >> (128 - bits)
}

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)).cast_signed() >> (128 - bits)
}

/// `None` where the division is undefined.
fn divide(op: &str, x: u128, y: u128, bits: u32) -> Option<u128> {
    let (signed_x, signed_y) = (signed(x, bits), signed(y, bits));
    let result = match op {
        "udiv" => x.checked_div(y)?,
        "urem" => x.checked_rem(y)?,
        _ if x == 1 << (bits - 1) && signed_y == -1 => return None,
        "sdiv" => signed_x.checked_div(signed_y)?.cast_unsigned(),
        _ => signed_x.checked_rem(signed_y)?.cast_unsigned(),
    };
    Some(wrap(result, bits))
}

/// Numbers of every length and of both signs, often next to a power of two.
fn number(rng: &mut Rng, bits: u32) -> u128 {
    let size = match rng.bool() {
        true => rng.u128(..) >> rng.u32(128 - bits..128),
        false => (1u128 << rng.u32(..bits)).wrapping_add_signed(rng.i128(-2..3)),
    };
    wrap(if rng.u32(..3) == 0 { size.wrapping_neg() } else { size }, bits)
}

/// A dividend, often next to the greatest multiple of `divisor` or to another one, where estimates go wrong.
fn dividend(rng: &mut Rng, divisor: u128, bits: u32) -> u128 {
    let near = if rng.bool() { number(rng, bits) } else { wrap(u128::MAX, bits) >> rng.u32(..2) };
    let multiple = near - near.checked_rem(divisor).unwrap_or(0);
    wrap(
        if rng.u32(..4) == 0 { number(rng, bits) } else { multiple.wrapping_add_signed(rng.i128(-1..2)) },
        bits,
    )
}

fn check(op: &str, bits: u32, code: &str, mut pairs: Vec<[u128; 2]>) {
    pairs.retain(|&[x, y]| divide(op, x, y, bits).is_some());
    let ty = format!("i{bits}");
    for (result, [x, y]) in evaluate([&ty, &ty], code, "", &pairs).into_iter().zip(pairs) {
        assert_eq!(Some(result), divide(op, x, y, bits), "{code}, on {x:#x} and {y:#x}");
    }
}

#[test]
fn variable_divisors() {
    let mut rng = Rng::with_seed(1);
    for (bits, count) in [(8, 500), (16, 2000), (21, 2000), (32, 4000), (48, 500), (64, 4000), (128, 100)] {
        for op in DIVISIONS {
            let pair = |_| {
                let divisor = number(&mut rng, bits);
                [dividend(&mut rng, divisor, bits), divisor]
            };
            check(op, bits, &format!("%r = {op} i{bits} %x, %y"), (0..count).map(pair).collect());
        }
    }
}

#[test]
fn constant_divisors() {
    let mut rng = Rng::with_seed(2);
    for bits in [8, 16, 32, 64] {
        let fixed = [1, 2, 3, 7, 14, 100, -1, -7, -8, 1 << (bits - 1)]
            .map(|divisor: i128| wrap(divisor.cast_unsigned(), bits));
        for divisor in fixed.into_iter().chain([0; 8].map(|_| number(&mut rng, bits).max(1))) {
            for op in DIVISIONS {
                let pairs = (0..64).map(|_| [dividend(&mut rng, divisor, bits), divisor]).collect();
                check(op, bits, &format!("%r = {op} i{bits} %x, {}", signed(divisor, bits)), pairs);
            }
        }
    }
}

#[test]
fn the_least_word_over_minus_one_in_a_wider_type() {
    let code = "%a = sext i32 %x to i64\n%b = sext i32 %y to i64\n%r = sdiv i64 %a, %b";
    assert_eq!(evaluate(["i32", "i64"], code, "", &[[1 << 31, u32::MAX.into()]]), [1 << 31]);
}

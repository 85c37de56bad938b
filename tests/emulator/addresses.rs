//! Random indices that move in a loop. Each operation promises not to wrap wherever that is true.

use std::fmt::Write;

use fastrand::Rng;

use crate::launches::kernel;
use crate::{lanec, launch, load};

const ITEMS: usize = 4;
const ROUNDS: usize = 5;

/// An `i32` of the kernel, and what it is in each round of each work-item.
#[derive(Clone)]
struct Number {
    name: String,
    values: Vec<i32>,
}

fn number(name: impl ToString, value: impl Fn(i32, i32) -> i32) -> Number {
    let values = (0..ITEMS * ROUNDS).map(|at| value((at / ROUNDS) as i32, (at % ROUNDS) as i32));
    Number { name: name.to_string(), values: values.collect() }
}

fn constant(rng: &mut Rng) -> Number {
    let value = rng.choice([0, 1, 2, 3, 7, -1, -5, 1000, 1 << 29, i32::MAX - 2, i32::MIN + 3]).unwrap();
    number(value, |_, _| value)
}

fn operate(body: &mut String, name: String, op: &str, a: &Number, b: &Number) -> Number {
    let exact = |x: i128, y: i128| match op {
        "add" => x + y,
        "sub" => x - y,
        "mul" => x * y,
        _ => x << y,
    };
    let pairs = || a.values.iter().copied().zip(b.values.iter().copied());
    let nsw = pairs().all(|(x, y)| i32::try_from(exact(x.into(), y.into())).is_ok());
    let nuw = pairs().all(|(x, y)| u32::try_from(exact((x as u32).into(), (y as u32).into())).is_ok());
    let flags = [if nuw { "nuw" } else { "" }, if nsw { "nsw" } else { "" }].join(" ");
    writeln!(body, "{name} = {op} {flags} i32 {}, {}", a.name, b.name).unwrap();
    Number { name, values: pairs().map(|(x, y)| exact(x.into(), y.into()) as i32).collect() }
}

fn check_seed(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (first, id) = (constant(rng), number("%id", |id, _| id));
    let step = if rng.bool() { constant(rng) } else { id.clone() };
    let (op, sign) = rng.choice([("add", 1), ("sub", -1)]).unwrap();
    let counter = number("%counter", |id, round| {
        first.values[0].wrapping_add(step.values[id as usize * ROUNDS].wrapping_mul(sign * round))
    });
    let mut arithmetic = String::new();
    operate(&mut arithmetic, "%next".to_owned(), op, &counter, &step);
    let mut index = counter.clone();
    for depth in 0..rng.usize(..4) {
        let op = rng.choice(["add", "add", "sub", "mul", "shl"]).unwrap();
        let others = [constant(rng), id.clone(), counter.clone()];
        let mut operands =
            [index, if op == "shl" { number(3, |_, _| 3) } else { rng.choice(others).unwrap() }];
        if op != "shl" {
            rng.shuffle(&mut operands);
        }
        index = operate(&mut arithmetic, format!("%part{depth}"), op, &operands[0], &operands[1]);
    }
    // The address goes far astray by the index, and comes back by a copy that no compiler can see through.
    let body = format!(
        "br label %before
        before:
          %known.at = getelementptr i32, ptr addrspace(1) %data, i32 100
          %known = load i32, ptr addrspace(1) %known.at
          %zero = sub i32 %known, 100
          %rounds = add i32 %zero, {ROUNDS}
          br label %loop
        loop:
          %round = phi i32 [ 1, %before ], [ %later, %loop ]
          %counter = phi i32 [ {first}, %before ], [ %next, %loop ]
          %sum = phi i32 [ 0, %before ], [ %result, %loop ]
          {arithmetic}
          %wide = {extend} i32 {index} to i64
          %astray = getelementptr i32, ptr addrspace(1) %data, i64 %wide
          %copy = xor i32 {index}, %zero
          %wide.copy = {extend} i32 %copy to i64
          %low = and i64 %wide.copy, 127
          %slot = or i64 %low, 128
          %way.back = sub i64 %slot, %wide.copy
          %back = getelementptr i32, ptr addrspace(1) %astray, i64 %way.back
          %word = load i32, ptr addrspace(1) %back
          %result = add i32 %sum, %word
          %later = add i32 %round, 1
          %goes_on = icmp ne i32 %round, %rounds
          br i1 %goes_on, label %loop, label %end
        end:",
        first = first.name,
        index = index.name,
        extend = rng.choice(["sext", "zext"]).unwrap(),
    );
    let word = |&index: &i32| 128 + (index as u32 & 127);
    let expected: Vec<u32> =
        index.values.chunks(ROUNDS).map(|rounds| rounds.iter().map(word).sum()).collect();
    let mut data: Vec<u32> = (0..256).collect();
    let outcome = launch(&mut load(&lanec("gfx1201", &kernel(&body))), ITEMS as u32, &mut data);
    outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{body}"));
    assert_eq!(data[..ITEMS], expected, "seed {seed}:\n{body}");
}

#[test]
fn moving_indices_keep_their_values() {
    (0..300).for_each(check_seed);
}

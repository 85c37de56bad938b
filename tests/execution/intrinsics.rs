//! The intrinsics that are read as several instructions, on every kind of target.

use crate::target::{Target, evaluate_on};

const TARGETS: [Target; 4] = [Target::GFX1100, Target::Spirv64, Target::Vulkan, Target::Portable];

type Lanes = [u16; 8];

/// `code` makes the `V`, which is `<8 x i16>`, `%r` of `%x` and `%y`. `%m`, an `M`, says which lanes of `%y` are odd.
fn check_lanes(code: &str, expected: impl Fn(Lanes, Lanes) -> Vec<u16>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pairs: Vec<[u128; 2]> = (0..62).map(|_| [random.u128(..), random.u128(..)]).collect();
    pairs.extend([[random.u128(..), 0], [random.u128(..), u128::MAX]]);
    let code = format!("%m = trunc V %y to M\n{code}").replace('V', "<8 x i16>").replace('M', "<8 x i1>");
    let lanes = |bits: u128| std::array::from_fn(|lane| (bits >> (16 * lane)) as u16);
    for target in TARGETS {
        for (&[x, y], result) in pairs.iter().zip(evaluate_on(target, ["<8 x i16>"; 2], &code, "", &pairs)) {
            let result: Lanes = lanes(result);
            assert_eq!(result[..], expected(lanes(x), lanes(y)), "{target:?} on {x:#x}, {y:#x}:\n{code}");
        }
    }
}

fn is_on(lane: u16) -> bool {
    lane % 2 == 1
}

fn each(lane: impl FnMut(usize) -> u16) -> Vec<u16> {
    (0..8).map(lane).collect()
}

fn blended(on: Lanes, mask: Lanes, off: Lanes) -> Vec<u16> {
    each(|at| if is_on(mask[at]) { on[at] } else { off[at] })
}

/// The lanes of `x` that are on, and then those of `rest` that are left.
fn compressed(x: Lanes, mask: Lanes, rest: Lanes) -> Vec<u16> {
    let kept: Vec<u16> = (0..8).filter(|&at| is_on(mask[at])).map(|at| x[at]).collect();
    [&kept, &rest[kept.len()..]].concat()
}

/// `%p` points to the lanes of `%x` in reverse, but far out of bounds where `%m` is off.
const POINTERS: &str =
    "%i = select M %m, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>, \
                                          <8 x i32> splat (i32 1000000000)
                        %p = getelementptr i16, ptr addrspace(1) %x.at, <8 x i32> %i";
const READ_BACK: &str = "%r = load V, ptr addrspace(1) %x.at";

#[test]
fn masked_loads() {
    for place in ["align 16 %x.at", "%x.at, i32 2"] {
        let code = format!("%r = call V @llvm.masked.load.v8i16.p1(ptr addrspace(1) {place}, M %m, V %y)");
        check_lanes(&code, |x, y| blended(x, y, y));
    }
    for place in ["align 2 %p", "%p, i32 0"] {
        let code = format!(
            "{POINTERS}\n%r = call V @llvm.masked.gather(<8 x ptr addrspace(1)> {place}, M %m, V %y)"
        );
        check_lanes(&code, |x, y| each(|at| if is_on(y[at]) { x[7 - at] } else { y[at] }));
    }
    check_lanes("%r = call V @llvm.masked.expandload.v8i16(ptr addrspace(1) %x.at, M %m, V %y)", |x, y| {
        let mut elements = x.into_iter();
        each(|at| if is_on(y[at]) { elements.next().unwrap() } else { y[at] })
    });
}

#[test]
fn masked_stores() {
    for place in ["%x.at", "%x.at, i32 16"] {
        let code = format!("call void @llvm.masked.store(V %y, ptr addrspace(1) {place}, M %m)\n{READ_BACK}");
        check_lanes(&code, |x, y| blended(y, y, x));
    }
    let scatter = "call void @llvm.masked.scatter(V %y, <8 x ptr addrspace(1)> align 2 %p, M %m)";
    check_lanes(&format!("{POINTERS}\n{scatter}\n{READ_BACK}"), |x, y| {
        each(|at| if is_on(y[7 - at]) { y[7 - at] } else { x[at] })
    });
    let compress = "call void @llvm.masked.compressstore(V %y, ptr addrspace(1) align 2 %x.at, M %m)";
    check_lanes(&format!("{compress}\n{READ_BACK}"), |x, y| compressed(y, y, x));
}

#[test]
fn memset_pattern() {
    let fill = "%first = extractelement V %y, i32 0
                %count = urem i16 %first, 5
                call void @llvm.experimental.memset.pattern(ptr addrspace(1) align 4 %x.at, i32 65538, i16 %count, i1 0)";
    check_lanes(&format!("{fill}\n{READ_BACK}"), |x, y| {
        each(|at| if at / 2 < usize::from(y[0] % 5) { [2, 1][at % 2] } else { x[at] })
    });
}

#[test]
fn splices() {
    let from = |start: usize, x: Lanes, y: Lanes| [x, y].concat()[start..][..8].to_vec();
    for (name, offset, start) in [
        ("splice", 3, 3),
        ("splice", -3, 5),
        ("splice.left", 8, 8),
        ("splice.right", 1, 7),
        ("splice.right", 0, 8),
    ] {
        let code = format!("%r = call V @llvm.vector.{name}.v8i16(V %x, V %y, i32 {offset})");
        check_lanes(&code, |x, y| from(start, x, y));
    }
    let offset =
        "%first = extractelement V %y, i32 0\n%wide = zext i16 %first to i32\n%n = urem i32 %wide, 9";
    let code = |side: &str| format!("{offset}\n%r = call V @llvm.vector.splice.{side}(V %x, V %y, i32 %n)");
    check_lanes(&code("left"), |x, y| from(usize::from(y[0] % 9), x, y));
    check_lanes(&code("right"), |x, y| from(8 - usize::from(y[0] % 9), x, y));
}

#[test]
fn rearrangements() {
    check_lanes("%r = call V @llvm.experimental.vector.reverse.v8i16(V %x)", |x, _| each(|at| x[7 - at]));
    check_lanes(
        "%part = call <2 x i16> @llvm.vector.extract.v2i16.v8i16(V %y, i64 2)
         %r = call V @llvm.vector.insert.v8i16.v2i16(V %x, <2 x i16> %part, i64 6)",
        |x, y| [&x[..6], &y[2..4]].concat(),
    );
    check_lanes(
        "%parts = call {P, P, P, P} @llvm.vector.deinterleave4.v8i16(V %x)
         %second = extractvalue {P, P, P, P} %parts, 1
         %last = extractvalue {P, P, P, P} %parts, 3
         %r = call V @llvm.vector.interleave4.v8i16(P %last, P <i16 1, i16 2>, P %second, P <i16 3, i16 4>)"
            .replace('P', "<2 x i16>")
            .as_str(),
        |x, _| vec![x[3], 1, x[1], 3, x[7], 2, x[5], 4],
    );
    check_lanes("%r = call V @llvm.experimental.vector.compress(V %x, M %m, V %y)", |x, y| {
        compressed(x, y, y)
    });
}

#[test]
fn counts_and_folds() {
    check_lanes("%r = call V @llvm.stepvector.v8i16()", |_, _| each(|at| at as u16));
    check_lanes(
        "%zeros = call i16 @llvm.experimental.cttz.elts.i16.v8i1(M %m, i1 false)
         %last = call i16 @llvm.experimental.vector.extract.last.active.v8i16(V %x, M %m, i16 9)
         %half = insertelement V %x, i16 %zeros, i32 0
         %r = insertelement V %half, i16 %last, i32 1",
        |x, y| {
            let zeros = y.into_iter().take_while(|&lane| !is_on(lane)).count() as u16;
            [&[zeros, y.into_iter().rposition(is_on).map_or(9, |at| x[at])], &x[2..]].concat()
        },
    );
    // With so few bits, the numbers of the lanes would wrap.
    check_lanes(
        "%a = extractelement V %x, i32 0
         %b = extractelement V %y, i32 0
         %base = trunc i16 %a to i3
         %limit = trunc i16 %b to i3
         %active = call M @llvm.get.active.lane.mask.v8i1.i3(i3 %base, i3 %limit)
         %r = zext M %active to V",
        |x, y| each(|at| u16::from(x[0] % 8 + (at as u16) < y[0] % 8)),
    );
    check_lanes(
        "%long = shufflevector V %y, V %x, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, \
                 i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
         %r = call V @llvm.vector.partial.reduce.add(V %x, <16 x i16> %long)",
        |x, y| each(|at| x[at].wrapping_mul(2).wrapping_add(y[at])),
    );
    check_lanes(
        "%all = call V @llvm.masked.udiv.v8i16(V %x, V %y, M %m)\n%r = select M %m, V %all, V %y",
        |x, y| each(|at| if is_on(y[at]) { x[at] / y[at] } else { y[at] }),
    );
}

/// The result that is rounded down, unless it is undefined.
fn fixed_point(name: &str, bits: u32, scale: u32, operands: [u128; 2]) -> Option<u128> {
    let (mask, is_signed) = ((1 << bits) - 1, name.starts_with('s'));
    let [x, y] =
        operands.map(|it| if is_signed { (it << (128 - bits)) as i128 >> (128 - bits) } else { it as i128 });
    let (least, greatest) = if is_signed { (-(mask + 1) / 2, mask / 2) } else { (0, mask) };
    let exact = match name.contains("mul") {
        true if is_signed => (x * y) >> scale,
        true => ((x as u128 * y as u128) >> scale).min(i128::MAX as u128) as i128,
        false => ((x * y.signum()) << scale).checked_div_euclid(y.abs())?,
    };
    let bounded = exact.clamp(least, greatest);
    (name.ends_with("sat") || bounded == exact).then_some((bounded & mask) as u128)
}

fn check_fixed_point(operation: &str) {
    let mut random = fastrand::Rng::with_seed(2);
    for (bits, scale) in [(8, 7), (16, 0), (32, 16), (64, 31)] {
        let mask = (1 << bits) - 1;
        let mut values = vec![0, 1, 3, mask, mask - 2, mask / 2, mask / 2 + 1];
        values.extend((0..9).map(|_| (random.i64(..) >> random.u32(64 - bits..64)) as u128 & mask));
        for name in ["u?.fix", "s?.fix", "u?.fix.sat", "s?.fix.sat"].map(|name| name.replace('?', operation))
        {
            let pairs = values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y]));
            let (pairs, expected): (Vec<_>, Vec<_>) =
                pairs.filter_map(|pair| Some((pair, fixed_point(&name, bits, scale, pair)?))).unzip();
            let ty = format!("i{bits}");
            let code = format!("%r = call {ty} @llvm.{name}.{ty}({ty} %x, {ty} %y, i32 {scale})");
            for target in TARGETS {
                assert_eq!(
                    evaluate_on(target, [&ty, &ty], &code, "", &pairs),
                    expected,
                    "{target:?}: {code}"
                );
            }
        }
    }
}

#[test]
fn fixed_point_products() {
    check_fixed_point("mul");
}

#[test]
fn fixed_point_quotients() {
    check_fixed_point("div");
}

#[test]
fn answers_that_are_always_right() {
    check_lanes(
        "%back = call ptr addrspace(1) @llvm.returnaddress.p1(i32 0)
         %frame = call ptr addrspace(1) @llvm.frameaddress.p1(i32 0)
         %same = icmp eq ptr addrspace(1) %back, %frame
         %may = call i1 @llvm.experimental.widenable.condition()
         %both = and i1 %same, %may
         %r = select i1 %both, V %x, V %y",
        |x, _| x.to_vec(),
    );
}

#[test]
fn atomics_of_llvm_23() {
    check_lanes(
        "%low = shufflevector V %y, V poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
         %old = atomicrmw elementwise add ptr addrspace(1) %x.at, <4 x i16> %low monotonic
         %new = load V, ptr addrspace(1) %x.at
         %r = call V @llvm.vector.insert(V %new, <4 x i16> %old, i64 4)",
        |x, y| each(|at| if at < 4 { x[at].wrapping_add(y[at]) } else { x[at - 4] }),
    );
    let pairs = [[f32::NAN, 1.0], [2.0, f32::NAN], [-0.0, 0.0], [0.0, -0.0], [3.0, 4.0]];
    let pairs = pairs.map(|pair| pair.map(|it| u128::from(it.to_bits())));
    for (name, expected) in
        [("fmaximumnum", [1.0, 2.0, 0.0, 0.0, 4.0]), ("fminimumnum", [1.0, 2.0, -0.0, -0.0, 3.0])]
    {
        let code = format!(
            "%old = atomicrmw {name} ptr addrspace(1) %x.at, float %y monotonic
             %r = load float, ptr addrspace(1) %x.at"
        );
        for target in TARGETS {
            let expected = expected.map(|it: f32| u128::from(it.to_bits()));
            assert_eq!(evaluate_on(target, ["float"; 2], &code, "", &pairs), expected, "{target:?}: {name}");
        }
    }
}

//! Vectors whose lanes the hardware works on two at a time.

use crate::launches::{SOME, check_body};

/// Lane `n` of `%x` is `%id + n`, and of `%y`, `n + 2`. `operation` makes `%z` from them, and each of its
/// lanes has its own weight in the result.
fn check(element: &str, operation: &str, host: fn(i32, i32) -> i32) {
    let (from_int, to_int) = if element == "i16" { ("trunc", "sext") } else { ("sitofp", "fptosi") };
    for lanes in [2, 3, 4, 8] {
        let (ty, ints) = (format!("<{lanes} x {element}>"), format!("<{lanes} x i32>"));
        let list = |value: fn(i32) -> i32| {
            (0..lanes).map(|n| format!("i32 {}", value(n))).collect::<Vec<_>>().join(", ")
        };
        let body = format!(
            "%one = insertelement {ints} poison, i32 %id, i32 0
             %ids = shufflevector {ints} %one, {ints} poison, {ints} zeroinitializer
             %x.int = add {ints} %ids, <{counting}>
             %x = {from_int} {ints} %x.int to {ty}
             %y.at = getelementptr i32, ptr addrspace(1) %data, i32 130
             %y.raised = load {ints}, ptr addrspace(1) %y.at, align 4
             %y.int = and {ints} %y.raised, splat (i32 127)
             %y = {from_int} {ints} %y.int to {ty}
             {operation}
             %z.int = {to_int} {ty} %z to {ints}
             %weighted = mul {ints} %z.int, <{weights}>
             %result = call i32 @llvm.vector.reduce.add({ints} %weighted)",
            counting = list(|n| n),
            weights = list(|n| 1 + 100 * n),
            operation = operation.replace('T', &ty).replace('E', element),
        );
        let expected =
            |id| (0..lanes).map(|n| (1 + 100 * n) * host(id as i32 + n, n + 2)).sum::<i32>() as u32;
        check_body(SOME, &body, 12, expected);
    }
}

#[test]
fn floats() {
    for element in ["half", "float"] {
        check(element, "%z = fsub T %x, %y", |x, y| x - y);
        check(element, "%n = fneg T %y\n%p = fmul T %x, %n\n%z = call T @llvm.fabs(T %p)", |x, y| x * y);
        check(element, "%p = fmul contract T %x, splat (E 3.0)\n%z = fsub contract T %y, %p", |x, y| {
            y - 3 * x
        });
        check(element, "%m = call T @llvm.minnum(T %x, T %y)\n%z = fadd T %m, splat (E 1.0)", |x, y| {
            x.min(y) + 1
        });
    }
}

#[test]
fn integers() {
    check("i16", "%d = sub T %y, %x\n%p = mul T %d, splat (E 300)\n%z = ashr T %p, %y", |x, y| {
        (300 * (y - x)) >> y
    });
    check("i16", "%s = shl T %x, %y\n%z = call T @llvm.umin(T %s, T splat (E 100))", |x, y| {
        (x << y).min(100)
    });
    check("i16", "%s = add T %x, splat (E -5)\n%z = call T @llvm.smax(T %s, T %y)", |x, y| (x - 5).max(y));
}

#[test]
fn halves_from_two_places_share_a_register() {
    let body = "%low.at = getelementptr i8, ptr addrspace(1) %at, i32 400
        %high.at = getelementptr i8, ptr addrspace(1) %at, i32 800
        %low = load i16, ptr addrspace(1) %low.at
        %high = load i16, ptr addrspace(1) %high.at
        %first = insertelement <2 x i16> poison, i16 %low, i32 0
        %pair = insertelement <2 x i16> %first, i16 %high, i32 1
        %doubled = add <2 x i16> %pair, %pair
        %result = bitcast <2 x i16> %doubled to i32";
    check_body(SOME, body, 8, |id| 2 * ((200 + id) << 16 | (100 + id)));
}

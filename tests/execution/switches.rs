//! Random switches go where their cases say, on every target.

use std::collections::BTreeMap;
use std::fmt::Write;

use lanec::OptLevel;

use crate::target::{Target, run};

const SWITCHES: usize = 12;
const ARMS: u32 = 5;
const LANES: usize = 64;

/// The kernel, its selectors, and the words that it must write. Arm `n` gives `n`; arm 0 is
/// an edge straight to the join, and arm 1 falls through into arm 3.
fn generate(rng: &mut fastrand::Rng) -> (String, Vec<u64>, Vec<u32>) {
    let mut text = "declare i32 @LANE_ID()
        define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
        %lane = call i32 @LANE_ID()\n"
        .to_owned();
    let (mut selectors, mut expected) = (Vec::new(), Vec::new());
    for n in 0..SWITCHES {
        let bits = [8, 16, 32, 64, 5, 40][n % 6];
        let base = [0, u64::MAX - 20, 1 << 31][n % 3];
        let value = |rng: &mut fastrand::Rng| base.wrapping_add(rng.u64(..40)) & u64::MAX >> (64 - bits);
        let cases: BTreeMap<u64, u32> =
            (0..n * n / 2).map(|_| (value(rng), rng.u32(..ARMS).min(rng.u32(..ARMS)))).collect();
        let label = |arm| if arm == 0 { format!("%join{n}") } else { format!("%arm{n}.{arm}") };
        let listed: String =
            cases.iter().map(|(case, &arm)| format!("i{bits} {case}, label {}\n", label(arm))).collect();
        let direct = format!("[0, %head{n}], ").repeat(cases.values().filter(|&&arm| arm == 0).count());
        write!(
            text,
            "br label %head{n}
             head{n}:
               %index{n} = add i32 %lane, {first}
               %from{n} = getelementptr i64, ptr addrspace(1) %in, i32 %index{n}
               %to{n} = getelementptr i32, ptr addrspace(1) %out, i32 %index{n}
               %x{n} = load i{bits}, ptr addrspace(1) %from{n}, align 8
               switch i{bits} %x{n}, label %arm{n}.4 [{listed}]
             arm{n}.1: store volatile i32 9, ptr addrspace(1) %to{n}  br label %arm{n}.3
             arm{n}.2: store volatile i32 9, ptr addrspace(1) %to{n}  br label %join{n}
             arm{n}.3: %fell{n} = phi i32 [1, %arm{n}.1] {entered}  br label %join{n}
             arm{n}.4: br label %join{n}
             join{n}:
               %r{n} = phi i32 {direct} [2, %arm{n}.2], [%fell{n}, %arm{n}.3], [4, %arm{n}.4]
               store i32 %r{n}, ptr addrspace(1) %to{n}\n",
            first = n * LANES,
            entered = format!(", [3, %head{n}]").repeat(cases.values().filter(|&&arm| arm == 3).count()),
        )
        .unwrap();
        for _ in 0..LANES {
            let selector = value(rng);
            selectors.push(selector);
            expected.push(cases.get(&selector).copied().unwrap_or(4));
        }
    }
    (text + "ret void\n}", selectors, expected)
}

#[test]
fn each_selector_reaches_its_arm() {
    for (seed, target) in (0..).zip([Target::GFX1100, Target::Spirv64, Target::Vulkan, Target::Portable]) {
        let (text, selectors, expected) = generate(&mut fastrand::Rng::with_seed(seed));
        for level in [OptLevel::O0, OptLevel::O2] {
            let mut input: Vec<u8> = selectors.iter().flat_map(|selector| selector.to_le_bytes()).collect();
            let mut out = vec![0; 4 * expected.len()];
            run(&mut target.load(&text, level), LANES as u32, &mut out, &mut input);
            let words: Vec<u32> = out.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            assert_eq!(words, expected, "{target:?} {level:?}");
        }
    }
}

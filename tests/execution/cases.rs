//! The kernels in `cases/`. Each `k(out, in)` runs on 64 lanes, with `in[i] = i * 2654435761` and 256
//! words of zeros in `out`, which must end as its `.expected` file says.

use std::fs;
use std::process::Command;

use lanec::OptLevel;

use crate::target::{Target, run};

fn check_all(target: Target, level: OptLevel) {
    let cases = glob::glob("tests/execution/cases/*.ll").unwrap().map(Result::unwrap).collect::<Vec<_>>();
    assert!(!cases.is_empty());
    for case in cases {
        // Its variables hold pointers, which Vulkan 1.1 refuses.
        if matches!(target, Target::Portable) && case.ends_with("initializer_expressions.ll") {
            continue;
        }
        println!("{}", case.display());
        let mut input: Vec<u8> =
            (0..256u32).flat_map(|at| at.wrapping_mul(2_654_435_761).to_le_bytes()).collect();
        let mut out = [0; 1024];
        run(&mut target.load(&fs::read_to_string(&case).unwrap(), level), 64, &mut out, &mut input);

        let words: Vec<u32> = out.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let expected = fs::read_to_string(case.with_extension("expected")).unwrap();
        assert_eq!(
            words,
            expected.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<u32>>()
        );
    }
}

#[test]
fn gfx1100_unoptimised() {
    check_all(Target::GFX1100, OptLevel::O0);
}

#[test]
fn gfx1100_optimised() {
    check_all(Target::GFX1100, OptLevel::O2);
}

#[test]
fn spirv64_unoptimised() {
    check_all(Target::Spirv64, OptLevel::O0);
}

#[test]
fn spirv64_optimised() {
    check_all(Target::Spirv64, OptLevel::O2);
}

#[test]
fn every_chip() {
    let help = Command::new(env!("CARGO_BIN_EXE_lanec")).arg("-mcpu=help").output().unwrap().stdout;
    let lines = String::from_utf8(help).unwrap().leak().lines();
    assert_eq!(lines.clone().count(), 28);
    for (chip, choices) in lines.map(|line| line.split_once(' ').unwrap()) {
        for wave in
            ["+wavefrontsize32", "+wavefrontsize64"].into_iter().filter(|wave| choices.contains(&wave[1..]))
        {
            check_all(Target::Amdgpu(chip, wave), OptLevel::O2);
        }
    }
}

#[test]
fn vulkan_unoptimised() {
    check_all(Target::Vulkan, OptLevel::O0);
}

#[test]
fn vulkan_optimised() {
    check_all(Target::Vulkan, OptLevel::O2);
}

#[test]
fn portable() {
    check_all(Target::Portable, OptLevel::O0);
    check_all(Target::Portable, OptLevel::O2);
}

#[test]
fn radv() {
    check_all(Target::Radv, OptLevel::O2);
}

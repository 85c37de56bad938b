//! Damaged text and bitcode give code or an error, and never an internal one.
//!
//! `LANEC_MUTATIONS` sets how many modules of each form are tried. A failure is saved beside the tests' binaries.

use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use lanec::{ErrorKind, Options, Source};

fn seeds() -> Vec<Vec<u8>> {
    let patterns = ["examples/*.ll", "tests/filetests/llvm/*.ll", "tests/execution/cases/*.ll"];
    let paths = patterns.iter().flat_map(|pattern| glob::glob(pattern).unwrap());
    let specialise = |text: String| {
        let text = text.replace("KERNEL_CC", "amdgpu_kernel").replace("PRIVATE_AS", "5");
        let text = text.replace("LANE_ID", "llvm.amdgcn.workitem.id.x");
        let code: Vec<&str> = text.lines().filter(|line| !line.starts_with(';')).collect();
        code.join("\n").into_bytes()
    };
    paths.map(|path| specialise(fs::read_to_string(path.unwrap()).unwrap())).collect()
}

pub(crate) fn assemble(text: &[u8]) -> Option<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let output =
        Command::new("llvm-as-22").args(["-disable-verify", "-o", "-"]).arg(file.path()).output().unwrap();
    output.status.success().then_some(output.stdout)
}

/// Mostly exchanges a word for one of its kind, since that keeps the most modules well-formed.
fn mutate_text(text: &mut Vec<u8>, rng: &mut Rng) {
    const NUMBERS: [&str; 8] = ["0", "1", "-1", "3", "65", "1000", "4294967295", "-9223372036854775808"];
    const TYPES: [&str; 10] =
        ["i1", "i8", "i24", "i64", "i128", "half", "double", "ptr", "<3 x i16>", "{ i8, i64 }"];
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@._".contains(byte);
    let mut words: Vec<&[u8]> = text.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let chosen =
        std::iter::repeat_with(|| rng.usize(..words.len())).find(|&index| words[index] != b" ").unwrap();
    let word = words[chosen];
    match rng.u8(..10) {
        0 => words[chosen] = b"",
        1 => words[chosen] = words[rng.usize(..words.len())],
        _ if word[0].is_ascii_digit() => words[chosen] = rng.choice(NUMBERS).unwrap().as_bytes(),
        _ if matches!(word, [b'i', b'0'..=b'9', ..] | b"float") => {
            let ty = rng.choice(TYPES).unwrap().as_bytes();
            words.iter_mut().filter(|other| **other == word).for_each(|other| *other = ty);
        }
        _ => {
            let is_alike = |other: &&[u8]| {
                other[0] == word[0] || other[0].is_ascii_lowercase() && word[0].is_ascii_lowercase()
            };
            words[chosen] = rng.choice(words.iter().copied().filter(is_alike).collect::<Vec<_>>()).unwrap();
        }
    }
    *text = words.concat();
}

fn mutate_bits(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let position = rng.usize(..bytes.len());
    match rng.u8(..50) {
        0 => bytes.truncate(position + 1),
        1..10 => bytes[position] = rng.u8(..),
        _ => bytes[position] ^= 1 << rng.u8(..8),
    }
}

fn survive(form: &str, seeds: &[Vec<u8>], mutate: fn(&mut Vec<u8>, &mut Rng)) {
    let count = env::var("LANEC_MUTATIONS").map_or(500, |count| count.parse().unwrap());
    let (mut compiled, mut failures) = (0, Vec::new());
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = rng.choice(seeds).unwrap().clone();
        (0..rng.u8(1..=2)).for_each(|_| mutate(&mut bytes, &mut rng));
        let (target, options) = match rng.bool() {
            true => ("gfx1100", crate::gfx1100()),
            false => ("spirv64", Options::new().triple("spirv64").verify(true)),
        };
        let path = format!("{}/mutation-{seed}-{target}.{form}", env!("CARGO_TARGET_TMPDIR"));
        match lanec::compile(&Source::new(&path, &*bytes), &options) {
            Ok(_) => compiled += 1,
            Err(error) if error.kind() == ErrorKind::Internal => {
                fs::write(path, bytes).unwrap();
                failures.push(error.to_string());
            }
            Err(_) => {}
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compiled > count / 50, "only {compiled} modules reached a back end");
}

#[test]
fn text() {
    survive("ll", &seeds(), mutate_text);
}

#[test]
fn bitcode() {
    survive("bc", &seeds().iter().filter_map(|text| assemble(text)).collect::<Vec<_>>(), mutate_bits);
}

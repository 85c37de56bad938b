use std::fmt::Write;
use std::process::{Command, Stdio};

use super::{Verdict, Vocabulary};
use crate::amdgpu::modes::FEATURES;
use crate::cli::IGNORED_FLAGS;
use crate::llvm::{ATTRIBUTES, DECORATIONS, EXECUTION_MODES, METADATA_KINDS, NAMED_METADATA};
use crate::mir::settings::QUOTED_ATTRIBUTES;

/// Neighbours with one note share a row.
fn table<T: Copy>(vocabulary: &Vocabulary<T>) -> String {
    let mut text = "| Names | Verdict | Effect or reason |\n|---|---|---|\n".to_owned();
    for row in vocabulary.entries.chunk_by(|a, b| a.note == b.note) {
        let names: Vec<String> =
            row.iter().flat_map(|it| it.names.split(' ')).map(|name| format!("`{name}`")).collect();
        let verdict = match row[0].verdict {
            Verdict::Honoured(_) => "honoured",
            Verdict::Harmless => "harmless",
            Verdict::Refused => "refused",
        };
        writeln!(text, "| {} | {verdict} | {} |", names.join(", "), row[0].note).unwrap();
    }
    text
}

#[test]
fn the_manual_shows_every_vocabulary() {
    let manual = include_str!("../../docs/input.md");
    let tables = [
        table(&ATTRIBUTES),
        table(&QUOTED_ATTRIBUTES),
        table(&METADATA_KINDS),
        table(&NAMED_METADATA),
        table(&DECORATIONS),
        table(&EXECUTION_MODES),
        table(&FEATURES),
        table(&IGNORED_FLAGS),
    ];
    let missing: Vec<String> =
        tables.into_iter().filter(|table| !manual.contains(&format!("{table}\n"))).collect();
    assert!(missing.is_empty(), "docs/input.md should have:\n\n{}", missing.join("\n"));
}

#[test]
fn no_name_has_two_verdicts() {
    fn check<T: Copy>(vocabulary: &Vocabulary<T>) {
        let mut seen = std::collections::HashSet::new();
        vocabulary.names().for_each(|(name, _)| assert!(seen.insert(name), "`{name}` is listed twice"));
    }
    check(&ATTRIBUTES);
    check(&QUOTED_ATTRIBUTES);
    check(&METADATA_KINDS);
    check(&NAMED_METADATA);
    check(&FEATURES);
    check(&IGNORED_FLAGS);
}

#[test]
fn decorations_and_modes_have_spirvs_numbers() {
    fn check<T: Copy, E: std::fmt::Debug>(vocabulary: &Vocabulary<T>, numbered: fn(u32) -> Option<E>) {
        for (number, name) in vocabulary.names().map(|(name, _)| name.split_once(':').unwrap()) {
            assert_eq!(format!("{:?}", numbered(number.parse().unwrap()).unwrap()), name);
        }
    }
    check(&DECORATIONS, rspirv::spirv::Decoration::from_u32);
    check(&EXECUTION_MODES, rspirv::spirv::ExecutionMode::from_u32);
}

fn output_of(command: &str) -> String {
    let output = Command::new("sh").args(["-c", command]).stdin(Stdio::null()).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn assert_sorted<'a, T: Copy>(
    vocabulary: &Vocabulary<T>,
    names: impl Iterator<Item = &'a str>,
    at_least: usize,
) {
    let names: Vec<&str> = names.collect();
    assert!(names.len() >= at_least, "LLVM lists only {names:?}");
    let unknown: Vec<&str> =
        names.into_iter().filter(|name| vocabulary.verdict(name.as_bytes()).is_none()).collect();
    assert!(unknown.is_empty(), "no verdict on {unknown:?}");
}

#[test]
fn every_feature_of_llvm_has_a_verdict() {
    let help = output_of("llc-22 -mtriple=amdgcn -mattr=help 2>&1");
    let features =
        help.split_once("Available features").unwrap().1.lines().filter(|line| line.starts_with("  "));
    assert_sorted(&FEATURES, features.filter_map(|line| line.split_whitespace().next()), 250);
}

#[test]
fn every_metadata_kind_of_llvm_has_a_verdict() {
    // Bitcode lists the fixed kinds, each as its number and then its letters.
    let dump = output_of("llvm-as-22 | llvm-bcanalyzer-22 -dump");
    let letter = |operand: &str| operand.split(['=', '/']).nth(1)?.parse::<u8>().ok().map(char::from);
    let kinds = dump.lines().filter(|line| line.contains("<KIND "));
    let kinds: Vec<String> =
        kinds.map(|line| line.split_whitespace().skip(2).filter_map(letter).collect()).collect();
    assert_sorted(&METADATA_KINDS, kinds.iter().map(String::as_str), 45);
}

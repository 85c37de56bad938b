//! A quick, fixed range of seeds, as a test.

mod campaign;
#[path = "../common/command.rs"]
mod command;
mod generate;
mod host;
mod program;
#[path = "../common/radv.rs"]
mod radv;
mod reduce;
mod render;
mod translated;
mod twins;
mod types;

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use campaign::{Campaign, Trial};
use command::lanec;

fn campaign(compiler: &str, trials: Vec<Trial>) -> Campaign {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins");
    Campaign { compiler: compiler.to_owned(), trials, uses_driver: false, runs_only_twins: false, cache }
}

fn passes(trials: Vec<Trial>, seeds: Range<u64>) {
    let campaign = campaign(&lanec(), trials);
    let report = |failure: campaign::Failure| {
        let reduced = campaign.reduce(&failure).unwrap();
        panic!("seed {}, {}: {}\n{reduced}", failure.program.seed, failure.trial, failure.message)
    };
    let tally = campaign.run(seeds.clone(), report).unwrap();
    assert_eq!(tally["programs"], seeds.count());
    assert!(!tally.keys().any(|name| name.starts_with("left out")), "{tally:?}");
}

fn both_levels(target: &str) -> Vec<Trial> {
    ["-O0", "-O2"].map(|flags| Trial::Compile { target: target.to_owned(), flags: flags.to_owned() }).into()
}

#[test]
fn gfx1100() {
    passes(both_levels("gfx1100"), 0..100);
}

#[test]
fn gfx942() {
    passes(both_levels("gfx942"), 100..150);
}

#[test]
fn spirv64() {
    passes(both_levels("spirv64"), 0..50);
}

#[test]
fn optimiser() {
    passes(vec![Trial::Optimise { passes: "default<O2>".to_owned() }], 0..100);
}

#[test]
fn a_wrong_compiler_is_caught_and_its_input_reduced() {
    let script = Path::new(env!("CARGO_TARGET_TMPDIR")).join("xor_is_or.sh");
    std::fs::write(&script, format!("sed 's/= xor /= or /' | {} \"$@\"", lanec())).unwrap();
    let script = script.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap_or(&script);
    let campaign = campaign(&format!("sh {}", script.display()), both_levels("gfx1100")[..1].into());

    let failures = Mutex::new(Vec::new());
    campaign.run(0..10, |failure| failures.lock().unwrap().push(failure)).unwrap();
    let failures = failures.into_inner().unwrap();
    let size = |failure: &&campaign::Failure| failure.program.kernel.variables.len();
    let reduced = campaign.reduce(failures.iter().min_by_key(size).unwrap()).unwrap();
    assert!(reduced.contains("= xor ") && reduced.lines().count() < 60, "{reduced}");
}

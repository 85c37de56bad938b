//! Runs the commands that the README and the pages in `docs/` show.
//!
//! Each page's `sh` blocks run in order under bash, in a scratch folder that holds a copy of `examples/`.
//! `lanec` and `cargo run --` are the command that cargo has just built, and the tests' own
//! profile stands in for `release` and `quick`. A block that cannot run there says why on the line before
//! it: `<!-- not run: it is this test -->`.

use std::error::Error;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> ExitCode {
    let mut pages = files_in("docs");
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(Path::new(REPOSITORY).join("README.md"));
    let mut trials = Vec::new();
    for page in pages {
        let name = page.strip_prefix(REPOSITORY).unwrap().display().to_string();
        let (mut scripts, text) = (Vec::new(), fs::read_to_string(&page).unwrap());
        for Block { line, excuse, script } in blocks(&text) {
            match excuse {
                Some(excuse) => trials.push(
                    Trial::test(format!("{name}:{line} ({excuse})"), || Err("it is not to be run".into()))
                        .with_ignored_flag(true),
                ),
                None => scripts.push(script),
            }
        }
        if !scripts.is_empty() {
            trials.push(Trial::test(name, move || Ok(run(&scripts)?)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap();
    let mut files: Vec<PathBuf> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

struct Block<'a> {
    line: usize,
    excuse: Option<&'a str>,
    script: String,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let lines: Vec<&str> = page.lines().map(str::trim).collect();
    let block = |start: usize| Block {
        line: start + 1,
        excuse: lines[..start]
            .last()
            .and_then(|line| line.strip_prefix("<!-- not run: ")?.strip_suffix(" -->")),
        script: lines[start + 1..]
            .iter()
            .take_while(|&&line| line != "```")
            .flat_map(|&line| [line, "\n"])
            .collect(),
    };
    (0..lines.len()).filter(|&index| lines[index] == "```sh").map(block).collect()
}

fn run(scripts: &[String]) -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let examples = scratch.path().join("examples");
    fs::create_dir(&examples)?;
    for example in files_in("examples") {
        fs::copy(&example, examples.join(example.file_name().unwrap()))?;
    }
    let built = Path::new(env!("CARGO_BIN_EXE_lanec")).with_file_name("");
    fs::create_dir(scratch.path().join("target"))?;
    for profile in ["target/release", "target/quick"] {
        symlink(&built, scratch.path().join(profile))?;
    }
    symlink(Path::new(REPOSITORY).join("capi"), scratch.path().join("capi"))?;
    let path = env::join_paths(
        [built].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )?;
    let profile = if cfg!(debug_assertions) { "--profile=dev" } else { "--release" };
    let cargo = format!(
        r#"cargo() (cd "$CARGO_MANIFEST_DIR" && HOME=$REAL_HOME "$CARGO" "${{@/--release/{profile}}}")"#
    );
    for script in scripts {
        let script = script.replace("cargo run -- ", "lanec ").replace("--profile quick", "--release");
        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", &format!("{cargo}\n{script}")])
            .envs([("PATH", path.as_os_str()), ("HOME", scratch.path().as_os_str())])
            .env("REAL_HOME", env::var_os("HOME").unwrap_or_default())
            .current_dir(&scratch)
            .stdin(Stdio::null())
            .output()?;
        if !output.status.success() {
            return Err(
                format!("{}:\n{script}{}", output.status, String::from_utf8_lossy(&output.stderr)).into()
            );
        }
    }
    Ok(())
}

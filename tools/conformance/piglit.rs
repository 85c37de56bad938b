//! Reads piglit's OpenCL program tests: a program, and launches with the buffers that they must leave.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::values::Values;

pub(crate) struct Program {
    pub(crate) source: PathBuf,
    /// For clang, with the language version.
    pub(crate) options: Vec<String>,

    /// The tests that have a device pattern are those for AMD's.
    pub(crate) needs_amdgpu: bool,
    pub(crate) cases: Vec<Case>,
}

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) kernel: String,
    pub(crate) grid: Vec<u32>,
    pub(crate) group: Option<Vec<u32>>,
    pub(crate) offset: Option<Vec<u32>>,
    /// Both by the parameter's index.
    pub(crate) inputs: BTreeMap<usize, Values>,
    pub(crate) outputs: BTreeMap<usize, Values>,
}

/// The `key: value` lines under one heading.
type Section<'a> = Vec<(&'a str, &'a str)>;

impl Program {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        let text = logical_lines(match text.split_once("/*!") {
            Some((_, rest)) => rest.split("!*/").next().unwrap_or(rest),
            None if path.extension().is_some_and(|it| it == "cl") => "",
            None => &text,
        });
        let sections = sections(&text)?;
        let (config, tests) =
            sections.split_first().map_or((&[][..], &[][..]), |(first, rest)| (first, rest));
        let version = get(config, "clc_version_min").map_or(Ok(12), str::parse)?.max(12);
        let standard = format!("-cl-std=CL{}.{}", version / 10, version % 10);
        let options = get(config, "build_options").unwrap_or_default().split_whitespace().map(str::to_owned);

        Ok(Self {
            source: get(config, "program_source_file").map_or(path.into(), |name| path.with_file_name(name)),
            options: [standard].into_iter().chain(options).collect(),
            needs_amdgpu: get(config, "device_regex").is_some_and(|pattern| pattern.starts_with("gfx")),
            cases: tests.iter().map(|test| Case::new(config, test)).collect::<Result<_>>()?,
        })
    }
}

impl Case {
    fn new(config: &[(&str, &str)], test: &[(&str, &str)]) -> Result<Self> {
        let setting = |key| get(test, key).or(get(config, key));
        let axes = setting("dimensions").map_or(Ok(1), str::parse)?;
        let sizes = |key, default: &str| match setting(key).unwrap_or(default) {
            "NULL" | "null" => Ok(None),
            sizes => sizes.split_whitespace().take(axes).map(str::parse).collect::<Result<_, _>>().map(Some),
        };
        let arguments = |key| {
            let lines = test.iter().filter(move |line| line.0 == key);
            lines.map(move |(_, line)| Values::parse(line).with_context(|| format!("in `{key}: {line:.60}`")))
        };
        let kernel = setting("kernel_name").context("a test names no kernel")?;
        Ok(Self {
            name: get(test, "name").unwrap_or(kernel).to_owned(),
            kernel: kernel.to_owned(),
            grid: sizes("global_size", "1 1 1")?.context("a test has no grid")?,
            group: sizes("local_size", "1 1 1")?,
            offset: sizes("global_offset", "null")?,
            inputs: arguments("arg_in").collect::<Result<_>>()?,
            outputs: arguments("arg_out").collect::<Result<_>>()?,
        })
    }
}

fn get<'a>(section: &[(&str, &'a str)], key: &str) -> Option<&'a str> {
    section.iter().rfind(|line| line.0 == key).map(|line| line.1)
}

/// Drops comments, and joins the lines that end in a backslash to the next.
fn logical_lines(text: &str) -> String {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    lines.flat_map(|line| line.strip_suffix('\\').map_or([line, "\n"], |start| [start, " "])).collect()
}

fn sections(text: &str) -> Result<Vec<Section<'_>>> {
    let mut sections = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (line.split_once(':'), sections.last_mut()) {
            _ if line.starts_with('[') => sections.push(Section::new()),
            (Some((key, value)), Some(section)) => section.push((key.trim(), value.trim())),
            _ => bail!("cannot read the line `{line}`"),
        }
    }
    Ok(sections)
}

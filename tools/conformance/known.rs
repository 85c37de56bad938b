//! The files that are known to fail or to need lenience, from `known.txt`.

use anyhow::{Context, Result, bail};
use glob::Pattern;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    Fails,
    FiniteOnly,
    Padded,
}

struct Entry {
    rule: Rule,
    files: Pattern,
    cause: &'static str,
}

pub(crate) struct Known(Vec<Entry>);

impl Known {
    pub(crate) fn for_target(target: &str) -> Result<Self> {
        let (mut entries, mut cause) = (Vec::new(), None);
        for line in
            include_str!("known.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let (rule, targets, files) = match line.split_whitespace().collect::<Vec<_>>()[..] {
                _ if !line.starts_with(' ') => {
                    cause = Some(line);
                    continue;
                }
                ["fails", targets, files] => (Rule::Fails, targets, files),
                ["finite-only", targets, files] => (Rule::FiniteOnly, targets, files),
                ["padded", targets, files] => (Rule::Padded, targets, files),
                _ => bail!("known.txt: cannot read `{line}`"),
            };
            if Pattern::new(targets)?.matches(target) {
                let cause = cause.context("known.txt has a rule with no cause")?;
                entries.push(Entry { rule, files: Pattern::new(files)?, cause });
            }
        }
        Ok(Self(entries))
    }

    /// Why the rule applies to a file, if it does.
    pub(crate) fn cause(&self, rule: Rule, file: &str) -> Option<&'static str> {
        self.0.iter().find(|entry| entry.rule == rule && entry.files.matches(file)).map(|entry| entry.cause)
    }
}

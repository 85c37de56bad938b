//! The chosen kernels and their callees as assembly, with the costs of a launch in the comments.

use std::fmt::{self, Write};

use super::COST_FIGURES;
use crate::amdgpu::object::{COMMENT_COLUMN, Name};
use crate::inspect::{Subject, names};
use crate::run::profile::Cost;

const WIDTH: usize = 11;

impl Subject<'_> {
    pub(crate) fn listing(&self) -> String {
        let mut text = String::new();
        self.write_listing(&mut text).expect("a string takes any text");
        text
    }

    fn write_listing(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n\t.text", self.subtarget.target_id())?;
        for f in &self.functions {
            writeln!(out, "\n; {}, in waves of {}", names::title(&f.name), f.listing.subtarget.wave.lanes())?;
            writeln!(out, "{}:", Name(&f.name))?;
            if self.profile.is_some() {
                let heads = ["runs"].into_iter().chain(COST_FIGURES.map(|figure| figure.0));
                writeln!(out, "\t{:COMMENT_COLUMN$} ; {}", "", columns(heads).trim_end())?;
            }
            for statement in &f.notes.statements {
                let figures = self.profile.as_ref().map(|profile| match f.tally(statement.offset, profile) {
                    Some(tally) => figures(&tally.cost),
                    None => columns([""; 1 + COST_FIGURES.len()]),
                });
                statement.write(&figures.unwrap_or_default(), out)?;
            }
        }
        Ok(())
    }
}

fn figures(cost: &Cost) -> String {
    columns([cost.runs.to_string()].into_iter().chain(COST_FIGURES.map(|figure| figure.1(cost))))
}

fn columns(cells: impl IntoIterator<Item = impl fmt::Display>) -> String {
    cells.into_iter().map(|cell| format!("{cell:>WIDTH$}")).collect::<String>() + "  "
}

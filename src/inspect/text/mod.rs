//! A report as a terminal shows it.

mod costs;
mod explanations;
mod listing;

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, Table, TableStyle};

pub(super) use self::costs::{COST_FIGURES, total_cost};
use super::report::{Chip, Kernel, Report, SpirvModule, Target};
use crate::amdgpu::object::{Kind, one_line};

/// The name of a row, the same as the head of a column, and the figure.
type Figure = (&'static str, &'static str, fn(&Kernel) -> String);

fn count(kernel: &Kernel, kind: Kind) -> String {
    kernel.with_callees.instructions.of(kind).to_string()
}

pub(super) const FIGURES: [Figure; 21] = [
    ("instructions", "\ninstrs", |it| it.with_callees.instructions.total().to_string()),
    ("  vector ALU", "\nVALU", |it| count(it, Kind::VectorAlu)),
    ("  scalar ALU", "\nSALU", |it| count(it, Kind::ScalarAlu)),
    ("  vector memory", "\nVMEM", |it| count(it, Kind::VectorMemory)),
    ("  scalar memory", "\nSMEM", |it| count(it, Kind::ScalarMemory)),
    ("  LDS", "\nLDS", |it| count(it, Kind::Lds)),
    ("  branch", "\nbranch", |it| count(it, Kind::Branch)),
    ("  wait", "\nwait", |it| count(it, Kind::Wait)),
    ("  other", "", |it| count(it, Kind::Other)),
    ("code bytes", "code\nbytes", |it| it.with_callees.code_bytes.to_string()),
    ("SGPRs", "\nSGPRs", |it| it.resources.sgprs.to_string()),
    ("VGPRs", "\nVGPRs", |it| it.resources.vgprs.to_string()),
    ("SGPR spill slots", "", |it| it.resources.sgpr_spills.to_string()),
    ("VGPR spill slots", "", |it| it.resources.vgpr_spills.to_string()),
    ("LDS bytes", "LDS\nbytes", |it| it.resources.lds_bytes.to_string()),
    ("scratch bytes", "scratch\nbytes", |it| it.resources.scratch_bytes.to_string()),
    ("waves per SIMD", "\nwaves", |it| it.resources.waves_per_simd.to_string()),
    ("  limited by", "limited\nby", |it| it.resources.limited_by.to_string()),
    ("uniform branches", "uniform\nbranches", |it| it.with_callees.uniform_branches.to_string()),
    ("divergent branches", "divergent\nbranches", |it| it.with_callees.divergent_branches.to_string()),
    ("called functions", "", |it| it.calls.len().to_string()),
];

impl Report {
    pub(crate) fn to_text(&self) -> String {
        let (mut parts, mut chips) = (Vec::new(), Vec::new());
        for target in &self.targets {
            match target {
                Target::Amdgpu(chip) => chips.push(chip),
                Target::Spirv(module) => parts.extend(spirv(module)),
            }
        }
        let names =
            |chip: &Chip| chip.kernels.iter().map(|kernel| kernel.own.name.clone()).collect::<Vec<_>>();
        match chips[..] {
            [] => {}
            _ if chips.iter().all(|chip| chip.kernels.is_empty()) => {
                parts.push("the module has no kernel".to_owned())
            }
            [only] if only.kernels.len() > 1 => parts.push(row_for_each_kernel(only)),
            [first, ..] if chips.iter().all(|chip| names(chip) == names(first)) => {
                parts.extend((0..first.kernels.len()).map(|kernel| column_for_each_chip(&chips, kernel)))
            }
            _ => parts.extend(chips.iter().copied().map(row_for_each_kernel)),
        }
        for chip in chips {
            parts.extend((0..chip.kernels.len()).flat_map(|kernel| costs::tables(chip, kernel)));
            parts.extend(explanations::paragraphs(chip));
        }
        parts.join("\n\n") + "\n"
    }
}

pub(super) fn heading(title: &str) -> String {
    format!("{title}\n{}", "=".repeat(title.chars().count()))
}

/// `numbers` picks the columns that are aligned to the right.
pub(super) fn table(
    header: Vec<String>,
    rows: impl IntoIterator<Item = Vec<String>>,
    numbers: fn(usize) -> bool,
) -> String {
    let mut table = Table::new();
    table.load_style(STYLE);
    if !header.is_empty() {
        table.set_header(header);
    }
    table.add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 1 }, 0));
        column.set_cell_alignment(if numbers(index) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}

const STYLE: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::none().junction(' '))
    .header_separator(LineStyle::none().fill('-').junction('-'))
    .content_lines(ContentLineStyle::none().junction(' '));

fn row_for_each_kernel(chip: &Chip) -> String {
    let figures = || FIGURES.iter().filter(|figure| !figure.1.is_empty());
    let corner = format!("{}, wave{}\nkernel", chip.cpu, chip.wave_size);
    let row = |kernel: &Kernel| {
        let name = match kernel.resources.wave_size {
            size if size == chip.wave_size => kernel.own.title.clone(),
            size => format!("{} (wave{size})", kernel.own.title),
        };
        [name].into_iter().chain(figures().map(|figure| figure.2(kernel))).collect()
    };
    let header = [corner].into_iter().chain(figures().map(|figure| figure.1.to_owned()));
    table(header.collect(), chip.kernels.iter().map(row), |column| column > 0)
}

fn column_for_each_chip(chips: &[&Chip], kernel: usize) -> String {
    let heads =
        chips.iter().map(|chip| format!("{}\nwave{}", chip.cpu, chip.kernels[kernel].resources.wave_size));
    let row = |&(name, _, figure): &Figure| {
        [name.to_owned()].into_iter().chain(chips.iter().map(|chip| figure(&chip.kernels[kernel]))).collect()
    };
    let header = [format!("\n{}", chips[0].kernels[kernel].own.title)].into_iter().chain(heads);
    table(header.collect(), FIGURES.iter().map(row), |column| column > 0)
}

fn spirv(module: &SpirvModule) -> [String; 2] {
    let list = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let SpirvModule { spirv_version, bytes, instructions, .. } = module;
    let overview = format!(
        "SPIR-V {spirv_version}: {bytes} bytes, {instructions} instructions\n\
         capabilities: {}\nextensions: {}",
        list(&module.capabilities),
        list(&module.extensions)
    );
    let header = ["entry point", "model", "functions", "blocks", "instructions", "bytes"].map(str::to_owned);
    let rows = module.entry_points.iter().map(|it| {
        let sizes = [it.functions, it.blocks, it.instructions, it.bytes].map(|size| size.to_string());
        [one_line(&it.name).to_string(), it.execution_model.clone()].into_iter().chain(sizes).collect()
    });
    [overview, table(header.into(), rows, |column| column > 1)]
}

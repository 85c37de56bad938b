//! A report as a terminal shows it.

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, Table, TableStyle};

use super::report::{Branch, BranchKind, Chip, Kernel, Peak, Place, Reason, Report, SpirvModule, Target};
use crate::amdgpu::object::{one_line, shortened};

/// The most lines of the input that a peak lists.
const MOST_LIVE_LINES: usize = 20;

/// The name of a row, the same as the head of a column, and the figure.
type Figure = (&'static str, &'static str, fn(&Kernel) -> String);

const FIGURES: [Figure; 20] = [
    ("instructions", "\ninstrs", |it| it.instructions.total.to_string()),
    ("  vector ALU", "\nVALU", |it| it.instructions.vector_alu.to_string()),
    ("  scalar ALU", "\nSALU", |it| it.instructions.scalar_alu.to_string()),
    ("  vector memory", "\nVMEM", |it| it.instructions.vector_memory.to_string()),
    ("  scalar memory", "\nSMEM", |it| it.instructions.scalar_memory.to_string()),
    ("  LDS", "\nLDS", |it| it.instructions.lds.to_string()),
    ("  branch", "\nbranch", |it| it.instructions.branch.to_string()),
    ("  wait", "\nwait", |it| it.instructions.wait.to_string()),
    ("  other", "", |it| it.instructions.other.to_string()),
    ("code bytes", "code\nbytes", |it| it.code_bytes.to_string()),
    ("SGPRs", "\nSGPRs", |it| it.sgprs.to_string()),
    ("VGPRs", "\nVGPRs", |it| it.vgprs.to_string()),
    ("SGPR spill slots", "", |it| it.sgpr_spills.to_string()),
    ("VGPR spill slots", "", |it| it.vgpr_spills.to_string()),
    ("LDS bytes", "LDS\nbytes", |it| it.lds_bytes.to_string()),
    ("scratch bytes", "scratch\nbytes", |it| it.scratch_bytes.to_string()),
    ("waves per SIMD", "\nwaves", |it| it.waves_per_simd.to_string()),
    ("  limited by", "limited\nby", |it| it.limited_by.to_string()),
    ("uniform branches", "uniform\nbranches", |it| it.uniform_branches.to_string()),
    ("divergent branches", "divergent\nbranches", |it| it.divergent_branches.to_string()),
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
        match chips[..] {
            [] => {}
            [first, ..] if first.kernels.is_empty() => parts.push("the module has no kernel".to_owned()),
            [only] if only.kernels.len() > 1 => parts.push(row_for_each_kernel(only)),
            [first, ..] => {
                parts.extend(first.kernels.iter().enumerate().map(|it| column_for_each_chip(&chips, it)))
            }
        }
        for (chip, kernel) in
            chips.iter().flat_map(|chip| chip.kernels.iter().map(move |kernel| (chip, kernel)))
        {
            let Some(explanation) = &kernel.explanation else { continue };
            let title = format!("{} on {}", one_line(&kernel.name), chip.cpu);
            parts.push(format!("{title}\n{}", "=".repeat(title.chars().count())));
            parts.extend(explanation.divergent_branches.iter().map(branch));
            parts.extend(
                explanation.divergent_branches.is_empty().then(|| "No branch is divergent.".to_owned()),
            );
            parts
                .extend([peak("vector", &explanation.vector_peak), peak("scalar", &explanation.scalar_peak)]);
        }
        parts.join("\n\n") + "\n"
    }
}

/// `numbers` picks the columns that are aligned to the right.
fn table(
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
        let size = if kernel.wave_size == chip.wave_size {
            String::new()
        } else {
            format!(" (wave{})", kernel.wave_size)
        };
        [format!("{}{size}", one_line(&kernel.name))]
            .into_iter()
            .chain(figures().map(|figure| figure.2(kernel)))
            .collect()
    };
    let header = [corner].into_iter().chain(figures().map(|figure| figure.1.to_owned()));
    table(header.collect(), chip.kernels.iter().map(row), |column| column > 0)
}

fn column_for_each_chip(chips: &[&Chip], (index, kernel): (usize, &Kernel)) -> String {
    let heads = chips.iter().map(|chip| format!("{}\nwave{}", chip.cpu, chip.wave_size));
    let row = |&(name, _, figure): &Figure| {
        let cells = chips.iter().map(|chip| chip.kernels.get(index).map(figure).unwrap_or_default());
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let header = [format!("\n{}", one_line(&kernel.name))].into_iter().chain(heads);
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

/// Where a line is and what it says, or else `fallback`.
fn cells(place: Option<&Place>, fallback: &str) -> [String; 2] {
    let Some(place) = place else { return [String::new(), fallback.to_owned()] };
    [one_line(&place.name).to_string(), shortened(one_line(&place.text).to_string())]
}

fn at(place: Option<&Place>) -> String {
    place.map(|place| format!(" at {}", one_line(&place.name))).unwrap_or_default()
}

fn indented(table: &str) -> String {
    table.lines().map(|line| format!("\n  {line}")).collect()
}

fn branch(branch: &Branch) -> String {
    let kind = match branch.kind {
        BranchKind::If => "if",
        BranchKind::Loop => "loop",
    };
    let block = branch.block.as_ref().map(|name| format!(" in %{}", one_line(name))).unwrap_or_default();
    let rows = branch.chain.iter().flat_map(|link| {
        let gap = (link.skipped > 0).then(|| vec![String::new(), format!("({} more)", link.skipped)]);
        let reason = if link.reason == Reason::Operand { "" } else { link.description };
        let [place, text] = cells(link.place.as_ref(), link.opcode);
        gap.into_iter().chain([vec![place, text, reason.to_owned()]])
    });
    let chain = indented(&table(Vec::new(), rows, |_| false));
    format!(
        "The {kind}{}{block} is divergent, as its condition comes from:{chain}",
        at(branch.place.as_ref())
    )
}

fn peak(bank: &str, peak: &Peak) -> String {
    let (listed, rest) = peak.live.split_at(peak.live.len().min(MOST_LIVE_LINES));
    let rows = listed.iter().map(|live| {
        [live.registers.to_string()].into_iter().chain(cells(live.place.as_ref(), "(no line)")).collect()
    });
    let others: u32 = rest.iter().map(|live| live.registers).sum();
    let others =
        (others > 0).then(|| vec![others.to_string(), String::new(), format!("({} more lines)", rest.len())]);
    match peak.registers {
        0 => format!("No {bank} register holds a value."),
        count => {
            let live = indented(&table(Vec::new(), rows.chain(others), |column| column == 0));
            format!(
                "The need for {bank} registers peaks at {count}{}, with the results of:{live}",
                after(peak)
            )
        }
    }
}

fn after(peak: &Peak) -> String {
    peak.place.as_ref().map(|place| format!(" after {}", one_line(&place.name))).unwrap_or_default()
}

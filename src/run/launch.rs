//! One run of a kernel: what goes in, and what the emulator reports.

use std::fmt;

use super::profile::Profile;
use super::{Error, ImageLayout, Sampler, Signature};

/// What a kernel receives for one parameter.
#[derive(Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A scalar, a vector or a struct, as little-endian bytes.
    Value(&'a [u8]),
    /// Global or constant memory, updated in place.
    Buffer(&'a mut [u8]),
    /// A null pointer in place of a buffer.
    Null,
    /// On the emulator, a pointer into memory that the launch [shares](Launch::share).
    Address(u64),
    /// So many bytes of local memory for each work-group.
    Local(u32),
    /// An image's texels, updated in place.
    Image(&'a mut [u8], ImageLayout),
    /// A sampler.
    Sampler(Sampler),
}

/// Which kernel runs, and over which grid. Sizes count work-items, along one to three axes.
#[must_use]
pub struct Launch<'a> {
    pub(super) kernel: &'a str,
    grid: &'a [u32],
    group: Option<&'a [u32]>,
    offset: Option<&'a [u32]>,
    pub(super) dynamic_local_bytes: u32,
    pub(super) step_limit: u64,
    pub(super) is_timed: bool,
    pub(super) detects_races: bool,
    pub(super) profile: Option<&'a mut Profile>,
    pub(super) shared: Vec<&'a mut [u8]>,
    pub(super) trace: Option<&'a mut dyn FnMut(&Step<'_>)>,
}

impl<'a> Launch<'a> {
    /// The step limit of a launch that sets none.
    pub const DEFAULT_STEP_LIMIT: u64 = 1_000_000_000;

    /// Runs `kernel` once for each work-item of `grid`.
    pub fn new(kernel: &'a str, grid: &'a [u32]) -> Self {
        let step_limit = Self::DEFAULT_STEP_LIMIT;
        Self {
            kernel,
            grid,
            group: None,
            offset: None,
            dynamic_local_bytes: 0,
            step_limit,
            is_timed: false,
            detects_races: false,
            profile: None,
            shared: Vec::new(),
            trace: None,
        }
    }

    /// Sets the work-group size. By default it is what the kernel requires, or else the largest
    /// divisor of the grid's first axis up to 256.
    pub fn group(self, size: &'a [u32]) -> Self {
        Self { group: Some(size), ..self }
    }

    /// Sets the global id of the first work-item.
    pub fn offset(self, offset: &'a [u32]) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// On the emulator, gives each work-group this much LDS after its variables, for one of unknown size.
    pub fn dynamic_local_bytes(self, bytes: u32) -> Self {
        Self { dynamic_local_bytes: bytes, ..self }
    }

    /// On the emulator, fails once all waves together have run this many instructions.
    pub fn step_limit(self, instructions: u64) -> Self {
        Self { step_limit: instructions, ..self }
    }

    /// On the emulator, says whether the summary should have a [`Speed`](super::Speed).
    pub fn timed(self, is_timed: bool) -> Self {
        Self { is_timed, ..self }
    }

    /// On the emulator, says whether a data race between waves is an [error](super::ErrorKind::Race). By default it is not.
    pub fn detect_races(self, detects_races: bool) -> Self {
        Self { detects_races, ..self }
    }

    pub(crate) fn profile(self, profile: &'a mut Profile) -> Self {
        Self { profile: Some(profile), is_timed: true, ..self }
    }

    /// On the emulator, lets the kernel reach `memory` at the address that it has in this process. So several
    /// arguments can point into one allocation, and buffers can hold pointers.
    pub fn share(mut self, memory: &'a mut [u8]) -> Self {
        self.shared.push(memory);
        self
    }

    /// On the emulator, calls `observer` before each instruction.
    pub fn trace(self, observer: &'a mut dyn FnMut(&Step<'_>)) -> Self {
        Self { trace: Some(observer), ..self }
    }

    pub(super) fn shape(&self, kernel: &Signature) -> Result<Shape, Error> {
        let axes = |what: &str, sizes: &[u32], least: u32| {
            if !(1..=3).contains(&sizes.len()) || sizes.iter().any(|&size| size < least) {
                let problem =
                    format!("the {what} {sizes:?} must be one to three numbers of at least {least}");
                return Err(kernel.refuse(problem));
            }
            Ok(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(least)))
        };
        let grid: [u32; 3] = axes("grid", self.grid, 1)?;
        let divisor = (1..=kernel.largest_group.min(256)).rfind(|&size| grid[0].is_multiple_of(size));
        let group = match self.group {
            Some(sizes) => axes("work-group size", sizes, 1)?,
            None => kernel.required_group.unwrap_or([divisor.unwrap_or(1), 1, 1]),
        };
        let problem = match kernel.required_group {
            Some(required) if required != group => format!("must be {required:?}"),
            _ if group.into_iter().fold(1, u32::saturating_mul) > kernel.largest_group => {
                format!("has more than {} work-items", kernel.largest_group)
            }
            _ if kernel.uniform_groups && (0..3).any(|axis| !grid[axis].is_multiple_of(group[axis])) => {
                format!("must divide the grid {grid:?}")
            }
            _ => {
                let offset = axes("offset", self.offset.unwrap_or(&[0]), 0)?;
                return Ok(Shape { axes: self.grid.len(), grid, group, offset });
            }
        };
        Err(kernel.refuse(format!("the work-group size {group:?} {problem}")))
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Launch");
        fields.field("kernel", &self.kernel).field("grid", &self.grid).field("group", &self.group);
        fields.finish_non_exhaustive()
    }
}

/// A launch's sizes, checked against the kernel and filled out to three axes.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) axes: usize,
    pub(super) grid: [u32; 3],
    pub(super) group: [u32; 3],
    pub(super) offset: [u32; 3],
}

/// An instruction that a wave is about to run. It prints as one line of a trace.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The work-group's id.
    pub group: [u32; 3],
    /// The wave's index in its work-group.
    pub wave: usize,
    /// The number of lanes in a wave.
    pub lanes: usize,
    /// A bit for each active lane.
    pub exec: u64,
    /// Where the instruction is, as `symbol+0x1c`.
    pub place: &'a dyn fmt::Display,
    /// Its assembly.
    pub instruction: &'a dyn fmt::Display,
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { group: [x, y, z], wave, exec, place, instruction, .. } = self;
        write!(f, "{x},{y},{z} w{wave} {exec:0digits$x} {place}  {instruction}", digits = self.lanes / 4)
    }
}

/// What a driver tells of the code that it made for a kernel. Only Vulkan drivers do, and not all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriverCode {
    /// Figures such as the number of registers, by the driver's own names.
    pub statistics: Vec<(String, String)>,
    /// The name and the text of each form that the driver shows, such as its IR and its assembly.
    pub listings: Vec<(String, String)>,
}

//! The wave emulator: runs an AMDGPU code object from its bytes, and stops at what hardware would let pass.
//!
//! | Part | Job |
//! |---|---|
//! | [`loader`], [`metadata`] | Place and relocate the sections; find the kernels. |
//! | [`dispatch`] | Set memory and registers up as the runtime and the hardware do. |
//! | [`group`], [`barriers`] | Run the waves of a work-group in turn, with the checks of each step. |
//! | [`code`] | Decode each instruction once, into what the step needs. |
//! | [`scalar`], [`alu`], [`lanes`], [`access`], [`image`] | What instructions do, from AMD's ISA guides. |
//! | [`state`], [`counts`], [`memory`] | Registers and address spaces with their bounds. |
//! | [`worlds`], [`scoreboard`], [`lds_loads`], [`history`] | Values read past an end, missing waits, and missed hazards. |
//! | [`simd`] | Replay one work-group for its timing. |
//!
//! Results appear at once and in program order. Timing is checked beside that, and modelled afterwards.

mod access;
mod alu;
mod barriers;
mod code;
mod counts;
mod dispatch;
mod group;
mod history;
mod image;
mod lanes;
mod lds_loads;
mod loader;
mod memory;
mod metadata;
mod printf;
mod scalar;
mod scoreboard;
mod simd;
mod state;
mod worlds;

use std::io::Write;

use rustc_hash::FxHashMap;

use self::code::Code;
use self::dispatch::Dispatch;
use self::group::Machine;
use self::loader::Image;
use self::metadata::Kernel;
use super::{Argument, Error, Launch, Loaded, Shape, Signature, Summary};
use crate::amdgpu::isa::{Subtarget, WaveSize};

type Result<T = ()> = std::result::Result<T, Error>;

/// What registers and memory hold before anything is written there.
const JUNK: u8 = 0xdb;

pub(super) struct Emulator {
    image: Image,
    signatures: Vec<Signature>,
    kernels: Vec<Kernel>,
    /// The same bytes decode differently for each wave size.
    code: FxHashMap<WaveSize, Code>,
}

impl Emulator {
    pub(super) fn load(elf: &[u8]) -> Result<Self> {
        let image = Image::load(elf)?;
        let (signatures, kernels) = metadata::kernels(&image)?.into_iter().unzip();
        Ok(Self { image, signatures, kernels, code: FxHashMap::default() })
    }
}

impl Loaded for Emulator {
    fn kernels(&self) -> &[Signature] {
        &self.signatures
    }

    fn run(
        &mut self,
        kernel: usize,
        shape: Shape,
        launch: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>> {
        let kernel = &self.kernels[kernel];
        let subtarget = Subtarget { wave: kernel.descriptor.wave_size(), ..self.image.subtarget };
        let code = self.code.entry(subtarget.wave).or_insert_with(|| Code::new(&self.image, subtarget));
        let mut records = if kernel.printf_formats.is_empty() { Vec::new() } else { printf::empty_buffer() };
        let mut memory = memory::Memory::new(&mut self.image.sections);
        let printf_buffer = memory.map("the printf buffer".to_owned(), &mut records)?;
        let dispatch =
            Dispatch::new(kernel, subtarget, shape, &launch, printf_buffer, arguments, &mut memory)?;
        let summary = Machine::new(code, memory, &dispatch, launch).run();
        if !records.is_empty() {
            // As with a driver, nobody hears of it if the output is closed.
            _ = std::io::stdout().write_all(printf::text(&records, &kernel.printf_formats).as_bytes());
        }
        summary.map(Some)
    }
}

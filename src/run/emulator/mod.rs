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
//! | [`races`] | Accesses of two waves that nothing orders. |
//! | [`printf`], [`host_calls`] | Serve a kernel as the runtime does. |
//! | [`simd`], [`profiler`] | Replay one work-group for its timing; count what each instruction costs. |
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
mod host_calls;
mod image;
mod lanes;
mod lds_loads;
mod loader;
mod memory;
mod metadata;
mod printf;
mod profiler;
mod races;
mod scalar;
mod scoreboard;
mod simd;
mod state;
mod worlds;

use rustc_hash::FxHashMap;

use self::code::Code;
use self::dispatch::{Dispatch, Services};
use self::group::Machine;
use self::host_calls::HostCalls;
use self::loader::Image;
use self::metadata::Kernel;
use super::{Argument, Error, Launch, Loaded, Shape, Signature, Summary};
use crate::amdgpu::isa::WaveSize;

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
        mut launch: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>> {
        let kernel = &self.kernels[kernel];
        let subtarget = kernel.descriptor.subtarget(self.image.subtarget);
        let code = self.code.entry(subtarget.wave).or_insert_with(|| Code::new(&self.image, subtarget));
        let mut records = if kernel.printf_formats.is_empty() { Vec::new() } else { printf::empty_buffer() };
        let calls_host = kernel.hidden.iter().any(|slot| slot.value_kind == "hidden_hostcall_buffer");
        let mut packets = vec![0; if calls_host { HostCalls::BYTES } else { 0 }];
        let shared = name_shared(std::mem::take(&mut launch.shared), arguments);
        let mut memory = memory::Memory::new(&mut self.image.sections);
        let services = Services {
            printf: memory.map("the printf buffer".to_owned(), &mut records)?,
            host_calls: memory.map("the buffer for host calls".to_owned(), &mut packets)?,
        };
        let host = calls_host.then(|| HostCalls::new(services.host_calls, &mut memory)).transpose()?;
        let dispatch = Dispatch::new(kernel, subtarget, shape, &launch, services, arguments, &mut memory)?;
        shared.into_iter().try_for_each(|(name, bytes)| memory.share(name, bytes))?;
        let summary = Machine::new(code, memory, &dispatch, launch, host).run();
        if !records.is_empty() {
            super::printf::write(std::io::stdout(), &printf::text(&records, &kernel.printf_formats));
        }
        summary.map(Some)
    }
}

/// Names each allocation after the first argument that points into it.
fn name_shared<'a>(shared: Vec<&'a mut [u8]>, arguments: &[Argument<'_>]) -> Vec<(String, &'a mut [u8])> {
    let name = |bytes: &[u8]| {
        let start = bytes.as_ptr().addr() as u64;
        let points_here = |argument: &Argument<'_>| matches!(argument, Argument::Address(address) if (start..start + bytes.len() as u64).contains(address));
        match arguments.iter().position(points_here) {
            Some(index) => format!("the memory of argument {}", index + 1),
            None => format!("the memory at {start:#x}"),
        }
    };
    shared.into_iter().filter(|bytes| !bytes.is_empty()).map(|bytes| (name(bytes), bytes)).collect()
}

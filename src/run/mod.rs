//! Runs compiled kernels without a GPU.
//!
//! A [`Program`] is a compiled module loaded on a [`Device`]. Each [`Launch`] runs one of its kernels
//! over a grid, and updates the buffers among its [`Argument`]s in place.
//!
//! ```no_run
//! use lanec::run::{Argument, Device, Launch, Program};
//!
//! let mut program = Program::load(Device::Emulator, &std::fs::read("fill.hsaco")?)?;
//! let mut out = [0; 4 * 64];
//! let arguments = &mut [Argument::Buffer(&mut out), Argument::Value(&7u32.to_le_bytes())];
//! program.run(Launch::new("fill", &[64]).group(&[32]), arguments)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod emulator;
mod error;
mod image;
mod launch;
mod opencl;
mod printf;
pub(crate) mod profile;
mod signature;
mod summary;
mod vulkan;

use std::fmt;

use memchr::memmem;

pub use error::{Error, ErrorKind};
pub use image::{Addressing, Channel, ImageLayout, Sampler};
use launch::Shape;
pub use launch::{Argument, DriverCode, Launch, Step};
pub(crate) use opencl::newest_spirv;
pub use signature::{Parameter, ParameterKind, Signature};
pub use summary::{Bottleneck, Speed, Summary};
pub(crate) use vulkan::profile as vulkan_profile;

use crate::spirv::vulkan::reflection;

/// What runs the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The wave emulator. It takes AMDGPU code objects, relocatable or linked, and is stricter than hardware.
    Emulator,
    /// The first installed OpenCL device that takes SPIR-V. The driver is loaded on first use.
    OpenCl,
    /// The first installed Vulkan device that has what the module needs. The loader is loaded on first use.
    Vulkan,
}

impl Device {
    /// The one that a compiler's binary output is for, unless `binary` is none.
    pub fn of(binary: &[u8]) -> Option<Self> {
        match binary {
            [0x7f, b'E', b'L', b'F', ..] => Some(Self::Emulator),
            [3, 2, 0x23, 7, ..] if memmem::find(binary, reflection::PREFIX.as_bytes()).is_some() => {
                Some(Self::Vulkan)
            }
            [3, 2, 0x23, 7, ..] => Some(Self::OpenCl),
            _ => None,
        }
    }

    /// The names of the installed devices of this kind. [`Program::load_on`] takes their positions.
    pub fn names(self) -> Result<Vec<String>, Error> {
        match self {
            Self::Emulator => Ok(vec!["the wave emulator".to_owned()]),
            Self::OpenCl => opencl::device_names(),
            Self::Vulkan => vulkan::device_names(),
        }
    }
}

/// The device of that `number`, or all if there is none.
fn candidates<T>(mut devices: Vec<T>, number: Option<usize>) -> Result<Vec<T>, Error> {
    match number {
        Some(number) if number < devices.len() => Ok(vec![devices.swap_remove(number)]),
        Some(number) => Err(ErrorKind::Driver.because(format!("there is no device {number} of that kind"))),
        None => Ok(devices),
    }
}

/// A module as one kind of device holds it.
trait Loaded: Send {
    fn kernels(&self) -> &[Signature];

    fn caveats(&self) -> &[String] {
        &[]
    }

    /// Most devices have built every kernel by now, and tell nothing of it.
    fn build(&self, _kernel: usize, _: Shape) -> Result<DriverCode, Error> {
        Ok(DriverCode::default())
    }

    /// `kernel` indexes [`Self::kernels`], and the shape and the arguments fit that signature.
    fn run(
        &mut self,
        kernel: usize,
        shape: Shape,
        launch: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>, Error>;
}

/// A compiled module on a device. Its global variables keep their values between launches.
pub struct Program {
    device: Device,
    loaded: Box<dyn Loaded>,
}

impl Program {
    /// Loads the compiler's binary output.
    pub fn load(device: Device, binary: &[u8]) -> Result<Self, Error> {
        Self::load_with_options(device, binary, "")
    }

    /// As [`Self::load`], with build options for an OpenCL driver, such as `-cl-denorms-are-zero`.
    pub fn load_with_options(device: Device, binary: &[u8], options: &str) -> Result<Self, Error> {
        Self::load_on(device, None, binary, options)
    }

    /// As [`Self::load_with_options`], on the device that has this `number` among [`Device::names`] if one is given.
    pub fn load_on(
        device: Device,
        number: Option<usize>,
        binary: &[u8],
        options: &str,
    ) -> Result<Self, Error> {
        let loaded: Box<dyn Loaded> = match device {
            Device::OpenCl => Box::new(opencl::OpenCl::load(binary, options, number)?),
            Device::Vulkan => Box::new(vulkan::Vulkan::load(binary, number)?),
            Device::Emulator => {
                candidates(device.names()?, number)?;
                Box::new(emulator::Emulator::load(binary)?)
            }
        };
        Ok(Self { device, loaded })
    }

    /// The ways in which this device may give other results than the module asks for.
    pub fn caveats(&self) -> &[String] {
        self.loaded.caveats()
    }

    /// The module's kernels.
    pub fn kernels(&self) -> &[Signature] {
        self.loaded.kernels()
    }

    /// The kernel with this name, or an error that lists the others.
    pub fn kernel(&self, name: &str) -> Result<&Signature, Error> {
        Ok(&self.kernels()[self.position(name)?])
    }

    /// The kernel with this name or, without one, the only kernel.
    pub fn choose_kernel(&self, name: Option<&str>) -> Result<&Signature, Error> {
        match (name, self.kernels()) {
            (Some(name), _) => self.kernel(name),
            (None, [only]) => Ok(only),
            (None, []) => Err(ErrorKind::Launch.because("the module has no kernel")),
            (None, all) => {
                let kernels: String = all.iter().map(|kernel| format!("\n  {kernel}")).collect();
                Err(ErrorKind::Launch.because(format!("choose a kernel by its name:{kernels}")))
            }
        }
    }

    /// Runs a kernel to its end. The result is `None` on a device that does not count instructions.
    pub fn run(
        &mut self,
        launch: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>, Error> {
        let kernel = self.position(launch.kernel)?;
        let signature = &self.kernels()[kernel];
        signature.check(arguments)?;
        let has_address = arguments.iter().any(|argument| matches!(argument, Argument::Address(_)));
        if self.device != Device::Emulator && (has_address || !launch.shared.is_empty()) {
            return Err(signature.refuse("only the emulator shares memory between arguments"));
        }
        let shape = launch.shape(signature)?;
        self.loaded.run(kernel, shape, launch, arguments)
    }

    /// Has the driver compile a kernel for a launch, and runs nothing.
    pub fn build(&self, launch: &Launch<'_>) -> Result<DriverCode, Error> {
        let kernel = self.position(launch.kernel)?;
        self.loaded.build(kernel, launch.shape(&self.kernels()[kernel])?)
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        self.kernels().iter().position(|kernel| kernel.name() == name).ok_or_else(|| {
            let known: String = self.kernels().iter().map(|kernel| format!("\n  {kernel}")).collect();
            let known = if known.is_empty() { " none" } else { &known };
            ErrorKind::Launch.because(format!("there is no kernel `{name}`; the module has{known}"))
        })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.kernels()).finish()
    }
}

//! Runs SPIR-V on an installed OpenCL driver.

mod kernels;

use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::{Argument, Error, ErrorKind, Launch, Loaded, Shape, Signature, Summary};

pub(super) struct OpenCl {
    signatures: Vec<Signature>,
    program: Program,
    queue: CommandQueue,
    context: Context,
}

fn failed(error: ClError) -> Error {
    ErrorKind::Driver.because(format!("the OpenCL driver reports {error}"))
}

fn first_device() -> Result<Device, Error> {
    let platforms = opencl3::platform::get_platforms();
    if let Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) = platforms {
        let problem = "cannot load the OpenCL library; install a driver, or set OPENCL_DYLIB_PATH";
        return Err(ErrorKind::Driver.because(problem));
    }
    (platforms.into_iter().flatten())
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default())
        .map(Device::new)
        .find(|device| device.il_version().is_ok_and(|versions| versions.contains("SPIR-V")))
        .ok_or_else(|| ErrorKind::Driver.because("no installed OpenCL device takes SPIR-V"))
}

impl OpenCl {
    pub(super) fn load(spirv: &[u8], options: &str) -> Result<Self, Error> {
        if options.contains('\0') {
            return Err(ErrorKind::Load.because("the build options contain a null character"));
        }
        let signatures = kernels::signatures(spirv)?;
        let device = first_device()?;
        let context = Context::from_device(&device).map_err(failed)?;
        let queue = CommandQueue::create_default_with_properties(&context, 0, 0).map_err(failed)?;
        let mut program = Program::create_from_il(&context, spirv).map_err(failed)?;
        if let Err(error) = program.build(&[device.id()], options) {
            let log = program.get_build_log(device.id()).unwrap_or_default();
            return Err(failed(error).at(log.trim().to_owned()));
        }
        Ok(Self { signatures, program, queue, context })
    }

    #[expect(unsafe_code, reason = "the driver is a C library")]
    fn dispatch(&self, name: &str, shape: Shape, arguments: &mut [Argument<'_>]) -> Result<(), ClError> {
        let kernel = Kernel::create(&self.program, name)?;
        let mut buffers = Vec::new();
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: each pointer comes with the size of what it points to, and the driver copies that at once.
            unsafe {
                match argument {
                    Argument::Value(bytes) => {
                        set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())?
                    }
                    Argument::Local(size) => kernel.set_arg_local_buffer(index, *size as usize)?,
                    Argument::Null | Argument::Buffer([]) => kernel.set_arg(index, &ptr::null::<u8>())?,
                    Argument::Buffer(bytes) => {
                        let host = bytes.as_mut_ptr().cast();
                        let buffer =
                            Buffer::<u8>::create(&self.context, CL_MEM_COPY_HOST_PTR, bytes.len(), host)?;
                        kernel.set_arg(index, &buffer.get())?;
                        buffers.push((buffer, bytes));
                    }
                }
            }
        }
        let [offset, grid, group] =
            [shape.offset, shape.grid, shape.group].map(|it| it.map(|size| size as usize));
        // SAFETY: the arrays have three axes, and each read fills the slice that its buffer was made from.
        // What the kernel itself does is the driver's to contain.
        unsafe {
            let (axes, offset, grid, group) =
                (shape.axes as u32, offset.as_ptr(), grid.as_ptr(), group.as_ptr());
            self.queue.enqueue_nd_range_kernel(kernel.get(), axes, offset, grid, group, &[])?.wait()?;
            for (buffer, bytes) in buffers {
                self.queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, bytes, &[])?;
            }
        }
        Ok(())
    }
}

impl Loaded for OpenCl {
    fn kernels(&self) -> &[Signature] {
        &self.signatures
    }

    fn run(
        &mut self,
        _: usize,
        shape: Shape,
        launch: Launch<'_>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Summary>, Error> {
        self.dispatch(launch.kernel, shape, arguments).map(|()| None).map_err(failed)
    }
}

//! Runs SPIR-V on an installed OpenCL driver.

mod kernels;

use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self as cl, Buffer, CL_MEM_COPY_HOST_PTR, ClMem, Image};
use opencl3::program::Program;

use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::{Argument, Error, ErrorKind, ImageLayout, Launch, Loaded, Sampler, Shape, Signature, Summary};

pub(super) struct OpenCl {
    signatures: Vec<Signature>,
    caveats: Vec<String>,
    program: Program,
    queue: CommandQueue,
    context: Context,
}

fn failed(error: ClError) -> Error {
    ErrorKind::Driver.because(format!("the OpenCL driver reports {error}"))
}

/// Those that take SPIR-V.
fn devices() -> Result<Vec<Device>, Error> {
    // PoCL has no devices for a thread that asks while another is setting them up.
    static SEARCH: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = SEARCH.lock();
    let platforms = opencl3::platform::get_platforms();
    if let Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) = platforms {
        let problem = "cannot load the OpenCL library; install a driver, or set OPENCL_DYLIB_PATH";
        return Err(ErrorKind::Driver.because(problem));
    }
    let ids = (platforms.into_iter().flatten())
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    Ok(ids.map(Device::new).filter(|device| newest_version(device).is_some()).collect())
}

/// The minor number of the newest SPIR-V that a device takes.
fn newest_version(device: &Device) -> Option<u8> {
    let versions = device.il_version().ok()?;
    versions.split_whitespace().filter_map(|name| name.strip_prefix("SPIR-V_1.")?.parse().ok()).max()
}

/// The same for the device of that `number`, or else for all.
pub(crate) fn newest_spirv(number: Option<usize>) -> Result<Option<u8>, Error> {
    Ok(super::candidates(devices()?, number)?.iter().filter_map(newest_version).max())
}

pub(super) fn device_names() -> Result<Vec<String>, Error> {
    devices()?.iter().map(|device| device.name().map_err(failed)).collect()
}

fn build(context: &Context, device: &Device, spirv: &[u8], options: &str) -> Result<Program, Error> {
    let mut program = Program::create_from_il(context, spirv).map_err(failed)?;
    if let Err(error) = program.build(&[device.id()], options) {
        let log = program.get_build_log(device.id()).unwrap_or_default();
        return Err(failed(error).at(log.trim().to_owned()));
    }
    Ok(program)
}

impl OpenCl {
    pub(super) fn load(spirv: &[u8], options: &str, number: Option<usize>) -> Result<Self, Error> {
        if options.contains('\0') {
            return Err(ErrorKind::Load.because("the build options contain a null character"));
        }
        let mut signatures = kernels::signatures(spirv)?;
        // The header, which has been read above, holds the minor number in its second word.
        let version = spirv[5];
        let is_too_old = |device: &Device| newest_version(device) < Some(version);
        let device = super::candidates(devices()?, number)?.into_iter().min_by_key(is_too_old);
        let device =
            device.ok_or_else(|| ErrorKind::Driver.because("no installed OpenCL device takes SPIR-V"))?;
        // Intel's driver lists only 1.2 and yet builds much of 1.4, so the module is tried.
        let caveat = newest_version(&device).filter(|&newest| newest < version).map(|newest| {
            format!("the module is SPIR-V 1.{version}, and the device lists 1.{newest}; end the triple in `v1.{newest}`")
        });
        let largest_group = device.max_work_group_size().map_err(failed)?.try_into().unwrap_or(u32::MAX);
        signatures
            .iter_mut()
            .for_each(|kernel| kernel.largest_group = kernel.largest_group.min(largest_group));
        let context = Context::from_device(&device).map_err(failed)?;
        let queue = CommandQueue::create_default_with_properties(&context, 0, 0).map_err(failed)?;
        let program = build(&context, &device, spirv, options).map_err(|error| match &caveat {
            Some(caveat) => ErrorKind::Driver.because(format!("{error}\n{caveat}")),
            None => error,
        })?;
        Ok(Self { signatures, caveats: caveat.into_iter().collect(), program, queue, context })
    }

    #[expect(unsafe_code, reason = "the driver is a C library")]
    fn dispatch(&self, name: &str, shape: Shape, arguments: &mut [Argument<'_>]) -> Result<(), ClError> {
        let kernel = Kernel::create(&self.program, name)?;
        let (mut buffers, mut images, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: each pointer comes with the size of what it points to, and the driver copies that at once.
            unsafe {
                match argument {
                    Argument::Value(bytes) => {
                        set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())?
                    }
                    Argument::Address(_) => unreachable!("`Program::run` refuses it"),
                    Argument::Local(size) => kernel.set_arg_local_buffer(index, *size as usize)?,
                    Argument::Null | Argument::Buffer([]) => kernel.set_arg(index, &ptr::null::<u8>())?,
                    Argument::Buffer(bytes) => {
                        let host = bytes.as_mut_ptr().cast();
                        let buffer =
                            Buffer::<u8>::create(&self.context, CL_MEM_COPY_HOST_PTR, bytes.len(), host)?;
                        kernel.set_arg(index, &buffer.get())?;
                        buffers.push((buffer, bytes));
                    }
                    Argument::Image(texels, layout) => {
                        let ((format, shape), host) = (describe(*layout), texels.as_mut_ptr().cast());
                        let image =
                            Image::create(&self.context, CL_MEM_COPY_HOST_PTR, &format, &shape, host)?;
                        kernel.set_arg(index, &image.get())?;
                        images.push((image, host, layout.size.map(|size| size as usize)));
                    }
                    Argument::Sampler(sampler) => {
                        let settings = settings(*sampler);
                        let sampler = cl::Sampler::create_with_properties(&self.context, settings.as_ptr())?;
                        kernel.set_arg(index, &sampler.get())?;
                        samplers.push(sampler);
                    }
                }
            }
        }
        let [offset, grid, group] =
            [shape.offset, shape.grid, shape.group].map(|it| it.map(|size| size as usize));
        // SAFETY: the arrays have three axes, and each read fills the slice that its object was made from.
        // What the kernel itself does is the driver's to contain.
        unsafe {
            let (axes, offset, grid, group) =
                (shape.axes as u32, offset.as_ptr(), grid.as_ptr(), group.as_ptr());
            self.queue.enqueue_nd_range_kernel(kernel.get(), axes, offset, grid, group, &[])?.wait()?;
            for (buffer, bytes) in buffers {
                self.queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, bytes, &[])?;
            }
            for (image, host, size) in images {
                self.queue.enqueue_read_image(
                    &image,
                    CL_BLOCKING,
                    [0; 3].as_ptr(),
                    size.as_ptr(),
                    0,
                    0,
                    host,
                    &[],
                )?;
            }
        }
        Ok(())
    }
}

impl Loaded for OpenCl {
    fn kernels(&self) -> &[Signature] {
        &self.signatures
    }

    fn caveats(&self) -> &[String] {
        &self.caveats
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

fn describe(layout @ ImageLayout { axes, size, .. }: ImageLayout) -> (cl_image_format, cl_image_desc) {
    let [image_channel_order, image_channel_data_type] = layout.opencl_format().map(u32::from);
    let format = cl_image_format { image_channel_order, image_channel_data_type };
    let shape = cl_image_desc {
        image_type: [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE3D]
            [axes - 1],
        image_width: size[0] as usize,
        image_height: size[1] as usize,
        image_depth: size[2] as usize,
        image_array_size: 0,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    };
    (format, shape)
}

fn settings(Sampler { addressing, is_normalised, is_linear }: Sampler) -> Vec<u64> {
    const CL_SAMPLER_NORMALIZED_COORDS: u32 = 0x1152;
    const CL_SAMPLER_ADDRESSING_MODE: u32 = 0x1153;
    const CL_SAMPLER_FILTER_MODE: u32 = 0x1154;
    let settings = [
        [CL_SAMPLER_NORMALIZED_COORDS, is_normalised.into()],
        [CL_SAMPLER_ADDRESSING_MODE, cl::CL_ADDRESS_CLAMP_TO_EDGE + addressing as u32],
        [CL_SAMPLER_FILTER_MODE, if is_linear { cl::CL_FILTER_LINEAR } else { cl::CL_FILTER_NEAREST }],
        [0, 0],
    ];
    settings.as_flattened().iter().map(|&word| word.into()).collect()
}

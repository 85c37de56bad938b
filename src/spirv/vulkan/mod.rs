//! What Vulkan needs beyond OpenCL.

mod specialization;

pub(super) use specialization::{SpecArray, WORKGROUP_SIZE_IDS};

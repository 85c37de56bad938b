//! AMDGPU code objects, as the emulator loads them.

#![no_main]

use lanec::run::{Device, Program};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(Program::load(Device::Emulator, bytes)));

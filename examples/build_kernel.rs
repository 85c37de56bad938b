//! Builds a kernel that sums each group's part of a buffer, compiles it, and runs it on the emulator.
//!
//! `cargo run --example build_kernel`

use std::error::Error;

use lanec::Options;
use lanec::kernel::{Axis, Compare, Kernel};
use lanec::run::{Argument, Device, Launch, Program};

const GROUP: u32 = 64;

fn group_sums() -> Kernel {
    let mut k = Kernel::new("group_sums");
    let (sums, numbers, shared) = (k.buffer::<u32>("sums"), k.buffer("numbers"), k.local_array::<u32>(GROUP));
    let (i, item, group) = (k.global_id(Axis::X), k.local_id(Axis::X), k.group_id(Axis::X));
    let number = k.load(numbers, i);
    k.store(shared, item, number);
    k.barrier();

    let (zero, size) = (k.constant(0), k.group_size(Axis::X));
    let is_first = k.compare(item, Compare::Equal, zero);
    k.when(is_first, |k| {
        let sum = k.variable(zero);
        k.for_each(zero, size, |k, index| {
            let (so_far, next) = (k.get(sum), k.load(shared, index));
            let added = k.add(so_far, next);
            k.set(sum, added);
        });
        let sum = k.get(sum);
        k.store(sums, group, sum);
    });
    k
}

fn sums_of_two_groups() -> Result<Vec<u32>, Box<dyn Error>> {
    let output = lanec::compile(&group_sums().into(), &Options::new().cpu("gfx1100"))?;
    println!("{:?}", output.kernels()[0]);

    let (mut sums, mut numbers) = ([0; 8], Vec::from_iter((0..2 * GROUP).flat_map(u32::to_le_bytes)));
    let launch = Launch::new("group_sums", &[2 * GROUP]).group(&[GROUP]);
    let arguments = &mut [Argument::Buffer(&mut sums), Argument::Buffer(&mut numbers)];
    Program::load(Device::Emulator, output.bytes())?.run(launch, arguments)?;
    Ok(sums.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:?}", sums_of_two_groups()?);
    Ok(())
}

#[test]
fn sums_are_right() {
    assert_eq!(sums_of_two_groups().unwrap(), [(0..64).sum::<u32>(), (64..128).sum()]);
}

//! Built kernels compute what Rust does, on both targets.

use lanec::kernel::{Axis, Compare, Kernel, Value};
use lanec::run::{Argument, Device, Launch, Program};
use lanec::{ErrorKind, OptLevel, Options};

const INPUTS: [i32; 8] = [0, 1, -1, 7, -200, 300, i32::MAX, i32::MIN];

fn check(build: impl Fn(&mut Kernel, Value<i32>) -> Value<i32>, expected: impl Fn(usize, i32) -> i32) {
    let mut k = Kernel::new("k");
    let (data, i) = (k.buffer("data"), k.global_id(Axis::X));
    let x = k.load(data, i);
    let result = build(&mut k, x);
    k.store(data, i, result);

    let expected: Vec<u8> =
        INPUTS.iter().enumerate().flat_map(|(i, &x)| expected(i, x).to_le_bytes()).collect();
    let targets = [
        (Options::new().cpu("gfx1100"), Device::Emulator),
        (Options::new().triple("spirv64"), Device::OpenCl),
    ];
    for (options, device) in targets {
        for level in [OptLevel::O0, OptLevel::O2] {
            let output =
                lanec::compile(&k.clone().into(), &options.clone().opt_level(level).verify(true)).unwrap();
            let mut data = INPUTS.map(i32::to_le_bytes).concat();
            let mut program = Program::load(device, output.bytes()).unwrap();
            program.run(Launch::new("k", &[8]).group(&[4]), &mut [Argument::Buffer(&mut data)]).unwrap();
            assert_eq!(data, expected, "{device:?} at {level:?}");
        }
    }
}

#[test]
fn signedness_follows_the_type() {
    let build = |k: &mut Kernel, x| {
        let (unsigned, three, seven) = (k.cast::<u32>(x), k.constant(3), k.constant(7_u32));
        let (signed, unsigned) = (k.shr(x, three), k.div(unsigned, seven));
        let unsigned = k.cast(unsigned);
        k.xor(signed, unsigned)
    };
    check(build, |_, x| x >> 3 ^ (x as u32 / 7) as i32);
}

#[test]
fn casts_saturate_and_extend_as_in_rust() {
    let build = |k: &mut Kernel, x| {
        let (float, half) = (k.cast::<f64>(x), k.constant(0.5));
        let product = k.mul(float, half);
        let narrow = k.cast::<f32>(product);
        let byte = k.cast::<i8>(narrow);
        k.cast(byte)
    };
    check(build, |_, x| ((f64::from(x) * 0.5) as f32 as i8).into());
}

#[test]
fn loops_and_branches_diverge() {
    let build = |k: &mut Kernel, x| {
        let (zero, first, rounds) = (k.constant(0), k.constant(0), k.global_id(Axis::X));
        let (is_negative, sum) = (k.compare(x, Compare::Less, zero), k.variable(zero));
        let count = |k: &mut Kernel| {
            k.for_each(first, rounds, |k, index| {
                let (old, index) = (k.get(sum), k.cast(index));
                let new = k.add(old, index);
                k.set(sum, new);
            });
        };
        k.if_else(is_negative, |k| k.set(sum, x), count);
        k.get(sum)
    };
    check(build, |i, x| if x < 0 { x } else { (0..i as i32).sum() });
}

#[test]
fn a_group_shares_its_local_array() {
    let build = |k: &mut Kernel, x| {
        let (shared, item, size, one) =
            (k.local_array(4), k.local_id(Axis::X), k.group_size(Axis::X), k.constant(1));
        k.store(shared, item, x);
        k.barrier();
        let next = k.add(item, one);
        let next = k.rem(next, size);
        k.load(shared, next)
    };
    check(build, |i, _| INPUTS[i / 4 * 4 + (i + 1) % 4]);
}

#[test]
fn a_value_does_not_outlive_its_closure() {
    let mut k = Kernel::new("k");
    let (data, i, mut escaped) = (k.buffer("data"), k.global_id(Axis::X), None);
    let condition = k.compare(i, Compare::Equal, i);
    k.when(condition, |k| escaped = Some(k.add(i, i)));
    k.store(data, i, escaped.unwrap());
    assert_eq!(lanec::compile(&k.into(), &crate::gfx1100()).unwrap_err().kind(), ErrorKind::Invalid);
}

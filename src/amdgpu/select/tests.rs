//! Each intrinsic that only computes gives what llc's code gives, with any setting that lanec takes.

use std::fmt::Write as _;
use std::process::Command;

use fastrand::Rng;

use crate::mir::intrinsic::Role;
use crate::mir::{FnAttrs, Intrinsic, Type, Types};
use crate::run::{Argument, Device, Launch, Program};
use crate::{FileType, Options, Source};

/// The bytes that a lane has for each operand, and for the result.
const SLOT: usize = 128;
const MOST_OPERANDS: usize = 10;

/// These need operands that are the same in all lanes, give results that may differ, or fail in llc.
#[rustfmt::skip]
const UNFIT: &[&str] = &[
    "readlane", "writelane", "inverse.ballot", "permlane16", "permlanex16", "s.wqm", "s.quadmask", "s.bitreplicate",
    "icmp", "fcmp", "div.scale", "set.inactive", "fdot2c.f32.bf16",
    // llc-22 loses the bytes that these should keep.
    "cvt.scalef32.sr.pk.fp4.f32", "cvt.scalef32.sr.pk.fp4.f16", "cvt.scalef32.sr.pk.fp4.bf16",
];

/// A result, a name and operands. One that ends in `?` is a setting.
struct Call(String, &'static str, Vec<String>);

fn calls_of_the_table() -> impl Iterator<Item = Call> {
    Intrinsic::all().filter_map(|intrinsic| {
        let (row, types) = (intrinsic.row(), Types::default());
        let (name, (results, params)) = (row.name.strip_prefix("amdgcn.")?, row.example());
        let is_setting = |at| row.operands(Role::Immediate).any(|it| it == at);
        let is_data = |(at, ty): (usize, &Type)| is_setting(at) || !matches!(ty, Type::Ptr(_) | &Type::I1);
        let only_computes = row.behaviour.attrs.contains(FnAttrs::NO_READ | FnAttrs::NO_WRITE)
            && row.operands(Role::Uniform).next().is_none()
            && params.iter().enumerate().all(is_data);
        (only_computes && !params.is_empty() && !UNFIT.contains(&name)).then_some(())?;
        let results: Vec<String> = results.into_iter().map(|ty| types.display(ty).to_string()).collect();
        let result =
            if let [one] = &results[..] { one.clone() } else { format!("{{{}}}", results.join(", ")) };
        let operand = |(at, &ty)| format!("{}{}", types.display(ty), if is_setting(at) { "?" } else { "" });
        Some(Call(result, name, params.iter().enumerate().map(operand).collect()))
    })
}

/// The products of gfx12, whose types the table leaves open.
fn wave_products(lanes: usize) -> impl Iterator<Item = Call> {
    let calls = [
        ("8 float", "wmma.f32.16x16x16.fp8.bf8", "2 i32, 2 i32, 8 float"),
        ("8 i32", "wmma.i32.16x16x32.iu4", "i1?, 2 i32, i1?, 2 i32, 8 i32, i1?"),
        ("8 float", "swmmac.f32.16x16x32.f16", "8 half, 16 half, 8 float, i16"),
        ("8 half", "swmmac.f16.16x16x32.f16", "8 half, 16 half, 8 half, i16"),
        ("8 i16", "swmmac.bf16.16x16x32.bf16", "8 i16, 16 i16, 8 i16, i16"),
        ("8 float", "swmmac.f32.16x16x32.bf8.fp8", "2 i32, 4 i32, 8 float, i16"),
        ("8 i32", "swmmac.i32.16x16x32.iu8", "i1?, 2 i32, i1?, 4 i32, 8 i32, i16, i1?"),
        ("8 i32", "swmmac.i32.16x16x64.iu4", "i1?, 2 i32, i1?, 4 i32, 8 i32, i32, i1?"),
    ];
    let spelled = move |ty: &str| match ty
        .split_once(' ')
        .map(|(count, lane)| (count.parse::<usize>().unwrap() * 32 / lanes, lane))
    {
        Some((1, lane)) => lane.to_owned(),
        Some((count, lane)) => format!("<{count} x {lane}>"),
        None => ty.to_owned(),
    };
    calls.into_iter().map(move |(result, name, operands)| {
        Call(spelled(result), name, operands.split(", ").map(spelled).collect())
    })
}

fn kernel(name: &str, Call(result, intrinsic, operands): &Call, rng: &mut Rng) -> String {
    let mut text = format!(
        "define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n"
    );
    let mut args = Vec::new();
    for (at, ty) in operands.iter().enumerate() {
        args.push(match ty.strip_suffix('?') {
            Some("i1") => format!("i1 {}", rng.bool()),
            Some(ty) if *intrinsic == "bitop3" => format!("{ty} {}", rng.u8(..)),
            Some(ty) => format!("{ty} {}", rng.u8(..4)),
            None => {
                let slots = format!("[{MOST_OPERANDS} x [{SLOT} x i8]]");
                writeln!(text, "%at{at} = getelementptr {slots}, ptr addrspace(1) %in, i32 %id, i32 {at}")
                    .unwrap();
                writeln!(text, "%a{at} = load {ty}, ptr addrspace(1) %at{at}").unwrap();
                format!("{ty} %a{at}")
            }
        });
    }
    text + &format!(
        "%result = call {result} @llvm.amdgcn.{intrinsic}({})
         %to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id
         store {result} %result, ptr addrspace(1) %to
         ret void
         }}\n",
        args.join(", ")
    )
}

fn llc(chip: &str, features: &str, text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["all.ll", "all.o"].map(|name| folder.path().join(name));
    std::fs::write(&source, text).unwrap();
    let mut llc = Command::new("llc-22");
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", chip, "-mattr", features]);
    let output = llc.arg(source).arg("-o").arg(&object).output().unwrap();
    assert!(output.status.success(), "{chip}: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(object).unwrap()
}

fn compare(chip: &str, lanes: usize, least: usize) {
    let (mut rng, features) = (Rng::with_seed(1), format!("+wavefrontsize{lanes}"));
    let options = Options::new().cpu(chip).features(&features).file_type(FileType::Object).verify(true);
    let (mut text, mut compiled) = (String::new(), Vec::new());
    for (number, call) in calls_of_the_table().chain(wave_products(lanes)).enumerate() {
        let name = format!("k{number}.{}", call.1);
        let accepted = (0..4).find_map(|_| {
            let kernel = kernel(&name, &call, &mut rng);
            match crate::compile(&Source::new("call.ll", kernel.clone()), &options) {
                Ok(output) => Some((kernel, output)),
                Err(error) if error.to_string().contains("this call to") => None,
                Err(error) => panic!("{chip}: {kernel}{error}"),
            }
        });
        if let Some((kernel, output)) = accepted {
            text += &kernel;
            compiled.push((name, output));
        }
    }
    assert!(compiled.len() >= least, "{chip} takes {} calls", compiled.len());
    let (mut theirs, mut wrong) =
        (Program::load(Device::Emulator, &llc(chip, &features, &text)).unwrap(), Vec::new());
    for (name, output) in compiled {
        // No float has the top bit of its exponent set, so none is a NaN.
        let mut input: Vec<u8> = (0..lanes * MOST_OPERANDS * SLOT).map(|_| rng.u8(..) & 0xbf).collect();
        let mut run = |program: &mut Program| {
            let (mut out, size) = (vec![0; lanes * SLOT], [lanes as u32]);
            let arguments = &mut [Argument::Buffer(&mut out), Argument::Buffer(&mut input)];
            program
                .run(Launch::new(&name, &size), arguments)
                .unwrap_or_else(|error| panic!("{chip}: {error}"));
            out
        };
        if run(&mut Program::load(Device::Emulator, output.bytes()).unwrap()) != run(&mut theirs) {
            wrong.push(name);
        }
    }
    assert!(wrong.is_empty(), "{chip}: {wrong:?}");
}

#[test]
fn on_cdna() {
    [("gfx908", 80), ("gfx90a", 90), ("gfx942", 110), ("gfx950", 190)]
        .into_iter()
        .for_each(|(chip, least)| compare(chip, 64, least));
}

#[test]
fn on_rdna() {
    [("gfx1100", 32, 70), ("gfx1201", 32, 90), ("gfx1201", 64, 90)]
        .into_iter()
        .for_each(|(chip, lanes, least)| compare(chip, lanes, least));
}

use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol};

use super::*;
use crate::amdgpu::isa::{Chip, Instruction, Opcode, Operand, Reg, WaveSize};
use crate::amdgpu::modes::FloatMode;
use crate::mir::settings::{Denormals, Services};

pub(crate) const GFX1100: Subtarget = Subtarget::new(Chip::GFX1100, WaveSize::Wave32);

fn instruction(opcode: Opcode, srcs: &[Operand]) -> Item {
    Item::Instruction(Instruction::new(opcode, &[], srcs))
}

fn nops(count: usize) -> impl Iterator<Item = Item> {
    std::iter::repeat_n(instruction(Opcode::S_NOP, &[Operand::Imm(0)]), count)
}

fn kernel(name: &str, items: impl IntoIterator<Item = Item>) -> Kernel {
    let items = items.into_iter().chain([instruction(Opcode::S_ENDPGM, &[])]);
    Kernel {
        preloaded: 0,
        name: name.to_owned(),
        code: Code::new(&Vec::from_iter(items), Reg::sgpr(20), GFX1100).unwrap(),
        inputs: Inputs::empty(),
        resources: Resources::default(),
        mode: FloatMode::default(),
        arguments: Arguments::default(),
        max_flat_workgroup_size: 1024,
        required_workgroup_size: None,
        annotations: None,
        uniform_workgroup_size: false,
    }
}

fn program(kernels: Vec<Kernel>, globals: Vec<Global>) -> Program {
    Program {
        subtarget: GFX1100,
        version: CodeObjectVersion::V6,
        opencl_version: None,
        printf_formats: vec![],
        kernels,
        callees: Vec::new(),
        globals,
        externals: Vec::new(),
    }
}

/// Runs an LLVM tool that turns one file into another.
pub(crate) fn convert(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| Path::join(folder.path(), name);
    std::fs::write(path("in"), input).unwrap();
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    let output = tool.args(words).arg(path("in")).arg("-o").arg(path("out")).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(path("out")).unwrap()
}

pub(crate) const ASSEMBLE: &str = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -filetype=obj";
pub(crate) const LLC: &str = "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj";
pub(crate) const LINK: &str = "ld.lld-22 -shared";

fn section(elf: &[u8], name: &str) -> Vec<u8> {
    let file = object::File::parse(elf).unwrap();
    file.section_by_name(name).map_or(Vec::new(), |section| section.data().unwrap().to_vec())
}

/// The symbols that other objects can see, and every relocation.
fn linkage(elf: &[u8]) -> Vec<String> {
    let file = object::File::parse(elf).unwrap();
    let symbols = file.symbols().filter(|it| it.is_global());
    let mut facts: Vec<_> = symbols
        .map(|it| format!("{:?} {} {} {:?}", it.name(), it.address(), it.size(), it.flags()))
        .collect();
    for section in file.sections() {
        facts.extend(
            section.relocations().map(|(at, it)| format!("{:?} {at} {:?}", section.name(), it.flags())),
        );
    }
    facts.sort();
    facts
}

/// Checks that the assembly and the object say the same, and that the latter links.
fn check_outputs(program: &Program) {
    let Subtarget { chip, wave, .. } = program.subtarget;
    let assemble = format!("{ASSEMBLE} -mcpu={} -mattr=+wavefrontsize{}", chip.name, wave.lanes());
    let (ours, theirs) = (program.relocatable().unwrap(), convert(&assemble, program.assembly().unwrap()));
    for name in [".text", ".rodata", ".data", ".data.rel.ro", ".note"] {
        assert!(section(&ours, name) == section(&theirs, name), "{name} differs");
    }
    assert_eq!(linkage(&ours), linkage(&theirs));
    let exports = |elf: &[u8]| {
        let file = object::File::parse(elf).unwrap();
        let mut exports: Vec<_> =
            file.dynamic_symbols().map(|it| (it.name().unwrap().to_owned(), it.size())).collect();
        exports.sort();
        exports
    };
    assert_eq!(exports(&program.loadable().unwrap()), exports(&convert(LINK, ours)));
}

fn with_data(names: [&str; 5]) -> Program {
    let at = |global, offset| Address { symbol: Symbol::Global(global), offset };
    let global = |index: usize, linkage, is_constant, contents| Global {
        name: names[index].to_owned(),
        linkage,
        is_constant,
        align: 8 << index,
        contents,
    };
    let bytes = |size, pointers| Contents::Bytes { bytes: (0..size).collect(), pointers };
    let entry = Address { symbol: Symbol::Kernel(1), offset: 0 };
    let globals = vec![
        global(0, Linkage::Local, true, bytes(70, vec![])),
        global(1, Linkage::Hidden { weak: false }, true, bytes(33, vec![(8, at(0, 4)), (16, entry)])),
        global(2, Linkage::Exported { weak: true }, false, bytes(8, vec![(0, at(3, -8))])),
        global(3, Linkage::Exported { weak: false }, false, Contents::Zeros(1 << 30)),
    ];
    let addresses = (0..4).map(|global| Item::Address(Reg::sgpr(2), at(global, 3 - 2 * global as i64)));
    program(vec![kernel("first", nops(3)), kernel(names[4], addresses)], globals)
}

#[test]
fn data_and_addresses_agree_with_the_assembler() {
    check_outputs(&with_data(["table", "pointers", "cursor", "heap", "second"]));
    check_outputs(&program(vec![], vec![]));
}

#[test]
fn every_chip_agrees_with_the_assembler() {
    for subtarget in Subtarget::all() {
        let mut program =
            Program { subtarget, ..with_data(["table", "pointers", "cursor", "heap", "second"]) };
        let address = Item::Address(Reg::sgpr(2), Address { symbol: Symbol::Global(0), offset: 4 });
        for (kernel, registers) in program.kernels.iter_mut().zip([1, 56]) {
            kernel.code = Code::new(&[address], Reg::sgpr(20), subtarget).unwrap();
            kernel.inputs = Inputs::all();
            kernel.resources =
                Resources { sgprs: registers, vgprs: registers, scratch_bytes: 8, ..Resources::default() };
        }
        check_outputs(&program);
    }
}

#[test]
fn hostile_names_stay_names() {
    check_outputs(&with_data(["v0@d", "a b;c", "exec", "1+1é", "true"]));
    check_outputs(&with_data([".LBB0_0", "\"", "a\\b", "x\n\ts_endpgm", "k #: .end_amdgpu_metadata; é"]));
    check_outputs(&with_data(["v0", "null", "neg", "lit", "k\"\\\n"]));
}

#[test]
fn impossible_symbols_are_refused() {
    let problem = |name| with_data(["a", "b", "c", name, "k"]).loadable().unwrap_err().to_string();
    assert_eq!(problem("k.kd"), "the symbol \"k.kd\" is defined twice");
    assert_eq!(problem("a\0"), "\"a\\0\" cannot be the name of a symbol");
}

#[test]
fn branches_become_jumps_exactly_when_they_must() {
    let (label, branch) = (Item::Label(Label(0)), Item::Branch(Opcode::S_CBRANCH_EXECZ, Label(0)));
    let forward = |gap| kernel(&format!("f{gap}"), [branch].into_iter().chain(nops(gap)).chain([label]));
    let backward = |gap| kernel(&format!("b{gap}"), [label].into_iter().chain(nops(gap)).chain([branch]));
    let kernels = vec![forward(32767), forward(32768), backward(32767), backward(32768)];
    assert_eq!(kernels.iter().map(|kernel| kernel.sgprs()).collect::<Vec<_>>(), [0, 22, 0, 22]);
    check_outputs(&program(kernels, vec![]));
}

#[test]
fn random_branches_agree_with_the_assembler() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut items = Vec::new();
    for label in 0..3000 {
        let opcode = rng.choice([Opcode::S_BRANCH, Opcode::S_CBRANCH_SCC1, Opcode::S_CBRANCH_VCCZ]).unwrap();
        items.extend([Item::Label(Label(label)), Item::Branch(opcode, Label(rng.u32(..3000)))]);
        items.extend(nops(rng.usize(..40)));
    }
    check_outputs(&program(vec![kernel("k", items)], vec![]));
}

#[test]
fn descriptor_and_metadata_equal_those_of_llc() {
    let theirs = convert(
        LLC,
        r#"
        define amdgpu_kernel void @k(ptr addrspace(1) noalias readonly %in, ptr addrspace(3) align 16 %lds, i16 %n) #0
            !reqd_work_group_size !0 !kernel_arg_type !1 !kernel_arg_type_qual !2 {
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %count = load volatile i32, ptr addrspace(4) %hidden
          ret void
        }
        attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id"
          "amdgpu-no-workgroup-id-y" "amdgpu-no-cluster-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-hostcall-ptr" "amdgpu-no-heap-ptr"
          "amdgpu-no-multigrid-sync-arg" "amdgpu-no-default-queue" "amdgpu-no-completion-action"
          "amdgpu-lds-size"="96" "uniform-work-group-size"="true" "denormal-fp-math-f32"="preserve-sign" }
        !opencl.ocl.version = !{!3}
        !0 = !{i32 32, i32 2, i32 1}
        !1 = !{!"float*", !"int4*", !"short"}
        !2 = !{!"restrict const", !"volatile", !""}
        !3 = !{i32 1, i32 2}"#,
    );
    let argument = |offset, size, kind, name: &str, type_name: &str, qualifiers| Argument {
        name: Some(name.to_owned()),
        type_name: Some(type_name.to_owned()),
        actual_access: (offset == 0).then_some(Access::ReadOnly),
        qualifiers,
        ..Argument::new(offset, size, size, kind)
    };
    let explicit = vec![
        argument(
            0,
            8,
            ArgumentKind::Buffer(AddressSpace::Global),
            "in",
            "float*",
            Qualifiers::CONST | Qualifiers::RESTRICT,
        ),
        argument(8, 4, ArgumentKind::Local { pointee_align: 16 }, "lds", "int4*", Qualifiers::VOLATILE),
        argument(12, 2, ArgumentKind::Value, "n", "short", Qualifiers::empty()),
    ];
    let inputs = Inputs::DISPATCH_PTR | Inputs::KERNARG_PTR | Inputs::GROUP_ID_Z | Inputs::ITEM_ID_Y;
    let kernel = Kernel {
        inputs,
        resources: Resources { sgprs: 4, lds_bytes: 96, ..Resources::default() },
        mode: FloatMode { f32_denormals: Denormals::Flush, ..FloatMode::default() },
        arguments: Arguments { explicit, has_hidden: true, services: Services::empty() },
        max_flat_workgroup_size: 64,
        required_workgroup_size: Some([32, 2, 1]),
        uniform_workgroup_size: true,
        ..kernel("k", [])
    };
    let ours = Program { opencl_version: Some([1, 2]), ..program(vec![kernel], vec![]) };
    check_outputs(&ours);
    let ours = ours.relocatable().unwrap();
    let metadata =
        |elf| format!("{:#}", rmpv::decode::read_value(&mut &section(elf, ".note")[20..]).unwrap());
    assert_eq!(metadata(&ours), metadata(&theirs));
    assert_eq!(section(&ours, ".rodata"), section(&theirs, ".rodata"));
    assert_eq!((&ours[..24], &ours[48..52]), (&theirs[..24], &theirs[48..52]));

    let places = [Inputs::KERNARG_PTR, Inputs::QUEUE_PTR, Inputs::GROUP_ID_X, Inputs::GROUP_ID_Z];
    assert_eq!(
        places.map(|input| Arrival { inputs, preloaded: 0, subtarget: GFX1100 }.sgpr(input)),
        [Some(2), None, Some(14), Some(15)].map(|it| it.map(Reg::sgpr))
    );
}

/// Adds a table entry, reached through a pointer in data, to a counter; a long jump leads there.
pub(crate) fn counter_program() -> Program {
    use Opcode::*;
    let at = |global, offset| Address { symbol: Symbol::Global(global), offset };
    let global = |name: &str, is_constant, contents| Global {
        name: name.to_owned(),
        linkage: Linkage::Local,
        is_constant,
        align: 8,
        contents,
    };
    let globals = vec![
        global("table", true, Contents::Bytes { bytes: vec![5, 0, 0, 0, 7, 0, 0, 0], pointers: vec![] }),
        global("pointer", true, Contents::Bytes { bytes: vec![0; 8], pointers: vec![(0, at(0, 4))] }),
        global("counter", false, Contents::Zeros(4)),
    ];
    let (pair, v) = (|n| Operand::tuple(Reg::sgpr(n), 2), |n| Operand::from(Reg::vgpr(n)));
    let op =
        |opcode, defs: &[Operand], srcs: &[Operand]| Item::Instruction(Instruction::new(opcode, defs, srcs));
    let wait = instruction(S_WAITCNT, &[Operand::Imm(0)]);
    let work = [
        Item::Label(Label(0)),
        Item::Address(Reg::sgpr(2), at(1, 0)),
        Item::Address(Reg::sgpr(4), at(2, 0)),
        op(S_LOAD_B64, &[pair(0)], &[pair(0)]),
        op(S_LOAD_B64, &[pair(2)], &[pair(2)]),
        op(V_MOV_B32, &[v(0)], &[Operand::Imm(0)]),
        wait,
        op(GLOBAL_LOAD_B32, &[v(1)], &[v(0), pair(2)]),
        op(GLOBAL_LOAD_B32, &[v(2)], &[v(0), pair(4)]),
        wait,
        op(V_ADD_NC_U32, &[v(1)], &[v(1), v(2)]),
        op(GLOBAL_STORE_B32, &[], &[v(0), v(1), pair(4)]),
        op(GLOBAL_STORE_B32, &[], &[v(0), v(1), pair(0)]),
    ];
    let traps = std::iter::repeat_n(instruction(S_TRAP, &[Operand::Imm(2)]), 40_000);
    let items = [Item::Branch(S_CBRANCH_EXECNZ, Label(0))].into_iter().chain(traps).chain(work);
    let explicit = vec![Argument::new(0, 8, 8, ArgumentKind::Buffer(AddressSpace::Global))];
    let kernel = Kernel {
        inputs: Inputs::KERNARG_PTR,
        resources: Resources { sgprs: 6, vgprs: 3, ..Resources::default() },
        arguments: Arguments { explicit, has_hidden: false, services: Services::empty() },
        ..kernel("count", items)
    };
    program(vec![kernel], globals)
}

#[test]
fn a_whole_program_agrees_with_the_assembler() {
    check_outputs(&counter_program());
}

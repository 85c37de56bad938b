//! Programs as LLVM IR, for a GPU or as the host's twin of one.

mod body;

use std::fmt::Write;

use crate::host;
use crate::program::{ARENA_BYTES, Helper, LANES, Program, WaveSize};
use body::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    Amdgpu,
    Spirv,
    Host,
}

/// What differs between machines.
const SPELLINGS: [(&str, [&str; 3]); 12] = [
    ("ON_GPU ", ["", "", "; "]),
    ("ON_HOST ", ["; ", "; ", ""]),
    ("PRIVATE", ["5", "0", "0"]),
    ("FLAT", ["0", "4", "4"]),
    ("CONSTANT", ["4", "2", "2"]),
    ("AGENT", ["agent", "device", "agent"]),
    ("KERNEL", ["amdgpu_kernel", "spir_kernel", ""]),
    ("HELPER", ["", "spir_func", ""]),
    ("@WAVE", ["@llvm.amdgcn", "", "@amdgcn"]),
    (
        "LANE",
        [
            "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
            "%id = call spir_func i64 @_Z12get_local_idj(i32 0)\n  %lane = trunc i64 %id to i32",
            "%lane = call i32 @lane()",
        ],
    ),
    (
        "BARRIER",
        [
            "fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n  \
             fence syncscope(\"workgroup\") acquire",
            "call spir_func void @_Z7barrierj(i32 3)",
            "call void @barrier()",
        ],
    ),
    ("ATTRIBUTES", ["convergent \"amdgpu-flat-work-group-size\"=\"1,64\"", "convergent", "convergent"]),
];

/// One module with a kernel `k<seed>` for each program. Without a `wave` they have no lane intrinsics.
pub(crate) fn module(programs: &[Program], machine: Machine, wave: Option<WaveSize>) -> String {
    let mut text = match machine {
        Machine::Amdgpu => String::new(),
        Machine::Spirv => "declare spir_func i64 @_Z12get_local_idj(i32)\n\
                           declare spir_func void @_Z7barrierj(i32) convergent\n"
            .to_owned(),
        Machine::Host if wave.is_some() => host::wave_imports() + host::IMPORTS,
        Machine::Host => host::IMPORTS.to_owned(),
    };
    text.extend(programs.iter().map(|program| definitions(program, machine, wave)));
    text
}

/// A program's kernel, and as many of its functions and variables as that needs.
pub(crate) fn definitions(program: &Program, machine: Machine, wave: Option<WaveSize>) -> String {
    let body = Writer::write(&program.kernel, program.in_memory, false, wave);
    let buffer = format!("ptr addrspace(1) {}", program.buffer_attributes);
    let mut text = format!(
        "define KERNEL void @SELF({buffer} %out, {buffer} %in, i32 %a, i64 %b) ATTRIBUTES {{\n\
         b0:\n  LANE\n{}{body}}}\n",
        prologue(program, &body)
    );
    for (number, helper) in program.helpers.iter().enumerate().rev() {
        let name = format!("@SELF.helper{number}(");
        if text.contains(&name) {
            let Helper { result, parameters, arena, attributes, function } = helper;
            let values = parameters.iter().enumerate().map(|(at, ty)| format!("{ty} %p{at}"));
            let parameters: Vec<String> =
                values.chain(arena.iter().map(|ty| format!("{ty} %arena"))).collect();
            _ = write!(
                text,
                "define internal HELPER {result} {name}{}) {attributes} {{\nb0:\n{}}}\n",
                parameters.join(", "),
                Writer::write(function, program.in_memory, true, None)
            );
        }
    }
    for (name, element) in
        [("@SELF.arenas", format!("[{ARENA_BYTES} x i8]").as_str()), ("@SELF.words", "i32")]
    {
        if text.contains(name) {
            _ = writeln!(text, "{name} = internal addrspace(3) global [{LANES} x {element}] undef, align 16");
        }
    }
    for (name, definition) in program.globals.iter().rev() {
        if text.contains(name) {
            _ = writeln!(text, "{name} = {definition}");
        }
    }
    let text = text.replace("@SELF", &format!("@k{}", program.seed));
    SPELLINGS.iter().fold(text, |text, (token, spellings)| text.replace(token, spellings[machine as usize]))
}

/// Sets up the private arrays and the arenas that `body` names.
fn prologue(program: &Program, body: &str) -> String {
    let mut text = String::new();
    for (number, (element, length)) in program.arrays.iter().enumerate() {
        let (name, ty) = (format!("%array{number}."), format!("[{length} x {element}]"));
        if body.contains(&name) {
            _ = writeln!(text, "  {name} = alloca {ty}, addrspace(PRIVATE)");
            _ = writeln!(text, "  store {ty} zeroinitializer, ptr addrspace(PRIVATE) {name}");
        }
    }
    let arena = format!("[{ARENA_BYTES} x i8]");
    let own =
        |space, base| format!("getelementptr inbounds {arena}, ptr addrspace({space}) {base}, i32 %lane");
    for (name, space, place) in [
        ("%private", "PRIVATE", format!("alloca {arena}, align 16, addrspace(PRIVATE)")),
        ("%local", "3", own(3, "@SELF.arenas")),
        ("%global", "1", own(1, "%out")),
    ] {
        if body.contains(name) {
            _ = writeln!(text, "  {name} = {place}");
            _ = writeln!(
                text,
                "  call void @llvm.memcpy.p{space}.p1.i32(ptr addrspace({space}) align 16 {name}, \
                 ptr addrspace(1) align 16 %in, i32 {ARENA_BYTES}, i1 false)"
            );
        }
    }
    if body.contains("%static") {
        _ = writeln!(text, "  %static = {}", own(1, "@SELF.data"));
    }
    text
}

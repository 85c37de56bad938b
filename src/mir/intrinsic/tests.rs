use std::io::Write;
use std::process::{Command, Stdio};

use super::signature::Role;
use super::{Intrinsic, Row};
use crate::mir::{FnAttrs, Types};

fn of_llvm() -> impl Iterator<Item = Intrinsic> {
    Intrinsic::all().filter(|intrinsic| !intrinsic.row().behaviour.is_assembly)
}

#[test]
fn a_name_matches_one_row_exactly_or_none() {
    let row_of = |name: &str| Intrinsic::named(name.as_bytes()).map(|intrinsic| intrinsic.row().name);
    for intrinsic in of_llvm() {
        assert_eq!(Intrinsic::named(format!("llvm.{}", intrinsic.row().name).as_bytes()), Some(intrinsic));
    }
    assert_eq!(row_of("llvm.amdgcn.rcp.f32"), Some("amdgcn.rcp"));
    assert_eq!(row_of("llvm.amdgcn.rcp.float"), Some("amdgcn.rcp"));
    assert_eq!(
        row_of("llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16"),
        Some("amdgcn.wmma.f32.16x16x16.f16")
    );
    assert_eq!(
        super::stems(b"llvm.ptr.annotation.p4s_struct.A.Bs.p1i8").last(),
        Some(&b"ptr.annotation"[..])
    );
    for other in ["amdgcn.fdot2.f32.f16", "amdgcn.rcp.f32.f32", "amdgcn.rcp.legacy"] {
        assert_eq!(row_of(&format!("llvm.{other}")), None);
    }
}

/// A call whose immediates are constants, and whose other operands are not.
fn call(row: &Row) -> String {
    let (types, (results, params)) = (Types::default(), row.example());
    let results: Vec<String> = results.into_iter().map(|ty| types.display(ty).to_string()).collect();
    let result = match &results[..] {
        [] => "void".to_owned(),
        [one] => one.clone(),
        _ => format!("{{{}}}", results.join(", ")),
    };
    let is_immediate =
        |at| row.operands(Role::Immediate).chain(row.operands(Role::CachePolicy)).any(|it| it == at);
    let arg = |(at, &ty)| format!("{} {}", types.display(ty), if is_immediate(at) { "0" } else { "poison" });
    let mut args: Vec<String> = params.iter().enumerate().map(arg).collect();
    if row.behaviour.is_constrained {
        args.push(r#"metadata !"round.dynamic", metadata !"fpexcept.strict""#.to_owned());
    }
    format!("  call {result} @llvm.{}({})\n", row.name, args.join(", "))
}

#[test]
fn llvm_has_each_signature_and_allows_each_liberty() {
    // The asynchronous loads came with LLVM 23.
    let known = || of_llvm().filter(|intrinsic| !intrinsic.row().name.contains("async"));
    let calls: String = known().map(|intrinsic| call(intrinsic.row())).collect();
    let mut opt =
        Command::new("opt-22").arg("-S").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(opt.stdin.take().unwrap(), "define void @all() {{\n{calls}  ret void\n}}\n").unwrap();
    let output = opt.wait_with_output().unwrap();
    assert!(output.status.success(), "opt refuses a call");

    let text = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let declarations: Vec<_> = lines.windows(2).filter(|pair| pair[1].starts_with("declare")).collect();
    assert_eq!(declarations.len(), known().count());
    for pair in declarations {
        let name = pair[1].split(['@', '(']).find(|part| part.starts_with("llvm.")).unwrap();
        let (ours, says) = (Intrinsic::named(name.as_bytes()).expect(name).row().behaviour.attrs, |word| {
            pair[0].contains(word)
        });
        let touches_nothing = says("memory(none)");
        assert!(ours.contains(FnAttrs::CONVERGENT) || !says("convergent"), "{name} is convergent");
        assert!(!ours.contains(FnAttrs::NO_WRITE) || touches_nothing || says("read)"), "{name} writes");
        assert!(
            !ours.contains(FnAttrs::NO_READ) || touches_nothing || says(" write)") || says("(write)"),
            "{name} reads"
        );
        assert!(
            !ours.contains(FnAttrs::ARG_MEMORY_ONLY) || says("memory(argmem"),
            "{name} reaches other memory"
        );
    }
}

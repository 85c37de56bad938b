//! Text that is read and printed again is unchanged, and damaged text gets a fault.

use super::{instruction_set, parse, print};
use crate::mir::{Fault, Generic, verify_generic};

const EVERYTHING: &str = r#"lanec-mir 2 generic
module triple("spirv64") layout("e-i64:64-p3:32:32") flags(["a", 1, "b", 2]) opencl([2, 0])
type.0 = struct [i8, ptr addrspace(1)] packed(true)
type.1 = array 2 x type.0
@table = variable ptr addrspace(1) 8 is_constant(true) initializer("\00\00\00\00\00\00\00\00" relocations([0 1 @"a b;\22" offset(-4)])) linkage(internal) space(2)
@"a b;\22" = variable type.1 4 initializer(zero) visibility(hidden) space(1)
@printf = function i32 (ptr addrspace(2)) conv(spir_func) variadic(true) attrs(no_unwind convergent)
@k = function void (ptr addrspace(1) attrs(no_alias no_capture) align(4), i32, target("spirv.Image" types([void]) ints([1, 0]))) conv(spir_kernel) string_attrs(["x", "y"]) reqd_work_group_size([8, 1, 1]) kernel_args(["out" type_name("int*"), "", ""])

body @k(%out: ptr addrspace(1), %"7": i32, %0: target("spirv.Image" types([void]) ints([1, 0]))) {
bb.entry:
  %slot: ptr = G_ALLOCA(type.1, 8) i32 1
  G_MEMSET(8) volatile %slot, i8 -1, i64 18
  G_MEMCPY(8, 4) %slot, ptr addrspace(1) @"a b;\22" offset(9), i64 9
  G_MEMMOVE(1, 1) %slot, %slot, i64 2
  G_SWITCH %"7", i32 -3, bb.0, bb.loop
bb.loop:
  %x: i32 = G_PHI i32 0, %x#2, bb.entry, bb.loop
  %x#2: i32, %1: i1 = G_UADDO %x, i32 1
  %2: i1 = G_ICMP(slt) %x, i32 undef
  G_BRCOND %1, bb.0
  G_BR bb.loop
bb.0:
  %3: <2 x float> = G_FADD nnan contract <2 x float> [float 0.10000000149011612, float -0.0], <2 x float> [float 0x7fc00001, float 9.999999974752427e-7]
  %4: i1 = G_FCMP(uno) double 1e300, double 0x7ff0000000000000
  %5: i1 = G_IS_FPCLASS(3) half 1.5
  %6: i65 = G_MUL nuw nsw i65 [i64 -1, i64 1], i65 undef
  %7: type.0 = G_EXTRACT_VALUE(1) type.1 zero
  %8: type.0 = G_INSERT_VALUE(0) %7, i8 3
  %9: i32 = G_LOAD(4 acquire workgroup) %out
  G_STORE(4) %9, %out
  %10: i32 = G_ATOMICRMW(umax, 4 monotonic device) %out, %9
  %11: i32, %12: i1 = G_ATOMIC_CMPXCHG(4 seq_cst system, monotonic) %out, %9, %10
  G_FENCE(release, subgroup)
  %13: i32 = G_CALL(i32 (ptr addrspace(2)) conv(spir_func) variadic(true) attrs(will_return)) ptr @printf, ptr addrspace(2) @table, ptr bb.loop
  G_RET
}
"#;

fn reprint(source: &str) -> Result<String, Fault> {
    let (cx, functions) = parse::<Generic>(source)?;
    functions.iter().try_for_each(|f| verify_generic(&cx, f))?;
    Ok(print(&cx, &functions))
}

#[test]
fn text_reads_back_unchanged() {
    assert_eq!(reprint(EVERYTHING).unwrap(), EVERYTHING);
    assert_eq!(instruction_set(EVERYTHING), Some("generic"));
    assert_eq!(instruction_set("; a comment\ndefine void @f() {"), None);
}

#[test]
fn comments_and_line_endings_do_not_matter() {
    let saved = format!("\u{feff}; first\r\n{}", EVERYTHING.trim_end().replace('\n', " ; \"note\r\n\r\n"));
    assert_eq!(reprint(&saved).unwrap(), EVERYTHING);
}

#[test]
fn a_fault_points_at_its_token() {
    for (from, to, message) in [
        ("2 generic", "3 generic", "version 3 of MIR text is not supported"),
        ("G_UADDO", "G_NONSENSE", "expected an opcode"),
        ("%1, bb.0", "%nothing, bb.0", "`%nothing` is not defined"),
        ("-1, i64 18", "256, i64 18", "expected a constant that fits its type"),
        ("type.1 zero", "type.1 [i8 1]", "this constant does not fit its type"),
    ] {
        let source = EVERYTHING.replacen(from, to, 1);
        let fault = reprint(&source).unwrap_err();
        assert_eq!(fault.to_string(), message);
        assert!(source[fault.loc().0 as usize..].starts_with(to), "{to}");
    }
}

#[test]
fn damaged_text_is_refused_or_reads_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut source = EVERYTHING.to_owned();
        let (from, to) = (rng.usize(..source.len() - 8), rng.usize(..source.len() - 8));
        source.replace_range(to..to + rng.usize(..8), &EVERYTHING[from..from + rng.usize(..8)]);
        if let Ok(printed) = reprint(&source) {
            assert_eq!(reprint(&printed).as_ref(), Ok(&printed), "{source}");
        }
    }
}

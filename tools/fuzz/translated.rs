//! SPIR-V as a module for the host, through Khronos's translator.
//!
//! An OpenCL driver for the CPU takes twenty times as long, and PoCL 7.1 crashes on barriers in
//! tangled control flow.

use std::env;

use anyhow::{Context, Result, bail};

use crate::command::pipe;
use crate::host;

/// The extended instructions that mean the same as an intrinsic: their names, and its extra operands.
const INTRINSICS: &[(&str, &str, &str)] = &[
    ("u_min", "umin", ""),
    ("u_max", "umax", ""),
    ("s_min", "smin", ""),
    ("s_max", "smax", ""),
    ("u_add_sat", "uadd.sat", ""),
    ("s_add_sat", "sadd.sat", ""),
    ("u_sub_sat", "usub.sat", ""),
    ("s_sub_sat", "ssub.sat", ""),
    ("s_abs", "abs", ", i1 false"),
    ("clz", "ctlz", ", i1 false"),
    ("ctz", "cttz", ", i1 false"),
    ("popcount", "ctpop", ""),
    ("fmin", "minnum", ""),
    ("fmax", "maxnum", ""),
    ("fabs", "fabs", ""),
    ("copysign", "copysign", ""),
    ("floor", "floor", ""),
    ("ceil", "ceil", ""),
    ("trunc", "trunc", ""),
    ("rint", "rint", ""),
    ("round", "round", ""),
    ("sqrt", "sqrt", ""),
    ("ldexp", "ldexp", ""),
];

/// The tests for a class of floats, with their masks for `llvm.is.fpclass`.
const CLASSES: &[(&str, u32)] = &[("IsNan", 0x3), ("IsInf", 0x204), ("IsFinite", 0x1f8), ("IsNormal", 0x108)];

const ATOMICS: &[(&str, &str)] = &[
    ("Exchange", "xchg"),
    ("IAdd", "add"),
    ("ISub", "sub"),
    ("And", "and"),
    ("Or", "or"),
    ("Xor", "xor"),
    ("SMin", "min"),
    ("SMax", "max"),
    ("UMin", "umin"),
    ("UMax", "umax"),
];

pub(crate) fn module(spirv: &[u8]) -> Result<String> {
    let translator = env::var("LLVM_SPIRV").unwrap_or_else(|_| "llvm-spirv".to_owned());
    let bitcode = pipe(&format!("{translator} -r --spirv-target-env=SPV-IR -o - /dev/stdin"), &[], spirv)?;
    let text = String::from_utf8(pipe("llvm-dis-22", &[], &bitcode)?)?;
    let mut module = format!("{}{}", host::header()?, host::IMPORTS);
    for line in text.lines().filter(|line| !line.starts_with("target ") && !line.starts_with("source_")) {
        let line = line.replace("spir_func ", "").replace("spir_kernel ", "");
        module +=
            &if line.starts_with("declare ") && line.contains("__spirv_") { define(&line)? } else { line };
        module.push('\n');
    }
    Ok(module)
}

/// The definition of a declared builtin.
fn define(declaration: &str) -> Result<String> {
    let parts = || {
        let (result, rest) = declaration.strip_prefix("declare ")?.split_once(" @")?;
        let (symbol, rest) = rest.split_once('(')?;
        let (length, name) = symbol.strip_prefix("_Z")?.split_once("__spirv_")?;
        let name = name.get(..length.parse::<usize>().ok()? - "__spirv_".len())?;
        Some((result, symbol, name, rest.rsplit_once(')')?.0))
    };
    let (ty, symbol, name, parameters) = parts().with_context(|| format!("cannot read `{declaration}`"))?;
    let p: Vec<String> = parameters.split(", ").enumerate().map(|(at, ty)| format!("{ty} %p{at}")).collect();
    let (all, extended, atomic) = (p.join(", "), name.strip_prefix("ocl_"), name.strip_prefix("Atomic"));

    let body = if let Some((_, intrinsic, extra)) = INTRINSICS.iter().find(|row| Some(row.0) == extended) {
        format!("%r = call {ty} @llvm.{intrinsic}({all}{extra})")
    } else if let Some((_, op)) = ATOMICS.iter().find(|row| Some(row.0) == atomic) {
        format!("%r = atomicrmw {op} {}, {} seq_cst", p[0], p[3])
    } else if let Some((_, classes)) = CLASSES.iter().find(|row| row.0 == name) {
        // A vector of booleans may be declared as one of bytes.
        let flags = ty.replace("i8", "i1");
        let widen = if flags == ty { "bitcast" } else { "sext" };
        format!("%is = call {flags} @llvm.is.fpclass({all}, i32 {classes})\n%r = {widen} {flags} %is to {ty}")
    } else {
        match name {
            "ocl_fmod" => format!("%r = frem {ty} %p0, %p1"),
            // Through `float`, as the host would do it, a `half` is rounded twice.
            "ocl_fma" if ty.contains("half") => {
                let wide = ty.replace("half", "double");
                let extend: String =
                    (0..3).map(|at| format!("%w{at} = fpext {} to {wide}\n", p[at])).collect();
                format!(
                    "{extend}%wide = call {wide} @llvm.fma({wide} %w0, {wide} %w1, {wide} %w2)
                     %r = fptrunc {wide} %wide to {ty}"
                )
            }
            "ocl_fma" => format!("%r = call {ty} @llvm.fma({all})"),
            "ocl_rotate" => format!("%r = call {ty} @llvm.fshl({}, {all})", p[0]),
            "ocl_u_mul_hi" | "ocl_s_mul_hi" => {
                multiply_high(ty, if name.contains("_u_") { "zext" } else { "sext" })?
            }
            "AtomicLoad" => format!("%r = atomicrmw or {}, {ty} 0 seq_cst", p[0]),
            "AtomicCompareExchange" => {
                format!(
                    "%pair = cmpxchg {}, {}, {} seq_cst seq_cst\n%r = extractvalue {{{ty}, i1}} %pair, 0",
                    p[0], p[5], p[4]
                )
            }
            "BuiltInLocalInvocationId" => "%lane = call i32 @lane()\n%r = zext i32 %lane to i64".to_owned(),
            "ControlBarrier" => "call void @barrier()".to_owned(),
            _ if name.starts_with("ConvertFToU") && name.ends_with("_sat") => {
                format!("%r = call {ty} @llvm.fptoui.sat({all})")
            }
            _ if name.starts_with("ConvertFToS") && name.ends_with("_sat") => {
                format!("%r = call {ty} @llvm.fptosi.sat({all})")
            }
            _ => bail!("the host has no `{name}`"),
        }
    };
    Ok(format!(
        "define internal {ty} @{symbol}({all}) {{\n{body}\nret {ty} {}\n}}",
        if ty == "void" { "" } else { "%r" }
    ))
}

fn multiply_high(ty: &str, extend: &str) -> Result<String> {
    let (shape, lane) = ty.rsplit_once('i').context("`mul_hi` takes integers")?;
    let bits = lane.trim_end_matches('>');
    let (wide, amount) = match shape {
        "" => ("i128".to_owned(), bits.to_owned()),
        _ => (format!("{shape}i128>"), format!("splat (i128 {bits})")),
    };
    Ok(format!(
        "%x = {extend} {ty} %p0 to {wide}
         %y = {extend} {ty} %p1 to {wide}
         %product = mul {wide} %x, %y
         %high = lshr {wide} %product, {amount}
         %r = trunc {wide} %high to {ty}"
    ))
}

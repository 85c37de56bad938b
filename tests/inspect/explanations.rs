//! `--explain` on kernels whose causes are known.

use std::fmt::Write;
use std::path::Path;

use serde_json::Value;

use crate::{input, list, report};

fn explanation(file: &Path, kernel: &str) -> Value {
    report(file, &["-mcpu=gfx1100", "--explain", "--kernel", kernel])["targets"][0]["kernels"][0]["explanation"].take()
}

/// The name of what a line of IR defines.
fn result(item: &Value) -> &str {
    item["place"]["text"].as_str().unwrap().split(' ').next().unwrap()
}

/// Each divergent branch as its kind, then the links of its chain that are more than arithmetic.
fn causes(kernel: &str) -> Vec<String> {
    let describe = |branch: &Value| {
        assert!(branch["place"]["text"].as_str().unwrap().starts_with("br i1"), "{branch}");
        let notable = list(&branch["chain"]).iter().filter(|link| link["reason"] != "operand");
        let links = notable.map(|link| match link["reason"].as_str().unwrap() {
            // The structurizer makes these phis anew.
            reason @ ("join" | "loop_exit") => format!(" {reason}"),
            reason => format!(" {reason}({})", result(link)),
        });
        format!("{}:{}", branch["kind"].as_str().unwrap(), links.collect::<String>())
    };
    list(&explanation(&input("causes.ll"), kernel)["divergent_branches"]).iter().map(describe).collect()
}

#[test]
fn each_cause_of_divergence_is_found() {
    assert_eq!(causes("uniform"), [""; 0]);
    assert_eq!(causes("made_uniform"), [""; 0]);
    assert_eq!(causes("lane_id"), ["if: lane_id(%id)"]);
    assert_eq!(causes("gather"), ["if: address(%loaded) lane_id(%id)"]);
    assert_eq!(causes("atomic"), ["if: atomic(%ticket)"]);
    assert_eq!(causes("flat"), ["if: private_load(%loaded)"]);
    assert_eq!(causes("join"), ["if: lane_id(%id)", "if: join lane_id(%id)"]);
    assert_eq!(causes("loop_exit"), ["loop: lane_id(%id)", "if: loop_exit lane_id(%id)"]);
}

#[test]
fn a_long_chain_keeps_its_ends_and_its_load() {
    const ROUNDS: usize = 300;
    let mut text = "define amdgpu_kernel void @long(ptr addrspace(1) %out) {\n".to_owned();
    text += "%x0 = call i32 @llvm.amdgcn.workitem.id.x()\n";
    for (from, to) in (0..ROUNDS).zip(1..) {
        if to == ROUNDS / 2 {
            writeln!(text, "%p = getelementptr i32, ptr addrspace(1) %out, i32 %x{from}").unwrap();
            writeln!(text, "%x{to} = load i32, ptr addrspace(1) %p").unwrap();
        } else {
            writeln!(text, "%x{to} = {} i32 %x{from}, {to}", ["mul", "xor"][to % 2]).unwrap();
        }
    }
    writeln!(text, "%c = icmp eq i32 %x{ROUNDS}, 0\nbr i1 %c, label %then, label %end").unwrap();
    text += "then:\nstore volatile i32 1, ptr addrspace(1) %out\nbr label %end\nend:\nret void\n}\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();

    let explanation = explanation(file.path(), "long");
    let chain = list(&explanation["divergent_branches"][0]["chain"]);
    let results: Vec<&str> = chain.iter().map(result).collect();
    assert!(matches!(results[..], ["%c", .., "%x150", "%x0"]) && results.len() < 20, "{results:?}");
    assert!(chain.iter().map(|link| link["skipped"].as_u64().unwrap()).sum::<u64>() > ROUNDS as u64 / 2);
}

#[test]
fn the_peak_lists_what_is_live() {
    let explanation = explanation(&input("crowded.ll"), "crowded");
    for (peak, name, registers) in [("vector_peak", "%own", 256), ("scalar_peak", "%shared", 128)] {
        let (peak, live) = (&explanation[peak], list(&explanation[peak]["live"]));
        assert_eq!(result(&live[0]), name);
        // At the peak, an address may stand in the place of its last few words.
        assert!((registers - 4..=registers).contains(&live[0]["registers"].as_u64().unwrap()), "{}", live[0]);
        assert_eq!(peak["registers"], live.iter().map(|it| it["registers"].as_u64().unwrap()).sum::<u64>());
    }
}

#[test]
fn what_only_the_other_arm_needs_is_not_live() {
    let explanation = explanation(&input("causes.ll"), "arms");
    let live: Vec<&str> = list(&explanation["vector_peak"]["live"]).iter().map(result).collect();
    assert!(live.contains(&"%wide") && !live.contains(&"%narrow"), "{live:?}");
}

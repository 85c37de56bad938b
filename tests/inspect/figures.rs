//! The figures are those of the file that `lanec` writes.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::{CHIPS, input, lanec, list, report};

const IN_METADATA: [(&str, &str); 6] = [
    ("sgprs", ".sgpr_count"),
    ("vgprs", ".vgpr_count"),
    ("sgpr_spills", ".sgpr_spill_count"),
    ("vgpr_spills", ".vgpr_spill_count"),
    ("lds_bytes", ".group_segment_fixed_size"),
    ("scratch_bytes", ".private_segment_fixed_size"),
];

#[test]
fn figures_agree_with_the_code_object() {
    let mut ever_set = [false; IN_METADATA.len()];
    for file in ["nest.ll", "crowded.ll", "causes.ll", "limits.ll"].map(input) {
        let report = report(&file, &["-mcpu", &CHIPS.join(",")]);
        assert_eq!(list(&report["targets"]).len(), CHIPS.len());
        for (chip, target) in CHIPS.into_iter().zip(list(&report["targets"])) {
            let bytes = lanec(&["-filetype=obj", "-mcpu", chip, "-o", "-"], &file, &[]);
            let elf = object::File::parse(&bytes[..]).unwrap();
            // After the note's three words and its owner, `AMDGPU`.
            let mut note = &elf.section_by_name(".note").unwrap().data().unwrap()[20..];
            let metadata = rmpv::decode::read_value(&mut note).unwrap();
            let described = metadata["amdhsa.kernels"].as_array().unwrap();

            assert_eq!(
                (target["cpu"].as_str(), list(&target["kernels"]).len()),
                (Some(chip), described.len())
            );
            for (kernel, described) in list(&target["kernels"]).iter().zip(described) {
                let name = described[".name"].as_str().unwrap();
                assert_eq!(kernel["name"], name);
                assert_eq!(target["wave_size"], described[".wavefront_size"].as_u64().unwrap());
                assert_eq!(
                    kernel["code_bytes"],
                    elf.symbol_by_name(name).unwrap().size(),
                    "{name} on {chip}"
                );
                for ((field, key), is_set) in IN_METADATA.into_iter().zip(&mut ever_set) {
                    assert_eq!(
                        kernel[field],
                        described[key].as_u64().unwrap(),
                        "{field} of {name} on {chip}"
                    );
                    *is_set |= kernel[field] != 0;
                }
            }
        }
    }
    assert_eq!(ever_set, [true; IN_METADATA.len()], "the inputs leave a figure at zero");
}

#[test]
fn the_report_names_its_format_and_explains_only_if_asked() {
    let [plain, explained] = [&["-mcpu=gfx1100"][..], &["-mcpu=gfx1100", "--explain"]]
        .map(|flags| report(&input("nest.ll"), flags));
    assert_eq!((&plain["format"], &plain["version"]), (&"lanec-inspect".into(), &1.into()));
    let [plain, mut explained] = [plain, explained].map(|report| report["targets"][0]["kernels"][0].clone());
    let explanation = explained.as_object_mut().unwrap().remove("explanation").unwrap();
    assert_eq!(plain, explained);
    assert_eq!(plain["divergent_branches"], list(&explanation["divergent_branches"]).len());
}

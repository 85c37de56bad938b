use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::process::Command;

use fastrand::Rng;

use super::check::Problem;
use super::decode::find_opcode;
use super::layout::Layout;
use super::*;

const WAVE32: Subtarget = Subtarget::new(Chip::GFX1100, WaveSize::Wave32);

#[rustfmt::skip]
const CONSTANTS: &[u64] = &[
    0, 1, 64, 65, u64::MAX, -16i64 as u64, -17i64 as u64, 0x1234, 0x3c00, 0x3118, 0xffff, 0x3f80_0000, 0x3e22_f983,
    0x8000_0000, 0xffff_ffff, 0x3c00_3c00, 1 << 32, 0x3ff0 << 48, 0x4024 << 48, 0x3fc4_5f30_6dc9_c882,
];

fn random_operand(rng: &mut Rng, info: OperandInfo, count: u8) -> Operand {
    let first = match rng.choice(info.banks.iter().collect::<Vec<_>>()).unwrap() {
        _ if count == 0 => return Operand::Off,
        _ if info.ty == OperandType::LaneMask && rng.bool() => Reg::VCC_LO,
        bank if bank == Banks::VGPR || info.banks.contains(Banks::VGPR | Banks::SGPR) && rng.bool() => {
            Reg::vgpr(rng.u16(..200) & !u16::from(count > 1))
        }
        Banks::AGPR => Reg::from_number(512 + 2 * rng.u16(..100)),
        Banks::NULL => Reg::NULL,
        Banks::SGPR => Reg::sgpr(rng.u16(..88) & !(u16::from(count).next_power_of_two().min(4) - 1)),
        Banks::EXEC => Reg::EXEC_LO,
        Banks::M0 => Reg::M0,
        Banks::STATUS => [Reg::SCC, Reg::SHARED_BASE][usize::from(count == 2)],
        Banks::OFF => return Operand::Off,
        _ => return Operand::Imm(constant::truncate(*rng.choice(CONSTANTS).unwrap(), info.ty)),
    };
    Operand::tuple(first, count)
}

/// Tries random modifiers and operands, and lets `check` say which are legal.
fn random_instruction(rng: &mut Rng, opcode: Opcode, subtarget: Subtarget) -> Option<Instruction> {
    let info = opcode.info();
    let mut inst = Instruction::new(opcode, &[], &[]);
    if info.format == Format::Mimg {
        inst.mods.dmask = rng.u8(1..16);
        // The bytes of gfx9 tell only whether the image is an array.
        let is_gfx9 = subtarget.chip.generation == Generation::Gfx9;
        inst.mods.dim = Dim::from_code(if is_gfx9 { 4 * rng.u64(..2) } else { rng.u64(..6) });
        inst.mods.flags.set(ModifierFlags::A16, rng.bool());
        inst.mods.flags.set(ModifierFlags::D16, rng.bool() && opcode != Opcode::IMAGE_GET_RESINFO);
        if !is_gfx9 && (2..=4).contains(&inst.image_address_dwords()) && rng.bool() {
            inst.mods.flags |= ModifierFlags::SCATTERED;
            inst.mods.offset = 0xf2f1f5 & i32::MAX >> (39 - 8 * inst.image_address_dwords());
        }
    } else if info.format == Format::Mubuf && !info.srcs().is_empty() {
        inst.mods.flags =
            ModifierFlags::from_bits_retain(rng.u16(..)) & (ModifierFlags::IDXEN | ModifierFlags::OFFEN);
    } else if info.format == Format::Vop3p && rng.bool() {
        inst.mods.opsel_hi = rng.u8(..8);
    }
    for &setting in info.settings(subtarget.chip) {
        inst.mods = setting.set(inst.mods, rng.u8(..=setting.most(info, subtarget)));
    }
    let legal = |operand| OperandInfo { banks: info.banks(operand, subtarget), ..operand };
    for (i, &def) in info.defs().iter().enumerate() {
        inst.defs[i] = random_operand(rng, legal(def), inst.dwords(def.ty, subtarget.wave));
    }
    for (i, &src) in info.srcs().iter().enumerate().rev() {
        let src = OperandInfo { ty: inst.resolve(src.ty, 1 << i), ..legal(src) };
        let random = random_operand(rng, src, inst.dwords(src.ty, subtarget.wave));
        inst.srcs[i] =
            if info.tied() == Some(i) && inst.defs[0] != Operand::Off { inst.defs[0] } else { random };
    }
    if info.swaps() {
        inst.srcs[1] = inst.defs[1];
    }
    inst.is_legal(subtarget).then_some(())?;
    let dpp = Dpp {
        pattern: rng.u16(0xf0..0x170),
        rows: rng.u8(..16),
        banks: rng.u8(..16),
        reads_zero: rng.bool(),
        fetch_inactive: rng.bool(),
    };
    let mut part = || Selection::from_code(rng.u32(..7), rng.u8(..4) == 0);
    let sdwa = Sdwa {
        result: if info.selects_result() { part() } else { Selection::WHOLE },
        preserves: false,
        sources: [part(), if info.srcs().len() > 1 { part() } else { Selection::NONE }],
    };
    let extensions =
        [Modifiers::dpp(dpp), Modifiers::dpp8(rng.u32(..1 << 24), rng.bool()), Modifiers::sdwa(sdwa)];
    let extended = inst.with(rng.choice(extensions).unwrap());
    if extended.is_legal(subtarget) && rng.bool() {
        inst = extended;
    }
    for _ in 0..if info.srcs().is_empty() || rng.bool() { 0 } else { 24 } {
        let mut mods = inst.mods;
        match rng.u8(..5) {
            0 => mods.neg |= 1 << rng.u8(..3),
            1 => mods.abs |= 1 << rng.u8(..3),
            2 => mods.opsel |= 1 << rng.u8(..4),
            3 if info.format != Format::Mimg && !info.format.is_valu() => {
                mods.offset = rng.i32(info.offsets(subtarget))
            }
            _ => {
                mods.flags |= ModifierFlags::from_bits_retain(
                    1 << rng.choice([0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13]).unwrap(),
                )
            }
        }
        if inst.with(mods).is_legal(subtarget) {
            inst.mods = mods;
        }
    }
    // llvm-mc-22 takes this hint for a bypass, and refuses what it has itself disassembled.
    let is_misread = inst.temporal_hint() == Some("NT_RETURN") && inst.mods.has(ModifierFlags::SCOPE_SYS);
    (!is_misread).then_some(inst)
}

/// Each instruction that `llvm-mc` makes of `input`, with its bytes.
fn llvm_mc(action: &str, input: &str, subtarget: Subtarget) -> Vec<(String, Vec<u8>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let names_halves = if subtarget.names_halves { '+' } else { '-' };
    let output = Command::new("llvm-mc-22")
        .args([action, "-triple=amdgcn-amd-amdhsa", "-show-encoding", "-mcpu", subtarget.chip.name])
        .arg(format!("-mattr=+wavefrontsize{},{names_halves}real-true16", subtarget.wave.lanes()))
        .arg(file.path())
        .output()
        .expect("llvm-mc-22 is installed");
    assert!(output.status.success(), "{}: {}", subtarget.chip.name, String::from_utf8_lossy(&output.stderr));
    let bytes =
        |list: &str| list.split(',').map(|byte| u8::from_str_radix(&byte[2..4], 16).unwrap()).collect();
    let listing = String::from_utf8(output.stdout).unwrap();
    let lines = listing.lines().filter_map(|line| line.split_once("; encoding: ["));
    lines.map(|(text, list)| (text.trim().to_owned(), bytes(list))).collect()
}

fn assemble(text: &str, subtarget: Subtarget) -> Vec<Vec<u8>> {
    llvm_mc("-assemble", text, subtarget).into_iter().map(|(_, bytes)| bytes).collect()
}

/// One of each kind, as chips that differ only in size or in their faults have the same instructions.
fn subtargets() -> Vec<Subtarget> {
    let mut kinds = BTreeSet::new();
    let has = |it: &Subtarget| Opcode::ALL.iter().map(|opcode| opcode.exists_on(it.chip)).collect::<Vec<_>>();
    let usual = Subtarget::all().filter(|it| kinds.insert((it.chip.generation, it.wave.lanes(), has(it))));
    let other_halves = |it: Subtarget| Subtarget { names_halves: !it.names_halves, ..it };
    usual
        .flat_map(|it| {
            [it].into_iter().chain((it.chip.generation >= Generation::Gfx11).then(|| other_halves(it)))
        })
        .collect()
}

#[test]
fn every_row_agrees_with_llvm_mc_and_reads_back() {
    // With a thread each, a failure on one chip hides none on another.
    std::thread::scope(|scope| {
        for subtarget in subtargets() {
            scope.spawn(move || compare_rows(subtarget));
        }
    });
}

fn compare_rows(subtarget: Subtarget) {
    let mut rng = Rng::with_seed(1);
    let (mut instructions, mut text, chip) = (Vec::new(), String::new(), subtarget.chip);
    let is_spelled = |inst: &Instruction| subtarget.names_halves || !inst.needs_named_halves(chip);
    for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.exists_on(chip)) {
        let before = instructions.len();
        instructions.extend(
            (0..900)
                .filter_map(|_| random_instruction(&mut rng, opcode, subtarget))
                .take(if opcode == Opcode::V_MOV_B32 { 20 } else { 3 }),
        );
        assert!(instructions.len() > before, "no legal form of {opcode:?} on {}", chip.name);
    }
    instructions.retain(is_spelled);
    instructions.iter().for_each(|inst| writeln!(text, "{}", inst.assembly(subtarget)).unwrap());
    let expected = llvm_mc("-assemble", &text, subtarget);
    assert_eq!(expected.len(), instructions.len());
    let mut wrong = String::new();
    for (inst, (theirs, expected)) in instructions.iter().zip(expected) {
        let mut bytes = Vec::new();
        inst.check(subtarget).unwrap();
        inst.encode(subtarget, &mut bytes);
        let decoded = decode(&bytes, subtarget);
        let text = inst.assembly(subtarget);
        if bytes != expected {
            writeln!(wrong, "{text}: {bytes:02x?}, but llvm-mc has {expected:02x?}").unwrap();
        } else if decoded != Some(Decoded { instruction: *inst, dual: None, size: bytes.len() }) {
            writeln!(wrong, "{text}: decoded as {decoded:?}").unwrap();
        }
        // LLVM's spelling of some immediates leaves bits out.
        let is_lossy = inst.opcode.info().is(Flags::SIDE_EFFECTS)
            || inst.opcode == Opcode::DS_SWIZZLE_B32
            || inst
                .operands()
                .any(|it| it.info.ty == OperandType::F64 && it.literal().is_some_and(|high| high <= 64));
        for text in [text.to_string()].into_iter().chain((!is_lossy).then_some(theirs)) {
            let parsed = Instruction::parse(&mut Scanner::new(&text), subtarget);
            // The assembler skips this hint.
            if parsed != Ok(*inst) && inst.opcode != Opcode::S_DELAY_ALU {
                writeln!(wrong, "{text}: parsed as {parsed:?}").unwrap();
            }
        }
        assert_eq!(inst.mods.to_string().parse(), Ok(inst.mods));
    }
    assert!(wrong.is_empty(), "{}: {wrong}", chip.name);
}

/// Instructions with this opcode, among which one has operands that suit it.
fn probes(layout: &Layout, number: u16) -> impl Iterator<Item = u128> {
    let with =
        |fields: &[(Slot, u128)]| fields.iter().map(|&(slot, code)| layout.field(slot).place(code)).sum();
    let vgprs = [(Slot::Src0, 256 + 32), (Slot::Src1, 256 + 64), (Slot::Src2, 256 + 96)];
    let operands: [u128; 6] = [
        0,
        with(&vgprs[..1]),
        with(&vgprs[..2]),
        with(&vgprs),
        with(&[(Slot::Base, layout.off.into())]),
        layout.dmask.place(1),
    ];
    let all_high = layout.opsel_hi[0].mask() | layout.opsel_hi[1].mask();
    let returns =
        layout.flags.iter().filter(|flag| flag.0 == ModifierFlags::GLC).map(|flag| flag.1.mask()).sum();
    let options = BTreeSet::from([
        0,
        all_high,
        returns,
        layout.constant,
        layout.constant | returns,
        layout.dmask.mask(),
    ]);
    let word = u128::from(layout.tag.0) | layout.opcode.place(number.into());
    BTreeSet::from(operands)
        .into_iter()
        .flat_map(move |operands| options.clone().into_iter().map(move |it| word | operands | it))
}

#[test]
fn each_opcode_that_llvm_mc_knows_has_a_row_or_a_reason() {
    const PADDING: &str = "0,0,128,191,0,0,128,191";
    let mut lacking = BTreeMap::<String, BTreeSet<String>>::new();
    for subtarget in subtargets().into_iter().filter(|it| it.wave == WaveSize::Wave64) {
        let (chip, mut input) = (subtarget.chip, String::new());
        for layout in Layout::all(chip).map(|(_, layout)| layout) {
            for word in (0..1 << layout.opcode.width).flat_map(|number| probes(layout, number)) {
                word.to_le_bytes()[..4 * layout.dwords]
                    .iter()
                    .for_each(|byte| write!(input, "{byte},").unwrap());
                writeln!(input, "{PADDING}").unwrap();
            }
        }
        for (text, bytes) in llvm_mc("-disassemble", &input, subtarget) {
            let Some((format, number)) = Layout::identify(&bytes, chip) else { continue };
            let mut name = text.split(' ').next().unwrap();
            ["_dpp", "_sdwa", "_e32", "_e64"]
                .into_iter()
                .for_each(|suffix| name = name.trim_end_matches(suffix));
            match find_opcode(chip, format, number) {
                Some(opcode) => assert_eq!(opcode.mnemonic(chip), name, "on {}", chip.name),
                None => {
                    _ = lacking.entry(name.to_owned()).or_default().insert(left_out::key(
                        format,
                        number,
                        chip.generation,
                    ))
                }
            }
        }
    }
    let found: BTreeSet<_> =
        lacking.iter().flat_map(|(name, keys)| keys.iter().map(move |key| (&name[..], &key[..]))).collect();
    let differences: Vec<_> = found
        .symmetric_difference(&left_out::rows().collect())
        .map(|(name, key)| format!("{name} {key}"))
        .collect();
    assert!(differences.is_empty(), "left_out.txt is wrong about:\n{}", differences.join("\n"));
}

/// The assembler also refuses a pair that the register file or the constant bus cannot serve.
#[test]
fn dual_issue_pairs_agree_with_llvm_mc() {
    let mut rng = Rng::with_seed(2);
    for subtarget in Subtarget::all().filter(|subtarget| subtarget.has_dual_issue()) {
        let mut random_half = || {
            let opcode = rng.choice(dual::OPCODES)??;
            random_instruction(&mut rng, opcode, subtarget).and_then(|inst| Some((inst, Half::of(&inst)?)))
        };
        let halves: Vec<_> = (0..6000).filter_map(|_| random_half()).collect();
        let (mut encodings, mut text) = (Vec::new(), String::new());
        for &[(a, first), (b, second)] in halves.array_windows().filter(|[a, b]| a.1.goes_with(b.1)) {
            let mut bytes = Vec::new();
            first.encode_with(second, &mut bytes);
            let decoded = decode(&bytes, subtarget).unwrap();
            let found = [Instruction { leads_pair: false, ..decoded.instruction }, decoded.dual.unwrap()];
            assert!(found == [a, b] || found == [b, a], "{a} :: {b}");
            writeln!(text, "{}", decoded.assembly(subtarget)).unwrap();
            encodings.push(bytes);
        }
        assert!(encodings.len() > 100 && encodings == assemble(&text, subtarget), "{}", subtarget.chip.name);
    }
}

#[test]
fn dual_issue_pairs_decode() {
    let text = "v_dual_fmaak_f32 v4, v1, v2, 0x41200000 :: v_dual_cndmask_b32 v7, v0, v3";
    let decoded = decode(&assemble(text, WAVE32)[0], WAVE32).unwrap();
    assert_eq!(decoded.instruction.to_string(), "v_fmaak_f32 v4, v1, v2, 0x41200000");
    assert_eq!(decoded.dual.unwrap().to_string(), "v_cndmask_b32_e32 v7, v0, v3, vcc_lo");
    assert_eq!((decoded.size, decoded.assembly(WAVE32).as_str()), (12, text));
}

#[test]
fn random_bytes_decode_or_are_refused() {
    let mut rng = Rng::with_seed(2);
    for subtarget in Subtarget::all() {
        let decoded =
            (0..10_000).filter_map(|_| decode(&rng.u128(..).to_le_bytes()[..rng.usize(..17)], subtarget));
        assert!(
            decoded.filter(|it| !it.instruction.assembly(subtarget).to_string().is_empty()).count() > 1000
        );
    }
}

#[test]
fn illegal_operands_are_refused() {
    use Opcode::*;
    let (s, v) = (|n| Operand::from(Reg::sgpr(n)), |n| Operand::from(Reg::vgpr(n)));
    let (s2, v2) = (|n| Operand::tuple(Reg::sgpr(n), 2), |n| Operand::tuple(Reg::vgpr(n), 2));
    let problem = |opcode, defs: &[_], srcs: &[_]| {
        Instruction::new(opcode, defs, srcs).check(WAVE32).unwrap_err().problem
    };
    let (k1, k2, wide) = (Operand::Imm(100), Operand::Imm(200), Operand::Imm(1 << 40));
    assert_eq!(problem(V_FMA_F32, &[v(0)], &[s(0), s(1), k1]), Problem::ConstantBus);
    assert_eq!(problem(V_DIV_FMAS_F32, &[v(0)], &[s(0), s(1), v(1)]), Problem::ConstantBus);
    assert_eq!(problem(V_LSHLREV_B64, &[v2(0)], &[s(0), s2(2)]), Problem::ConstantBus);
    assert_eq!(problem(S_ADD_U32, &[s(0)], &[k1, k2]), Problem::TwoLiterals);
    assert_eq!(problem(S_ADD_U32, &[s(0)], &[k1, v(0)]), Problem::Bank(v(0)));
    assert_eq!(problem(S_MOV_B64, &[s2(0)], &[wide]), Problem::Bank(wide));
    assert_eq!(problem(S_MOV_B64, &[s2(1)], &[k1]), Problem::Tuple(s2(1)));
    assert_eq!(problem(GLOBAL_LOAD_B32, &[v(0)], &[v(1)]), Problem::Width(v(1), 2));
    assert_eq!(problem(V_FMAC_F32, &[v(0)], &[v(1), v(2), v(3)]), Problem::NotTied);
    assert_eq!(problem(V_MAD_U64_U32, &[v2(0), s(0)], &[v(1), v(2), v2(4)]), Problem::Overlap);
    assert_eq!(problem(V_MOV_B32, &[v(0)], &[v(1), v(2)]), Problem::ExtraOperand);
    let far = Instruction::new(GLOBAL_LOAD_B32, &[v(0)], &[v2(2)]).with(Modifiers::offset(4096));
    assert_eq!(far.check(WAVE32).unwrap_err().problem, Problem::Modifiers);
}

#[test]
fn commuting_opcodes_have_a_mirror_image() {
    for &opcode in Opcode::ALL {
        assert_eq!(Opcode::from_name(opcode.info().name), Some(opcode));
        let twice = opcode.swapped().and_then(Opcode::swapped);
        assert_eq!(twice, opcode.info().is(Flags::COMMUTES).then_some(opcode));
    }
    let long =
        Instruction::new(Opcode::V_SUB_F32, &[Reg::vgpr(0).into()], &[Reg::vgpr(1).into(), Reg::M0.into()]);
    assert_eq!(long.to_string(), "v_sub_f32_e64 v0, v1, m0");
    let mut short = long;
    short.shrink();
    assert_eq!(short.to_string(), "v_subrev_f32_e32 v0, m0, v1");
}

#[test]
fn register_names_read_back() {
    for reg in (0..Reg::COUNT as u16).map(Reg::from_number).filter(|reg| reg.starts_tuple(1)) {
        assert_eq!(reg.to_string().parse(), Ok(reg));
    }
    assert!("s106".parse::<Reg>().is_err());
}

#[test]
fn waits_match_the_assembler() {
    let mut wait = Wait::default();
    (wait[Counter::Load], wait[Counter::Store], wait[Counter::Lds]) = (Some(35), Some(40), Some(5));
    let spellings = [
        "s_waitcnt vmcnt(35) lgkmcnt(5)",
        "s_waitcnt vmcnt(35) lgkmcnt(5)\ns_waitcnt_vscnt null, 40",
        "s_waitcnt vmcnt(35) lgkmcnt(5)\ns_waitcnt_vscnt null, 40",
        "s_wait_loadcnt_dscnt 0x2305\ns_wait_storecnt 40",
    ];
    for (generation, text) in Generation::ALL.into_iter().zip(spellings) {
        let subtarget = Subtarget::all().find(|it| it.chip.generation == generation).unwrap();
        let theirs: Vec<_> =
            assemble(text, subtarget).iter().map(|it| decode(it, subtarget).unwrap().instruction).collect();
        assert_eq!(wait.instructions(generation)[..], theirs);
        let first: Vec<_> = theirs[0].wait(generation).unwrap().limits().collect();
        assert_eq!(first, [(Counter::Load, 35), (Counter::Lds, 5)]);
    }
}

#[test]
fn most_vgprs_is_the_inverse_of_occupancy() {
    for subtarget in Subtarget::all() {
        for waves in 1..=subtarget.chip.max_waves {
            let most = subtarget.most_vgprs(waves);
            assert!(subtarget.occupancy(most) >= waves && subtarget.occupancy(most + 1) < waves);
        }
    }
}

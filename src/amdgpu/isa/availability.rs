//! Which chips have an opcode, and what their assembly calls it.

use std::sync::OnceLock;

use super::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};
use super::{Chip, Features, Format, Info, Opcode};

/// Which chips of gfx9 have an opcode: those with all of some features, and with none of others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub(super) has: Features,
    pub(super) lacks: Features,
}

impl Opcode {
    pub(crate) fn exists_on(self, chip: &Chip) -> bool {
        let info = self.info();
        let is_scalar_float =
            || info.format.is_salu() && info.defs().iter().chain(info.srcs()).any(|it| it.ty.is_float());
        info.number(chip.generation).is_some()
            && match chip.generation {
                Gfx9 if info.format == Format::Mimg && !chip.has(Features::IMAGES) => false,
                Gfx9 => chip.has(info.condition.has) && !chip.features.intersects(info.condition.lacks),
                Gfx11 => chip.has(Features::SCALAR_FLOATS) || !is_scalar_float(),
                Gfx10 | Gfx12 => true,
            }
    }

    /// What the assembly of `chip` calls it.
    pub(crate) fn mnemonic(self, chip: &Chip) -> &'static str {
        const DIALECTS: [&[&[Respelling]]; 5] = [
            &[BEFORE_GFX11, GFX9, BEFORE_CDNA3],
            &[BEFORE_GFX11, GFX10],
            &[],
            &[GFX12],
            &[BEFORE_GFX11, GFX9],
        ];
        static NAMES: [OnceLock<Box<[OnceLock<String>]>>; DIALECTS.len()] = [const { OnceLock::new() }; _];
        let dialect =
            if chip.has(Features::CDNA3) { Generation::ALL.len() } else { chip.generation as usize };
        let names = NAMES[dialect].get_or_init(|| vec![OnceLock::new(); Self::ALL.len()].into());
        names[self as usize].get_or_init(|| respell(self.info(), DIALECTS[dialect]))
    }
}

/// For the mnemonics that start in one of some ways, words to replace, in order.
type Respelling = (&'static [&'static str], &'static [(&'static str, &'static str)]);

fn respell(info: &Info, dialects: &[&[Respelling]]) -> String {
    // In assembly, a modifier tells it from the load to registers.
    let name = if info.is_lds_variant() { info.name.trim_end_matches("_lds") } else { info.name };
    let rules =
        dialects.iter().copied().flatten().filter(|rule| rule.0.iter().any(|start| name.starts_with(start)));
    rules.flat_map(|rule| rule.1).fold(name.to_owned(), |name, (old, new)| {
        if name.contains(old) { name.replace(old, new) } else { name }
    })
}

#[rustfmt::skip]
const BEFORE_GFX11: &[Respelling] = &[
    (&["s_"], &[
        ("_not0", "n1"), ("_not1", "n2"), ("ctz", "ff1"), ("clz_i32_u", "flbit_i32_b"), ("cls", "flbit"),
        ("set_inst_prefetch_distance", "inst_prefetch"),
    ]),
    (&["v_c"], &[
        ("clz_i32", "ffbh"), ("ctz_i32", "ffbl"), ("cls_", "ffbh_"), ("cvt_nearest", "cvt_rpi"), ("cvt_floor", "cvt_flr"),
        ("pk_rtz", "pkrtz"), ("pk_norm", "pknorm"),
    ]),
    (&["v_mul", "v_fma", "v_dot"], &[("dx9_zero", "legacy"), ("dot2acc", "dot2c")]),
    (&["buffer_"], &[("d16_format", "format_d16")]),
    (&["ds_"], &[
        ("cmpstore", "cmpst"), ("storexchg", "wrxchg"), ("load", "read"), ("store", "write"), ("_2addr", "2"),
        ("_stride64", "st64"),
    ]),
    (&["s_load", "s_buffer", "flat_load", "global_load", "scratch_load", "buffer_load"], &[
        ("d16_u8", "u8_d16"), ("d16_i8", "i8_d16"), ("d16_hi_u8", "u8_d16_hi"), ("d16_hi_i8", "i8_d16_hi"),
        ("d16_b16", "short_d16"), ("d16_hi_b16", "short_d16_hi"),
        ("u8", "ubyte"), ("i8", "sbyte"), ("u16", "ushort"), ("i16", "sshort"),
        ("b32", "dword"), ("b64", "dwordx2"), ("b96", "dwordx3"), ("b128", "dwordx4"), ("b256", "dwordx8"),
        ("b512", "dwordx16"),
    ]),
    (&["flat_store", "global_store", "scratch_store", "buffer_store"], &[
        ("d16_hi_b8", "byte_d16_hi"), ("d16_hi_b16", "short_d16_hi"), ("b8", "byte"), ("b16", "short"),
        ("b32", "dword"), ("b64", "dwordx2"), ("b96", "dwordx3"), ("b128", "dwordx4"),
    ]),
    (&["flat_atomic", "global_atomic", "buffer_atomic"], &[
        ("min_i", "smin_u"), ("max_i", "smax_u"), ("_min_u", "_umin_u"), ("_max_u", "_umax_u"), ("min_f32", "fmin"),
        ("max_f32", "fmax"), ("_b32", ""), ("_u32", ""), ("_b64", "_x2"), ("_u64", "_x2"),
    ]),
];

const GFX9: &[Respelling] = &[
    (&["v_add"], &[("_nc", ""), ("_co_ci", "c_co")]),
    (&["v_sub"], &[("_nc", ""), ("sub_co_ci", "subb_co"), ("subrev_co_ci", "subbrev_co")]),
];

const GFX10: &[Respelling] = &[(
    &["flat_atomic", "global_atomic", "buffer_atomic"],
    &[("min_f64", "fmin_x2"), ("max_f64", "fmax_x2")],
)];

#[rustfmt::skip]
const BEFORE_CDNA3: &[Respelling] = &[
    (&["v_mfma"], &[
        ("_2b", ""), ("_4b", ""), ("_16b", ""), ("1_f", "1f"), ("4_f", "4f"), ("2_f32", "2f32"), ("_f16", "f16"),
        ("_bf16", "bf16"), ("_i8", "i8"),
    ]),
];

#[rustfmt::skip]
const GFX12: &[Respelling] = &[
    (&["s_add", "s_sub"], &[
        ("add_u32", "add_co_u32"), ("add_i32", "add_co_i32"), ("sub_u32", "sub_co_u32"), ("sub_i32", "sub_co_i32"),
        ("addc", "add_co_ci"), ("subb", "sub_co_ci"), ("addk", "addk_co"),
    ]),
    (&["s_waitcnt_depctr"], &[("waitcnt_depctr", "wait_alu")]),
    (&["v_mad_u64", "v_mad_i64"], &[("mad", "mad_co")]),
    (&["v_wmma"], &[("_gfx12", "")]),
    (&["buffer_atomic", "flat_atomic", "global_atomic"], &[("csub", "sub_clamp")]),
    (&["s_m", "v_min", "v_max", "v_med", "v_pk_m", "ds_m", "flat_atomic_m", "global_atomic_m", "buffer_atomic_m"], &[
        ("min_f", "min_num_f"), ("max_f", "max_num_f"), ("n3_f", "n3_num_f"), ("x3_f", "x3_num_f"),
        ("d3_f", "d3_num_f"), ("_rtn_f", "_num_rtn_f"),
    ]),
];

//! Which chips have an opcode, and what their assembly calls it.

use std::sync::LazyLock;

use super::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};
use super::Opcode::{self, *};
use super::{Chip, Features, Format};

/// Within a generation, the opcodes that only chips with (true) or without (false) a feature have.
#[rustfmt::skip]
const OPTIONAL: &[(Features, bool, &[Opcode])] = &[
    (Features::DOT_PRODUCTS, true, &[
        V_FMAC_F32, V_XNOR_B32, V_FMA_MIX_F32, V_FMA_MIXLO_F16, V_FMA_MIXHI_F16, V_DOT2_F32_F16, V_DOT2_I32_I16,
        V_DOT2_U32_U16, V_DOT4_I32_I8, V_DOT4_U32_U8, V_DOT8_I32_I4, V_DOT8_U32_U4,
    ]),
    (Features::MATRIX_CORES, true, &[
        V_FMAC_F64, V_DOT2ACC_F32_F16, V_PK_FMAC_F16, V_PK_FMA_F32, V_PK_MUL_F32, V_PK_ADD_F32, V_PK_MOV_B32,
        V_ACCVGPR_READ_B32, V_ACCVGPR_WRITE_B32, V_ACCVGPR_MOV_B32, DS_ADD_F64, DS_ADD_RTN_F64, GLOBAL_ATOMIC_ADD_F32,
        GLOBAL_ATOMIC_ADD_F64, FLAT_ATOMIC_ADD_F64, BUFFER_ATOMIC_ADD_F32, BUFFER_WBL2, BUFFER_INVL2,
        V_DOT2C_I32_I16, V_DOT4C_I32_I8, V_DOT8C_I32_I4,
    ]),
    (Features::MATRIX_CORES, false, &[IMAGE_SAMPLE_L, IMAGE_SAMPLE_LZ, IMAGE_SAMPLE_D, IMAGE_GATHER4_LZ]),
    (Features::CDNA3, true, &[
        V_MOV_B64, V_LSHL_ADD_U64, V_FMAMK_F32, V_FMAAK_F32, V_MFMA_I32_16X16X32_I8, V_MFMA_I32_32X32X16_I8,
        V_MFMA_F32_16X16X16_BF16, V_MFMA_F32_32X32X8_BF16, FLAT_ATOMIC_ADD_F32, BUFFER_INV,
    ]),
    (Features::CDNA3, false, &[
        V_MAD_F32, V_MAC_F32, V_MADMK_F32, V_MADAK_F32, V_MFMA_I32_16X16X16_I8, V_MFMA_I32_32X32X8_I8, BUFFER_WBINVL1,
        BUFFER_WBINVL1_VOL, BUFFER_INVL2, V_MFMA_F32_16X16X16_BF16_1K, V_MFMA_F32_32X32X8_BF16_1K,
    ]),
];

impl Opcode {
    pub(crate) fn exists_on(self, chip: &Chip) -> bool {
        let info = self.info();
        let is_scalar_float =
            || info.format.is_salu() && info.defs().iter().chain(info.srcs()).any(|it| it.ty.is_float());
        let is_listed_against = |&(feature, has, opcodes): &(_, bool, &[Self])| {
            chip.has(feature) != has && opcodes.contains(&self)
        };
        info.number(chip.generation).is_some()
            && match chip.generation {
                Gfx9 if info.format == Format::Mimg && !chip.has(Features::IMAGES) => false,
                Gfx9 if info.is(super::Flags::MATRIX) && !chip.has(Features::MATRIX_CORES) => false,
                Gfx9 => !OPTIONAL.iter().any(is_listed_against),
                Gfx11 => chip.has(Features::SCALAR_FLOATS) || !is_scalar_float(),
                Gfx10 | Gfx12 => true,
            }
    }

    /// What the assembly of `chip` calls it.
    pub(crate) fn mnemonic(self, chip: &Chip) -> &'static str {
        static NAMES: [LazyLock<Vec<String>>; 5] = [
            LazyLock::new(|| respell(&[BEFORE_GFX11, GFX9, BEFORE_CDNA3])),
            LazyLock::new(|| respell(&[BEFORE_GFX11])),
            LazyLock::new(|| respell(&[])),
            LazyLock::new(|| respell(&[GFX12])),
            LazyLock::new(|| respell(&[BEFORE_GFX11, GFX9])),
        ];
        let dialect =
            if chip.has(Features::CDNA3) { Generation::ALL.len() } else { chip.generation as usize };
        &NAMES[dialect][self as usize]
    }
}

/// For the mnemonics that start in one of some ways, words to replace, in order.
type Respelling = (&'static [&'static str], &'static [(&'static str, &'static str)]);

fn respell(dialects: &[&[Respelling]]) -> Vec<String> {
    let respelled = |opcode: &Opcode| {
        let name = opcode.info().name;
        let rules = dialects
            .iter()
            .copied()
            .flatten()
            .filter(|rule| rule.0.iter().any(|start| name.starts_with(start)));
        rules.flat_map(|rule| rule.1).fold(name.to_owned(), |name, (old, new)| name.replace(old, new))
    };
    Opcode::ALL.iter().map(respelled).collect()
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

const BEFORE_CDNA3: &[Respelling] =
    &[(&["v_mfma"], &[("4_f", "4f"), ("2_f32", "2f32"), ("_f16", "f16"), ("_bf16", "bf16"), ("_i8", "i8")])];

#[rustfmt::skip]
const GFX12: &[Respelling] = &[
    (&["s_add", "s_sub"], &[
        ("add_u32", "add_co_u32"), ("add_i32", "add_co_i32"), ("sub_u32", "sub_co_u32"), ("sub_i32", "sub_co_i32"),
        ("addc", "add_co_ci"), ("subb", "sub_co_ci"), ("addk", "addk_co"),
    ]),
    (&["s_waitcnt_depctr"], &[("waitcnt_depctr", "wait_alu")]),
    (&["v_mad_u64", "v_mad_i64"], &[("mad", "mad_co")]),
    (&["v_wmma"], &[("_gfx12", "")]),
    (&["buffer_atomic"], &[("csub", "sub_clamp")]),
    (&["v_min", "v_max", "v_med", "v_pk_m", "ds_m", "flat_atomic_m", "global_atomic_m"], &[
        ("min_f", "min_num_f"), ("max_f", "max_num_f"), ("3_f", "3_num_f"), ("_rtn_f", "_num_rtn_f"),
    ]),
];

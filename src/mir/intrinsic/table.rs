//! The table of intrinsics.
//!
//! A group opens with what its rows take and give, in the words of [`super::signature::slots`], and with how
//! they behave. A row is a name and how its target lowers it. That column is only tokens here: each back end
//! expands the table for it, so MIR knows no machine instruction. A chip has the rows whose instructions it has.

/// Hands the table to the macro `$expand`.
macro_rules! table {
    ($expand:ident) => { $expand! {
        amdgpu {
            // The launch.
            [] -> [I32], PURE_PER_LANE {
                "amdgcn.workitem.id.x" => ItemId(0),
                "amdgcn.workitem.id.y" => ItemId(1),
                "amdgcn.workitem.id.z" => ItemId(2),
            }
            [] -> [I32], PURE {
                "amdgcn.workgroup.id.x" => GroupId(0),
                "amdgcn.workgroup.id.y" => GroupId(1),
                "amdgcn.workgroup.id.z" => GroupId(2),
                "amdgcn.wavefrontsize" => WaveSize,
                "amdgcn.groupstaticsize" => StaticLdsSize,
            }
            [] -> [P4], PURE_ALIGNED {
                "amdgcn.dispatch.ptr" => Input(Inputs::DISPATCH_PTR),
                "amdgcn.queue.ptr" => Input(Inputs::QUEUE_PTR),
                "amdgcn.kernarg.segment.ptr" => Input(Inputs::KERNARG_PTR),
                "amdgcn.implicitarg.ptr" => HiddenArguments,
            }
            [] -> [I64], PURE {
                "amdgcn.dispatch.id" => Input(Inputs::DISPATCH_ID),
                "amdgcn.s.getpc" => Direct(S_GETPC_B64),
            }
            [P0] -> [I1], PURE {
                "amdgcn.is.shared" => IsIn(LOCAL),
                "amdgcn.is.private" => IsIn(PRIVATE),
            }
            [] -> [POINTER], ORDERED { "stacksave" => SaveStack }
            [POINTER] -> [], ORDERED { "stackrestore" => RestoreStack }

            [IMM] -> [], ANY_ASSEMBLY { "asm" => Assembly }
            [IMM] -> [], PURE_ASSEMBLY { "asm.pure" => Assembly }

            // The wave.
            [] -> [], ORDERED_TOGETHER {
                "amdgcn.s.barrier" => Barrier,
                "amdgcn.wave.barrier" => Boundary,
            }
            [IMM] -> [], ORDERED_TOGETHER {
                "amdgcn.s.barrier.signal" => Direct(S_BARRIER_SIGNAL),
                "amdgcn.sched.barrier" => Boundary,
                "amdgcn.iglp.opt" => Boundary,
            }
            [IMM16] -> [], ORDERED_TOGETHER { "amdgcn.s.barrier.wait" => Direct(S_BARRIER_WAIT) }
            [IMM, IMM, IMM] -> [], ORDERED_TOGETHER { "amdgcn.sched.group.barrier" => Boundary }
            [I32, I32] -> [], ORDERED_TOGETHER {
                "amdgcn.ds.gws.init" => WaveSync(DS_GWS_INIT),
                "amdgcn.ds.gws.barrier" => WaveSync(DS_GWS_BARRIER),
            }
            [IMM16] -> [], ORDERED {
                "amdgcn.s.wait.loadcnt" => Direct(S_WAIT_LOADCNT),
                "amdgcn.s.wait.storecnt" => Direct(S_WAIT_STORECNT),
                "amdgcn.s.wait.dscnt" => Direct(S_WAIT_DSCNT),
                "amdgcn.s.wait.kmcnt" => Direct(S_WAIT_KMCNT),
                "amdgcn.s.setprio" => Direct(S_SETPRIO),
                "amdgcn.s.nop" => Direct(S_NOP),
            }
            [IMM] -> [], ORDERED {
                "amdgcn.s.sleep" => Direct(S_SLEEP),
                "amdgcn.s.sethalt" => Direct(S_SETHALT),
                "amdgcn.s.waitcnt" => Direct(S_WAITCNT),
            }
            [IMM] -> [I32], ORDERED { "amdgcn.s.getreg" => Direct(S_GETREG_B32) }
            [IMM, I32] -> [], ORDERED {
                "amdgcn.s.setreg" => Direct(S_SETREG_B32),
                "amdgcn.s.sendmsg" => Message(S_SENDMSG),
            }
            [IMM] -> [INT], ORDERED {
                "amdgcn.s.sendmsg.rtn" => ByResult([S_SENDMSG_RTN_B32, S_SENDMSG_RTN_B64]),
            }
            [] -> [I64], ORDERED {
                "amdgcn.s.memtime" => Direct(S_MEMTIME),
                "amdgcn.s.memrealtime" => Direct(S_MEMREALTIME),
                "readcyclecounter" => Cycles,
                "readsteadycounter" => RealTime,
            }

            // Lanes.
            [I1] -> [INT], BROADCASTS { "amdgcn.ballot" => Ballot }
            [INT, U, IMM] -> [INT], BROADCASTS { "amdgcn.icmp" => ComparisonBallot }
            [FLOAT, U, IMM] -> [INT], BROADCASTS { "amdgcn.fcmp" => ComparisonBallot }
            [T] -> [ANY], BROADCASTS { "amdgcn.readfirstlane" => ReadFirstLane }
            [T, I32] -> [ANY], BROADCASTS { "amdgcn.readlane" => ReadLane }
            [INT] -> [I1], EXCHANGES { "amdgcn.inverse.ballot" => InverseBallot }
            [T, I32, T] -> [ANY], EXCHANGES { "amdgcn.writelane" => WriteLane }
            [I32, I32] -> [I32], PURE_PER_LANE {
                "amdgcn.mbcnt.lo" => Direct(V_MBCNT_LO_U32_B32),
                "amdgcn.mbcnt.hi" => Direct(V_MBCNT_HI_U32_B32),
            }
            [I32, I32] -> [I32], EXCHANGES {
                "amdgcn.ds.permute" => Direct(DS_PERMUTE_B32),
                "amdgcn.ds.bpermute" => Direct(DS_BPERMUTE_B32),
            }
            [I32, IMM] -> [I32], EXCHANGES { "amdgcn.ds.swizzle" => Swizzle }
            [T, T, IMM, IMM, IMM, FLAG] -> [ANY], EXCHANGES {
                "amdgcn.update.dpp" => Permute(Permutation::Dpp),
            }
            [T, IMM, IMM, IMM, FLAG] -> [INT], EXCHANGES { "amdgcn.mov.dpp" => Permute(Permutation::Dpp) }
            [T, IMM] -> [ANY], EXCHANGES { "amdgcn.mov.dpp8" => Permute(Permutation::Dpp8) }
            [T, T, I32, I32, FLAG, FLAG] -> [ANY], EXCHANGES {
                "amdgcn.permlane16" => Permute(Permutation::WithinRows),
                "amdgcn.permlanex16" => Permute(Permutation::AcrossRows),
            }
            [T] -> [ANY], EXCHANGES { "amdgcn.permlane64" => Permute(Permutation::Halves) }

            // Floats.
            [T] -> [FLOAT], PURE {
                "amdgcn.rcp" => Float(&float::RCP),
                "amdgcn.rsq" => Float(&[V_RSQ_F16, V_RSQ_F32, V_RSQ_F64]),
                "amdgcn.sqrt" => Float(&[V_SQRT_F16, V_SQRT_F32, V_SQRT_F64]),
                "amdgcn.exp2" => Float(&[V_EXP_F16, V_EXP_F32]),
                "amdgcn.log" => Float(&[V_LOG_F16, V_LOG_F32]),
                "amdgcn.sin" => Float(&[V_SIN_F16, V_SIN_F32]),
                "amdgcn.cos" => Float(&[V_COS_F16, V_COS_F32]),
                "amdgcn.fract" => Float(&[V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]),
                "amdgcn.frexp.mant" => Float(&float::FREXP_MANT),
            }
            [T, T, T] -> [FLOAT], PURE {
                "amdgcn.fmed3" => Float(&[V_MED3_F16, V_MED3_F32]),
                "amdgcn.div.fixup" => Float(&float::DIV_FIXUP),
            }
            [T, T, FLAG] -> [FLOAT, I1], PURE { "amdgcn.div.scale" => DivisionScale }
            [T, T, T, I1] -> [FLOAT], PURE { "amdgcn.div.fmas" => DivisionFma }
            [FLOAT] -> [INT], PURE { "amdgcn.frexp.exp" => Float(&float::FREXP_EXP) }
            [FLOAT, I32] -> [I1], PURE { "amdgcn.class" => Float(&float::CLASS) }
            [T, I32] -> [FLOAT], PURE { "amdgcn.trig.preop" => Direct(V_TRIG_PREOP_F64) }
            [F32, F32] -> [F32], PURE { "amdgcn.fmul.legacy" => Direct(V_MUL_DX9_ZERO_F32) }
            [F32, F32, F32] -> [F32], PURE {
                "amdgcn.fma.legacy" => Direct(V_FMA_DX9_ZERO_F32),
                "amdgcn.cubeid" => Direct(V_CUBEID_F32),
                "amdgcn.cubema" => Direct(V_CUBEMA_F32),
                "amdgcn.cubesc" => Direct(V_CUBESC_F32),
                "amdgcn.cubetc" => Direct(V_CUBETC_F32),
            }
            [T, T] -> [FLOAT], CONSTRAINED {
                "experimental.constrained.fadd" => Strict(float::ADD),
                "experimental.constrained.fsub" => StrictDifference,
                "experimental.constrained.fmul" => Strict(float::MUL),
            }
            [T, T, T] -> [FLOAT], CONSTRAINED { "experimental.constrained.fma" => Strict(float::FMA) }

            // Conversions.
            [F32, F32] -> [V2F16], PURE { "amdgcn.cvt.pkrtz" => Direct(V_CVT_PK_RTZ_F16_F32) }
            [F32, F32] -> [V2I16], PURE {
                "amdgcn.cvt.pknorm.i16" => Direct(V_CVT_PK_NORM_I16_F32),
                "amdgcn.cvt.pknorm.u16" => Direct(V_CVT_PK_NORM_U16_F32),
            }
            [I32, I32] -> [V2I16], PURE {
                "amdgcn.cvt.pk.i16" => Direct(V_CVT_PK_I16_I32),
                "amdgcn.cvt.pk.u16" => Direct(V_CVT_PK_U16_U32),
            }
            [F32, I32, I32] -> [I32], PURE { "amdgcn.cvt.pk.u8.f32" => Direct(V_CVT_PK_U8_F32) }

            // Integers.
            [T] -> [INT], PURE { "amdgcn.sffbh" => Direct(V_CLS_I32) }
            [T, I32, I32] -> [INT], PURE {
                "amdgcn.ubfe" => Direct(V_BFE_U32),
                "amdgcn.sbfe" => Direct(V_BFE_I32),
            }
            [I32, I32] -> [INT], PURE {
                "amdgcn.mul.u24" => Direct(V_MUL_U32_U24),
                "amdgcn.mul.i24" => Direct(V_MUL_I32_I24),
            }
            [I32, I32] -> [I32], PURE {
                "amdgcn.mulhi.u24" => Direct(V_MUL_HI_U32_U24),
                "amdgcn.mulhi.i24" => Direct(V_MUL_HI_I32_I24),
            }
            [I32, I32, I32] -> [I32], PURE {
                "amdgcn.perm" => Direct(V_PERM_B32),
                "amdgcn.alignbyte" => Direct(V_ALIGNBYTE_B32),
                "amdgcn.lerp" => Direct(V_LERP_U8),
                "amdgcn.sad.u8" => Direct(V_SAD_U8),
                "amdgcn.sad.hi.u8" => Direct(V_SAD_HI_U8),
                "amdgcn.sad.u16" => Direct(V_SAD_U16),
                "amdgcn.msad.u8" => Direct(V_MSAD_U8),
            }
            [I64, I32, I64] -> [I64], PURE {
                "amdgcn.qsad.pk.u16.u8" => Direct(V_QSAD_PK_U16_U8),
                "amdgcn.mqsad.pk.u16.u8" => Direct(V_MQSAD_PK_U16_U8),
            }

            // Dot products.
            [V2F16, V2F16, F32, FLAG] -> [F32], PURE { "amdgcn.fdot2" => Product(Clamp, &[V_DOT2_F32_F16]) }
            [V2BF16, V2BF16, F32, FLAG] -> [F32], PURE {
                "amdgcn.fdot2.f32.bf16" => Product(Clamp, &[V_DOT2_F32_BF16]),
            }
            [V2I16, V2I16, I32, FLAG] -> [I32], PURE {
                "amdgcn.udot2" => Product(Clamp, &[V_DOT2_U32_U16]),
                "amdgcn.sdot2" => Product(Clamp, &[V_DOT2_I32_I16]),
            }
            [I32, I32, I32, FLAG] -> [I32], PURE {
                "amdgcn.udot4" => Product(Clamp, &[V_DOT4_U32_U8]),
                "amdgcn.udot8" => Product(Clamp, &[V_DOT8_U32_U4]),
                "amdgcn.sdot4" => Product(SignedClamp, &[V_DOT4_I32_I8, V_DOT4_I32_IU8]),
                "amdgcn.sdot8" => Product(SignedClamp, &[V_DOT8_I32_I4, V_DOT8_I32_IU4]),
            }
            [FLAG, I32, FLAG, I32, I32, FLAG] -> [I32], PURE {
                "amdgcn.sudot4" => Product(Signs, &[V_DOT4_I32_IU8]),
                "amdgcn.sudot8" => Product(Signs, &[V_DOT8_I32_IU4]),
            }

            // Matrix products.
            [FLOAT, U, T] -> [FLOAT], EXCHANGES {
                "amdgcn.wmma.f32.16x16x16.f16" =>
                    Product(Plain, &[V_WMMA_F32_16X16X16_F16, V_WMMA_F32_16X16X16_F16_GFX12]),
            }
            [INT, U, T] -> [FLOAT], EXCHANGES {
                "amdgcn.wmma.f32.16x16x16.bf16" =>
                    Product(Plain, &[V_WMMA_F32_16X16X16_BF16, V_WMMA_F32_16X16X16_BF16_GFX12]),
            }
            [FLOAT, U, T, FLAG] -> [FLOAT], EXCHANGES {
                "amdgcn.wmma.f16.16x16x16.f16" =>
                    Product(Half, &[V_WMMA_F16_16X16X16_F16, V_WMMA_F16_16X16X16_F16_GFX12]),
                "amdgcn.wmma.f16.16x16x16.f16.tied" => Product(TiedHalf, &[V_WMMA_F16_16X16X16_F16]),
            }
            [INT, U, T, FLAG] -> [INT], EXCHANGES {
                "amdgcn.wmma.bf16.16x16x16.bf16" =>
                    Product(Half, &[V_WMMA_BF16_16X16X16_BF16, V_WMMA_BF16_16X16X16_BF16_GFX12]),
                "amdgcn.wmma.bf16.16x16x16.bf16.tied" => Product(TiedHalf, &[V_WMMA_BF16_16X16X16_BF16]),
            }
            [FLAG, INT, FLAG, U, T, FLAG] -> [INT], EXCHANGES {
                "amdgcn.wmma.i32.16x16x16.iu8" =>
                    Product(Signs, &[V_WMMA_I32_16X16X16_IU8, V_WMMA_I32_16X16X16_IU8_GFX12]),
                "amdgcn.wmma.i32.16x16x16.iu4" => Product(Signs, &[V_WMMA_I32_16X16X16_IU4]),
            }
            [F32, F32, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
                "amdgcn.mfma.f32.16x16x4f32" => Product(Broadcasts, &[V_MFMA_F32_16X16X4_F32]),
            }
            [F32, F32, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
                "amdgcn.mfma.f32.32x32x2f32" => Product(Broadcasts, &[V_MFMA_F32_32X32X2_F32]),
            }
            [V4F16, V4F16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
                "amdgcn.mfma.f32.16x16x16f16" => Product(Broadcasts, &[V_MFMA_F32_16X16X16_F16]),
            }
            [V4F16, V4F16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
                "amdgcn.mfma.f32.32x32x8f16" => Product(Broadcasts, &[V_MFMA_F32_32X32X8_F16]),
            }
            [V4I16, V4I16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
                "amdgcn.mfma.f32.16x16x16bf16.1k" =>
                    Product(Broadcasts, &[V_MFMA_F32_16X16X16_BF16, V_MFMA_F32_16X16X16_BF16_1K]),
            }
            [V4I16, V4I16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
                "amdgcn.mfma.f32.32x32x8bf16.1k" =>
                    Product(Broadcasts, &[V_MFMA_F32_32X32X8_BF16, V_MFMA_F32_32X32X8_BF16_1K]),
            }
            [I32, I32, V4I32, IMM, IMM, IMM] -> [V4I32], EXCHANGES {
                "amdgcn.mfma.i32.16x16x16i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X16_I8]),
            }
            [I32, I32, V16I32, IMM, IMM, IMM] -> [V16I32], EXCHANGES {
                "amdgcn.mfma.i32.32x32x8i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X8_I8]),
            }
            [I64, I64, V4I32, IMM, IMM, IMM] -> [V4I32], EXCHANGES {
                "amdgcn.mfma.i32.16x16x32.i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X32_I8]),
            }
            [I64, I64, V16I32, IMM, IMM, IMM] -> [V16I32], EXCHANGES {
                "amdgcn.mfma.i32.32x32x16.i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X16_I8]),
            }
            [F64, F64, V4F64, IMM, IMM, IMM] -> [V4F64], EXCHANGES {
                "amdgcn.mfma.f64.16x16x4f64" => Product(Broadcasts, &[V_MFMA_F64_16X16X4_F64]),
            }

            // Buffers.
            [POINTER, I16, RECORDS, I32] -> [POINTER], PURE { "amdgcn.make.buffer.rsrc" => BufferDescriptor }
            [BUFFER, I32, IMM] -> [ANY], READS_CONSTANTS { "amdgcn.s.buffer.load" => ScalarBufferLoad }
            [BUFFER, I32, SCALAR_OFFSET, POLICY] -> [ANY], READS {
                "amdgcn.raw.buffer.load" => Buffer(Load),
                "amdgcn.raw.buffer.load.format" => Buffer(LoadFormat),
            }
            [ANY, BUFFER, I32, SCALAR_OFFSET, POLICY] -> [], WRITES {
                "amdgcn.raw.buffer.store" => Buffer(Store),
                "amdgcn.raw.buffer.store.format" => Buffer(StoreFormat),
            }
            [T, T, BUFFER, I32, SCALAR_OFFSET, POLICY] -> [INT], UPDATES {
                "amdgcn.raw.buffer.atomic.cmpswap" => Buffer(buffer::CMPSWAP),
            }
            [T, BUFFER, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
                "amdgcn.raw.buffer.atomic.swap" => Buffer(buffer::SWAP),
                "amdgcn.raw.buffer.atomic.add" => Buffer(buffer::ADD),
                "amdgcn.raw.buffer.atomic.sub" => Buffer(buffer::SUB),
                "amdgcn.raw.buffer.atomic.smin" => Buffer(buffer::SMIN),
                "amdgcn.raw.buffer.atomic.umin" => Buffer(buffer::UMIN),
                "amdgcn.raw.buffer.atomic.smax" => Buffer(buffer::SMAX),
                "amdgcn.raw.buffer.atomic.umax" => Buffer(buffer::UMAX),
                "amdgcn.raw.buffer.atomic.and" => Buffer(buffer::AND),
                "amdgcn.raw.buffer.atomic.or" => Buffer(buffer::OR),
                "amdgcn.raw.buffer.atomic.xor" => Buffer(buffer::XOR),
                "amdgcn.raw.buffer.atomic.inc" => Buffer(buffer::INC),
                "amdgcn.raw.buffer.atomic.dec" => Buffer(buffer::DEC),
                "amdgcn.raw.buffer.atomic.sub.clamp.u32" => Buffer(buffer::SUB_CLAMP),
                "amdgcn.raw.buffer.atomic.fadd" => Buffer(buffer::FADD),
            }
            [BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [ANY], READS_ARGUMENT {
                "amdgcn.raw.ptr.buffer.load" => Buffer(Load),
                "amdgcn.raw.ptr.buffer.load.format" => Buffer(LoadFormat),
            }
            [ANY, BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [], WRITES_ARGUMENT {
                "amdgcn.raw.ptr.buffer.store" => Buffer(Store),
                "amdgcn.raw.ptr.buffer.store.format" => Buffer(StoreFormat),
            }
            [T, T, BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [INT], UPDATES_ARGUMENT {
                "amdgcn.raw.ptr.buffer.atomic.cmpswap" => Buffer(buffer::CMPSWAP),
            }
            [T, BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES_ARGUMENT {
                "amdgcn.raw.ptr.buffer.atomic.swap" => Buffer(buffer::SWAP),
                "amdgcn.raw.ptr.buffer.atomic.add" => Buffer(buffer::ADD),
                "amdgcn.raw.ptr.buffer.atomic.sub" => Buffer(buffer::SUB),
                "amdgcn.raw.ptr.buffer.atomic.smin" => Buffer(buffer::SMIN),
                "amdgcn.raw.ptr.buffer.atomic.umin" => Buffer(buffer::UMIN),
                "amdgcn.raw.ptr.buffer.atomic.smax" => Buffer(buffer::SMAX),
                "amdgcn.raw.ptr.buffer.atomic.umax" => Buffer(buffer::UMAX),
                "amdgcn.raw.ptr.buffer.atomic.and" => Buffer(buffer::AND),
                "amdgcn.raw.ptr.buffer.atomic.or" => Buffer(buffer::OR),
                "amdgcn.raw.ptr.buffer.atomic.xor" => Buffer(buffer::XOR),
                "amdgcn.raw.ptr.buffer.atomic.inc" => Buffer(buffer::INC),
                "amdgcn.raw.ptr.buffer.atomic.dec" => Buffer(buffer::DEC),
                "amdgcn.raw.ptr.buffer.atomic.sub.clamp.u32" => Buffer(buffer::SUB_CLAMP),
                "amdgcn.raw.ptr.buffer.atomic.fadd" => Buffer(buffer::FADD),
            }
            [BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], READS {
                "amdgcn.struct.buffer.load" => Buffer(Load),
                "amdgcn.struct.buffer.load.format" => Buffer(LoadFormat),
            }
            [ANY, BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [], WRITES {
                "amdgcn.struct.buffer.store" => Buffer(Store),
                "amdgcn.struct.buffer.store.format" => Buffer(StoreFormat),
            }
            [T, T, BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [INT], UPDATES {
                "amdgcn.struct.buffer.atomic.cmpswap" => Buffer(buffer::CMPSWAP),
            }
            [T, BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
                "amdgcn.struct.buffer.atomic.swap" => Buffer(buffer::SWAP),
                "amdgcn.struct.buffer.atomic.add" => Buffer(buffer::ADD),
                "amdgcn.struct.buffer.atomic.sub" => Buffer(buffer::SUB),
                "amdgcn.struct.buffer.atomic.smin" => Buffer(buffer::SMIN),
                "amdgcn.struct.buffer.atomic.umin" => Buffer(buffer::UMIN),
                "amdgcn.struct.buffer.atomic.smax" => Buffer(buffer::SMAX),
                "amdgcn.struct.buffer.atomic.umax" => Buffer(buffer::UMAX),
                "amdgcn.struct.buffer.atomic.and" => Buffer(buffer::AND),
                "amdgcn.struct.buffer.atomic.or" => Buffer(buffer::OR),
                "amdgcn.struct.buffer.atomic.xor" => Buffer(buffer::XOR),
                "amdgcn.struct.buffer.atomic.inc" => Buffer(buffer::INC),
                "amdgcn.struct.buffer.atomic.dec" => Buffer(buffer::DEC),
                "amdgcn.struct.buffer.atomic.sub.clamp.u32" => Buffer(buffer::SUB_CLAMP),
                "amdgcn.struct.buffer.atomic.fadd" => Buffer(buffer::FADD),
            }
            [BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], READS_ARGUMENT {
                "amdgcn.struct.ptr.buffer.load" => Buffer(Load),
                "amdgcn.struct.ptr.buffer.load.format" => Buffer(LoadFormat),
            }
            [ANY, BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [], WRITES_ARGUMENT {
                "amdgcn.struct.ptr.buffer.store" => Buffer(Store),
                "amdgcn.struct.ptr.buffer.store.format" => Buffer(StoreFormat),
            }
            [T, T, BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [INT], UPDATES_ARGUMENT {
                "amdgcn.struct.ptr.buffer.atomic.cmpswap" => Buffer(buffer::CMPSWAP),
            }
            [T, BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES_ARGUMENT {
                "amdgcn.struct.ptr.buffer.atomic.swap" => Buffer(buffer::SWAP),
                "amdgcn.struct.ptr.buffer.atomic.add" => Buffer(buffer::ADD),
                "amdgcn.struct.ptr.buffer.atomic.sub" => Buffer(buffer::SUB),
                "amdgcn.struct.ptr.buffer.atomic.smin" => Buffer(buffer::SMIN),
                "amdgcn.struct.ptr.buffer.atomic.umin" => Buffer(buffer::UMIN),
                "amdgcn.struct.ptr.buffer.atomic.smax" => Buffer(buffer::SMAX),
                "amdgcn.struct.ptr.buffer.atomic.umax" => Buffer(buffer::UMAX),
                "amdgcn.struct.ptr.buffer.atomic.and" => Buffer(buffer::AND),
                "amdgcn.struct.ptr.buffer.atomic.or" => Buffer(buffer::OR),
                "amdgcn.struct.ptr.buffer.atomic.xor" => Buffer(buffer::XOR),
                "amdgcn.struct.ptr.buffer.atomic.inc" => Buffer(buffer::INC),
                "amdgcn.struct.ptr.buffer.atomic.dec" => Buffer(buffer::DEC),
                "amdgcn.struct.ptr.buffer.atomic.sub.clamp.u32" => Buffer(buffer::SUB_CLAMP),
                "amdgcn.struct.ptr.buffer.atomic.fadd" => Buffer(buffer::FADD),
            }

            // Images.
            [IMM, INT, IMAGE, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.load.1d" => Image(IMAGE_LOAD, Dim::D1),
            }
            [IMM, INT, U, IMAGE, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.load.1darray" => Image(IMAGE_LOAD, Dim::D1Array),
                "amdgcn.image.load.2d" => Image(IMAGE_LOAD, Dim::D2),
                "amdgcn.image.load.mip.1d" => Image(IMAGE_LOAD_MIP, Dim::D1),
            }
            [IMM, INT, U, U, IMAGE, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.load.2darray" => Image(IMAGE_LOAD, Dim::D2Array),
                "amdgcn.image.load.3d" => Image(IMAGE_LOAD, Dim::D3),
                "amdgcn.image.load.cube" => Image(IMAGE_LOAD, Dim::Cube),
                "amdgcn.image.load.2dmsaa" => Image(IMAGE_LOAD, Dim::D2Msaa),
                "amdgcn.image.load.mip.1darray" => Image(IMAGE_LOAD_MIP, Dim::D1Array),
                "amdgcn.image.load.mip.2d" => Image(IMAGE_LOAD_MIP, Dim::D2),
            }
            [IMM, INT, U, U, U, IMAGE, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.load.2darraymsaa" => Image(IMAGE_LOAD, Dim::D2MsaaArray),
                "amdgcn.image.load.mip.2darray" => Image(IMAGE_LOAD_MIP, Dim::D2Array),
                "amdgcn.image.load.mip.3d" => Image(IMAGE_LOAD_MIP, Dim::D3),
                "amdgcn.image.load.mip.cube" => Image(IMAGE_LOAD_MIP, Dim::Cube),
            }
            [FLOAT, IMM, INT, IMAGE, IMM, POLICY] -> [], WRITES {
                "amdgcn.image.store.1d" => Image(IMAGE_STORE, Dim::D1),
            }
            [FLOAT, IMM, INT, U, IMAGE, IMM, POLICY] -> [], WRITES {
                "amdgcn.image.store.1darray" => Image(IMAGE_STORE, Dim::D1Array),
                "amdgcn.image.store.2d" => Image(IMAGE_STORE, Dim::D2),
                "amdgcn.image.store.mip.1d" => Image(IMAGE_STORE_MIP, Dim::D1),
            }
            [FLOAT, IMM, INT, U, U, IMAGE, IMM, POLICY] -> [], WRITES {
                "amdgcn.image.store.2darray" => Image(IMAGE_STORE, Dim::D2Array),
                "amdgcn.image.store.3d" => Image(IMAGE_STORE, Dim::D3),
                "amdgcn.image.store.cube" => Image(IMAGE_STORE, Dim::Cube),
                "amdgcn.image.store.2dmsaa" => Image(IMAGE_STORE, Dim::D2Msaa),
                "amdgcn.image.store.mip.1darray" => Image(IMAGE_STORE_MIP, Dim::D1Array),
                "amdgcn.image.store.mip.2d" => Image(IMAGE_STORE_MIP, Dim::D2),
            }
            [FLOAT, IMM, INT, U, U, U, IMAGE, IMM, POLICY] -> [], WRITES {
                "amdgcn.image.store.2darraymsaa" => Image(IMAGE_STORE, Dim::D2MsaaArray),
                "amdgcn.image.store.mip.2darray" => Image(IMAGE_STORE_MIP, Dim::D2Array),
                "amdgcn.image.store.mip.3d" => Image(IMAGE_STORE_MIP, Dim::D3),
                "amdgcn.image.store.mip.cube" => Image(IMAGE_STORE_MIP, Dim::Cube),
            }
            [IMM, INT, IMAGE, IMM, IMM] -> [FLOAT], READS_CONSTANTS {
                "amdgcn.image.getresinfo.1d" => Image(IMAGE_GET_RESINFO, Dim::D1),
                "amdgcn.image.getresinfo.1darray" => Image(IMAGE_GET_RESINFO, Dim::D1Array),
                "amdgcn.image.getresinfo.2d" => Image(IMAGE_GET_RESINFO, Dim::D2),
                "amdgcn.image.getresinfo.2darray" => Image(IMAGE_GET_RESINFO, Dim::D2Array),
                "amdgcn.image.getresinfo.3d" => Image(IMAGE_GET_RESINFO, Dim::D3),
                "amdgcn.image.getresinfo.cube" => Image(IMAGE_GET_RESINFO, Dim::Cube),
                "amdgcn.image.getresinfo.2dmsaa" => Image(IMAGE_GET_RESINFO, Dim::D2Msaa),
                "amdgcn.image.getresinfo.2darraymsaa" => Image(IMAGE_GET_RESINFO, Dim::D2MsaaArray),
            }
            [IMM, FLOAT, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS_TOGETHER {
                "amdgcn.image.sample.1d" => Image(IMAGE_SAMPLE, Dim::D1),
            }
            [IMM, FLOAT, U, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS_TOGETHER {
                "amdgcn.image.sample.1darray" => Image(IMAGE_SAMPLE, Dim::D1Array),
                "amdgcn.image.sample.2d" => Image(IMAGE_SAMPLE, Dim::D2),
            }
            [IMM, FLOAT, U, U, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS_TOGETHER {
                "amdgcn.image.sample.2darray" => Image(IMAGE_SAMPLE, Dim::D2Array),
                "amdgcn.image.sample.3d" => Image(IMAGE_SAMPLE, Dim::D3),
                "amdgcn.image.sample.cube" => Image(IMAGE_SAMPLE, Dim::Cube),
            }
            [IMM, FLOAT, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.lz.1d" => Image(IMAGE_SAMPLE_LZ, Dim::D1),
            }
            [IMM, FLOAT, U, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.lz.1darray" => Image(IMAGE_SAMPLE_LZ, Dim::D1Array),
                "amdgcn.image.sample.lz.2d" => Image(IMAGE_SAMPLE_LZ, Dim::D2),
                "amdgcn.image.sample.l.1d" => Image(IMAGE_SAMPLE_L, Dim::D1),
                "amdgcn.image.gather4.lz.2d" => Image(IMAGE_GATHER4_LZ, Dim::D2),
            }
            [IMM, FLOAT, U, U, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.lz.2darray" => Image(IMAGE_SAMPLE_LZ, Dim::D2Array),
                "amdgcn.image.sample.lz.3d" => Image(IMAGE_SAMPLE_LZ, Dim::D3),
                "amdgcn.image.sample.lz.cube" => Image(IMAGE_SAMPLE_LZ, Dim::Cube),
                "amdgcn.image.sample.l.1darray" => Image(IMAGE_SAMPLE_L, Dim::D1Array),
                "amdgcn.image.sample.l.2d" => Image(IMAGE_SAMPLE_L, Dim::D2),
                "amdgcn.image.gather4.lz.2darray" => Image(IMAGE_GATHER4_LZ, Dim::D2Array),
                "amdgcn.image.gather4.lz.cube" => Image(IMAGE_GATHER4_LZ, Dim::Cube),
            }
            [IMM, FLOAT, U, U, U, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.l.2darray" => Image(IMAGE_SAMPLE_L, Dim::D2Array),
                "amdgcn.image.sample.l.3d" => Image(IMAGE_SAMPLE_L, Dim::D3),
                "amdgcn.image.sample.l.cube" => Image(IMAGE_SAMPLE_L, Dim::Cube),
            }
            [IMM, FLOAT, U, FLOAT, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.d.1d" => Image(IMAGE_SAMPLE_D, Dim::D1),
            }
            [IMM, FLOAT, U, FLOAT, V, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.d.1darray" => Image(IMAGE_SAMPLE_D, Dim::D1Array),
            }
            [IMM, FLOAT, U, U, U, FLOAT, V, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.d.2d" => Image(IMAGE_SAMPLE_D, Dim::D2),
            }
            [IMM, FLOAT, U, U, U, FLOAT, V, V, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.d.2darray" => Image(IMAGE_SAMPLE_D, Dim::D2Array),
                "amdgcn.image.sample.d.cube" => Image(IMAGE_SAMPLE_D, Dim::Cube),
            }
            [IMM, FLOAT, U, U, U, U, U, FLOAT, V, V, IMAGE, SAMPLER, FLAG, IMM, POLICY] -> [ANY], READS {
                "amdgcn.image.sample.d.3d" => Image(IMAGE_SAMPLE_D, Dim::D3),
            }
        }
        spirv {
            [I32] -> [INT], PURE_PER_LANE {
                "spv.thread.id" => Variable(GlobalInvocationId),
                "spv.thread.id.in.group" => Variable(LocalInvocationId),
            }
            [I32] -> [INT], PURE {
                "spv.group.id" => Variable(WorkgroupId),
                "spv.global.offset" => Variable(GlobalOffset),
                "spv.global.size" => Variable(GlobalSize),
                "spv.workgroup.size" => Variable(WorkgroupSize),
                "spv.num.workgroups" => Variable(NumWorkgroups),
            }
            [] -> [I32], PURE_PER_LANE {
                "spv.flattened.thread.id.in.group" => Variable(LocalInvocationIndex),
                "spv.subgroup.local.invocation.id" => Variable(SubgroupLocalInvocationId),
            }
            [] -> [I32], PURE {
                "spv.subgroup.size" => Variable(SubgroupSize),
                "spv.subgroup.max.size" => Variable(SubgroupMaxSize),
                "spv.num.subgroups" => Variable(NumSubgroups),
                "spv.subgroup.id" => Variable(SubgroupId),
            }
            [] -> [], ORDERED_TOGETHER { "spv.group.memory.barrier.with.group.sync" => Barrier }
            [P4] -> [POINTER], PURE { "spv.generic.cast.to.ptr.explicit" => CheckedCast }
        }
    } };
}
pub(crate) use table;

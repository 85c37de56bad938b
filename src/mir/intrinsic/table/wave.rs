//! The launch, the wave and its lanes.

macro_rules! rows { ($expand:ident $($earlier:tt)*) => { $crate::mir::intrinsic::table::arithmetic::rows! { $expand $($earlier)*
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
        "amdgcn.wave.id" => WaveId,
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
        "amdgcn.sched.barrier" => Divider,
        "amdgcn.iglp.opt" => Interleaving,
    }
    [IMM16] -> [], ORDERED_TOGETHER { "amdgcn.s.barrier.wait" => Direct(S_BARRIER_WAIT) }
    [IMM, IMM, IMM] -> [], ORDERED_TOGETHER { "amdgcn.sched.group.barrier" => Group }
    [IMM] -> [I1], ORDERED_TOGETHER { "amdgcn.s.barrier.signal.isfirst" => SignalFirst }
    [P3, I32] -> [], ORDERED_TOGETHER {
        "amdgcn.s.barrier.init" => NamedBarrier(S_BARRIER_INIT),
        "amdgcn.s.barrier.signal.var" => NamedBarrier(S_BARRIER_SIGNAL),
    }
    [P3] -> [], ORDERED_TOGETHER { "amdgcn.s.barrier.join" => NamedBarrier(S_BARRIER_JOIN) }
    [IMM16] -> [], ORDERED_TOGETHER { "amdgcn.s.barrier.leave" => Bare(S_BARRIER_LEAVE) }
    [P3] -> [I32], ORDERED_TOGETHER { "amdgcn.s.get.named.barrier.state" => NamedBarrier(S_GET_BARRIER_STATE) }
    [I32] -> [I32], ORDERED_TOGETHER { "amdgcn.s.get.barrier.state" => NamedBarrier(S_GET_BARRIER_STATE) }
    [I32] -> [], ORDERED_TOGETHER {
        "amdgcn.ds.gws.sema.v" => WaveSync(DS_GWS_SEMA_V),
        "amdgcn.ds.gws.sema.p" => WaveSync(DS_GWS_SEMA_P),
        "amdgcn.ds.gws.sema.release.all" => WaveSync(DS_GWS_SEMA_RELEASE_ALL),
    }
    [I32, I32] -> [], ORDERED_TOGETHER {
        "amdgcn.ds.gws.sema.br" => WaveSync(DS_GWS_SEMA_BR),
        "amdgcn.ds.gws.init" => WaveSync(DS_GWS_INIT),
        "amdgcn.ds.gws.barrier" => WaveSync(DS_GWS_BARRIER),
    }
    [IMM16] -> [], ORDERED {
        "amdgcn.s.wait.loadcnt" => Direct(S_WAIT_LOADCNT),
        "amdgcn.s.wait.storecnt" => Direct(S_WAIT_STORECNT),
        "amdgcn.s.wait.dscnt" => Direct(S_WAIT_DSCNT),
        "amdgcn.s.wait.kmcnt" => Direct(S_WAIT_KMCNT),
        "amdgcn.s.wait.samplecnt" => Direct(S_WAIT_SAMPLECNT),
        "amdgcn.s.wait.bvhcnt" => Direct(S_WAIT_BVHCNT),
        "amdgcn.s.wait.expcnt" => Direct(S_WAIT_EXPCNT),
        "amdgcn.s.ttracedata.imm" => Direct(S_TTRACEDATA_IMM),
        "amdgcn.s.setprio" => Direct(S_SETPRIO),
        "amdgcn.s.nop" => Direct(S_NOP),
    }
    [IMM] -> [], ORDERED {
        "amdgcn.s.sleep" => Direct(S_SLEEP),
        "amdgcn.s.sethalt" => Direct(S_SETHALT),
        "amdgcn.s.waitcnt" => Direct(S_WAITCNT),
        "amdgcn.s.incperflevel" => Direct(S_INCPERFLEVEL),
        "amdgcn.s.decperflevel" => Direct(S_DECPERFLEVEL),
    }
    [I32] -> [], ORDERED {
        "amdgcn.s.sleep.var" => Direct(S_SLEEP_VAR),
        "amdgcn.s.ttracedata" => Message(S_TTRACEDATA),
    }
    [] -> [], ENDS { "amdgcn.endpgm" => End }
    [IMM] -> [I32], ORDERED { "amdgcn.s.getreg" => Direct(S_GETREG_B32) }
    [IMM, I32] -> [], ORDERED {
        "amdgcn.s.setreg" => Direct(S_SETREG_B32),
        "amdgcn.s.sendmsg" => Message(S_SENDMSG),
        "amdgcn.s.sendmsghalt" => Message(S_SENDMSGHALT),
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

    // The floating-point environment.
    [] -> [I32], ORDERED { "get.rounding" => Environment(Control::GetRounding) }
    [I32] -> [], ORDERED { "set.rounding" => Environment(Control::SetRounding) }
    [] -> [INT], ORDERED {
        "get.fpmode" => Environment(Control::GetMode),
        "get.fpenv" => Environment(Control::GetAll),
    }
    [INT] -> [], ORDERED { "set.fpenv" => Environment(Control::SetAll) }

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
        "amdgcn.ds.bpermute.fi.b32" => Direct(DS_BPERMUTE_FI_B32),
    }
    [I32, IMM] -> [I32], EXCHANGES { "amdgcn.ds.swizzle" => Swizzle }
    [T, T, IMM, IMM, IMM, FLAG] -> [ANY], EXCHANGES {
        "amdgcn.update.dpp" => Permute(Permutation::Dpp),
    }
    [T, IMM, IMM, IMM, FLAG] -> [INT], EXCHANGES { "amdgcn.mov.dpp" => Permute(Permutation::Dpp) }
    [T, IMM] -> [ANY], EXCHANGES { "amdgcn.mov.dpp8" => Permute(Permutation::Dpp8) }
    [T, T, I32, I32, FLAG, FLAG] -> [ANY], EXCHANGES {
        "amdgcn.permlane16" => Permute(Permutation::Rows(V_PERMLANE16_B32)),
        "amdgcn.permlanex16" => Permute(Permutation::Rows(V_PERMLANEX16_B32)),
    }
    [T] -> [ANY], EXCHANGES { "amdgcn.permlane64" => Permute(Permutation::Halves) }
    [I32, I32, I32, FLAG, FLAG] -> [I32], EXCHANGES {
        "amdgcn.permlane16.var" => Permute(Permutation::Rows(V_PERMLANE16_VAR_B32)),
        "amdgcn.permlanex16.var" => Permute(Permutation::Rows(V_PERMLANEX16_VAR_B32)),
    }
    [I32, I32, FLAG, FLAG] -> [I32, I32], EXCHANGES {
        "amdgcn.permlane16.swap" => SwapRows(V_PERMLANE16_SWAP_B32),
        "amdgcn.permlane32.swap" => SwapRows(V_PERMLANE32_SWAP_B32),
    }
    [T, I32] -> [ANY], EXCHANGES { "amdgcn.wave.shuffle" => Shuffle }
    [INT] -> [INT], BROADCASTS {
        "amdgcn.s.wqm" => ByResult([S_WQM_B32, S_WQM_B64]),
        "amdgcn.s.quadmask" => ByResult([S_QUADMASK_B32, S_QUADMASK_B64]),
    }
    [I32] -> [I64], BROADCASTS { "amdgcn.s.bitreplicate" => Direct(S_BITREPLICATE_B64_B32) }
    [T, IMM] -> [INT], BROADCASTS {
        "amdgcn.wave.reduce.add" => Reduction(Op::Add),
        "amdgcn.wave.reduce.sub" => Reduction(Op::Sub),
        "amdgcn.wave.reduce.min" => Reduction(Op::SMin),
        "amdgcn.wave.reduce.max" => Reduction(Op::SMax),
        "amdgcn.wave.reduce.umin" => Reduction(Op::UMin),
        "amdgcn.wave.reduce.umax" => Reduction(Op::UMax),
        "amdgcn.wave.reduce.and" => Reduction(Op::And),
        "amdgcn.wave.reduce.or" => Reduction(Op::Or),
        "amdgcn.wave.reduce.xor" => Reduction(Op::Xor),
    }
    [T, IMM] -> [FLOAT], BROADCASTS {
        "amdgcn.wave.reduce.fadd" => Reduction(Op::FAdd),
        "amdgcn.wave.reduce.fsub" => Reduction(Op::FSub),
        "amdgcn.wave.reduce.fmin" => Reduction(Op::FMinNum),
        "amdgcn.wave.reduce.fmax" => Reduction(Op::FMaxNum),
    }
    [T] -> [ANY], EXCHANGES {
        "amdgcn.strict.wwm" => WholeWave,
        "amdgcn.wwm" => WholeWave,
    }
    [T, T] -> [ANY], EXCHANGES { "amdgcn.set.inactive" => SetInactive }
} } }
pub(crate) use rows;

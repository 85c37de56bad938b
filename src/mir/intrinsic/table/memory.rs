//! Buffers, loads to LDS and other accesses.

macro_rules! rows { ($expand:ident $($earlier:tt)*) => { $crate::mir::intrinsic::table::images::rows! { $expand $($earlier)*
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
        "amdgcn.raw.buffer.atomic.cmpswap" => Buffer(Atomic(CompareSwap)),
    }
    [T, BUFFER, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.raw.buffer.atomic.swap" => Buffer(Atomic(Swap)),
        "amdgcn.raw.buffer.atomic.add" => Buffer(Atomic(Add)),
        "amdgcn.raw.buffer.atomic.sub" => Buffer(Atomic(Subtract)),
        "amdgcn.raw.buffer.atomic.smin" => Buffer(SignedAtomic(Min)),
        "amdgcn.raw.buffer.atomic.umin" => Buffer(Atomic(Min)),
        "amdgcn.raw.buffer.atomic.smax" => Buffer(SignedAtomic(Max)),
        "amdgcn.raw.buffer.atomic.umax" => Buffer(Atomic(Max)),
        "amdgcn.raw.buffer.atomic.and" => Buffer(Atomic(And)),
        "amdgcn.raw.buffer.atomic.or" => Buffer(Atomic(Or)),
        "amdgcn.raw.buffer.atomic.xor" => Buffer(Atomic(Xor)),
        "amdgcn.raw.buffer.atomic.inc" => Buffer(Atomic(Increment)),
        "amdgcn.raw.buffer.atomic.dec" => Buffer(Atomic(Decrement)),
        "amdgcn.raw.buffer.atomic.sub.clamp.u32" => Buffer(Atomic(SubtractClamped)),
        "amdgcn.raw.buffer.atomic.cond.sub.u32" => Buffer(Atomic(SubtractIfAble)),
        "amdgcn.raw.buffer.atomic.fadd" => Buffer(FloatAtomic(Add)),
        "amdgcn.raw.buffer.atomic.fmin" => Buffer(FloatAtomic(Min)),
        "amdgcn.raw.buffer.atomic.fmax" => Buffer(FloatAtomic(Max)),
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
        "amdgcn.raw.ptr.buffer.atomic.cmpswap" => Buffer(Atomic(CompareSwap)),
    }
    [T, BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES_ARGUMENT {
        "amdgcn.raw.ptr.buffer.atomic.swap" => Buffer(Atomic(Swap)),
        "amdgcn.raw.ptr.buffer.atomic.add" => Buffer(Atomic(Add)),
        "amdgcn.raw.ptr.buffer.atomic.sub" => Buffer(Atomic(Subtract)),
        "amdgcn.raw.ptr.buffer.atomic.smin" => Buffer(SignedAtomic(Min)),
        "amdgcn.raw.ptr.buffer.atomic.umin" => Buffer(Atomic(Min)),
        "amdgcn.raw.ptr.buffer.atomic.smax" => Buffer(SignedAtomic(Max)),
        "amdgcn.raw.ptr.buffer.atomic.umax" => Buffer(Atomic(Max)),
        "amdgcn.raw.ptr.buffer.atomic.and" => Buffer(Atomic(And)),
        "amdgcn.raw.ptr.buffer.atomic.or" => Buffer(Atomic(Or)),
        "amdgcn.raw.ptr.buffer.atomic.xor" => Buffer(Atomic(Xor)),
        "amdgcn.raw.ptr.buffer.atomic.inc" => Buffer(Atomic(Increment)),
        "amdgcn.raw.ptr.buffer.atomic.dec" => Buffer(Atomic(Decrement)),
        "amdgcn.raw.ptr.buffer.atomic.sub.clamp.u32" => Buffer(Atomic(SubtractClamped)),
        "amdgcn.raw.ptr.buffer.atomic.cond.sub.u32" => Buffer(Atomic(SubtractIfAble)),
        "amdgcn.raw.ptr.buffer.atomic.fadd" => Buffer(FloatAtomic(Add)),
        "amdgcn.raw.ptr.buffer.atomic.fmin" => Buffer(FloatAtomic(Min)),
        "amdgcn.raw.ptr.buffer.atomic.fmax" => Buffer(FloatAtomic(Max)),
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
        "amdgcn.struct.buffer.atomic.cmpswap" => Buffer(Atomic(CompareSwap)),
    }
    [T, BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.struct.buffer.atomic.swap" => Buffer(Atomic(Swap)),
        "amdgcn.struct.buffer.atomic.add" => Buffer(Atomic(Add)),
        "amdgcn.struct.buffer.atomic.sub" => Buffer(Atomic(Subtract)),
        "amdgcn.struct.buffer.atomic.smin" => Buffer(SignedAtomic(Min)),
        "amdgcn.struct.buffer.atomic.umin" => Buffer(Atomic(Min)),
        "amdgcn.struct.buffer.atomic.smax" => Buffer(SignedAtomic(Max)),
        "amdgcn.struct.buffer.atomic.umax" => Buffer(Atomic(Max)),
        "amdgcn.struct.buffer.atomic.and" => Buffer(Atomic(And)),
        "amdgcn.struct.buffer.atomic.or" => Buffer(Atomic(Or)),
        "amdgcn.struct.buffer.atomic.xor" => Buffer(Atomic(Xor)),
        "amdgcn.struct.buffer.atomic.inc" => Buffer(Atomic(Increment)),
        "amdgcn.struct.buffer.atomic.dec" => Buffer(Atomic(Decrement)),
        "amdgcn.struct.buffer.atomic.sub.clamp.u32" => Buffer(Atomic(SubtractClamped)),
        "amdgcn.struct.buffer.atomic.cond.sub.u32" => Buffer(Atomic(SubtractIfAble)),
        "amdgcn.struct.buffer.atomic.fadd" => Buffer(FloatAtomic(Add)),
        "amdgcn.struct.buffer.atomic.fmin" => Buffer(FloatAtomic(Min)),
        "amdgcn.struct.buffer.atomic.fmax" => Buffer(FloatAtomic(Max)),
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
        "amdgcn.struct.ptr.buffer.atomic.cmpswap" => Buffer(Atomic(CompareSwap)),
    }
    [T, BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES_ARGUMENT {
        "amdgcn.struct.ptr.buffer.atomic.swap" => Buffer(Atomic(Swap)),
        "amdgcn.struct.ptr.buffer.atomic.add" => Buffer(Atomic(Add)),
        "amdgcn.struct.ptr.buffer.atomic.sub" => Buffer(Atomic(Subtract)),
        "amdgcn.struct.ptr.buffer.atomic.smin" => Buffer(SignedAtomic(Min)),
        "amdgcn.struct.ptr.buffer.atomic.umin" => Buffer(Atomic(Min)),
        "amdgcn.struct.ptr.buffer.atomic.smax" => Buffer(SignedAtomic(Max)),
        "amdgcn.struct.ptr.buffer.atomic.umax" => Buffer(Atomic(Max)),
        "amdgcn.struct.ptr.buffer.atomic.and" => Buffer(Atomic(And)),
        "amdgcn.struct.ptr.buffer.atomic.or" => Buffer(Atomic(Or)),
        "amdgcn.struct.ptr.buffer.atomic.xor" => Buffer(Atomic(Xor)),
        "amdgcn.struct.ptr.buffer.atomic.inc" => Buffer(Atomic(Increment)),
        "amdgcn.struct.ptr.buffer.atomic.dec" => Buffer(Atomic(Decrement)),
        "amdgcn.struct.ptr.buffer.atomic.sub.clamp.u32" => Buffer(Atomic(SubtractClamped)),
        "amdgcn.struct.ptr.buffer.atomic.cond.sub.u32" => Buffer(Atomic(SubtractIfAble)),
        "amdgcn.struct.ptr.buffer.atomic.fadd" => Buffer(FloatAtomic(Add)),
        "amdgcn.struct.ptr.buffer.atomic.fmin" => Buffer(FloatAtomic(Min)),
        "amdgcn.struct.ptr.buffer.atomic.fmax" => Buffer(FloatAtomic(Max)),
    }
    [BUFFER_PTR, IMM, I32] -> [], ORDERED { "amdgcn.s.buffer.prefetch.data" => Prefetch(S_BUFFER_PREFETCH_DATA) }
    [BUFFER, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.raw.atomic.buffer.load" => Buffer(Load),
    }
    [BUFFER_PTR, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.raw.ptr.atomic.buffer.load" => Buffer(Load),
    }
    [BUFFER, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.struct.atomic.buffer.load" => Buffer(Load),
    }
    [BUFFER_PTR, I32, I32, SCALAR_OFFSET, POLICY] -> [ANY], UPDATES {
        "amdgcn.struct.ptr.atomic.buffer.load" => Buffer(Load),
    }

    // Loads to LDS.
    [BUFFER, P3, IMM, I32, SCALAR_OFFSET, IMM, POLICY] -> [], UPDATES {
        "amdgcn.raw.buffer.load.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.raw.buffer.load.async.lds" => LoadToLds(Awaited::ByMarks),
    }
    [BUFFER_PTR, P3, IMM, I32, SCALAR_OFFSET, IMM, POLICY] -> [], UPDATES {
        "amdgcn.raw.ptr.buffer.load.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.raw.ptr.buffer.load.async.lds" => LoadToLds(Awaited::ByMarks),
    }
    [BUFFER, P3, IMM, I32, I32, SCALAR_OFFSET, IMM, POLICY] -> [], UPDATES {
        "amdgcn.struct.buffer.load.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.struct.buffer.load.async.lds" => LoadToLds(Awaited::ByMarks),
    }
    [BUFFER_PTR, P3, IMM, I32, I32, SCALAR_OFFSET, IMM, POLICY] -> [], UPDATES {
        "amdgcn.struct.ptr.buffer.load.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.struct.ptr.buffer.load.async.lds" => LoadToLds(Awaited::ByMarks),
    }
    [P1, P3, IMM, IMM, POLICY] -> [], UPDATES {
        "amdgcn.global.load.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.global.load.async.lds" => LoadToLds(Awaited::ByMarks),
    }
    [POINTER, P3, IMM, IMM, POLICY] -> [], UPDATES {
        "amdgcn.load.to.lds" => LoadToLds(Awaited::ByReaders),
        "amdgcn.load.async.to.lds" => LoadToLds(Awaited::ByMarks),
    }
    [] -> [], ORDERED { "amdgcn.asyncmark" => Note(S_ASYNC_MARK) }
    [IMM16] -> [], ORDERED { "amdgcn.wait.asyncmark" => Note(S_WAIT_ASYNC_MARK) }

    // Other accesses.
    [P3] -> [ANY], READS_ACROSS {
        "amdgcn.ds.read.tr4.b64" => Transposed(DS_LOAD_B64_TR_B4),
        "amdgcn.ds.read.tr6.b96" => Transposed(DS_LOAD_B96_TR_B6),
        "amdgcn.ds.read.tr8.b64" => Transposed(DS_LOAD_B64_TR_B8),
        "amdgcn.ds.read.tr16.b64" => Transposed(DS_LOAD_B64_TR_B16),
    }
    [P1] -> [ANY], READS_ACROSS {
        "amdgcn.global.load.tr.b64" => Transposed(GLOBAL_LOAD_TR_B64),
        "amdgcn.global.load.tr.b128" => Transposed(GLOBAL_LOAD_TR_B128),
    }
    [POINTER, FLAG] -> [I32], UPDATES_TOGETHER {
        "amdgcn.ds.append" => CountLanes(DS_APPEND),
        "amdgcn.ds.consume" => CountLanes(DS_CONSUME),
    }
    [P1, I64] -> [I64], UPDATES { "amdgcn.global.atomic.ordered.add.b64" => OrderedSum }
    [POINTER, I32] -> [], ORDERED { "amdgcn.s.prefetch.data" => Prefetch(S_PREFETCH_DATA) }
    [] -> [], ANY_ACCESS {
        "amdgcn.s.dcache.inv" => Direct(S_DCACHE_INV),
        "amdgcn.s.dcache.inv.vol" => Direct(S_DCACHE_INV_VOL),
        "amdgcn.s.dcache.wb" => Direct(S_DCACHE_WB),
        "amdgcn.s.dcache.wb.vol" => Direct(S_DCACHE_WB_VOL),
        "amdgcn.buffer.wbinvl1" => Direct(BUFFER_WBINVL1),
        "amdgcn.buffer.wbinvl1.vol" => Direct(BUFFER_WBINVL1_VOL),
    }
} } }
pub(crate) use rows;

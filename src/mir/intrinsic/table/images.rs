//! Images.

macro_rules! rows { ($expand:ident $($earlier:tt)*) => { $crate::mir::intrinsic::table::with_spirv! { $expand $($earlier)*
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
} } }
pub(crate) use rows;

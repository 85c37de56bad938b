//! Threads change neither the output nor which error is reported.

use lanec::{Options, Source};

use crate::mutations::assemble;
use crate::{SAXPY, gfx1100};

/// Enough for each of several threads to read a row of bodies.
const KERNELS: usize = 120;

#[test]
fn threads_that_compile_at_once_get_the_same_bytes() {
    let (source, options) = (Source::new("saxpy.ll", SAXPY), gfx1100());
    let compile = || lanec::compile(&source, &options).unwrap().into_bytes();
    let outputs = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(compile)).map(|thread| thread.join().unwrap())
    });
    assert!(outputs.iter().all(|bytes| *bytes == compile()));
}

/// Kernels that differ in a constant and in their argument's name. Some begin with a statement of `extras`.
fn module(extras: &[(usize, &str)]) -> String {
    let mut text = String::from("@table = addrspace(1) global [4 x i32] zeroinitializer\n");
    for number in 0..KERNELS {
        let extra = extras.iter().find(|it| it.0 == number).map_or("", |it| it.1);
        text += &format!(
            "define amdgpu_kernel void @k{number}(ptr addrspace(1) %p) !kernel_arg_name !{number} {{
               {extra}
               store volatile i32 {number}, ptr addrspace(1) %p
               ret void
             }}
             !{number} = !{{!\"argument{number}\"}}\n"
        );
    }
    text + "declare void @llvm.amdgcn.s.sleep(i32)\ndeclare void @llvm.amdgcn.s.barrier()\n"
}

/// The assembly or the error, which must be the same on any number of threads.
fn agreed_result(input: &[u8], options: &Options) -> Result<String, String> {
    let source = Source::new("many", input.to_vec());
    let on_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        let output = pool.install(|| lanec::compile(&source, options)).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(output.into_bytes()).unwrap())
    };
    let alone = on_threads(1);
    for count in [2, 3, 5] {
        assert!(on_threads(count) == alone, "{count} threads differ from one");
    }
    alone
}

#[test]
fn late_bodies_may_add_to_the_module() {
    let text = module(&[
        (30, "call void @llvm.amdgcn.s.sleep(i32 7)"),
        (50, "store volatile { i16, [3 x i8] } zeroinitializer, ptr addrspace(1) %p"),
        (51, "call void asm sideeffect \"s_nop 5\", \"\"()"),
        (80, "call void asm sideeffect \"s_nop 6\", \"\"()"),
        (
            95,
            "store volatile i32 1, ptr addrspace(1) getelementptr ([7 x i32], ptr addrspace(1) @table, i32 0, i32 2)",
        ),
        (110, "store volatile { i8, i64 } zeroinitializer, ptr addrspace(1) %p"),
        (119, "call void @llvm.amdgcn.s.barrier()"),
    ]);
    let options = gfx1100().file_type(lanec::FileType::Assembly);
    for input in [assemble(text.as_bytes()).unwrap(), text.into_bytes()] {
        let assembly = agreed_result(&input, &options).unwrap();
        let mut rest = &*assembly;
        for piece in
            ["k30:", "s_sleep 0x7", "k51:", "s_nop 0x5", "k80:", "s_nop 0x6", "k95:", "table", "s_barrier"]
        {
            rest = rest.split_once(piece).unwrap_or_else(|| panic!("`{piece}` is missing")).1;
        }
        assert!((0..KERNELS).all(|number| rest.contains(&format!("argument{number}"))));
    }
}

#[test]
fn the_first_error_is_reported() {
    let text = module(&[(70, "store i32 %early, ptr addrspace(1) %p"), (100, "late")]);
    let error = agreed_result(text.as_bytes(), &gfx1100()).unwrap_err();
    assert!(error.ends_with("in function `k70`: `%early` is not defined"), "{error}");
}

import json
import multiprocessing
import os
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES

import lanec

SAXPY = EXAMPLES / "saxpy.ll"
SINE = """
declare float @__ocml_sin_f32(float)
define amdgpu_kernel void @sine(ptr addrspace(1) %p) {
  %x = load float, ptr addrspace(1) %p
  %y = call float @__ocml_sin_f32(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}"""


def saxpy_bytes(chip):
    return lanec.compile(SAXPY, cpu=chip).bytes


def test_the_command_and_the_function_agree():
    command = [Path(sys.executable).with_name("lanec"), SAXPY, "-mcpu=gfx942", "-o", "-"]
    output = lanec.compile(SAXPY, cpu="gfx942")
    assert subprocess.check_output([*command, "-filetype=hsaco"]) == output.bytes
    assert subprocess.check_output(command, text=True) == output.assembly
    assert subprocess.run([*command, "-mcpu=gfx9000"], capture_output=True, check=False).returncode == 1
    [compiled], [loaded] = output.kernels, lanec.Program(output).kernels
    assert (compiled.name, compiled.vgprs, compiled.scratch_bytes) == ("saxpy", loaded.vgprs, 0)


def test_every_setting_of_the_stubs_exists():
    for name in lanec.Settings.__annotations__:
        try:
            lanec.Compiler(**{name: "0"})
        except lanec.CompileError as error:
            assert "takes one of" in error.message
    with pytest.raises(lanec.CompileError, match="no setting `colour`"):
        lanec.Compiler(colour="red")


def test_an_error_has_its_place_even_in_another_process():
    with pytest.raises(lanec.CompileError) as caught:
        lanec.compile("define void @f() {\n  ret i32 %x\n}", name="bad.ll", cpu="gfx1100")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.file, error.line, error.column, error.function) == (
        "Invalid",
        "bad.ll",
        2,
        11,
        "f",
    )
    assert str(error) == "bad.ll:2:11: in function `f`: `%x` is not defined"


def test_a_compiler_reads_its_libraries_once(tmp_path):
    folder = shutil.copytree(Path(os.environ["ROCM_PATH"]) / "amdgcn/bitcode", tmp_path / "bitcode")
    compiler = lanec.Compiler(cpu="gfx1100", rocm_device_lib_path=folder)
    first = compiler.compile(SINE)
    shutil.rmtree(folder)
    with ThreadPoolExecutor(4) as threads:
        assert {output.bytes for output in threads.map(compiler.compile, [SINE] * 8)} == {first.bytes}
    x = np.float32([1])
    lanec.run(first, x, grid=1)
    assert x[0] == pytest.approx(np.sin(1))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_compiles():
    expected = saxpy_bytes("gfx1201")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(saxpy_bytes, ["gfx1201"]).get(120) == expected


def test_arrays_change_in_place():
    x, y = np.arange(8, dtype=np.float32), np.ones(8, np.float32)
    x.flags.writeable = False
    assert lanec.run(saxpy_bytes("gfx942"), 2.5, x, y, np.int32(8), grid=64).waves == 1
    assert (y == 2.5 * x + 1).all()


@pytest.mark.parametrize("triple", ["spirv64v1.2", "spirv-unknown-vulkan1.3-compute"])
def test_spirv_runs_on_its_driver(triple):
    source = "define spir_kernel void @k(ptr addrspace(1) %p, i32 %x) { store i32 %x, ptr addrspace(1) %p ret void }"
    output, result = lanec.compile(source, triple=triple), np.zeros(1, np.int32)
    lanec.run(output, result, -7, grid=1)
    assert result[0] == -7 and "OpEntryPoint" in output.assembly
    if "vulkan" in triple:
        assert json.loads(output.reflection)["kernels"][0]["name"] == "k"


def test_arguments_may_overlap():
    both = np.arange(8, dtype=np.float32)
    lanec.run(saxpy_bytes("gfx1100"), 1.0, both, both[4:], 4, grid=32)
    assert both.tolist() == [0, 1, 2, 3, 4, 6, 8, 10]


def test_wrong_launches_are_refused():
    program, x = lanec.Program(saxpy_bytes("gfx1100")), np.zeros(8, np.float32)
    for arguments, error, text in [
        ((1.0, x, x.copy(), 9), lanec.RunError, "read past the end of memory decides a store"),
        ((1.0, x), lanec.RunError, "expected 4 arguments"),
        ((np.float64(1), x, x, 8), lanec.RunError, "8 bytes, not a value of 4"),
        ((1.0, x[::2], x, 4), ValueError, "contiguous"),
        ((1.0, np.float32(1), x, 1), TypeError, "takes an array"),
    ]:
        with pytest.raises(error, match=text):
            program.run(*arguments, grid=32)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/triton.md", "docs/tinygrad.md"])
def test_the_manual(page, python):
    blocks = re.findall(r"```python\n(.*?)```", (EXAMPLES.parent / page).read_text(), re.DOTALL)
    assert blocks
    python("\n".join(blocks))

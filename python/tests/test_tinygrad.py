import pickle

import numpy as np
import pytest
from conftest import EXAMPLES
from tinygrad.device import CompileError
from tinygrad.runtime.support import compiler_llvm

import lanec.tinygrad


def test_the_compiler_is_replaced():
    lanec.tinygrad.install()
    compiler = pickle.loads(pickle.dumps(compiler_llvm.AMDLLVMCompiler("gfx1100")))
    assert lanec.build_id() in compiler.cachekey
    x, y = np.ones(4, np.float32), np.ones(4, np.float32)
    lanec.run(compiler.compile((EXAMPLES / "saxpy.ll").read_text()), 2.0, x, y, 4, grid=32)
    assert y.tolist() == [3] * 4
    with pytest.raises(CompileError, match="<input>:1:1"):
        compiler.compile("nonsense")


def test_the_environment_variable(python):
    program = "from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler as it; print(it.__module__)"
    assert python(program, LANEC_TINYGRAD="1") == "lanec.tinygrad\n"

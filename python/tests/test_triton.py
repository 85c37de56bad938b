import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from corpus.tensors import Tensor, decode
from triton.tools.tensor_descriptor import TensorDescriptor

import lanec.triton
from corpus import LAUNCHES, kernels

CHIPS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]
ADD = """
import torch, triton, triton.language as tl

@triton.jit
def double(x):
    tl.store(x, 2 * tl.load(x))

x = torch.tensor([21])
print(double[(1,)](x).metadata.lanec_version, x.item())
"""


@pytest.fixture(params=["gfx942", "gfx1100"])
def chip(request):
    lanec.triton.install(emulate=request.param)
    return request.param


@pytest.mark.parametrize("name", LAUNCHES)
def test_corpus(name):
    """The chips take turns, and shift with Triton's version."""
    chip = CHIPS[(list(LAUNCHES).index(name) + int(triton.__version__.split(".")[1])) % len(CHIPS)]
    lanec.triton.install(emulate=chip)
    launch = LAUNCHES[name](chip)
    compiled = launch.kernel[launch.grid](*launch.arguments, **launch.keywords)
    tolerance = max(launch.tolerance, 0.02 * ("xf32" in compiled.asm["amdgcn"]))
    results = [it for it in launch.arguments if isinstance(it, Tensor) and it.expected is not None]
    assert results
    for it in results:
        np.testing.assert_allclose(decode(it.bits, it.dtype), it.expected, tolerance, tolerance)


def test_the_kernel_is_lanecs(chip):
    x = torch.arange(100.0)
    compiled = kernels.add[(1,)](x, x, x, 100, BLOCK=128)
    assert x.equal(2 * torch.arange(100.0))
    ours = lanec.compile(compiled.asm["llir"], cpu=chip, fp_contract="fast", comments=False, line_info=True)
    assert (compiled.asm["hsaco"], compiled.asm["amdgcn"]) == (ours.bytes, ours.assembly)
    assert b".debug_line" in ours.bytes and b"kernels.py" in ours.bytes
    assert (compiled.n_regs, compiled.n_spills) == (ours.kernels[0].vgprs, 0)
    assert ") local_unnamed_addr" not in compiled.asm["llir"], "LLVM's optimiser has run"


def test_the_cache_keeps_the_compilers_apart(chip):
    @triton.jit
    def kernel(x):
        tl.store(x, 1)

    ours = kernel[(1,)](torch.zeros(1))
    with triton.knobs.runtime.scope():
        triton.knobs.runtime.add_stages_inspection_hook = None
        stock = kernel[(1,)](torch.zeros(1))
    assert ours.hash != stock.hash and not hasattr(stock.metadata, "lanec_version")


def test_printing(chip, capfd):
    @triton.jit
    def kernel(x, y):
        tl.device_print(
            "a name that is too long for the seven words of one packet", tl.load(x + tl.arange(0, 128))
        )
        tl.device_print("y", y)

    kernel[(1,)](-torch.arange(128, dtype=torch.int32), 1.5, num_warps=4 if chip == "gfx1100" else 2)
    lines = capfd.readouterr().out.splitlines()
    assert "pid (0, 0, 0) idx (127) a name that is too long for the seven words of one packet: -127" in lines
    assert (len(lines), lines.count("pid (0, 0, 0) idx () y: 1.500000")) == (256, 128)


def test_asserting(chip, capfd):
    @triton.jit(debug=True)
    def kernel(x):
        tl.device_assert(tl.load(x + tl.arange(0, 4)) < 3, "too large")

    kernel[(1,)](torch.zeros(4))
    with pytest.raises(lanec.RunError, match="trapped"):
        kernel[(1,)](torch.arange(4))
    assert "too large" in capfd.readouterr().err


def test_a_store_past_the_end_is_caught(chip):
    x = torch.zeros(128)
    with pytest.raises(lanec.RunError, match="the memory of argument 3, which has 400 bytes"):
        kernels.add[(1,)](x, x, torch.zeros(100), 128, BLOCK=128)


def test_tensors_may_hold_pointers(chip):
    @triton.jit
    def kernel(table):
        tl.store(tl.load(table).to(tl.pointer_type(tl.float32)), 7.0)

    x = torch.zeros(1)
    kernel[(1,)](torch.tensor([x.data_ptr()]))
    assert x.item() == 7


def test_tuples_and_descriptors(chip):
    @triton.jit
    def kernel(tile, pair):
        tile.store([0, 0], tile.load([0, 0]) * pair[0] + pair[1])

    x = torch.ones(16, 16)
    kernel[(1,)](TensorDescriptor.from_tensor(x, [16, 16]), (2.0, 3))
    assert x.eq(5).all()


def test_the_autotuner_goes_by_the_model(chip):
    @triton.autotune([triton.Config({"ROUNDS": rounds}) for rounds in (50, 1, 20)], key=[])
    @triton.jit
    def kernel(x, ROUNDS: tl.constexpr):
        for _ in range(ROUNDS):
            tl.atomic_add(x, 1.0)

    kernel[(1,)](torch.zeros(1))
    assert kernel.best_config.kwargs == {"ROUNDS": 1}


def test_a_refusal_is_an_error_unless_llvm_may_step_in():
    @triton.jit
    def kernel(x):
        code: tl.constexpr = ".rept 2\nv_add_f32 $0, $0, $0\n.endr"
        tl.store(x, tl.inline_asm_elementwise(code, "=v,0", [tl.load(x)], tl.float32, True, 1))

    x = torch.ones(1)
    lanec.triton.install(emulate="gfx942")
    with pytest.raises(lanec.CompileError, match=r"in function `kernel`.*test_triton.py"):
        kernel[(1,)](x)
    lanec.triton.install(emulate="gfx942", fallback=True)
    with pytest.warns(lanec.triton.FallbackWarning, match=".rept"):
        kernel[(1,)](x)
    assert x.item() == 4


def test_an_untested_version_is_refused(monkeypatch):
    monkeypatch.setattr(triton, "__version__", "3.80.1")
    with pytest.raises(RuntimeError, match="tested with Triton 3.8 and 3.9, and this is 3.80.1"):
        lanec.triton.install()


def test_the_environment_variable(python):
    assert f"{lanec.__version__} 42" in python(ADD, LANEC_TRITON="gfx1201")
    assert "LANEC_TRITON takes" in python(ADD, succeeds=False, LANEC_TRITON="yes")

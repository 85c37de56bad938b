"""For each kernel, its arguments and its result."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import triton
import triton.language as tl
from numpy.typing import NDArray

from . import kernels
from .tensors import HugeTensor, Tensor, normal, result


@dataclass
class Launch:
    """`kernel[grid](*arguments, **keywords)`. An element may be off by `tolerance * (1 + |expected|)`."""

    kernel: triton.JITFunction
    grid: tuple[int, ...]
    arguments: list[Tensor | int | float]
    keywords: dict[str, object] = field(default_factory=dict)
    tolerance: float = 1e-5


def native_fp8(chip: str) -> str:
    return "float8e4b8" if chip == "gfx942" else "float8e4nv"


def launch_add(kind: type[Tensor] = Tensor) -> Launch:
    x, y = (normal("float32", 3008, seed=seed).values for seed in (0, 1))
    buffers = [kind(x, "float32"), kind(y, "float32"), kind(0 * x, "float32", x + y)]
    return Launch(kernels.add, (3,), [*buffers, 3008], {"BLOCK": 1024})


def launch_gelu() -> Launch:
    x = normal("bfloat16", 3001)
    out = 0.5 * x.values * (1 + np.tanh(0.7978845608 * (x.values + 0.044715 * x.values**3)))
    return Launch(kernels.gelu, (3,), [x, result(out, "bfloat16"), 3001], {"BLOCK": 1024}, 4e-3)


def launch_softmax() -> Launch:
    x = normal("float32", 4, 2000)
    out = np.exp(x.values) / np.exp(x.values).sum(1, keepdims=True)
    return Launch(kernels.softmax, (4,), [x, result(out, "float32"), 2000], {"BLOCK": 2048}, 1e-7)


def launch_layer_norm() -> Launch:
    x, gain, bias = normal("float16", 4, 5120), normal("float16", 5120), normal("float16", 5120, seed=1)
    centred = x.values - x.values.mean(1, keepdims=True)
    out = centred / np.sqrt(x.values.var(1, keepdims=True) + 1e-5) * gain.values + bias.values
    return Launch(kernels.layer_norm, (4,), [x, gain, bias, result(out, "float16"), 5120, 1e-5], {"BLOCK": 2048}, 1e-3)


def launch_rms_norm() -> Launch:
    x, gain = normal("bfloat16", 4, 4096), normal("bfloat16", 4096)
    out = x.values / np.sqrt((x.values**2).mean(1, keepdims=True) + 1e-6) * gain.values
    return Launch(kernels.rms_norm, (4,), [x, gain, result(out, "bfloat16"), 4096, 1e-6], {"BLOCK": 4096}, 4e-3)


def launch_matmul(dtype: str, out: str, tile: tuple[int, int, int], warps: int, transposed: bool,
                  kind: type[Tensor] = Tensor) -> Launch:
    """With `transposed`, B is stored column by column, as the weights of a linear layer are."""
    (bm, bn, bk), (m, n, k) = tile, (tile[0] + 16, tile[1], 4 * tile[2] - 16)
    a, b = normal(dtype, m, k).values, normal(dtype, k, n, seed=1).values
    buffers = [kind(a, dtype), kind(b.T if transposed else b, dtype), kind(np.zeros((m, n)), out, a @ b)]
    keywords = {"BM": bm, "BN": bn, "BK": bk, "SUM": tl.int32 if out == "int32" else tl.float32}
    tolerance = {"int32": 0, "float32": 1e-4, "float16": 1e-3, "bfloat16": 4e-3}[out]
    return Launch(kernels.matmul, (2,), [*buffers, m, n, k, *((1, k) if transposed else (n, 1))],
                  keywords | {"num_warps": warps, "num_stages": 2}, tolerance)


def launch_matmul_int4() -> Launch:
    m, n, k = 32, 128, 256
    a, scales = normal("float16", m, k), normal("float16", k // 64, n)
    nibbles = np.random.default_rng(0).integers(0, 16, (k // 8, 8, n))
    packed = Tensor((nibbles << 4 * np.arange(8)[:, None]).sum(1), "int32")
    weights = ((nibbles.reshape(k, n) - 8) * scales.values.repeat(64, 0)).astype(np.float16)
    return Launch(kernels.matmul_int4, (1, 1), [a, packed, scales, result(a.values @ weights, "float16"), n, k],
                  {"BM": 32, "BN": 128, "BK": 64, "num_stages": 2}, 1e-3)


def launch_attention(dtype: str, dim: int) -> Launch:
    q, k, v = (normal(dtype, 2, 256, dim, seed=seed) for seed in range(3))
    weights = np.tril(np.exp(q.values @ k.values.transpose(0, 2, 1) * dim**-0.5))
    out = weights / weights.sum(2, keepdims=True) @ v.values
    return Launch(kernels.attention, (2, 2), [q, k, v, result(out, dtype), 256, dim**-0.5],
                  {"D": dim, "BM": 128, "BN": 64, "num_stages": 2}, 2e-3 if dtype == "float16" else 1e-2)


def launch_argmax() -> Launch:
    x = normal("float32", 4, 4000)
    outs = [result(x.values.max(1), "float32"), result(x.values.argmax(1), "int32")]
    return Launch(kernels.argmax, (4,), [x, *outs, 4000], {"BLOCK": 4096}, 0)


def launch_cumsum() -> Launch:
    x = normal("float32", 4, 2000)
    return Launch(kernels.cumsum, (4,), [x, result(x.values.cumsum(1), "float32"), 2000], {"BLOCK": 2048}, 1e-4)


def launch_histogram() -> Launch:
    x = np.random.default_rng(0).integers(0, 64, 3008)
    counts = result(np.bincount(x, minlength=64), "int32")
    return Launch(kernels.histogram, (3,), [Tensor(x, "int32"), counts, 3008], {"BLOCK": 1024, "BINS": 64}, 0)


def launch_scatter_add(dtype: str) -> Launch:
    x, places, out = normal(dtype, 8, 1024), np.arange(8) % 3, np.zeros((3, 1024))
    np.add.at(out, places, x.values)
    return Launch(kernels.scatter_add, (8,), [x, Tensor(places, "int32"), result(out, dtype)], {"WIDTH": 1024},
                  1e-5 if dtype == "float32" else 2e-2)


def philox_uniform(seed: int, n: int) -> NDArray[np.float64]:
    """`tl.rand(seed, i)` for each i below n."""
    counter = [np.arange(n, dtype=np.uint64), *np.zeros((3, n), np.uint64)]
    key, low = [seed, 0], 0xFFFFFFFF
    for _ in range(10):
        first, second = counter[0] * 0xD2511F53, counter[2] * 0xCD9E8D57
        counter = [second >> 32 ^ counter[1] ^ key[0], second & low, first >> 32 ^ counter[3] ^ key[1], first & low]
        key = [key[0] + 0x9E3779B9 & low, key[1] + 0xBB67AE85 & low]
    signed = counter[0].astype(np.uint32).view(np.int32)
    return np.where(signed < 0, ~signed, signed) / 2**31


def launch_dropout() -> Launch:
    x = normal("float32", 3008)
    out = np.where(philox_uniform(123, 3008) > 0.25, x.values / 0.75, 0)
    return Launch(kernels.dropout, (3,), [x, result(out, "float32"), 3008, 0.25, 123], {"BLOCK": 1024})


def launch_transpose() -> Launch:
    x = normal("float16", 80, 112)
    return Launch(kernels.transpose, (2, 2), [x, result(x.values.T, "float16"), 80, 112], {"BLOCK": 64}, 0)


def launch_rotary() -> Launch:
    x = normal("float16", 6, 32, 128)
    angle = np.arange(6)[:, None, None] * 1e4 ** (-np.arange(64) / 64)
    turned = (x.values[..., :64] + 1j * x.values[..., 64:]) * np.exp(1j * angle)
    out = result(np.concatenate([turned.real, turned.imag], 2), "float16")
    return Launch(kernels.rotary, (6,), [x, out], {"HEADS": 32, "HALF": 64}, 1e-3)


def launch_cross_entropy() -> Launch:
    logits, labels = normal("bfloat16", 3, 32000), np.array([5, 31999, 1234])
    losses = np.log(np.exp(logits.values).sum(1)) - logits.values[np.arange(3), labels]
    return Launch(kernels.cross_entropy, (3,), [logits, Tensor(labels, "int64"), result(losses, "float32"), 32000],
                  {"BLOCK": 4096, "num_warps": 8})


def launch_quantize_fp8(dtype: str) -> Launch:
    x = normal("bfloat16", 4, 2048)
    scales = np.abs(x.values).max(1) / 224
    outs = [result(x.values / scales[:, None], dtype), result(scales, "float32")]
    return Launch(kernels.quantize_fp8, (4,), [x, *outs], {"WIDTH": 2048}, 1 / 16)


def launch_attention_backward(dtype, dim, keys, bm, bn, warps=4):
    q, k, v, d_out = (normal(dtype, 1, 256, dim, seed=seed) for seed in range(4))
    scale = dim**-0.5
    weights = np.tril(np.exp(q.values @ k.values.transpose(0, 2, 1) * scale))
    mass = weights.sum(2, keepdims=True)
    weights /= mass
    delta = ((weights @ v.values) * d_out.values).sum(2, keepdims=True)
    changes = weights * (d_out.values @ v.values.transpose(0, 2, 1) - delta)
    inputs = [q, k, v, d_out, Tensor(np.log(mass), "float32"), Tensor(delta, "float32")]
    keywords, tolerance = {"D": dim, "BM": bm, "BN": bn, "num_stages": 2, "num_warps": warps}, 4e-3 if dtype == "float16" else 3e-2
    if not keys:
        d_q = result(changes @ k.values * scale, dtype)
        return Launch(kernels.attention_backward_queries, (256 // bm, 1), [*inputs, d_q, 256, scale], keywords, tolerance)
    d_k, d_v = changes.transpose(0, 2, 1) @ q.values * scale, weights.transpose(0, 2, 1) @ d_out.values
    outs = [result(d_k, dtype), result(d_v, dtype)]
    return Launch(kernels.attention_backward_keys, (256 // bn, 1), [*inputs, *outs, 256, scale], keywords, tolerance)


def launch_linear_attention(dtype, dk, dv):
    q, k = (Tensor(normal(dtype, 256, dk, seed=seed).values * dk**-0.5, dtype) for seed in range(2))
    v, steps = normal(dtype, 256, dv, seed=2), -np.random.default_rng(0).uniform(0, 0.05, (4, 64))
    whole = steps.cumsum()
    out = np.tril(q.values @ k.values.T * np.exp(whole[:, None] - whole[None, :])) @ v.values
    return Launch(kernels.linear_attention, (1,), [q, k, v, Tensor(steps.cumsum(1), "float32"), result(out, dtype), 256],
                  {"DK": dk, "DV": dv, "CHUNK": 64, "num_stages": 2}, 4e-3 if dtype == "float16" else 2e-2)


def launch_gated_matmul():
    m, n, k = 128, 64, 256
    a, gate, up = Tensor(normal("bfloat16", m, k).values / 16, "bfloat16"), normal("bfloat16", k, n, seed=1), normal("bfloat16", k, n, seed=2)
    gates = a.values @ gate.values
    out = result(gates / (1 + np.exp(-gates)) * (a.values @ up.values), "bfloat16")
    return Launch(kernels.gated_matmul, (1, 1), [a, gate, up, out, n, k], {"BM": 128, "BN": 64, "BK": 64, "num_stages": 2}, 4e-3)


def launch_paged_attention():
    q, k, v = normal("float16", 16, 128), normal("float16", 256, 128, seed=1), normal("float16", 256, 128, seed=2)
    pages = np.random.default_rng(0).permutation(8)
    rows = (pages[:, None] * 32 + np.arange(32)).ravel()[:250]
    weights = np.exp(q.values @ k.values[rows].T * 128**-0.5)
    out = result(weights / weights.sum(1, keepdims=True) @ v.values[rows], "float16")
    k, v = HugeTensor(k.values, "float16"), HugeTensor(v.values, "float16")
    return Launch(kernels.paged_attention, (1,), [q, k, v, Tensor(pages, "int32"), out, 250, 128**-0.5],
                  {"D": 128, "HEADS": 16, "PAGE": 32}, 2e-3)


#: For each name, what makes its launch for a chip.
LAUNCHES: dict[str, Callable[[str], Launch]] = {
    "add": lambda _: launch_add(),
    "add-huge": lambda _: launch_add(HugeTensor),
    "argmax": lambda _: launch_argmax(),
    "attention-bf16-d128": lambda _: launch_attention("bfloat16", 128),
    "attention-f16-d64": lambda _: launch_attention("float16", 64),
    "cross-entropy": lambda _: launch_cross_entropy(),
    "cumsum": lambda _: launch_cumsum(),
    "dropout": lambda _: launch_dropout(),
    "gelu": lambda _: launch_gelu(),
    "histogram": lambda _: launch_histogram(),
    "layer-norm": lambda _: launch_layer_norm(),
    "matmul-bf16": lambda _: launch_matmul("bfloat16", "bfloat16", (128, 128, 64), 4, True),
    "matmul-f16": lambda _: launch_matmul("float16", "float16", (128, 128, 64), 4, False),
    "matmul-f16-256": lambda _: launch_matmul("float16", "float16", (256, 256, 64), 8, True),
    "matmul-f16-huge": lambda _: launch_matmul("float16", "float16", (128, 128, 64), 4, False, HugeTensor),
    "matmul-f32": lambda _: launch_matmul("float32", "float32", (64, 64, 32), 4, False),
    "matmul-fp8": lambda chip: launch_matmul(native_fp8(chip), "float16", (128, 128, 128), 8, True),
    "matmul-int4": lambda _: launch_matmul_int4(),
    "matmul-int8": lambda _: launch_matmul("int8", "int32", (128, 128, 64), 4, True),
    "quantize-fp8": lambda chip: launch_quantize_fp8(native_fp8(chip)),
    "rms-norm": lambda _: launch_rms_norm(),
    "rotary": lambda _: launch_rotary(),
    "scatter-add-bf16": lambda _: launch_scatter_add("bfloat16"),
    "scatter-add-f32": lambda _: launch_scatter_add("float32"),
    "softmax": lambda _: launch_softmax(),
    "transpose": lambda _: launch_transpose(),
    "backward-keys-f16-d64": lambda _: launch_attention_backward("float16", 64, True, 32, 128),
    "backward-keys-bf16-d128": lambda _: launch_attention_backward("bfloat16", 128, True, 32, 128),
    "backward-keys-f16-d128": lambda _: launch_attention_backward("float16", 128, True, 64, 64),
    "backward-queries-f16-d64": lambda _: launch_attention_backward("float16", 64, False, 128, 32),
    "backward-queries-bf16-d128": lambda _: launch_attention_backward("bfloat16", 128, False, 128, 32),
    "linear-f16-d64": lambda _: launch_linear_attention("float16", 64, 64),
    "linear-bf16-d128": lambda _: launch_linear_attention("bfloat16", 128, 128),
    "gated-matmul": lambda _: launch_gated_matmul(),
    "paged-attention": lambda _: launch_paged_attention(),
}

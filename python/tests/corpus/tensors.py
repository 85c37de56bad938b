"""Buffers of any of Triton's types, with the values that they should come to hold."""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

FP8_BIAS = {"float8e4nv": 7, "float8e4b8": 8}


def fp8_values(dtype: str) -> NDArray[np.float64]:
    """What the codes 0 to 126 of an 8-bit float mean."""
    exponent, fraction = np.divmod(np.arange(127), 8)
    return (fraction / 8 + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - FP8_BIAS[dtype])


def encode(values: ArrayLike, dtype: str) -> NDArray:
    """The array that holds `values` in memory. Types that NumPy lacks become unsigned integers."""
    values = np.asarray(values)
    if dtype == "bfloat16":
        bits = values.astype(np.float32).view(np.uint32)
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
    if dtype in FP8_BIAS:
        code = np.abs(np.abs(values)[..., None] - fp8_values(dtype)).argmin(-1)
        return (code | ((values < 0) & (code > 0)) << 7).astype(np.uint8)
    return values.astype(dtype)


def decode(bits: NDArray, dtype: str) -> NDArray[np.float64]:
    """The inverse of `encode`."""
    if dtype == "bfloat16":
        return (bits.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
    if dtype in FP8_BIAS:
        return np.append(fp8_values(dtype), np.nan)[bits & 127] * np.where(bits & 128, -1, 1)
    return bits.astype(np.float64)


class Tensor:
    """A buffer, with the methods by which Triton's launcher specialises for a torch tensor."""

    def __init__(self, values: ArrayLike, dtype: str, expected: ArrayLike | None = None) -> None:
        self.dtype, self.expected = dtype, expected
        self.bits = np.ascontiguousarray(encode(values, dtype))
        self.values = decode(self.bits, dtype)
        self.base = torch.from_numpy(self.bits.view(np.uint8))

    def data_ptr(self) -> int:
        return self.base.data_ptr()

    def ptr_range(self) -> int:
        return self.bits.nbytes


class HugeTensor(Tensor):
    """Poses as a part of more than 2 GiB, for which Triton uses no buffer instructions."""

    def ptr_range(self) -> int:
        return 1 << 32


def result(expected: ArrayLike, dtype: str) -> Tensor:
    return Tensor(np.zeros(np.shape(expected)), dtype, expected)


def normal(dtype: str, *shape: int, seed: int = 0) -> Tensor:
    spread = 30 if dtype == "int8" else 1
    return Tensor(np.random.default_rng([seed, *shape]).normal(0, spread, shape).clip(-127, 127), dtype)

"""A Triton driver whose device is lanec's emulator, and whose memory is that of CPU tensors."""

import bisect
import ctypes
import gc
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase, decompose_descriptor, expand_signature
from triton.runtime import _allocation

import lanec

#: The `struct` codes of Triton's scalar types, but for `bf16` and `fp32`.
_SCALARS = {
    "i1": "b", "i8": "b", "i16": "h", "i32": "i", "i64": "q",
    "u1": "B", "u8": "B", "u16": "H", "u32": "I", "u64": "Q",
    "fp16": "e", "fp64": "d",
}  # fmt: skip
#: A 64-bit integer in this range may be an address of this process.
_ADDRESSES = range(1 << 22, 1 << 47)


class EmulatorDriver(DriverBase):
    """It is its own `utils`."""

    def __init__(self, chip: str, step_limit: int, detect_races: bool) -> None:
        chips = {known.name: known for known in lanec.chips()}
        if chip not in chips:
            raise ValueError(f"lanec cannot emulate `{chip}`; it has {', '.join(chips)}")
        self.chip, self.step_limit, self.detect_races = chips[chip], step_limit, detect_races
        self.utils = self
        #: While the autotuner measures, the modelled cycles of each launch.
        self.timings: list[int] | None = None

    @classmethod
    def is_active(cls) -> bool:
        return True

    def launcher_cls(self, source: Any, metadata: Any) -> "Launcher":
        return Launcher(self, source, metadata)

    def map_python_to_cpp_type(self, ty: str) -> Any:
        return ty_to_cpp(ty)

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.chip.name, self.chip.wave_sizes[0])

    def get_current_device(self) -> str:
        """Triton keeps compiled kernels by this, so it tells chips apart."""
        return self.chip.name

    def get_current_stream(self, device: object) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return torch.device("cpu")

    def get_device_properties(self, device: object) -> dict[str, object]:
        return {
            "arch": self.chip.name,
            "max_shared_mem": self.chip.local_bytes,
            "multiprocessor_count": 1,
            "warpSize": self.chip.wave_sizes[0],
        }

    def load_binary(self, name: str, binary: bytes, shared: int, device: object) -> tuple[object, ...]:
        """The module, the function, and what HIP reports: registers, spilled dwords and the largest group."""
        program = lanec.Program(binary)
        [kernel] = [kernel for kernel in program.kernels if kernel.name == name]
        return program, program, kernel.vgprs, (kernel.scratch_bytes or 0) // 4, 1024

    def unload_module(self, module: object) -> None:
        """Dropping the last reference does it."""

    def get_benchmarker(self) -> Callable[..., Sequence[float]]:
        return self._model_time

    def _model_time(
        self, launch: Callable[[], object], *, quantiles: list[float], **_: object
    ) -> list[float]:
        """The milliseconds that one SIMD at 1 GHz would take, by the emulator's model."""
        self.timings = []
        try:
            launch()
            return [sum(self.timings) / 1e6] * len(quantiles)
        finally:
            self.timings = None

    def allocate_default_profile_scratch(self, size: int, alignment: int, stream: object) -> Any:
        return torch.zeros(size, dtype=torch.int8)


class Launcher:
    """Passes a kernel's arguments as Triton's launcher for HIP does."""

    def __init__(self, driver: EmulatorDriver, source: Any, metadata: Any) -> None:
        if metadata.launch_cooperative_grid:
            raise NotImplementedError("the emulator runs one work-group at a time, so no grid is cooperative")
        self.driver, self.metadata = driver, metadata
        self.signature = tuple(source.signature.values())

    def __call__(self, x: int, y: int, z: int, stream: int, program: lanec.Program, *rest: Any) -> None:
        _, launch_metadata, on_enter, on_exit, *values = rest
        arguments = [*_flatten(self.signature, values), *self._scratch(x * y * z, stream)]
        if on_enter is not None:
            on_enter(launch_metadata)
        if x * y * z > 0:
            self._run(program, (x, y, z), arguments)
        if on_exit is not None:
            on_exit(launch_metadata)

    def _scratch(self, groups: int, stream: int) -> Iterator[tuple[str, Any]]:
        """Every kernel ends with two pointers, to global and to profiling scratch."""
        it = self.metadata
        allocate_for_profile = self.driver.allocate_default_profile_scratch
        if _allocation.has_profile_allocator():
            allocate_for_profile = _allocation._profile_allocator.get()
        for allocate, size, align in [
            (_allocation._allocator.get(), it.global_scratch_size, it.global_scratch_align),
            (allocate_for_profile, it.profile_scratch_size, it.profile_scratch_align),
        ]:
            yield "*i8", allocate(groups * size, align, stream) if size else None

    def _run(
        self, program: lanec.Program, grid: tuple[int, int, int], arguments: list[tuple[str, Any]]
    ) -> None:
        group = self.metadata.num_warps * self.metadata.warp_size
        summary = program.run(
            *(_convert(ty, value) for ty, value in arguments),
            kernel=self.metadata.name,
            grid=(grid[0] * group, *grid[1:]),
            group=group,
            dynamic_lds=self.metadata.shared,
            memory=_reachable_memory(arguments),
            step_limit=self.driver.step_limit,
            detect_races=self.driver.detect_races,
            timed=self.driver.timings is not None,
        )
        if self.driver.timings is not None and summary is not None and summary.cycles is not None:
            self.driver.timings.append(summary.cycles * summary.waves)


def _flatten(signature: Sequence[Any], values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for ty, value in zip(signature, values):
        if isinstance(ty, tuple):
            yield from _flatten(ty, value)
        elif ty.startswith("tensordesc"):
            yield from zip(expand_signature([ty], None, "tensordesc"), decompose_descriptor(value))
        elif ty != "constexpr":
            yield ty, value


def _convert(ty: str, value: Any) -> lanec.Address | bytes:
    if ty.startswith("*"):
        return lanec.Address(value.data_ptr() if hasattr(value, "data_ptr") else value or 0)
    if ty == "bf16":
        return struct.pack("<f", ctypes.c_float(value).value)[2:]
    if ty in ("fp32", "f32"):
        # Unlike `struct`, this rounds a large number to infinity.
        return bytes(ctypes.c_float(value))
    return struct.pack("<" + _SCALARS[ty], value)


def _reachable_memory(arguments: list[tuple[str, Any]]) -> list[object]:
    """The storage of the tensors among the arguments, and of those whose addresses the arguments hold."""
    tensors, addresses = [], set()
    for ty, value in arguments:
        # `triton.reinterpret` wraps a tensor.
        while not isinstance(value, torch.Tensor) and hasattr(value, "base"):
            value = value.base
        if isinstance(value, torch.Tensor):
            if not value.is_cpu:
                raise ValueError(f"the emulator takes CPU tensors, and this one is on {value.device}")
            tensors.append(value)
            if value.dtype in (torch.int64, torch.uint64):
                numbers = value.view(torch.int64)
                addresses.update(
                    numbers[(numbers >= _ADDRESSES.start) & (numbers < _ADDRESSES.stop)].tolist()
                )
        elif isinstance(value, int) and value in _ADDRESSES and (ty.startswith("*") or ty.endswith("64")):
            addresses.add(value)
    spans = {_span(tensor) for tensor in tensors}
    if addresses:
        spans.update(_spans_with(sorted(addresses)))
    return [(ctypes.c_char * len(span)).from_address(span.start) for span in spans if span]


def _span(tensor: Any) -> range:
    storage = tensor.untyped_storage()
    return range(storage.data_ptr(), storage.data_ptr() + storage.nbytes())


def _spans_with(addresses: list[int]) -> Iterator[range]:
    for it in gc.get_objects():
        if type(it) in (torch.Tensor, torch.nn.Parameter) and it.is_cpu and it.layout == torch.strided:
            span = _span(it)
            if bisect.bisect_left(addresses, span.start) < bisect.bisect_left(addresses, span.stop):
                yield span

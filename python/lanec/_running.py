"""Launches kernels on the emulator or on a driver, with arrays that are updated in place."""

import struct
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from . import _native
from ._compiling import Output

Device = Literal["emulator", "opencl", "vulkan"]
Sizes = int | Sequence[int]

#: The `struct` code of a float, by its size.
_FLOATS = {2: "e", 4: "f", 8: "d"}


@dataclass(frozen=True)
class Local:
    """So many bytes of local memory for each work-group."""

    size: int


@dataclass(frozen=True)
class Address:
    """A pointer into an array that the launch shares as `memory`. Only the emulator takes one."""

    value: int


class Launch(TypedDict, total=False):
    """The rest of a launch."""

    #: By default the only one.
    kernel: str
    #: By default what the kernel requires, or up to 256 work-items.
    group: Sizes
    #: The others are for the emulator: LDS for a variable of unknown size,
    dynamic_lds: int
    #: arrays that the kernel reaches through addresses of this process,
    memory: Iterable[object]
    #: the most instructions to run,
    step_limit: int
    #: whether a data race between waves is an error, which by default it is,
    detect_races: bool
    #: and whether the summary should have `cycles`.
    timed: bool


class Program:
    """A module on a device. Its global variables keep their values between launches."""

    def __init__(self, module: Output | bytes, device: Device | None = None) -> None:
        self._native = _native.Program(module.bytes if isinstance(module, Output) else module, device)

    @property
    def kernels(self) -> list[_native.Kernel]:
        """With the figures that the binary itself states."""
        return self._native.kernels()

    def run(self, *arguments: object, grid: Sizes, **launch: Unpack[Launch]) -> _native.Summary | None:
        """Runs a kernel for `grid` work-items, or raises `RunError`. Only the emulator gives a summary."""
        if unknown := launch.keys() - Launch.__annotations__.keys():
            raise TypeError(f"a launch has no setting `{min(unknown)}`")
        kernel, parameters = self._native.signature(launch.get("kernel"), len(arguments))
        converted = [_convert(value, *parameter) for value, parameter in zip(arguments, parameters)]
        # The kernel prints past Python's buffers.
        sys.stdout.flush()
        return self._native.run(
            kernel,
            (_axes(grid), _axes(launch["group"]) if "group" in launch else None),
            converted,
            [_bytes_of(array) for array in launch.get("memory", ())],
            (
                launch.get("dynamic_lds", 0),
                launch.get("step_limit"),
                launch.get("timed", False),
                launch.get("detect_races", True),
            ),
        )


def run(
    module: Output | bytes,
    *arguments: object,
    grid: Sizes,
    device: Device | None = None,
    **launch: Unpack[Launch],
) -> _native.Summary | None:
    """Loads a module and runs one kernel. By default, the device is the one that the module is for."""
    return Program(module, device).run(*arguments, grid=grid, **launch)


def _axes(sizes: Sizes) -> list[int]:
    return list(sizes) if isinstance(sizes, Sequence) else [sizes]


def _convert(value: object, size: int | None, type_name: str | None) -> "_native.Argument":
    """`size` is that of a parameter that takes a value."""
    if value is None:
        return ("null", 0)
    if isinstance(value, Local):
        return ("local", value.size)
    if isinstance(value, Address):
        return ("address", value.value)
    if size is None:
        return _bytes_of(value)
    if type(value) is int and type_name in ("half", "float", "double"):
        value = float(value)
    if type(value) is float and size in _FLOATS:
        return struct.pack("<" + _FLOATS[size], value)
    if isinstance(value, int):
        return value.to_bytes(size, "little", signed=value < 0)
    return _view(value).tobytes()


def _view(value: object) -> memoryview:
    return memoryview(value)  # type: ignore[arg-type]  # Python 3.11 has no type for buffers.


def _bytes_of(array: object) -> memoryview:
    view = _view(array)
    if view.ndim == 0 and view.readonly:
        raise TypeError(f"the kernel takes an array where it is given {array!r}")
    return view

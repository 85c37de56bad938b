"""From IR to bytes."""

import builtins
import functools
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from . import _native

#: IR text, bitcode, or the path of a file that holds either.
Source = str | bytes | os.PathLike[str]
Denormals = Literal["keep", "flush", "dynamic"]


class Settings(TypedDict, total=False):
    """What is left unset comes from the module. `docs/library.md` explains each."""

    triple: str
    cpu: str
    features: str
    opt_level: Literal[0, 1, 2, 3]
    file_type: Literal["asm", "obj", "hsaco"]
    listing: bool
    comments: bool
    code_object_version: Literal[5, 6]
    rocm_device_lib_path: str | os.PathLike[str]
    spirv_ext: str
    vulkan_profile: str
    line_info: bool
    verify: bool
    fp_contract: Literal["off", "on", "fast"]
    denormals: Denormals
    denormals_f32: Denormals
    fast_math: bool
    unsafe_math: bool
    no_nans: bool
    no_infs: bool
    no_signed_zeros: bool
    approx_func: bool
    exact_sqrt: bool


@dataclass(frozen=True)
class Output:
    """A compiled module."""

    #: The file: by default one that a runtime loads as it is.
    bytes: builtins.bytes = field(repr=False)
    kernels: list[_native.Kernel]
    #: Unless `listing` was off.
    assembly: str | None = field(repr=False)
    #: For Vulkan, JSON that tells a host how to launch the kernels.
    reflection: str | None = field(repr=False)


class Compiler:
    """Compiles modules with one set of settings, and reads its libraries once. Threads can share it."""

    def __init__(self, *, link: Iterable[Source] = (), **settings: Unpack[Settings]) -> None:
        chosen = {"file_type": "hsaco", "listing": True, **settings}
        spelled = [(name.replace("_", "-"), _spell(value)) for name, value in chosen.items()]
        self._native = _native.Compiler(spelled, [_read(library, "<library>") for library in link])

    def compile(self, source: Source, *, name: str = "<input>") -> Output:
        """Other threads run meanwhile. Errors call a source that is no file by `name`."""
        return Output(*self._native.compile(*_read(source, name)))


def compile(
    source: Source, *, name: str = "<input>", link: Iterable[Source] = (), **settings: Unpack[Settings]
) -> Output:
    """Compiles one module, or raises `CompileError`."""
    return Compiler(link=link, **settings).compile(source, name=name)


@functools.cache
def build_id() -> str:
    """A key for caches of output. Two builds of one version differ in it if their code does."""
    return f"lanec-{_native.__version__}-{zlib.crc32(Path(_native.__file__).read_bytes()):08x}"


def _spell(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(int(value) if isinstance(value, bool) else value)


def _read(source: Source, name: str) -> tuple[str, bytes]:
    if isinstance(source, os.PathLike):
        return os.fspath(source), Path(source).read_bytes()
    return name, source.encode() if isinstance(source, str) else source

"""Replaces the stages of a Triton compilation that LLVM's optimiser, back end and linker would do."""

import functools
import hashlib
import os
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from triton import knobs
from triton._C.libtriton import llvm

import lanec

from . import FallbackWarning

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]

#: The compilation of this thread, while Triton makes its LLVM IR.
_current: ContextVar["Compilation | None"] = ContextVar("compilation", default=None)
_optimise_with_llvm = llvm.optimize_module


def install(fallback: bool) -> None:
    earlier = knobs.runtime.add_stages_inspection_hook
    knobs.runtime.add_stages_inspection_hook = Hook(
        fallback, earlier.inner if isinstance(earlier, Hook) else earlier
    )
    # No hook lies around this call, which is in the middle of a stage.
    llvm.optimize_module = _optimise_unless_ours


def _optimise_unless_ours(module: Any, *arguments: Any, **keywords: Any) -> None:
    compilation = _current.get()
    if compilation is None or not compilation.takes(module):
        _optimise_with_llvm(module, *arguments, **keywords)


class Hook:
    """Triton calls it without arguments for a cache key, and with the stages of each compilation."""

    def __init__(self, fallback: bool, inner: Callable[..., Any] | None) -> None:
        self.fallback = fallback
        #: The hook that was there before. It sees lanec's stages.
        self.inner = inner
        key = lanec.build_id() + ("-fallback" if fallback else "")
        self.keys = key, hashlib.sha256(key.encode()).hexdigest()

    def __call__(self, *arguments: Any) -> Any:
        if not arguments:
            return (
                self.keys
                if self.inner is None
                else tuple(a + str(b) for a, b in zip(self.keys, self.inner()))
            )
        backend, stages, options, *_ = arguments
        if backend.target.backend == "hip":
            ours = Compilation(dict(stages), options, self.fallback)
            stages.update(llir=ours.make_llir, amdgcn=ours.make_amdgcn, hsaco=ours.make_hsaco)
        return None if self.inner is None else self.inner(*arguments)


@functools.cache
def _compiler(chip: str, fuses: bool, has_lines: bool) -> lanec.Compiler:
    # Programs search `asm["amdgcn"]`, and comments that quote the IR would mislead them.
    return lanec.Compiler(cpu=chip, fp_contract="fast" if fuses else "on", comments=False, line_info=has_lines)


class Compilation:
    """The last three stages of one kernel. `stock` has Triton's own."""

    def __init__(self, stock: dict[str, Stage], options: Any, fallback: bool) -> None:
        self.stock, self.options, self.fallback = stock, options, fallback
        self.is_refused = False
        self.output: lanec.Output | None = None

    def make_llir(self, module: Any, metadata: Metadata) -> Any:
        token = _current.set(self)
        try:
            return self.stock["llir"](module, metadata)
        finally:
            _current.reset(token)

    def takes(self, module: Any) -> bool:
        """LLVM's back end needs its optimiser to have run, so a fallback must be decided on before that."""
        return not self.fallback or self.compile(str(module)) is not None

    def make_amdgcn(self, llir: str, metadata: Metadata) -> Any:
        self.output = None if self.is_refused else self.compile(llir)
        if self.output is None:
            return self.stock["amdgcn"](llir, metadata)
        [kernel] = self.output.kernels
        metadata.update(name=kernel.name, lanec_version=lanec.__version__)
        if knobs.amd.dump_amdgcn:
            print(self.output.assembly)
        return self.output.assembly

    def make_hsaco(self, assembly: str, metadata: Metadata) -> Any:
        if self.output is not None and assembly == self.output.assembly:
            return self.output.bytes
        # LLVM wrote this assembly, or the user overrides it.
        return self.stock["hsaco"](assembly, metadata)

    def compile(self, llir: str) -> lanec.Output | None:
        try:
            _refuse_llvm_passes()
            has_lines = not knobs.compilation.disable_line_info
            compiler = _compiler(self.options.arch, self.options.enable_fp_fusion, has_lines)
            return compiler.compile(llir, name="<llir>")
        except lanec.CompileError as error:
            if not self.fallback:
                error.add_note(
                    "With install(fallback=True) or LANEC_TRITON=fallback, LLVM gets such kernels."
                )
                raise
            warnings.warn(
                f"LLVM compiles a kernel that lanec refuses: {error}", FallbackWarning, stacklevel=2
            )
            self.is_refused = True
            return None


def _refuse_llvm_passes() -> None:
    settings = {
        "TRITON_ENABLE_ASAN": knobs.compilation.enable_asan,
        "TRITON_SWAP_MIR": knobs.amd.swap_mir,
        "LLVM_PASS_PLUGIN_PATH": os.environ.get("LLVM_PASS_PLUGIN_PATH"),
    }
    for name, is_set in settings.items():
        if is_set:
            error = lanec.CompileError(f"{name} needs LLVM's own passes")
            error.kind, error.message = "Unsupported", str(error)
            raise error

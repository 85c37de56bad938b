"""Puts lanec in the place of LLVM in tinygrad's `AMD:LLVM` device."""

from tinygrad.device import CompileError, Compiler
from tinygrad.helpers import amdgpu_disassemble, getenv
from tinygrad.runtime.support import compiler_llvm

import lanec


class LanecCompiler(Compiler):
    """Writes what tinygrad's own `AMDLLVMCompiler` does: an object file for CU mode."""

    def __init__(self, arch: str) -> None:
        self.arch = arch
        optimises = bool(getenv("LLVMOPT", 1))
        self._compiler = lanec.Compiler(
            cpu=arch, features="+cumode", file_type="obj", listing=False, opt_level=2 if optimises else 0
        )
        super().__init__(f"compile_{lanec.build_id()}_{arch}{'_opt' if optimises else ''}")

    def __reduce__(self) -> tuple[type["LanecCompiler"], tuple[str]]:
        return LanecCompiler, (self.arch,)

    def compile(self, src: str) -> bytes:
        try:
            return self._compiler.compile(src).bytes
        except lanec.CompileError as error:
            raise CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        amdgpu_disassemble(lib)


def install() -> None:
    """Call this before the device is first used."""
    compiler_llvm.AMDLLVMCompiler = LanecCompiler

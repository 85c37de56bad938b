"""A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out."""

from ._compiling import Compiler, Output, Settings, build_id, compile
from ._errors import CompileError, Error, RunError
from ._native import Chip, Kernel, Summary, __version__, chips
from ._running import Address, Local, Program, run

__all__ = [
    "Address",
    "Chip",
    "CompileError",
    "Compiler",
    "Error",
    "Kernel",
    "Local",
    "Output",
    "Program",
    "RunError",
    "Settings",
    "Summary",
    "__version__",
    "build_id",
    "chips",
    "compile",
    "run",
]

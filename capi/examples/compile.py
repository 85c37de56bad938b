#!/usr/bin/env python3
"""Compiles a file of LLVM IR to an AMDGPU code object: compile.py LIBRARY CHIP INPUT OUTPUT"""

import ctypes
import sys
from ctypes import c_char_p, c_int32, c_size_t, c_void_p
from pathlib import Path


class CompileError(Exception):
    """lanec refused the input or a setting."""


class Lanec:
    """The few functions of lanec.h that a JIT needs."""

    def __init__(self, path: str) -> None:
        self.c = ctypes.CDLL(path)
        for name, result, params in [
            ("options_new", c_void_p, []),
            ("options_set", c_int32, [c_void_p, c_char_p, c_char_p]),
            ("options_free", None, [c_void_p]),
            ("compile", c_void_p, [c_char_p, c_char_p, c_size_t, c_void_p]),
            ("result_status", c_int32, [c_void_p]),
            ("result_message", c_char_p, [c_void_p]),
            ("result_bytes", c_void_p, [c_void_p]),
            ("result_size", c_size_t, [c_void_p]),
            ("result_free", None, [c_void_p]),
        ]:
            function = getattr(self.c, f"lanec_{name}")
            function.restype, function.argtypes = result, params

    def compile(self, name: str, ir: bytes, settings: dict[str, str]) -> bytes:
        options, result = self.c.lanec_options_new(), None
        try:
            for key, value in settings.items():
                if self.c.lanec_options_set(options, key.encode(), value.encode()):
                    raise CompileError(f"{key} cannot be {value}")
            result = self.c.lanec_compile(name.encode(), ir, len(ir), options)
            if self.c.lanec_result_status(result):
                raise CompileError(self.c.lanec_result_message(result).decode())
            return ctypes.string_at(self.c.lanec_result_bytes(result), self.c.lanec_result_size(result))
        finally:
            self.c.lanec_result_free(result)
            self.c.lanec_options_free(options)


def main(library: str, chip: str, source: str, output: str) -> None:
    settings = {"cpu": chip, "file-type": "hsaco"}
    try:
        Path(output).write_bytes(Lanec(library).compile(source, Path(source).read_bytes(), settings))
    except CompileError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])

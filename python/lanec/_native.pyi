"""What `python/src` defines."""

from typing import TypeAlias, final

__version__: str

#: A value's bytes, an array, or one of "null", "local" and "address" with its number.
Argument: TypeAlias = bytes | memoryview | tuple[str, int]

@final
class Chip:
    """An AMD chip that lanec compiles for."""

    name: str
    #: The most local memory that a work-group can have.
    local_bytes: int
    #: The default comes first.
    wave_sizes: list[int]

@final
class Kernel:
    """What a kernel takes of the chip. SPIR-V leaves that to the driver, so there only the name is known."""

    name: str
    code_bytes: int | None
    sgprs: int | None
    vgprs: int | None
    local_bytes: int | None
    scratch_bytes: int | None
    occupancy: int | None

@final
class Summary:
    """What the emulator counted in a launch."""

    waves: int
    instructions: int
    #: For a timed launch, the modelled cycles of each wave on a full SIMD.
    cycles: int | None

@final
class Compiler:
    def __init__(self, settings: list[tuple[str, str]], libraries: list[tuple[str, bytes]]) -> None: ...
    def compile(self, name: str, source: bytes) -> tuple[bytes, list[Kernel], str | None, str | None]: ...

@final
class Program:
    def __init__(self, binary: bytes, device: str | None) -> None: ...
    def kernels(self) -> list[Kernel]: ...
    def signature(
        self, kernel: str | None, count: int
    ) -> tuple[str, list[tuple[int | None, str | None]]]: ...
    def run(
        self,
        kernel: str,
        shape: tuple[list[int], list[int] | None],
        arguments: list[Argument],
        memory: list[memoryview],
        emulation: tuple[int, int | None, bool, bool],
    ) -> Summary | None: ...

def chips() -> list[Chip]: ...
def main(arguments: list[str]) -> int: ...

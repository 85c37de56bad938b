"""Makes Triton's AMD back end use lanec from its LLVM IR on."""

import triton

#: The stages that are replaced are no public interface of Triton's, so each version is tested first.
SUPPORTED_VERSIONS = ("3.8", "3.9")


class FallbackWarning(UserWarning):
    """lanec refused a kernel, and LLVM compiled it."""


def install(*, emulate: str | None = None, fallback: bool = False) -> None:
    """From now on, lanec compiles the kernels for AMD GPUs.

    With `emulate`, a chip such as "gfx942", they also run on lanec's emulator, on CPU tensors.
    With `fallback`, a kernel that lanec refuses goes to LLVM, with a warning.
    """
    _check_version()
    from . import _stages

    if emulate is not None:
        use_emulator(emulate)
    _stages.install(fallback)


def use_emulator(chip: str, *, step_limit: int = 10**10, detect_races: bool = False) -> None:
    """Runs kernels on the emulator, whoever compiles them.

    A launch fails after `step_limit` instructions and, with `detect_races`, at a data race between waves.
    """
    _check_version()
    from ._driver import EmulatorDriver

    triton.runtime.driver.set_active(EmulatorDriver(chip, step_limit, detect_races))


def _check_version() -> None:
    if ".".join(triton.__version__.split(".")[:2]) not in SUPPORTED_VERSIONS:
        raise RuntimeError(
            f"lanec is tested with Triton {' and '.join(SUPPORTED_VERSIONS)}, and this is {triton.__version__}"
        )

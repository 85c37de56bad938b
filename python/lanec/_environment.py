"""Installs lanec in the frameworks that the environment names, once a program imports them.

`lanec.pth` imports this when Python starts.
"""

import os
from types import ModuleType

from wrapt import register_post_import_hook


def _install_in_triton(_: ModuleType) -> None:
    choices = os.environ["LANEC_TRITON"].split(",")
    chips = [choice for choice in choices if choice.startswith("gfx")]
    if len(chips) > 1 or not set(choices) <= {"1", "fallback", *chips}:
        raise ValueError(f"LANEC_TRITON takes 1, fallback or a chip to emulate, not `{','.join(choices)}`")
    from . import triton

    triton.install(emulate=chips[0] if chips else None, fallback="fallback" in choices)


def _install_in_tinygrad(_: ModuleType) -> None:
    from . import tinygrad

    tinygrad.install()


if os.environ.get("LANEC_TRITON", "") not in ("", "0"):
    register_post_import_hook(_install_in_triton, "triton")
if os.environ.get("LANEC_TINYGRAD", "") not in ("", "0"):
    register_post_import_hook(_install_in_tinygrad, "tinygrad")

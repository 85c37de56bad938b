"""Installs lanec in the frameworks that the environment names, once a program imports them.

`lanec.pth` imports this when Python starts.
"""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType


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


_HOOKS = {
    name: hook
    for name, hook in [("triton", _install_in_triton), ("tinygrad", _install_in_tinygrad)]
    if os.environ.get(f"LANEC_{name.upper()}", "") not in ("", "0")
}


class _Trigger:
    """Registers a hook when its framework is first looked for. At the start, `wrapt` may not be on the path yet."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if name not in _HOOKS:
            return None
        from wrapt import register_post_import_hook

        register_post_import_hook(_HOOKS.pop(name), name)
        return find_spec(name)


sys.meta_path.insert(0, _Trigger)

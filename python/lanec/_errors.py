"""The exceptions. They survive pickling, so that they can leave a worker process."""


class Error(Exception):
    """Anything that lanec raises."""

    kind: str = ""


class CompileError(Error):
    """A module was not compiled. `kind` is Usage, Invalid, Unsupported, Limit or Internal."""

    #: What is wrong, without where.
    message: str = ""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    function: str | None = None
    #: The `file:line:column` that debug information gives.
    origin: str | None = None


class RunError(Error):
    """A kernel did not run to its end. `kind` is Launch, Memory, Trap, or another of the emulator's checks."""

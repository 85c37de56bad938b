"""The `lanec` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would run only after the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["lanec", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

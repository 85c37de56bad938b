"""What a command takes of the machine."""

import os
import subprocess

from corpus import Command


def seconds_of(command: Command, runs: int) -> float | None:
    """The least CPU time of several runs, or None if the command fails."""
    times = []
    for _ in range(runs):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode != 0:
            return None
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def peak_bytes(command: Command) -> int:
    """GNU time starts the command, since a child of Python counts Python's memory as its own."""
    report = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    return 1024 * int(report.stderr.split()[-1])

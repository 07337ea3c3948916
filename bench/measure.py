"""Wall time and peak memory of calls and subprocesses. Requires Linux /proc."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.config import select_size


def measure_seconds(callback: Callable[[], object]) -> float:
    start = time.perf_counter()
    callback()
    return time.perf_counter() - start


def measure_min_seconds(callback: Callable[[], object], repeats: int = 3) -> float:
    return min(measure_seconds(callback) for _ in range(select_size(repeats, smoke=1)))


def read_peak_bytes(pid: int | str = "self") -> int:
    """Return the peak RSS (VmHWM) of process `pid`, or 0 if it is a zombie.

    getrusage is unsuitable: a child's maximum starts at the RSS of its parent.
    """
    match = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(match[1]) * 1024 if match else 0


def reset_peak_bytes() -> None:
    """Reset the peak RSS of this process to its current RSS."""
    Path("/proc/self/clear_refs").write_text("5")


@dataclass
class ProcessUsage:
    seconds: float
    cpu_seconds: float
    read_peak_bytes: int
    output: str


def measure_process(command: Sequence[str | Path], memory_limit: int = 0) -> ProcessUsage:
    """Run `command`, polling its peak RSS. Kill it above `memory_limit` bytes, unless that is 0."""
    peak, start, initial_times = 0, time.perf_counter(), os.times()
    with tempfile.TemporaryFile("w+") as stdout:
        with subprocess.Popen(command, stdout=stdout) as child:
            while child.poll() is None:
                peak = max(peak, read_peak_bytes(child.pid))
                if 0 < memory_limit < peak:
                    child.kill()
                time.sleep(0.01)
        seconds, times = time.perf_counter() - start, os.times()
        if child.returncode:
            sys.exit(f"The subprocess exited with status {child.returncode} at {peak:,} bytes RSS.")
        cpu_seconds = times.children_user - initial_times.children_user
        cpu_seconds += times.children_system - initial_times.children_system
        stdout.seek(0)
        return ProcessUsage(seconds, cpu_seconds, peak, stdout.read().strip())

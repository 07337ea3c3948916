"""Python worker of functions.py. Arguments: USER_COUNT INPUT_DIRECTORY OUTPUT_DIRECTORY.

Prints the package's location. Then executes each line of stdin, and prints its duration and its
interrupt latency in seconds.
"""

import signal
import sys
import time
from itertools import pairwise
from pathlib import Path

import pandas as pd

import adsegment


def measure_call(line: str, namespace: dict[str, object]) -> tuple[float, float]:
    """Return the duration of `line` and the longest interval in which no signal handler ran."""
    code = compile(line, "<call>", "exec")
    timestamps = []
    signal.signal(signal.SIGALRM, lambda *_: timestamps.append(time.perf_counter()))
    timestamps.append(time.perf_counter())
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        exec(code, namespace)  # noqa: S102
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    timestamps.append(time.perf_counter())
    return timestamps[-1] - timestamps[0], max(end - start for start, end in pairwise(timestamps))


def serve_calls(user_count: int, directory: Path, output_directory: Path) -> None:
    namespace = vars(adsegment) | {
        path.stem: pd.read_parquet(path) for path in directory.glob("*.parquet")
    }
    namespace |= {f"{name}_file": directory / f"{name}.parquet" for name in ("events", "behaviour")}
    namespace |= {
        "users": user_count,
        "directory": directory,
        "path": output_directory / "saved.adseg",
    }
    print(Path(adsegment.__file__).parent, flush=True)
    for line in sys.stdin:
        print(*measure_call(line, namespace), flush=True)


if __name__ == "__main__":
    serve_calls(int(sys.argv[1]), *map(Path, sys.argv[2:]))

"""Runs each LDA tool in a subprocess. Only the peers' results are cached on disk."""

import hashlib
import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Iterable
from functools import cache

from bench.config import IS_SMOKE, ROOT, WORK_DIRECTORY, select_size
from bench.inputs import TrainTestSplit
from bench.peers import PEERS

type Point = dict[str, float]

PEER_VENV_PYTHON = ROOT / "build" / "peers" / "bin" / "python"
PEER_PYTHON = PEER_VENV_PYTHON if PEER_VENV_PYTHON.exists() else sys.executable
# Seconds. A peer stops at its first checkpoint after half the limit, or is killed at twice it.
TIME_LIMITS = {"msweb": 4, "kos": 6, "search-25k": 6, "search-250k": 20, "search-2.5m": 30}
# These files define the peers' settings and the metric, so their contents are in the cache key.
CACHE_KEY_SOURCES = ["inputs.py", "lda.R", "lda_worker.py", "peers.py"]


@cache
def get_peer_version(name: str) -> str | None:
    """Return the installed version of peer `name`, or report it as skipped and return None."""
    peer = PEERS[name]
    if peer.language == "R":
        command = ["Rscript", "-e", f'cat(format(packageVersion("{peer.package}")))']
    else:
        code = f"from importlib.metadata import version; print(version({peer.package!r}))"
        command = [PEER_PYTHON, "-c", code]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode:
        print(f"Skipped: {name} is not installed", file=sys.stderr)
        return None
    return process.stdout.strip()


def find_installed_peers(names: Iterable[str]) -> list[str]:
    return [name for name in names if get_peer_version(name)]


@cache
def compute_input_digest(input_name: str) -> str:
    return TrainTestSplit.load_input(input_name).compute_digest()


def run_worker(tool: str, input_name: str, k: int, min_passes: float, target: float) -> list[Point]:
    print(f"{input_name}, k = {k}: {tool}", file=sys.stderr)
    time_limit = select_size(TIME_LIMITS[input_name], smoke=0.2)
    has_timeout = tool in PEERS and not min_passes and not IS_SMOKE
    python = PEER_PYTHON if tool in PEERS else sys.executable
    arguments = map(str, (tool, input_name, k, time_limit, min_passes, target))
    points, timeout = [], None
    with subprocess.Popen(
        [python, "-m", "bench.lda_worker", *arguments],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    ) as child:
        while select.select([child.stdout], [], [], timeout)[0]:
            line = child.stdout.readline().strip()
            if not line:
                status = child.wait()
                assert status in (0, -signal.SIGKILL), f"{tool} exited with status {status}"
                break
            points += [json.loads(line)] if line.startswith(b"{") else []
            timeout = 2 * time_limit if has_timeout and line != b"scoring" else None
        else:
            os.killpg(child.pid, signal.SIGKILL)
    return points


@cache
def measure_tool(
    tool: str, input_name: str, k: int, min_passes: float = 0, target: float = 0
) -> list[Point]:
    """Return the checkpoints of `tool` on `input_name`.

    The fit stops at perplexity `target`, or at the time limit once it has run `min_passes`.
    adsegment's results are memoised within this process only, so they are always from this build.
    """
    # Generates the input here, since the peers' environment lacks the generator's dependencies.
    input_digest = compute_input_digest(input_name)
    if tool not in PEERS:
        return run_worker(tool, input_name, k, min_passes, target)
    sources = [(ROOT / "bench" / name).read_text() for name in CACHE_KEY_SOURCES]
    key = [
        get_peer_version(tool),
        input_digest,
        TIME_LIMITS[input_name],
        min_passes,
        target,
        sources,
    ]
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]
    path = WORK_DIRECTORY / "peer-results" / f"{input_name} {k} {tool} {digest}.json"
    if not path.exists():
        points = run_worker(tool, input_name, k, min_passes, target)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(points))
    return json.loads(path.read_text())

"""Paths and problem sizes shared by all benchmarks."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
THREADS = 2
# `python -m bench smoke` sets this variable to a temporary work directory. Subprocesses inherit it.
SMOKE_VARIABLE = "ADSEGMENT_BENCH_SMOKE_DIRECTORY"
IS_SMOKE = SMOKE_VARIABLE in os.environ
WORK_DIRECTORY = Path(os.environ.get(SMOKE_VARIABLE, ROOT / "build" / "bench"))


class MissingInputError(Exception):
    """A benchmark requires a file in ../shared, which is not part of the repository."""


def require_shared_path(relative_path: str) -> Path:
    path = ROOT.parent / "shared" / relative_path
    if not path.exists():
        raise MissingInputError(f"../shared/{relative_path} does not exist")
    return path


def select_size[T](full: T, *, smoke: T) -> T:
    """Return `smoke` in a smoke run and `full` otherwise."""
    return smoke if IS_SMOKE else full


def scale_user_count(user_count: int) -> int:
    return select_size(user_count, smoke=min(user_count, 2_000))


def scale_k(k: int) -> int:
    return select_size(k, smoke=min(k, 4))

"""Writes the inputs of gpu_bench: a directory for each table, with a file for each column."""

import csv
import gzip
import runpy
from pathlib import Path

import numpy as np

from bench.config import WORK_DIRECTORY, require_shared_path

SEARCH_USERS = {"search-25k": 25_000, "search-250k": 250_000, "search-published": 5_650_000}
type Tables = dict[str, dict[str, np.ndarray]]


def read_kos() -> Tables:
    rows = np.loadtxt(require_shared_path("data/kos/docword.kos.txt.gz"), skiprows=3)
    return {"behaviour": dict(zip(("user", "token", "count"), rows.T, strict=True))}


def read_msweb() -> Tables:
    with gzip.open(require_shared_path("data/msweb/behaviour.csv.gz"), "rt") as file:
        rows = list(csv.DictReader(file))
    columns = {
        name: np.unique([row[name] for row in rows], return_inverse=True)[1]
        for name in ("user", "token")
    }
    return {"behaviour": columns}


def load_tables(name: str) -> Tables:
    if name in SEARCH_USERS:
        simulate_search = runpy.run_path(str(require_shared_path("workloads.py")))["search"]
        return simulate_search(SEARCH_USERS[name])
    return {"kos": read_kos, "msweb": read_msweb}[name]()


def get_input_directory(name: str) -> Path:
    """Return the directory of the input `name`, writing the input on first use."""
    directory = WORK_DIRECTORY / "gpu" / name
    if not directory.exists():
        partial_directory = directory.with_suffix(".partial")
        for table, columns in load_tables(name).items():
            (partial_directory / table).mkdir(parents=True, exist_ok=True)
            for column, values in columns.items():
                values.astype(np.int32).tofile(partial_directory / table / column)
        partial_directory.rename(directory)
    return directory

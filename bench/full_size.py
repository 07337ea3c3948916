"""Cross-validation with default settings at the size of the published KDD Cup 2012 study."""

import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import adsegment
from bench.config import scale_k, select_size
from bench.inputs import get_search_log
from bench.lda import find_reference_point
from bench.lda_runner import find_installed_peers
from bench.markdown import format_seconds, print_table
from bench.measure import read_peak_bytes

USER_COUNT = 5_650_000
K_VALUES = select_size([10, 20, 30, 45, 70, 110, 160, 240, 350, 530, 800], smoke=[scale_k(350)])
REPORTED_K = scale_k(350)


def read_columns(name: str) -> dict[str, pa.Array]:
    """Read table `name` one column at a time, to avoid holding a second copy in memory."""
    file = pq.ParquetFile(get_search_log(USER_COUNT) / f"{name}.parquet")
    columns = {name: file.read([name]).column(0).combine_chunks() for name in file.schema.names}
    pa.default_memory_pool().release_unused()
    return columns


def run_stages() -> Iterator[tuple[str, object]]:
    tables = [read_columns("events"), read_columns("behaviour")]
    yield "Read the files", ""
    audience = adsegment.as_audience(*tables)
    tables.clear()
    pa.default_memory_pool().release_unused()
    yield "as_audience", repr(audience).splitlines()[0]
    study = adsegment.cross_validate(audience, K_VALUES)
    lift = study.gains.query(f"k == {REPORTED_K} and reach == 0.2").iloc[0]
    del study
    yield (
        "cross_validate, 55 fits",
        f"Held-out lift at k = 350: {lift.lift:+.1%}, at a reach of {lift.reach_observed:.3f}",
    )
    model = adsegment.fit_lda(audience, REPORTED_K)
    yield (
        "For scale: one fit_lda at k = 350",
        f"On {model.n_users:,} users, and then assigning all users",
    )
    adsegment.assign_segments(model, audience)
    yield "For scale: one assign_segments", ""


def measure_stages() -> Iterator[list[object]]:
    get_search_log(USER_COUNT)
    start = time.perf_counter()
    for stage, remark in run_stages():
        peak = read_peak_bytes() / 1e9
        yield [stage, format_seconds(time.perf_counter() - start), f"{peak:.1f} GB", remark]
        start = time.perf_counter()
    if not find_installed_peers(["Vowpal Wabbit"]):
        return
    peer_k_values = select_size((160, 800), smoke=(4, 8))
    pass_seconds = [find_reference_point("Vowpal Wabbit", k, 1)["seconds"] for k in peer_k_values]
    coefficients = np.polyfit(peer_k_values, pass_seconds, 1)
    estimated_seconds = 5 * np.polyval(coefficients, K_VALUES).sum() * (0.8 * USER_COUNT) / 240_000
    yield [
        "Vowpal Wabbit's 55 single passes",
        format_seconds(estimated_seconds),
        "",
        "An estimate, linear in users and in k",
    ]


def report_full_size() -> None:
    print_table(
        "The published study's size",
        ["Stage", "Time", "Peak memory so far", "Result"],
        measure_stages(),
    )

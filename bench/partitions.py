"""Both jobs on logs of four times `memory_limit`, against the same jobs in memory."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from bench.config import scale_k, select_size
from bench.inputs import get_search_files, get_simulated_log
from bench.markdown import format_seconds, print_table
from bench.measure import measure_process

PRELUDE = """
import sys
from adsegment import *
limit, *paths = sys.argv[1:]
files = [log_file(path, memory_limit=int(limit) or None) for path in paths]
"""
SEGMENT_PROGRAM = f"""
study = cross_validate(clean_audience(as_audience(*files)), {scale_k(160)})
print("Held-out lift", format(study.gains.query("reach == 0.2").lift.item(), "+.1%"))
"""
CAP_PROGRAM = """
log = as_impression_log(*files)
frequency_curve(log, 0.02, 0.2)
comparison = compare_caps(log, "2013-11-01", cpm=0.02, click_value=0.2)
print(f"Held-out profit {comparison.profit.max():.2f}")
"""


def compare_with_in_memory(job: str, program: str, paths: list[Path]) -> Iterator[list[object]]:
    # Size as Arrow columns, which is smaller than a data frame or a CSV file.
    tables = [pq.ParquetFile(path) for path in paths]
    row_count = sum(file.metadata.num_rows for file in tables)
    byte_count = sum(batch.nbytes for file in tables for batch in file.iter_batches())
    label = f"{job}: {row_count / 1e6:.0f} million rows, {byte_count / 1e9:.2f} GB"
    in_memory_seconds = None
    for limit in 0, select_size(byte_count // 4, smoke=10**9):
        usage = measure_process(
            [sys.executable, "-c", PRELUDE + program, str(limit), *paths], limit
        )
        in_memory_seconds = in_memory_seconds or usage.seconds
        yield [
            label,
            f"{limit / 1e6:.0f} MB" if limit else "None",
            f"{usage.read_peak_bytes / 1e6:,.0f} MB",
            format_seconds(usage.seconds),
            f"{usage.seconds / in_memory_seconds:.2f}",
            usage.output,
        ]


def measure_jobs() -> Iterator[list[object]]:
    display = get_simulated_log("display", 1_250_000, "--seed=1")
    yield from compare_with_in_memory("Caps", CAP_PROGRAM, [display / "impressions.parquet"])
    yield from compare_with_in_memory("Segments", SEGMENT_PROGRAM, get_search_files(5_650_000))


def report_memory_limit() -> None:
    print_table(
        "Under a memory limit", ["Log", "Limit", "Peak", "Time", "Ratio", "Result"], measure_jobs()
    )

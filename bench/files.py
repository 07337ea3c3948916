"""File reading benchmarks. At scale 1, the KDD files need 13 GB of temporary disk space."""

import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pandas as pd

import adsegment
from bench.config import select_size
from bench.inputs import get_search_files
from bench.markdown import print_table
from bench.measure import measure_process

KDD_ROW_COUNT = 149_639_105
PARSE_PROGRAM = """
import duckdb, sys
duckdb.execute("SET enable_progress_bar = false")
names = "click impression url ad advertiser depth position query keyword title description user"
log = {name: "UBIGINT" if name == "url" else "INTEGER" for name in names.split()}
queries = {"query": "INTEGER", "tokens": "VARCHAR"}
for name, columns in {"training": log, "queryid_tokensid": queries}.items():
    duckdb.execute(
        f"CREATE TABLE {name} AS FROM read_csv(?, delim = '\\t', auto_detect = false, columns = ?)",
        [f"{sys.argv[1]}/{name}.txt", columns],
    )
"""
LOAD_PROGRAM = """
import adsegment, sys
print(adsegment.clean_audience(adsegment.read_kdd2012(sys.argv[1]), "kdd2012"))
"""


def write_kdd_files(directory: Path, scale: float) -> None:
    """Write unordered rows with skewed users, ads, queries and tokens; 25% have user 0."""
    row_count, query_count, user_count, ad_count, token_count = (
        int(size * scale) for size in (KDD_ROW_COUNT, 26_243_606, 22_000_000, 640_000, 1_000_000)
    )
    with duckdb.connect() as database:
        database.execute(f"""
            SET enable_progress_bar = false;
            CREATE MACRO draw(x, salt) AS hash(x * 32 + salt) / pow(2, 64);
            CREATE MACRO square(x) AS x * x;
            CREATE MACRO skewed(x, salt, n) AS floor(n * square(square(draw(x, salt))))::INTEGER;
            COPY (
                SELECT (draw(i, 0) < 0.045)::INTEGER, 1 + skewed(i, 1, 3), hash(i % 26000),
                    20000000 + skewed(i, 2, {ad_count}), 10000 + i % 15000, 2, 1,
                    -- Half of a user's rows repeat one of two queries.
                    skewed(if(i % 2 = 0, i + {row_count}, 2 * user_id + i % 4 // 2), 3,
                        {query_count}),
                    i % 1200000, i % 3700000, i % 2900000, user_id
                FROM (
                    SELECT i, (1 + floor({user_count} * square(draw(i, 5))))::INTEGER
                        * (draw(i, 4) >= 0.25)::INTEGER AS user_id
                    FROM range({row_count}) AS t(i)
                )
            ) TO '{directory}/training.txt' (DELIMITER '\t', HEADER false);
            COPY (
                SELECT i, array_to_string(
                    [skewed(i, 8 + j, {token_count}) FOR j IN range(1 + (hash(i) % 6)::INTEGER)],
                    '|'
                )
                FROM range({query_count}) AS t(i)
            ) TO '{directory}/queryid_tokensid.txt' (DELIMITER '\t', HEADER false);
        """)


def report_kdd(scale: float) -> None:
    with tempfile.TemporaryDirectory() as directory:
        write_kdd_files(Path(directory), scale)
        parsed, loaded = (
            measure_process([sys.executable, "-c", program, directory])
            for program in (PARSE_PROGRAM, LOAD_PROGRAM)
        )
    steps = {
        "DuckDB parses both files into tables": parsed,
        "`read_kdd2012` and `clean_audience`": loaded,
    }
    print_table(
        "The KDD files",
        ["", "Seconds", "Ratio", "CPU seconds", "Peak memory, GB"],
        (
            [
                name,
                f"{usage.seconds:.1f}",
                f"{usage.seconds / parsed.seconds:.2f}",
                f"{usage.cpu_seconds:.0f}",
                f"{usage.read_peak_bytes / 1e9:.1f}",
            ]
            for name, usage in steps.items()
        ),
    )


def report_command() -> None:
    names, k_values = ["events", "behaviour"], select_size([10, 40, 160], smoke=[4])
    frames = [pd.read_parquet(path) for path in get_search_files(250_000)]
    with tempfile.TemporaryDirectory() as directory:
        paths = [f"{directory}/{name}.csv" for name in names]
        for frame, path in zip(frames, paths, strict=True):
            duckdb.from_df(frame).to_csv(path)

        start = time.perf_counter()
        audience = adsegment.clean_audience(adsegment.as_audience(*frames))
        study = adsegment.cross_validate(audience, k_values)
        cross_validation_seconds = time.perf_counter() - start
        adsegment.plan_targeting(audience, study.best_k)
        library_seconds = time.perf_counter() - start
        options = ["--k", ",".join(map(str, k_values)), "--out", f"{directory}/results"]
        command_seconds = measure_process(
            [sys.executable, "-m", "adsegment", "segment", *paths, *options]
        ).seconds
    steps = {
        "Library, on frames: cross-validation alone": cross_validation_seconds,
        "Library, on frames: cross-validation and the plan": library_seconds,
        "`adsegment segment`, on CSV files: both, the tables and the report": command_seconds,
    }
    print_table(
        "The command",
        ["", "Seconds", "Ratio"],
        (
            [name, f"{seconds:.1f}", f"{seconds / library_seconds:.2f}"]
            for name, seconds in steps.items()
        ),
    )

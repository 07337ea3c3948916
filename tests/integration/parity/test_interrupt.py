"""SIGINT stops long-running calls and leaves the interpreter usable.

`python -m bench functions` measures the interrupt latency.
"""

import select
import signal
import subprocess
import sys
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SETUP = """
search = simulate_search_log(1500)
audience = as_audience(search.events, search.behaviour)
"""
# Each call is valid in both Python and R.
LONG_RUNNING_CALLS = [
    "fit_lda(audience, 50, iterations=1000000)",
    "fit_lda(audience, 4096, 'variational', 1000000, inner_steps=1000)",
    "cross_validate(audience, 50, iterations=1000000, threads=2)",
    "plan_targeting(audience, 50, iterations=1000000)",
    "as_impression_log('large.parquet')",
]

PYTHON_TEMPLATE = """
try:
    print("working", flush=True)
    {}
except KeyboardInterrupt:
    print("stopped", fit_lda("small.csv", 2, iterations=1).k, flush=True)
"""
R_TEMPLATE = """
stopped = tryCatch({{
  cat("working\\n")
  flush(stdout())
  {}
}}, interrupt = function(condition) "stopped")
writeLines(paste(stopped, fit_lda(read.csv("small.csv"), 2, iterations = 1)$k))
flush(stdout())
"""


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    input_directory = tmp_path_factory.mktemp("interrupt")
    (input_directory / "small.csv").write_text("user,token\n1,tent\n2,tent\n")
    # Small Parquet files with 10^9 ids in total, which DuckDB must scan to infer the id type.
    ids = pa.table({"user": pa.repeat(pa.scalar(7, pa.uint64()), 1_000_000)})
    (input_directory / "large.parquet").mkdir()
    pq.write_table(ids.append_column("campaign", ids[0]), input_directory / "part.parquet")
    for file_index in range(1000):
        (input_directory / "large.parquet" / f"{file_index}.parquet").write_bytes(
            (input_directory / "part.parquet").read_bytes()
        )
    return input_directory


@pytest.mark.parametrize("language", ["Python", "R"])
def test_sigint_stops_long_call_and_leaves_interpreter_usable(language, input_directory):
    calls = LONG_RUNNING_CALLS
    if language == "Python":
        command = [sys.executable, "script"]
        script = "from adsegment import *" + SETUP + "".join(map(PYTHON_TEMPLATE.format, calls))
    else:
        command = ["Rscript", "script"]
        if subprocess.call(["Rscript", "-e", "library(duckdb)"], stderr=subprocess.DEVNULL):
            calls = LONG_RUNNING_CALLS[:-1]
        script = (
            "library(adsegment)" + SETUP.replace(".", "$") + "".join(map(R_TEMPLATE.format, calls))
        )
    (input_directory / "script").write_text(script)
    # Restore the SIGINT handler: background jobs start with SIG_IGN, which children inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        command, cwd=input_directory, stdout=subprocess.PIPE, bufsize=0
    ) as process:

        def read_line():
            assert select.select([process.stdout], [], [], 20)[0], f"{call} did not stop"
            return process.stdout.readline().decode().strip()

        try:
            for call in calls:
                assert read_line() == "working"
                time.sleep(3 if "parquet" in call else 0.5)
                process.send_signal(signal.SIGINT)
                assert read_line() == "stopped 2", call
        finally:
            process.kill()

"""Print the measurements in docs/ as Markdown. Timings require an idle machine.

Peers' results are cached in build/bench/peer-results, keyed by peer version and input. Delete that
directory after a hardware change. adsegment's own timings are never cached on disk.
"""

import argparse
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.config import ROOT, SMOKE_VARIABLE, THREADS, MissingInputError, select_size
from bench.inputs import INPUT_NAMES
from bench.markdown import format_seconds, print_table

# Maps a subcommand to (entry point, help). Modules are imported on demand, so that a benchmark
# loads only its own dependencies.
BENCHMARKS = {
    "headline": ("lda:report_summary", "LDA time to tomotopy's perplexity, and one online pass"),
    "peers": ("lda:report_peers", "LDA time, perplexity and memory against every peer"),
    "lift": ("lift:report_lift", "held-out lift on simulated and public data"),
    "metrics": ("metrics:report_metrics", "evaluate_segments against DuckDB"),
    "scaling": ("scaling:report_scaling", "scaling with threads and users"),
    "full-size": ("full_size:report_full_size", "cross-validation on 5.65 million users"),
    "caps-profit": ("caps:report_profit", "profit of each capping method"),
    "caps-daily": ("caps:report_daily_caps", "replayed daily caps against resimulation"),
    "caps-speed": ("caps:report_speed", "frequency_curve time against DuckDB"),
    "caps-scenarios": (
        "cap_scenarios:report_scenarios",
        "coverage and profit in simulated markets",
    ),
    "caps-criteo": ("cap_criteo:report_criteo", "held-out gain of caps on the Criteo log"),
    "caps-windows": ("cap_speed:report_window_speed", "daily curves against DuckDB, by window"),
    "caps-growth": ("cap_speed:report_fit_growth", "fit_caps time with campaigns and levels"),
    "caps-memory": ("caps:report_memory", "frequency_curve memory against DuckDB"),
    "plans-public": ("plans:report_public_data", "scores against logistic regression, public data"),
    "plans-search": ("plans:report_search_log", "plans against logistic regression, simulated"),
    "plans-null": ("plans:report_null_signal", "plan lift on a log with no signal"),
    "plans-caps": ("plans:report_segment_caps", "profit gain from caps by segment"),
    "audiences-criteo": ("audiences:report_criteo", "plans from history against LightGBM"),
    "audiences-public": ("audiences:report_public_data", "tiered segments against k-means"),
    "audiences-false-lift": ("audiences:report_false_lift", "coverage with bots, position, dates"),
    "audiences-null": ("audiences:report_null_coverage", "coverage with history and no signal"),
    "audiences-calibration": ("audiences:report_calibration", "scores with heavy users"),
    "kdd": ("files:report_kdd", "read_kdd2012 against DuckDB's parser"),
    "command": ("files:report_command", "`adsegment segment` against the library"),
    "memory-limit": ("partitions:report_memory_limit", "partitioned against in-memory jobs"),
    "spark-lda": ("spark:report_lda", "adsegment.spark against MLlib"),
    "spark-throughput": ("spark:report_throughput", "rows per second on Spark"),
    "functions": ("functions:report_functions", "every public function and command"),
}
SKIP_EXIT_STATUS = 77


def parse_library(text: str) -> Path:
    path = Path(text).resolve()
    if not (path / "adsegment").is_dir():
        raise argparse.ArgumentTypeError(f"{path} has no subdirectory adsegment")
    return path


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    subparsers = parser.add_subparsers(dest="benchmark", required=True, metavar="BENCHMARK")
    subparsers.add_parser("all", help="every benchmark at full size (hours)")
    smoke = subparsers.add_parser("smoke", help="every benchmark's code on tiny inputs")
    smoke.add_argument("--skip", nargs="+", choices=BENCHMARKS, default=[], metavar="BENCHMARK")
    parsers = {
        name: subparsers.add_parser(name, help=summary) for name, (_, summary) in BENCHMARKS.items()
    }
    parsers["peers"].add_argument(
        "--inputs",
        dest="names",
        nargs="+",
        choices=INPUT_NAMES,
        default=select_size(INPUT_NAMES, smoke=["search-25k"]),
    )
    parsers["kdd"].add_argument(
        "--scale",
        type=float,
        default=select_size(1, smoke=1e-4),
        help="fraction of the KDD files' row count",
    )
    add_option = parsers["functions"].add_argument
    add_option(
        "--sizes",
        nargs="+",
        type=parse_positive_integer,
        default=select_size([1_000, 1_000_000], smoke=[300]),
        metavar="USERS",
        help="user counts of the simulated logs (default: %(default)s)",
    )
    add_option("--filter", dest="pattern", default="", help="time only calls that match this regex")
    add_option(
        "--baseline-python-path",
        type=parse_library,
        metavar="DIR",
        help="compare with the Python package in DIR",
    )
    add_option(
        "--baseline-r-library",
        type=parse_library,
        metavar="DIR",
        help="compare with the R package in DIR",
    )
    add_option(
        "--repeats",
        type=parse_positive_integer,
        default=select_size(7, smoke=1),
        help="minimum rounds per call in a comparison (default: %(default)s)",
    )
    return parser


def run_smoke_case(arguments: list[str]) -> list[str]:
    """Run one benchmark in a temporary work directory and return its row of the summary."""
    start = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="adsegment-bench-") as directory:
        process = subprocess.run(
            [sys.executable, "-m", "bench", *arguments],
            cwd=ROOT,
            env=os.environ | {SMOKE_VARIABLE: directory},
            capture_output=True,
            text=True,
            check=False,
        )
    status = {0: "passed", SKIP_EXIT_STATUS: "skipped"}.get(process.returncode, "FAILED")
    if status == "FAILED":
        print(process.stdout, process.stderr, file=sys.stderr)
    lines = process.stderr.splitlines()
    skipped = [line.removeprefix("Skipped: ") for line in lines if line.startswith("Skipped: ")]
    label = arguments[0] + (" with a baseline" if arguments[1:] else "")
    return [label, status, format_seconds(time.perf_counter() - start), "; ".join(skipped)]


def run_smoke(skip: list[str]) -> int:
    # Reversed, so that the slowest benchmarks (functions and Spark) start first.
    cases = [[name] for name in reversed(BENCHMARKS) if name not in skip]
    if "functions" not in skip:
        # Covers the comparison code, with the current build as its own baseline.
        python_path = Path(pkgutil.resolve_name("adsegment:__file__")).parents[1]
        r_library = subprocess.check_output(
            ["Rscript", "-e", 'cat(dirname(find.package("adsegment")))'], text=True
        )
        baselines = [f"--baseline-python-path={python_path}", f"--baseline-r-library={r_library}"]
        cases.append(["functions", "--filter=clean_audience|--version", *baselines])
    with ThreadPoolExecutor(THREADS) as pool:
        rows = list(pool.map(run_smoke_case, cases))
    rows += [[name, "skipped", "", "--skip"] for name in skip]
    print_table("Smoke run", ["Benchmark", "Status", "Time", "Skipped"], rows)
    return int(any(status == "FAILED" for _, status, *_ in rows))


def main() -> int:
    options = vars(build_parser().parse_args())
    benchmark = options.pop("benchmark")
    os.environ.setdefault("R_LIBS", str(ROOT / "build" / "r-library"))
    if benchmark == "smoke":
        return run_smoke(**options)
    if benchmark == "all":
        # One process per benchmark, so that each has its own peak RSS.
        for name in BENCHMARKS:
            subprocess.run([sys.executable, "-m", "bench", name], cwd=ROOT, check=True)
        return 0
    try:
        pkgutil.resolve_name(f"bench.{BENCHMARKS[benchmark][0]}")(**options)
    except MissingInputError as error:
        print(f"Skipped: {error}", file=sys.stderr)
        return SKIP_EXIT_STATUS
    return 0


if __name__ == "__main__":
    sys.exit(main())

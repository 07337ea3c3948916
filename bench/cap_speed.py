"""The speed of curves for caps per period, and the growth of fit_caps: docs/cap-benchmarks.md.

Each time is CPU seconds over all threads, and the best of three, beside the elapsed seconds.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd

import adsegment
from bench.caps import COLUMNS, PRICES, get_display_log
from bench.config import THREADS, scale_user_count, select_size
from bench.markdown import print_records

# The counts of the daily curve, without its reweighting or intervals.
DAILY_QUERY = """
    SELECT cap, sum(count(*)) OVER w AS impressions, sum(count_if(clicked)) OVER w AS raw_clicks
    FROM (
        SELECT clicked, 1 - viewed::INT + sum(viewed::INT) OVER (
            PARTITION BY "user", campaign, time::DATE
            ORDER BY time, viewed, clicked ROWS UNBOUNDED PRECEDING
        ) AS cap FROM {table}
    )
    GROUP BY cap WINDOW w AS (ORDER BY cap) ORDER BY cap
"""


def measure_cpu_and_elapsed(action: Callable[[], Any]) -> np.ndarray:
    """Return the lowest CPU time and the lowest elapsed time of three calls."""
    timings = []
    for _ in range(select_size(3, smoke=1)):
        start = np.array([time.process_time(), time.perf_counter()])
        action()
        timings.append(np.array([time.process_time(), time.perf_counter()]) - start)
    return np.asarray(np.min(timings, axis=0))


def format_pair(values: np.ndarray, digits: int) -> str:
    return f"{values[0]:.{digits}f} ({values[1]:.{digits}f})"


def report_window_speed() -> None:
    frame = pd.read_parquet(get_display_log(400_000) / "impressions.parquet", columns=COLUMNS)
    log = adsegment.as_impression_log(frame, threads=THREADS)

    def compute_curve(log: adsegment.ImpressionLog, window: Any = "calendar") -> pd.DataFrame:
        return adsegment.frequency_curve(log, **PRICES, per="day", window=window, threads=THREADS)

    peer = duckdb.connect(config={"threads": THREADS, "preserve_insertion_order": False})
    peer.register("frame", frame)
    peer.sql("CREATE TABLE loaded AS FROM frame")

    def query_curve(table: str) -> pd.DataFrame:
        return peer.sql(DAILY_QUERY.format(table=table)).df()

    expected = query_curve("loaded")
    np.testing.assert_array_equal(compute_curve(log)[expected.columns][:-1], expected)
    peer_seconds = np.minimum(
        *(measure_cpu_and_elapsed(partial(query_curve, table)) for table in ("frame", "loaded"))
    )
    seconds = measure_cpu_and_elapsed(
        lambda: compute_curve(adsegment.as_impression_log(frame, threads=THREADS))
    )
    print_records(
        "The daily curve from a data frame: CPU time (elapsed time)",
        [
            {
                f"{len(frame):,} rows": name,
                "seconds": format_pair(timing, 2),
                "speed": format_pair(peer_seconds / timing, 1),
            }
            for name, timing in (
                (f"DuckDB {duckdb.__version__}", peer_seconds),
                ("Python", seconds),
            )
        ],
    )
    window_seconds = {
        window: measure_cpu_and_elapsed(partial(compute_curve, log, window))
        for window in ("calendar", "rolling", "first_impression")
    }
    print_records(
        "The daily curve from a log: CPU time (elapsed time)",
        [
            {
                "window": window,
                "seconds": format_pair(timing, 2),
                "over calendar": format_pair(timing / window_seconds["calendar"], 1),
            }
            for window, timing in window_seconds.items()
        ],
    )


def simulate_levels(user_count: int, campaign_count: int, site_count: int) -> Any:
    """Return a log with two pairs a user, in which every campaign and site has its own CTR."""
    rng = np.random.default_rng(1)
    lengths = np.minimum(np.ceil(rng.lognormal(1.5, 1, 2 * user_count)), 500).astype(int)
    pair = np.repeat(np.arange(2 * user_count), lengths)
    exposure = np.arange(len(pair)) - (np.cumsum(lengths) - lengths)[pair] + 1
    campaign = rng.integers(0, campaign_count, 2 * user_count)[pair]
    site = rng.integers(0, site_count, 2 * user_count)[pair]
    level = (
        rng.lognormal(0, 0.5, campaign_count)[campaign] * rng.lognormal(0, 0.5, site_count)[site]
    )
    rows = {
        "user": pair // 2 + 1,
        "campaign": campaign,
        "time": exposure,
        "clicked": rng.random(len(pair)) < 0.01 * level / np.sqrt(exposure),
        "site": pd.Categorical(site),
    }
    return adsegment.as_impression_log(rows)


def report_fit_growth() -> None:
    def measure_fit(user_count: int, campaign_count: int, site_count: int) -> np.ndarray:
        log = simulate_levels(scale_user_count(user_count), campaign_count, site_count)
        features = ["campaign", "site" if site_count > 1 else "clicked_before"]
        return measure_cpu_and_elapsed(
            lambda: adsegment.fit_caps(log, features, 2, 0.6, threads=THREADS)
        )

    rows = []
    for name, small, large in (
        ("1,000 to 10,000 campaigns", (200_000, 1_000, 1), (200_000, 10_000, 1)),
        ("the same, and 10 times the users", (20_000, 1_000, 1), (200_000, 10_000, 1)),
        ("1,000 to 10,000 sites", (200_000, 8, 1_000), (200_000, 8, 10_000)),
        ("the same, and 10 times the users", (20_000, 8, 1_000), (200_000, 8, 10_000)),
    ):
        before, after = measure_fit(*small), measure_fit(*large)
        rows.append(
            {
                "change": name,
                "seconds before": format_pair(before, 2),
                "seconds after": format_pair(after, 2),
                "growth": format_pair(after / before, 1),
            }
        )
    print_records("Growth of fit_caps: CPU time (elapsed time)", rows)

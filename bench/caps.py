"""Frequency cap benchmarks on simulated logs: docs/cap-benchmarks.md."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

import adsegment
from bench.config import ROOT, THREADS, scale_user_count, select_size
from bench.inputs import get_simulated_log
from bench.markdown import print_records
from bench.measure import measure_min_seconds, read_peak_bytes, reset_peak_bytes

PRICES = {"cpm": 0.02, "click_value": 0.20}
SPLIT = "2013-11-01"
FEATURES = ["clicked_before", "ad_format", "campaign"]
COLUMNS = ["user", "campaign", "time", "viewed", "clicked"]

# SQL expression for the minimum cap under which an impression is served.
MIN_SERVING_CAP = """1 - viewed::INT + sum(viewed::INT) OVER (
    PARTITION BY "user", campaign ORDER BY time, viewed, clicked ROWS UNBOUNDED PRECEDING
)"""
# SQL equivalent of frequency_curve, without confidence intervals.
WINDOW_QUERY = f"""
    SELECT cap, sum(count(*)) OVER w AS impressions, sum(count_if(clicked)) OVER w AS clicks
    FROM (SELECT clicked, {MIN_SERVING_CAP} AS cap FROM {{table}})
    GROUP BY cap WINDOW w AS (ORDER BY cap) ORDER BY cap
"""


def get_display_log(user_count: int, seed: int = 1) -> Path:
    return get_simulated_log("display", user_count, f"--seed={seed}")


def compute_true_profits(frame: pd.DataFrame) -> pd.DataFrame:
    """Return impressions after SPLIT, with their minimum serving cap and expected profit."""
    query = f"""
        SELECT "user", campaign, true_ctr * $click_value - $cpm / 1000 AS profit,
            {MIN_SERVING_CAP} AS min_serving_cap
        FROM frame QUALIFY time >= TIMESTAMP '{SPLIT}'
    """
    return duckdb.execute(query, PRICES).df()


def compute_profit_row(directory: Path) -> dict[str, Any]:
    frame = pd.read_parquet(directory / "impressions.parquet")
    rng = np.random.default_rng(0)
    user_ids = frame.user.to_numpy()
    frame["noise_a"] = rng.integers(0, 10, user_ids.max() + 1)[user_ids]
    frame["noise_b"] = rng.integers(0, 30, len(frame))
    frame["noise_c"] = rng.normal(size=len(frame))
    noise = ["noise_a", "noise_b", "noise_c"]
    history = pd.read_parquet(directory / "history.parquet")
    log = adsegment.as_impression_log(frame, history, features=["ad_format", *noise])
    truth = compute_true_profits(frame)

    def compute_profit(method: str, features: list[str] = FEATURES) -> float:
        policy = adsegment.fit_caps(log, features, **PRICES, method=method, split=SPLIT, folds=0)
        rows = truth.merge(adsegment.predict_caps(policy, log))
        return float(rows.profit[rows.min_serving_cap <= rows.cap].sum())

    pairs = adsegment.cap_examples(log)[["user", *FEATURES]].drop_duplicates()
    profit_by_cap = truth.merge(pairs).groupby([*FEATURES, "min_serving_cap"]).profit.sum()
    optimal_profit = profit_by_cap.groupby(FEATURES).cumsum().groupby(FEATURES).max().sum()
    profits = {
        name: compute_profit(name) for name in ("none", "mean", "static", "two_stage", "profit")
    }
    gain = profits["profit"] - profits["mean"]
    return {
        **{name: f"{value:.1f}" for name, value in profits.items()},
        "best possible": f"{optimal_profit:.1f}",
        "gain over two_stage's": f"{gain / (profits['two_stage'] - profits['mean']):.2f}",
        "share of the best gain": f"{gain / (optimal_profit - profits['mean']):.1%}",
        "noise against static": f"{compute_profit('profit', noise) / profits['static'] - 1:+.1%}",
    }


def report_profit() -> None:
    print_records(
        "Profit",
        [
            {"seed": s, **compute_profit_row(get_display_log(400_000, s))}
            for s in select_size((1, 2, 3), smoke=(1,))
        ],
    )


def report_daily_caps() -> None:
    """Compare each daily cap's replayed profit with that of clicks resimulated under the cap."""
    cpm, click_value = 0.5, 0.4
    simulated_log = adsegment.simulate_display_log(scale_user_count(400_000))
    log = adsegment.as_impression_log(simulated_log.impressions)
    curve = adsegment.frequency_curve(log, cpm, click_value, per="day").set_index("cap")
    rows = simulated_log.impressions.merge(simulated_log.truth[["campaign", "fatigue"]])
    pair = rows.groupby(["user", "campaign"]).ngroup()
    earlier_that_day = rows.viewed.groupby([pair, rows.time.dt.floor("D")]).cumsum() - rows.viewed
    logged_view_number = rows.viewed.groupby(pair).cumsum().clip(1)
    table = []
    for cap in (1, 2, 3, 4, 6, np.inf):
        served = earlier_that_day < cap
        capped_view_number = (rows.viewed & served).groupby(pair).cumsum().clip(1)
        probability = (rows.true_ctr * (capped_view_number / logged_view_number) ** -rows.fatigue)[
            served
        ]
        clicks = np.random.default_rng(0).random(len(rows))[served] < probability
        profits = {
            "fresh simulation": clicks.sum() * click_value - served.sum() * cpm / 1000,
            "profit": curve.profit[cap],
            "raw_profit": curve.raw_profit[cap],
        }
        table.append({"cap per day": cap, **{k: f"{v:,.0f}" for k, v in profits.items()}})
    print_records("Daily caps", table)


def compute_curve(frame: pd.DataFrame) -> pd.DataFrame:
    log = adsegment.as_impression_log(frame, threads=THREADS)
    return adsegment.frequency_curve(log, **PRICES, threads=THREADS)


def measure_r_curve(frame: pd.DataFrame, directory: Path, repeats: int) -> tuple[float, float]:
    """Return (seconds, peak RSS increase in GB) for the curve in R."""
    for name in COLUMNS:
        values = frame[name].to_numpy()
        if name == "time":
            values.astype("datetime64[s]").astype(np.float64).tofile(directory / f"{name}.bin")
        else:
            values.astype(np.int32).tofile(directory / f"{name}.bin")
    command = ["Rscript", ROOT / "bench/caps.R", directory, len(frame), THREADS, repeats]
    output = subprocess.check_output(list(map(str, command)), text=True)
    seconds, gigabytes = map(float, output.split())
    return seconds, gigabytes


def report_speed() -> None:
    directory = get_display_log(400_000)
    frame = pd.read_parquet(directory / "impressions.parquet", columns=COLUMNS)
    python_seconds = measure_min_seconds(lambda: compute_curve(frame))
    database = duckdb.connect(config={"threads": THREADS, "preserve_insertion_order": False})
    database.register("frame", frame)
    database.sql("CREATE TABLE loaded AS FROM frame")
    queries = [WINDOW_QUERY.format(table=table) for table in ("frame", "loaded")]
    duckdb_seconds = min(
        measure_min_seconds(lambda query=query: database.sql(query).df()) for query in queries
    )
    curve, expected = compute_curve(frame), database.sql(queries[0]).df()
    for name in ("cap", "impressions", "clicks"):
        np.testing.assert_array_equal(curve[name][:-1], expected[name])
    timings = {
        f"DuckDB {duckdb.__version__}": duckdb_seconds,
        "Python": python_seconds,
        "R": measure_r_curve(frame, directory, 3)[0],
    }
    print_records(
        "Speed of the curve",
        [
            {
                f"{len(frame):,} rows": name,
                "seconds": f"{s:.2f}",
                "speed": f"{duckdb_seconds / s:.1f}",
            }
            for name, s in timings.items()
        ],
    )


def print_peak_increase(directory: Path, tool: str) -> None:
    """Print the peak RSS increase in GB. Needs a new process, with no cached freed memory."""
    frame = pd.DataFrame({name: np.load(directory / f"{name}.npy") for name in COLUMNS}, copy=False)
    reset_peak_bytes()
    initial_bytes = read_peak_bytes()
    if tool == "Python":
        compute_curve(frame)
    else:
        database = duckdb.connect(config={"threads": THREADS})
        database.register("frame", frame)
        database.sql(WINDOW_QUERY.format(table="frame")).df()
    print((read_peak_bytes() - initial_bytes) / 1e9)


def report_memory() -> None:
    directory = get_display_log(1_250_000)
    frame = pd.read_parquet(directory / "impressions.parquet", columns=COLUMNS)
    for name in COLUMNS:
        np.save(directory / f"{name}.npy", frame[name].to_numpy())
    command = [sys.executable, "-m", "bench.caps", str(directory)]
    peaks = {
        tool: float(subprocess.check_output([*command, tool], cwd=ROOT))
        for tool in ("DuckDB", "Python")
    }
    peaks["R"] = measure_r_curve(frame, directory, 1)[1]
    print_records(
        "Memory of the curve",
        [
            {
                f"{len(frame):,} rows": tool,
                "GB beyond the input": f"{peak:.2f}",
                "ratio": f"{peak / peaks['DuckDB']:.2f}",
            }
            for tool, peak in peaks.items()
        ],
    )


if __name__ == "__main__":
    print_peak_increase(Path(sys.argv[1]), sys.argv[2])

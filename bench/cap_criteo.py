"""Learned caps against each campaign's best training cap, on the Criteo log."""

from typing import Any

import numpy as np
import pandas as pd

import adsegment
from bench.config import require_shared_path
from bench.markdown import print_note, print_records

CLICK_VALUES = (0.0008, 0.001, 0.0015)
START = pd.Timestamp("2024-01-01", tz="UTC")
SPLIT = START + pd.Timedelta(days=20)


def read_criteo() -> pd.DataFrame:
    rows = pd.read_csv(require_shared_path("data/criteo/impressions.tsv.gz"), sep="\t")
    times = START + pd.to_timedelta(rows.timestamp, unit="s")
    return pd.DataFrame(
        {"user": rows.uid, "campaign": rows.campaign, "time": times, "clicked": rows.click}
    ).assign(cost=rows.cost)


def find_best_training_caps(training_log: Any, **arguments: Any) -> dict[str, pd.DataFrame]:
    """Return two readings of the baseline, for a campaign whose profit peaks at its highest count.

    One gives that count, and the other no cap.
    """
    curve = adsegment.frequency_curve(training_log, by="campaign", **arguments)
    best = curve.loc[curve.groupby("campaign").profit.idxmax()]
    unbounded = best.assign(cap=best.cap.where(best.gain > 0, np.inf))
    return {"bounded": best[["campaign", "cap"]], "unbounded": unbounded[["campaign", "cap"]]}


def measure_gains() -> pd.DataFrame:
    rows = read_criteo()
    log = adsegment.as_impression_log(rows)
    training_log = adsegment.as_impression_log(rows[rows.time < SPLIT])
    gains = []
    for per in (None, "day"):
        for click_value in CLICK_VALUES:
            arguments: dict[str, Any] = {"click_value": click_value, "per": per}
            compared = adsegment.compare_caps(log, SPLIT, **arguments).set_index("method").gain
            baselines = {
                name: adsegment.replay_cap(log, caps, split=SPLIT, **arguments).gain[0]
                for name, caps in find_best_training_caps(training_log, **arguments).items()
            }
            key = {"window": per or "lifetime", "click value": click_value}
            gains.append(key | compared[["static", "campaign", "profit"]].to_dict() | baselines)
    return pd.DataFrame(gains).set_index(["window", "click value"])


def report_criteo() -> None:
    gains = measure_gains()
    gains.loc[("all", ""), :] = totals = gains.sum()
    print_records(
        "Held-out gain on Criteo", gains.map("{:.2f}".format).reset_index().to_dict("records")
    )
    for name in ("bounded", "unbounded"):
        print_note(f"profit over the {name} baseline: {totals.profit / totals[name]:.3f}")

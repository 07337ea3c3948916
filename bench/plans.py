"""Targeting plans and caps by segment: docs/plans.md."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from joblib import Parallel, delayed
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

import adsegment
from bench.caps import FEATURES, PRICES, SPLIT, compute_true_profits
from bench.config import IS_SMOKE, THREADS, scale_k, select_size
from bench.inputs import get_simulated_log, read_public_tables
from bench.markdown import print_records

REACH = 0.2
PUBLIC_K = {"msweb": 40, "completejourney": 10}
SEARCH_K = scale_k(160)
# Grid for the logistic regression: (C, whether features are log counts or binary).
PUBLIC_GRID = [
    (inverse_penalty, use_log_counts)
    for inverse_penalty in select_size((0.003, 0.01, 0.03, 0.1, 0.3, 1), smoke=(0.1,))
    for use_log_counts in (0, 1)
]
SEARCH_GRID = [
    (inverse_penalty, 0)
    for inverse_penalty in select_size((0.003, 0.01, 0.03, 0.1, 0.3), smoke=(0.1,))
]


def read_tables(directory: Path, *tables: str) -> Iterator[pd.DataFrame]:
    return (pd.read_parquet(directory / f"{table}.parquet") for table in tables)


def compute_ad_scores(x: Any, pairs: Any, inverse_penalty: float) -> Any:
    """Return out-of-fold scores for one ad's viewers, whose token features are the rows of `x`."""
    impressions, clicks, folds = pairs.T
    token_indices, columns = np.unique(x.indices, return_inverse=True)
    x = csr_array(
        (x.data, columns.astype(np.int32), x.indptr), (len(pairs), len(token_indices) + 1)
    )
    weights = np.concatenate([impressions - clicks, clicks])
    scores = np.zeros(len(pairs))
    for fold in np.unique(folds):
        training_indices = np.flatnonzero(weights * np.tile(folds != fold, 2))
        clicked = training_indices >= len(pairs)
        if clicked.any() and not clicked.all():
            model = LogisticRegression(
                C=inverse_penalty, solver="liblinear", intercept_scaling=10, tol=1e-3
            )
            model.fit(x[training_indices % len(pairs)], clicked, weights[training_indices])
            scores[folds == fold] = (x @ model.coef_[0])[folds == fold]
    return scores


class ScoreComparison:
    """Evaluates out-of-fold scores from any model on one log, with adsegment's folds."""

    def __init__(self, events: pd.DataFrame, behaviour: pd.DataFrame) -> None:
        self.events, self.behaviour = events, behaviour
        users = pd.DataFrame({"user": events.user.unique()})
        study = adsegment.evaluate_segments(events, users.assign(segment=users.index % 2))
        self.pairs = (
            events.assign(impressions=events.get("impressions", 1))
            .groupby(["ad", "user"], as_index=False)[["impressions", "clicks"]]
            .sum()
            .merge(adsegment.study_users(study)[["user", "fold"]], how="left")
        )

    def compute_peer_scores(self, inverse_penalty: float, use_log_counts: int) -> Any:
        users = pd.Index(pd.concat([self.behaviour.user, self.pairs.user]).unique())
        cells = (users.get_indexer(self.behaviour.user), pd.factorize(self.behaviour.token)[0])
        counts = np.broadcast_to(self.behaviour.get("count", 1), len(self.behaviour))
        shape = (len(users), cells[1].max() + 1)
        x = csr_array((counts.astype(float), tuple(np.int32(cells))), shape)
        x.data = np.log1p(x.data) if use_log_counts else np.ones_like(x.data)
        rows = users.get_indexer(self.pairs.user)
        outcomes = self.pairs[["impressions", "clicks", "fold"]].to_numpy()
        ads = self.pairs.groupby("ad").indices.values()
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            jobs = (
                delayed(compute_ad_scores)(x[rows[ad]], outcomes[ad], inverse_penalty) for ad in ads
            )
            return np.concatenate(Parallel(select_size(THREADS, smoke=1))(jobs))

    def compute_plan_scores(self, k: int) -> Any:
        """Return out-of-fold scores from one plan per fold, fitted without that fold's users."""
        scores = pd.Series(0.0, self.pairs.index)
        for _, held_out_pairs in self.pairs.groupby("fold"):
            training_tables = (
                table[~table.user.isin(held_out_pairs.user)]
                for table in (self.events, self.behaviour)
            )
            plan = adsegment.plan_targeting(adsegment.as_audience(*training_tables), k, folds=2)
            held_out_audience = adsegment.as_audience(
                held_out_pairs, self.behaviour[self.behaviour.user.isin(held_out_pairs.user)]
            )
            scored = held_out_pairs.merge(
                adsegment.score_users(plan, held_out_audience), how="left"
            )
            scores[held_out_pairs.index] = scored.score.fillna(0).to_numpy()
        return scores.to_numpy()

    def compute_lift(self, scores: Any) -> tuple[float, pd.Series]:
        """Return the lift of the top REACH of each ad and fold, and each user's influence on it."""
        rows = self.pairs.assign(score=scores)
        keys = ["ad", "fold"]
        total = rows.groupby(keys)[["impressions", "clicks"]].transform("sum")
        rows["share"] = rows.impressions / total.impressions
        ties = rows.groupby([*keys, "score"]).share.sum()
        lower_share = ties.groupby(keys).cumsum() - ties
        rows = rows.join(
            ((lower_share + ties - (1 - REACH)) / ties).clip(0, 1).rename("w"), ties.index.names
        )
        divisor = 1 - (rows.share**2).groupby([rows.ad, rows.fold]).transform("sum")
        excess_clicks = (rows.w - REACH) * (rows.clicks - rows.share * total.clicks) / divisor
        contributions = pd.DataFrame(
            {"gained": excess_clicks, "baseline": rows.w * rows.clicks - excess_clicks}
        )
        by_user = contributions[divisor > 1e-9].groupby(rows.user).sum()
        lift = by_user.gained.sum() / by_user.baseline.sum()
        return lift, (by_user.gained - lift * by_user.baseline) / by_user.baseline.sum()

    def compare_scores(self, k: int, grid: list[tuple[float, int]]) -> dict[str, Any]:
        grid_results = {
            setting: self.compute_lift(self.compute_peer_scores(*setting)) for setting in grid
        }
        print(
            {setting: round(lift, 3) for setting, (lift, _) in grid_results.items()},
            file=sys.stderr,
        )
        inverse_penalty, use_log_counts = max(
            grid_results, key=lambda setting: grid_results[setting][0]
        )
        peer_lift, peer_influence = grid_results[inverse_penalty, use_log_counts]
        plan_lift, plan_influence = self.compute_lift(self.compute_plan_scores(k))
        margin = 1.96 * (plan_influence - peer_influence).sem() * len(plan_influence)
        encoding = "log counts" if use_log_counts else "presence"
        difference = plan_lift - peer_lift
        gains = compute_plan_gains(self.events, self.behaviour, k)
        return {
            "k": k,
            "scores": f"{plan_lift:+.1%}",
            "logistic regression": f"{peer_lift:+.1%}",
            "its best setting": f"C = {inverse_penalty}, {encoding}",
            "difference in points": f"{100 * difference:+.1f} ± {100 * margin:.1f}",
            "ratio": f"{plan_lift / peer_lift:.2f}",
            **{f"gains: {name}": f"{lift:+.1%}" for name, lift in gains.lift.items()},
        }


def compute_plan_gains(events: pd.DataFrame, behaviour: pd.DataFrame, k: int) -> pd.DataFrame:
    audience = adsegment.as_audience(events, behaviour, threads=THREADS)
    gains = adsegment.plan_targeting(audience, k, threads=THREADS).gains
    return gains[gains.reach == REACH].set_index("method")


def report_public_data() -> None:
    rows = []
    for name, k in PUBLIC_K.items():
        tables = read_public_tables(name)
        rows.append(
            {"data": name, **ScoreComparison(*tables).compare_scores(scale_k(k), PUBLIC_GRID)}
        )
    print_records("Scores on public data", rows)


def report_search_log() -> None:
    events, behaviour = read_tables(get_simulated_log("search", 250_000), "events", "behaviour")
    if IS_SMOKE:
        events = events[events.ad <= 10]
    start = time.perf_counter()
    gains = compute_plan_gains(events, behaviour, SEARCH_K)
    plan_seconds = time.perf_counter() - start
    results = {
        f"plan_targeting, {method}": (row.reach_observed, row.lift, plan_seconds)
        for method, row in gains.iterrows()
    }
    comparison = ScoreComparison(events, behaviour)
    grid_results = {}
    for inverse_penalty, use_log_counts in SEARCH_GRID:
        start = time.perf_counter()
        scores = comparison.compute_peer_scores(inverse_penalty, use_log_counts)
        seconds = time.perf_counter() - start
        grid_results[f"logistic regression, C = {inverse_penalty}"] = (
            REACH,
            comparison.compute_lift(scores)[0],
            seconds,
        )
    _, lifts, durations = zip(*grid_results.values(), strict=True)
    results |= {**grid_results, "logistic regression, tuned": (REACH, max(lifts), sum(durations))}
    print_records(
        "Plans on a search log",
        [
            {
                "method": name,
                "reach": f"{reach:.1%}",
                "lift": f"{lift:+.1%}",
                "over the tuned lift": f"{lift / max(lifts):.2f}",
                "seconds": f"{seconds:.1f}",
                "over plan_targeting's": f"{seconds / plan_seconds:.1f}",
            }
            for name, (reach, lift, seconds) in results.items()
        ],
    )


def report_null_signal() -> None:
    tables = read_tables(get_simulated_log("search", 250_000, "--signal=0"), "events", "behaviour")
    gains = compute_plan_gains(*tables, SEARCH_K)[["reach_observed", "lift", "lower", "upper"]]
    print_records(
        "Plans with no signal", gains.map("{:.1%}".format).reset_index().to_dict("records")
    )


def compute_segment_caps_row(directory: Path) -> dict[str, Any]:
    frame, history, behaviour, truth = read_tables(
        directory, "impressions", "history", "behaviour", "truth"
    )
    log = adsegment.as_impression_log(frame, history, features=["ad_format"])
    pairs = adsegment.cap_examples(log)[["user", *FEATURES]].drop_duplicates().merge(truth)
    test_rows = compute_true_profits(frame).merge(pairs)

    def compute_profit(segments: pd.DataFrame | None) -> float:
        policy = adsegment.fit_caps(log, FEATURES, **PRICES, split=SPLIT, segments=segments)
        rows = test_rows.merge(adsegment.predict_caps(policy, log, segments=segments))
        return float(rows.profit[rows.min_serving_cap <= rows.cap].sum())

    def compute_optimal_profit(features: list[str]) -> float:
        profit_by_cap = test_rows.groupby([*features, "min_serving_cap"]).profit.sum()
        return float(profit_by_cap.groupby(features).cumsum().groupby(features).max().sum())

    baseline_profit, max_gain = (
        compute_profit(None),
        compute_optimal_profit([*FEATURES, "interest"]) - compute_optimal_profit(FEATURES),
    )
    row = {
        "profit without segments": f"{baseline_profit:.1f}",
        "best possible gain": f"{max_gain:.1f}",
    }
    for k in (12, 20):
        gain = (
            compute_profit(adsegment.assign_segments(adsegment.fit_lda(behaviour, k), behaviour))
            - baseline_profit
        )
        row[f"gain with k = {k}"] = f"{gain:.1f} ({gain / max_gain:.0%})"
    return row


def report_segment_caps() -> None:
    print_records(
        "Caps by segment", [compute_segment_caps_row(get_simulated_log("display", 400_000))]
    )

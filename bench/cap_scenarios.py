"""Interval coverage and policy profit in simulated markets: docs/cap-benchmarks.md."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import adsegment
from bench import cap_markets
from bench.cap_markets import MARKETS, REPLAYED_CAPS, Scenario
from bench.config import select_size
from bench.markdown import print_note, print_records

COVERAGE_SEEDS = select_size(range(1, 21), smoke=range(1, 2))
POLICY_SEEDS = select_size(range(1, 4), smoke=range(1, 2))
WINDOW_NAMES = {None: "lifetime", "day": "day", "week": "week"}


class Trial:
    """A scenario's log and the arguments that describe it to adsegment."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        market, rows, simulators = scenario.market, scenario.impressions, scenario.simulators
        extra_features = ["device", "site"] if "device" in rows else []
        self.features = ["campaign", *(extra_features or ["clicked_before"])]
        columns = ["user", "campaign", "time", "clicked", "cost", *extra_features]
        self.arguments: dict[str, Any] = {"threads": 1}
        if market.value_sigma:
            columns.append("value")
        else:
            self.arguments["click_value"] = simulators.CLICK_VALUE
        if scenario.first_day > 0:
            self.arguments["campaign_start"] = "2024-01-01"
        self.log = adsegment.as_impression_log(rows[columns], market.history, threads=1)
        self.split = simulators.to_timestamp(simulators.SPLIT_DAY)

    def predict_pair_caps(self, policy: adsegment.CapPolicy) -> Any:
        """Return a cap for each pair of the market, and no cap for a pair that was not logged."""
        caps = adsegment.predict_caps(policy, self.log, threads=1)
        pairs = self.scenario.market.pairs[["user", "campaign"]]
        return pairs.merge(caps, how="left").cap.fillna(np.inf).to_numpy()

    def check_intervals(self, per: str | None) -> Iterator[dict[str, Any]]:
        """Yield the estimate, the interval and the truth of three quantities."""
        scenario, arguments = self.scenario, {**self.arguments, "per": per}
        truths = scenario.get_replay_truths()
        replayed = adsegment.replay_cap(self.log, REPLAYED_CAPS[per], **arguments).iloc[0]
        # The row of compare_caps for "profit" is this fit and replay, whose caps the truth needs.
        policy = adsegment.fit_caps(self.log, self.features, split=self.split, **arguments)
        compared = adsegment.replay_cap(self.log, policy, split=self.split, **arguments).iloc[0]
        held_out_profit = scenario.compute_replay_truth(
            self.predict_pair_caps(policy), per, scenario.simulators.SPLIT_DAY
        )
        true_profit = truths[str(per)]
        true_gain = true_profit - truths["uncapped"]
        for quantity, row, names, truth in (
            ("profit", replayed, ["profit", "lower", "upper"], true_profit),
            ("gain", replayed, ["gain", "gain_lower", "gain_upper"], true_gain),
            (
                "compared",
                compared,
                ["gain", "gain_lower", "gain_upper"],
                held_out_profit - truths["held_out"],
            ),
        ):
            yield {
                "quantity": quantity,
                **dict(zip(("estimate", "lower", "upper"), row[names], strict=True)),
                "truth": truth,
                "is_flagged": "Delivery depends on clicks" in str(row.note),
            }

    def measure_policy(self, per: str | None) -> dict[str, float]:
        """Return the true profit of the default policy, fitted on the whole log, and baselines."""
        policy = adsegment.fit_caps(self.log, self.features, per=per, **self.arguments)
        if "clicked_before" in self.features:
            table = np.full((policy.rules.campaign.max() + 1, 2), policy.default_cap)
            table[policy.rules.campaign, policy.rules.clicked_before.astype(int)] = policy.rules.cap
            profit = self.scenario.compute_policy_truth(
                lambda campaign, flag: table[campaign, flag.astype(int)], per
            )
        else:
            profit = self.scenario.compute_policy_truth(self.predict_pair_caps(policy), per)
        return {"profit": profit, **self.scenario.get_baseline_profits(per)}


def measure_intervals(markets: Iterable[str], seeds: Iterable[int]) -> pd.DataFrame:
    rows = []
    for seed in seeds:
        for market in markets:
            trial = Trial(cap_markets.load_scenario(market, seed))
            for per, window in WINDOW_NAMES.items():
                key = {"market": market, "seed": seed, "window": window}
                rows += [key | check for check in trial.check_intervals(per)]
    checks = pd.DataFrame(rows)
    return checks.assign(covers=(checks.lower <= checks.truth) & (checks.truth <= checks.upper))


def measure_policies(markets: Iterable[str], seeds: Iterable[int]) -> pd.DataFrame:
    rows = []
    for seed in seeds:
        for market in markets:
            trial = Trial(cap_markets.load_scenario(market, seed))
            for per, window in WINDOW_NAMES.items():
                key = {"market": market, "seed": seed, "window": window}
                rows.append(key | trial.measure_policy(per))
    return pd.DataFrame(rows)


def print_coverage(checks: pd.DataFrame) -> None:
    def format_cell(rows: pd.DataFrame) -> str:
        counts = rows.groupby("quantity", sort=False).covers.sum()
        flagged_count = rows[rows.is_flagged].seed.nunique()
        return ", ".join(map(str, counts)) + (f" ({flagged_count} noted)" if flagged_count else "")

    print_records(
        f"Seeds of {checks.seed.nunique()} whose interval covers: profit, gain, held-out gain",
        [
            {"market": market}
            | {name: format_cell(rows[rows.window == name]) for name in WINDOW_NAMES.values()}
            for market, rows in checks.groupby("market", sort=False)
        ],
    )
    unflagged = checks[~checks.is_flagged]
    print_note(f"Of all {len(checks):,} intervals, {checks.covers.mean():.1%} cover.")
    print_note(
        f"Of the {len(unflagged):,} with no note on delivery, {unflagged.covers.mean():.1%} do."
    )


def print_profits(profits: pd.DataFrame) -> None:
    def format_cell(rows: pd.DataFrame) -> str:
        profit, single, reference = rows[["profit", "single", "reference"]].mean()
        share = "" if np.isnan(reference) else f", {profit / reference:.1%}"
        return f"{profit:.0f} ({single:.0f}{share})"

    print_records(
        "True profit of the default policy (the best single cap's, share of the reference's)",
        [
            {"market": market}
            | {name: format_cell(rows[rows.window == name]) for name in WINDOW_NAMES.values()}
            for market, rows in profits.groupby("market", sort=False)
        ],
    )


def report_scenarios() -> None:
    markets = select_size(MARKETS, smoke=["heavy_tail"])
    print_coverage(measure_intervals(markets, COVERAGE_SEEDS))
    print_profits(measure_policies(markets, POLICY_SEEDS))

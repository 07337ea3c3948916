"""Simulated markets with a known profit for every cap, and the reference results on them.

The simulators and the reference estimators are in ../shared/scenarios. Results that do not depend
on adsegment are cached in build/bench/cap-markets.
"""

import importlib
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bench.config import WORK_DIRECTORY, require_shared_path

SHARED_MARKETS = [
    *("control", "heavy_user", "recency", "wear_in", "calendar_decay", "left_truncated"),
    *("new_campaign", "capped_log", "exposure_cost", "rising_cost", "interaction", "heavy_tail"),
    *("stop_after_click", "retargeting"),
]
MIXED_MARKETS = ["mixed_decay", "mixed_wear_in"]
MARKETS = [*SHARED_MARKETS, *MIXED_MARKETS]
# The cap that replay_cap is given, by `per`.
REPLAYED_CAPS = {None: 2, "day": 1, "week": 3}
CAP_GRIDS = {
    None: [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, np.inf],
    "day": [1, 2, 3, 4, 6, np.inf],
    "week": [1, 2, 3, 4, 6, 8, 12, np.inf],
}


def import_scenario_module(name: str) -> Any:
    directory = str(require_shared_path("scenarios"))
    if directory not in sys.path:
        sys.path.append(directory)
    sys.dont_write_bytecode = True
    return importlib.import_module(name)


def build_mixed_decay_market(seed: int) -> Any:
    """Fatigue, recency, heavy users who click less, calendar decay and a rising cost."""
    market = import_scenario_module("cap_simulators").build_market(
        seed,
        lambda exposure, gap_days: exposure**-0.25 * (1 - 0.5 * np.exp(-2 * gap_days)),
        user_count=12_000,
        activity_exponent=-0.3,
        cost_multiplier=lambda exposure: (exposure / 9) ** 0.2,
    )
    market.rows["base_rate"] *= 0.6 ** (market.rows["day"] / 42)
    return market


def build_mixed_wear_in_market(seed: int) -> Any:
    """Wear-in, heavy users who click more, a weekly cycle, a falling cost and skewed values."""
    market = import_scenario_module("cap_simulators").build_market(
        seed,
        lambda exposure, _: np.minimum(0.4 + 0.2 * exposure, (exposure / 3) ** -0.8),
        user_count=12_000,
        first_view_rate=0.009,
        activity_exponent=0.3,
        cost_multiplier=lambda exposure: (exposure / 9) ** -0.2,
        value_sigma=1.0,
    )
    market.rows["base_rate"] *= 1 + 0.3 * np.sin(2 * np.pi * market.rows["day"] / 7)
    return market


@dataclass
class Scenario:
    """One market at one seed. `impressions` is the log that the market's server wrote."""

    name: str
    market: Any
    impressions: pd.DataFrame

    @property
    def simulators(self) -> Any:
        return import_scenario_module("cap_simulators")

    @property
    def first_day(self) -> float:
        return float(self.market.log_days[0])

    @cached_property
    def logged_market(self) -> Any:
        """The market with the logging cap in force, since a replay only removes impressions."""
        cap, per = self.market.logging_cap
        if np.isinf(cap):
            return self.market
        rows = self.market.rows
        served = self.simulators.apply_cap(rows.pair.to_numpy(), rows.day.to_numpy(), cap, per)
        return replace(self.market, rows=rows[served])

    def compute_replay_truth(self, caps: Any, per: str | None, start_day: float) -> float:
        """Return the true profit from `start_day` on, with `caps` in force from then."""
        return float(
            self.simulators.compute_true_profit(self.logged_market, caps, per, start_day, start_day)
        )

    def compute_policy_truth(self, policy: Any, per: str | None) -> float:
        """Return the true profit of the whole flight. A lifetime cap replaces the logging cap."""
        market = self.logged_market if per else self.market
        return float(self.simulators.compute_true_profit(market, policy, per))

    def load_cached(self, key: str, compute: Callable[[], Any]) -> Any:
        path = WORK_DIRECTORY / "cap-markets" / f"{self.name}-{self.market.seed}-{key}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_text())

    def get_replay_truths(self) -> dict[str, float]:
        """Return the true profit of each of REPLAYED_CAPS, and of no cap."""
        truths: dict[str, float] = self.load_cached(
            "replay",
            lambda: {
                "uncapped": self.compute_replay_truth(np.inf, None, self.first_day),
                "held_out": self.compute_replay_truth(np.inf, None, self.simulators.SPLIT_DAY),
                **{
                    str(per): self.compute_replay_truth(cap, per, self.first_day)
                    for per, cap in REPLAYED_CAPS.items()
                },
            },
        )
        return truths

    def get_baseline_profits(self, per: str | None) -> dict[str, float]:
        """Return the true profit of the best single cap and of the reference estimator's caps."""
        grid = [cap for cap in CAP_GRIDS[per] if cap <= self.market.logging_cap[0]]
        profits: dict[str, float] = self.load_cached(
            f"baselines-{per}",
            lambda: {
                "single": max(self.compute_policy_truth(cap, per) for cap in grid),
                "reference": self.compute_reference_profit(per, grid),
            },
        )
        return profits

    def compute_reference_profit(self, per: str | None, grid: list[float]) -> float:
        """Return NaN where the reference estimators do not apply."""
        if self.market.after_click or (self.first_day > 0 and per):
            return np.nan
        estimators = import_scenario_module("cap_estimators")
        rows, pairs = self.impressions, self.market.pairs
        flags = (rows.device == "mobile") if "device" in rows else self.find_earlier_clickers()
        profile = (2 * rows.campaign + flags).to_numpy()
        if self.first_day > 0:
            logged_days = self.simulators.DAY_COUNT - self.first_day
            with np.errstate(divide="ignore"):
                caps = estimators.fit_truncated_caps(rows, profile, self.first_day, logged_days)
        else:
            caps = estimators.fit_profile_caps(rows, profile, per, grid)
        if "device" in rows:
            pair_profiles = pd.Series(profile).groupby(rows.pair).first()[pairs.index]
            return self.compute_policy_truth(caps[pair_profiles], per)
        return self.compute_policy_truth(lambda campaign, flag: caps[2 * campaign + flag], per)

    def find_earlier_clickers(self) -> pd.Series:
        """Return the feature clicked_before of each impression."""
        rows = self.impressions
        first_click_day = rows.user.map(rows[rows.clicked].groupby("user").day.min())
        first_day = rows.groupby("pair").day.transform("min")
        return (first_click_day < first_day) | rows.user.isin(self.market.history.user)


def load_scenario(name: str, seed: int) -> Scenario:
    simulators = import_scenario_module("cap_simulators")
    module = sys.modules[__name__] if name in MIXED_MARKETS else simulators
    market = getattr(module, f"build_{name}_market")(seed)
    return Scenario(name, market, simulators.simulate_log(market))

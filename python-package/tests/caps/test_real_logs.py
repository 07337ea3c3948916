"""Estimates on logs that break simple assumptions, against the planted truth."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from adsegment import (
    InputError,
    as_impression_log,
    compare_caps,
    fit_caps,
    frequency_curve,
    predict_caps,
    replay_cap,
)

START = pd.Timestamp("2024-01-01")
DAY_COUNT = 28


@dataclass(frozen=True)
class Market:
    """Users of unequal activity, whose click rate and cost depend on their served views."""

    seed: int = 1
    user_count: int = 6_000
    first_ctr: float = 0.06
    fatigue: float = 0.0
    activity_exponent: float = 0.0
    recency: float = 0.0
    final_ctr_ratio: float = 1.0
    cost_exponent: float = 0.0

    def draw_opportunities(self):
        rng = np.random.default_rng(self.seed)
        activity = rng.lognormal(0, 0.8, self.user_count)
        user = np.repeat(np.arange(self.user_count), rng.poisson(5 * activity))
        day = rng.uniform(0, DAY_COUNT - 0.01, len(user))
        lengths = 1 + rng.poisson(1.2, len(user))
        user, day = np.repeat(user, lengths), np.repeat(day, lengths)
        rows = pd.DataFrame({"user": user + 1, "day": day + rng.uniform(0, 0.01, len(day))})
        rows["level"] = self.first_ctr * activity[user] ** self.activity_exponent
        rows["level"] *= self.final_ctr_ratio ** (rows.day / DAY_COUNT)
        rows["uniform"] = rng.random(len(rows))
        return rows.sort_values(["user", "day"], ignore_index=True)

    def serve_impressions(self, cap=np.inf, per=None, start_day=0):
        """Return the served rows. The cap is in force from `start_day` on."""
        rows = self.draw_opportunities()
        period = rows.day // 1 if per else 0 * rows.day
        rows = rows[(rows.groupby(["user", period]).cumcount() < cap) | (rows.day < start_day)]
        exposure = rows.groupby("user").cumcount() + 1.0
        gap = rows.groupby("user").day.diff().fillna(np.inf)
        ctr = rows.level * exposure**-self.fatigue * (1 - self.recency * np.exp(-gap))
        return rows.assign(
            campaign=1,
            time=START + pd.to_timedelta(rows.day, unit="D"),
            ctr=ctr,
            clicked=rows.uniform < ctr,
            cost=0.02 * exposure**self.cost_exponent,
        )

    def compute_profit(self, cap=np.inf, per=None, start_day=0):
        rows = self.serve_impressions(cap, per, start_day).query("day >= @start_day")
        return (rows.ctr - rows.cost).sum()


def to_log(rows):
    return as_impression_log(rows[["user", "campaign", "time", "clicked", "cost"]])


MARKETS = {
    "fatigue": Market(fatigue=0.5),
    "heavy users click less": Market(activity_exponent=-0.7),
    "calendar decay": Market(final_ctr_ratio=0.3),
    "recency": Market(recency=0.75),
    "rising cost": Market(fatigue=0.5, cost_exponent=0.4),
    "all effects": Market(1, 6_000, 0.1, 0.3, -0.4, 0.5, 0.5, -0.3),
}


@pytest.mark.parametrize("market", MARKETS.values(), ids=MARKETS)
@pytest.mark.parametrize("start_day", [0, 18])
def test_a_daily_cap_is_estimated_within_its_error(market, start_day):
    split = START + pd.Timedelta(days=start_day) if start_day else None
    row = replay_cap(
        to_log(market.serve_impressions()), 1, click_value=1, per="day", split=split
    ).iloc[0]
    truth = market.compute_profit(1, "day", start_day) - market.compute_profit(start_day=start_day)
    # Three standard errors, so that the test does not rest on the seed.
    assert abs(row.gain - truth) < 0.75 * (row.gain_upper - row.gain_lower)
    assert row.gain_upper - row.gain_lower < 0.25 * market.serve_impressions().clicked.sum()
    assert row.cost == pytest.approx(
        market.serve_impressions(1, "day", start_day).query("day >= @start_day").cost.sum(),
        rel=0.005,
    )
    assert pd.isna(row.note)


@pytest.mark.slow
@pytest.mark.parametrize("market", MARKETS.values(), ids=MARKETS)
def test_intervals_cover_the_truth(market):
    covered_count = 0
    for seed in range(40):
        seeded = replace(market, seed=seed)
        row = replay_cap(to_log(seeded.serve_impressions()), 1, click_value=1, per="day").iloc[0]
        truth = seeded.compute_profit(1, "day") - seeded.compute_profit()
        covered_count += row.gain_lower <= truth <= row.gain_upper
    assert covered_count >= 34


def test_each_campaign_has_its_own_fatigue():
    markets = [Market(1, 12_000, fatigue=0.0), Market(2, 12_000, 0.15, fatigue=0.9)]
    rows = pd.concat(
        [market.serve_impressions().assign(campaign=i) for i, market in enumerate(markets)]
    )
    replayed = replay_cap(to_log(rows), 1, click_value=1, by="campaign", per="day")
    expected = [market.serve_impressions(1, "day").ctr.sum() for market in markets]
    np.testing.assert_allclose(replayed.clicks, expected, rtol=0.08)


def test_delivery_that_stops_at_a_click_is_reported(caplog):
    rows = Market().serve_impressions()
    rows = rows[rows.groupby("user").clicked.cumsum() - rows.clicked == 0]
    replayed = replay_cap(to_log(rows), 1, click_value=1, per="day")
    assert replayed.note[0].startswith("Delivery depends on clicks: a pair gets 0 times")
    assert caplog.messages == [replayed.note[0]]
    assert "Delivery depends on clicks" in repr(fit_caps(to_log(rows), click_value=1, per="day"))
    assert replay_cap(to_log(rows), 1, click_value=1).note.isna().all()


@pytest.mark.parametrize("method", ["static", "campaign", "profit"])
def test_no_cap_exceeds_the_cap_of_the_log(method):
    log = to_log(Market(first_ctr=0.1, fatigue=0.5).serve_impressions(3))
    policy = fit_caps(log, click_value=1, method=method)
    assert set(policy.rules.cap) == {policy.default_cap} == {3}
    assert policy.campaigns.rule[0] == "3 in all (the highest in the log)"
    assert "served under a lifetime cap (3, in 1 campaign)" in repr(policy)


def test_each_campaign_keeps_its_own_logged_cap_despite_leaks():
    market = Market(first_ctr=0.2, fatigue=0.2)
    leaked = market.serve_impressions().query("user <= 20")
    capped = pd.concat([market.serve_impressions(4).query("user > 20"), leaked])
    rows = pd.concat([capped, market.serve_impressions().assign(campaign=2)])
    caps = fit_caps(to_log(rows), click_value=1).campaigns.set_index("campaign").cap
    assert caps[1] == 4
    assert caps[2] > 20


def test_a_logged_cap_is_detected_when_a_tenth_of_pairs_bypass_it():
    market = Market(first_ctr=0.2, fatigue=0.2)
    capped = market.serve_impressions(3).query("user > 600")
    rows = pd.concat([capped, market.serve_impressions().query("user <= 600")])
    policy = fit_caps(to_log(rows), click_value=1)
    assert policy.campaigns.rule[0] == "3 in all (the highest in the log)"
    assert "served under a lifetime cap (3, in 1 campaign)" in repr(policy)


@pytest.mark.parametrize("method", ["static", "profit"])
def test_a_cap_above_the_counts_of_its_campaign_is_flagged(method):
    market = Market(first_ctr=0.2, fatigue=0.2)
    uncapped = market.serve_impressions()
    small = uncapped.query("user <= 5").groupby("user").head(2).assign(campaign=3)
    rows = pd.concat([market.serve_impressions(3), uncapped.assign(campaign=2), small])
    table = fit_caps(to_log(rows), click_value=1, method=method).campaigns.set_index("campaign")
    assert table.max_supported_cap[[1, 3]].tolist() == [3, 2]
    assert table.rule[3].endswith("(the log supports at most 2)")
    assert table.rule.str.contains("at most").equals(table.cap > table.max_supported_cap)


@pytest.mark.parametrize("cost_exponent", [-0.25, 0.5])
def test_caps_follow_cost_by_exposure(cost_exponent):
    market = Market(user_count=20_000, first_ctr=0.08, fatigue=0.8, cost_exponent=cost_exponent)
    cap = fit_caps(to_log(market.serve_impressions()), [], click_value=1).default_cap
    assert cap == pytest.approx(4 ** (1 / (0.8 + cost_exponent)), rel=0.35)


def test_a_campaign_and_a_feature_interact():
    rows = pd.concat(
        [Market(seed, fatigue=0.7).serve_impressions().assign(campaign=seed) for seed in (0, 1)]
    )
    rows["device"] = rows.user % 2
    rows["clicked"] = rows.uniform < rows.ctr * np.where(rows.device == rows.campaign, 2, 0.4)
    log = as_impression_log(rows[["user", "campaign", "time", "clicked", "cost", "device"]])
    rules = fit_caps(log, ["campaign", "device"], click_value=1).rules
    assert rules.query("campaign == device").cap.min() >= 9
    assert rules.query("campaign != device").cap.max() <= 2


def test_campaign_start_recovers_the_views_before_the_log():
    market = Market(user_count=20_000, fatigue=0.5)
    log = to_log(market.serve_impressions().query("day >= 14"))
    assert fit_caps(log, [], click_value=1).default_cap <= 5
    assert 7 <= fit_caps(log, [], click_value=1, campaign_start=START).default_cap <= 12

    row = replay_cap(log, 6, click_value=1, campaign_start="2024-01-01").iloc[0]
    expected = market.serve_impressions(6, start_day=14).query("day >= 14")
    assert row.impressions == pytest.approx(len(expected), rel=0.05)
    assert abs(row.profit - market.compute_profit(6, None, 14)) < 0.75 * (row.upper - row.lower)
    assert "imputed" in row.note
    for start in ({1: START}, pd.DataFrame({"campaign": [1], "campaign_start": [START]})):
        curve = frequency_curve(log, click_value=1, campaign_start=start).set_index("cap")
        assert curve.gain_lower[6] == pytest.approx(row.gain_lower)
        assert curve.gain[np.inf] == 0


def test_a_campaign_start_at_the_start_of_the_log_changes_nothing():
    log = to_log(Market(user_count=500).serve_impressions())
    pd.testing.assert_frame_equal(
        compare_caps(log, click_value=1, campaign_start=START), compare_caps(log, click_value=1)
    )


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("2024-06-01", '`campaign_start` is 2024-06-01 .* for campaign "1", whose first'),
        ({"shoes": "2023-01-01"}, "`campaign_start` names no campaign of the log"),
        ("last week", '"last week" is not a time'),
    ],
)
def test_a_bad_campaign_start_is_refused_by_name(start, message):
    with pytest.raises(InputError, match=message):
        replay_cap(
            to_log(Market(user_count=50).serve_impressions()),
            1,
            click_value=1,
            campaign_start=start,
        )


@pytest.mark.parametrize("lost_count", [0, 1, 4])
def test_few_lost_clicks_get_the_exact_poisson_bound(lost_count):
    rows = pd.DataFrame({"user": np.repeat(np.arange(1, 2_001), 2), "time": [1, 2] * 2_000})
    rows = rows.assign(campaign=1, clicked=(rows.time == 2) & (rows.user <= lost_count))
    row = replay_cap(as_impression_log(rows), 1, cpm=1, click_value=3).iloc[0]
    assert row.gain_lower == pytest.approx(
        2 - 3 * stats.gamma.ppf(0.975, lost_count + 1), rel=0.002
    )
    assert "fewer than 10 clicks" in row.note


def test_intervals_cover_with_heavy_tailed_values():
    rows = pd.DataFrame({"user": np.repeat(np.arange(1, 2_001), 2), "time": [1, 2] * 2_000})
    covered_count = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        rows = rows.assign(campaign=1, clicked=rng.random(len(rows)) < 0.1)
        rows["value"] = rng.lognormal(-2, 2, len(rows))
        row = replay_cap(as_impression_log(rows), 1, cpm=0).iloc[0]
        covered_count += row.gain_lower <= -200 <= row.gain_upper
    assert covered_count >= 90


def test_an_unseen_combination_gets_no_more_than_its_campaign_supports():
    market = Market(first_ctr=0.2, fatigue=0.2)
    rows = pd.concat(
        [market.serve_impressions(4), market.serve_impressions().assign(campaign=2)]
    ).assign(site="a")
    columns = ["user", "campaign", "time", "clicked", "cost", "site"]
    policy = fit_caps(as_impression_log(rows[columns]), ["campaign", "site"], click_value=1)
    later = rows[columns].groupby("campaign").head(1).assign(site="b")
    caps = predict_caps(policy, as_impression_log(later)).set_index("campaign").cap
    assert caps[1] == 4 < caps[2]

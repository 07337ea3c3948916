"""Bots, ad position and dates without times must not produce lift."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import as_audience, clean_audience


def get_interval(study):
    [row] = study.gains[study.gains.reach == 0.2].itertuples()
    return row.lower, row.upper


def simulate_clicks(rng, user_count, ctr, propensity_shape):
    impressions = 1 + rng.poisson(10, user_count)
    propensities = rng.gamma(propensity_shape, 1 / propensity_shape, user_count)
    clicks = rng.binomial(impressions, np.minimum(1, ctr * propensities))
    users = np.arange(user_count) + 1
    return pd.DataFrame(
        {"user": users, "ad": users % 5, "impressions": impressions, "clicks": clicks}
    )


def find_dropped_users(events, **options):
    audience = clean_audience(as_audience(events, events[["user"]].assign(token=1)), **options)
    kept = adsegment.assign_segments(adsegment.fit_lda(audience, 2, iterations=1), audience).user
    assert len(events) - len(kept) == audience.removed.users.sum()
    return set(events.user) - set(kept)


def test_safe_rules_drop_planted_bots():
    events = simulate_clicks(np.random.default_rng(1), 6000, 0.02, 2)
    events.loc[:29, ["impressions", "clicks"]] = 60, 18
    bots = set(events.user[:30])
    dropped = find_dropped_users(events)
    assert dropped >= bots
    assert len(dropped - bots) <= 3
    assert find_dropped_users(events, outlier_p_value=0) == set()


@pytest.mark.parametrize(
    ("ad_count", "preferred_ad_count", "is_dropped"),
    [(1, 1, False), (20, 6, False), (20, 20, True)],
)
def test_outliers_with_shared_token_are_dropped_only_if_they_click_all_ads(
    ad_count, preferred_ad_count, is_dropped, caplog
):
    users = np.arange(1, 4001)
    behaviour = {"user": users, "token": np.where(users <= 40, 9, users % 3 + 1)}
    events = pd.DataFrame({"user": users}).merge(pd.DataFrame({"ad": range(ad_count)}), how="cross")
    ctr = np.where((events.user <= 40) & (events.ad < preferred_ad_count), 0.3, 0.005)
    events = events.assign(impressions=30, clicks=np.random.default_rng(1).binomial(30, ctr))
    audience = clean_audience(as_audience(events, behaviour))
    assert audience.removed.users.sum() == (40 if is_dropped else 0)
    assert ("`outlier_p_value` = 0" in str(audience)) == is_dropped
    dropped_clicks = events.clicks[events.user <= 40].sum()
    assert (f"of the clicks ({dropped_clicks:,} of" in caplog.text) == is_dropped


@pytest.mark.parametrize(("ctr", "propensity_shape"), [(0.00005, 2), (0.01, 0.2), (0.4, 2)])
def test_safe_rules_keep_human_clickers(ctr, propensity_shape):
    events = simulate_clicks(np.random.default_rng(2), 30_000, ctr, propensity_shape)
    assert len(find_dropped_users(events)) <= 0.003 * (events.clicks > 0).sum()


def test_stratum_removes_lift_from_position():
    rng = np.random.default_rng(3)
    segments = pd.DataFrame({"user": np.arange(1, 4001), "segment": np.arange(4000) % 4})
    events = segments.merge(pd.DataFrame({"ad": np.tile(np.arange(4), 3)}), how="cross")
    is_top = rng.random(len(events)) < np.where(events.segment == events.ad, 0.8, 0.25)
    events = events.assign(slot=is_top, clicks=rng.binomial(1, np.where(is_top, 0.09, 0.03)))
    assert get_interval(adsegment.evaluate_segments(events, segments))[0] > 0.3
    study = adsegment.evaluate_segments(events, segments, columns={"stratum": "slot"})
    lower, upper = get_interval(study)
    assert lower < 0 < upper < 0.2


@pytest.mark.parametrize(
    "convert",
    [
        lambda days: [dt.date(2024, 3, day) for day in days],
        lambda days: [f"2024-03-{day:02}" for day in days],
        lambda days: pd.to_datetime([f"2024-03-{day:02}" for day in days]).tz_localize(
            "America/New_York"
        ),
    ],
)
def test_date_is_kept_only_if_its_day_ends_by_split(convert):
    events = {"user": [1, 1], "ad": [1, 1], "clicks": [1, 0], "time": ["2024-03-15 09:00"] * 2}
    behaviour = {"user": [1] * 4, "token": list("abcd"), "time": convert([1, 13, 14, 15])}
    assert as_audience(events, behaviour).n_tokens == 3
    instants = [f"2024-03-{time}" for time in ("01 10:30", "13 07:00", "14 00:00", "15 00:00")]
    assert as_audience(events, {**behaviour, "time": instants}).n_tokens == 4


@pytest.mark.slow
def test_intervals_cover_zero_with_history_and_no_signal():
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        events = {"user": rng.integers(1, 1500, 15_000), "ad": rng.integers(0, 8, 15_000)}
        events |= {"time": rng.random(15_000), "clicks": rng.binomial(1, 0.05, 15_000)}
        audience = clean_audience(as_audience(events))
        gains = adsegment.plan_targeting(audience, 4, iterations=10, seed=seed).gains
        covered += (
            gains.query("reach == 0.2 and method == 'scores'").eval("lower <= 0 <= upper").tolist()
        )
    assert 0.9 <= np.mean(covered) <= 0.99

import itertools

import numpy as np
import pandas as pd
import pytest
from cap_reference import (
    CLICK_VALUE,
    CPM,
    SPLIT,
    TOTAL_COLUMNS,
    add_profit_columns,
    get_raw_totals,
    make_random_log,
    select_served_rows,
)
from scipy import stats

from adsegment import as_impression_log, frequency_curve, replay_cap

PERIODS = [
    (None, "UTC"),
    ("hour", "Europe/Lisbon"),
    ("hour", "Asia/Kathmandu"),
    ("day", "UTC"),
    ("day", "America/Sao_Paulo"),
    ("week", "Pacific/Auckland"),
]
OPTIONS = [
    {"per": per, "tz": tz, "count": count, "reset_on_click": reset}
    for (per, tz), count, reset in itertools.product(
        PERIODS, ["views", "impressions"], [False, True]
    )
]


@pytest.mark.parametrize(("seed", "options"), list(enumerate(OPTIONS)))
@pytest.mark.parametrize("split", [None, SPLIT])
def test_replay_and_curve_match_reference_replay(seed, options, split):
    frame = make_random_log(seed)
    if seed % 3 == 0:
        rng = np.random.default_rng(seed)
        for name in ("cost", "value"):
            frame[name] = np.where(rng.random(len(frame)) < 0.5, rng.random(len(frame)), np.nan)
    log = as_impression_log(frame)
    settings = {"cpm": CPM, "click_value": CLICK_VALUE, "by": "device", "split": split, **options}
    curve = frequency_curve(log, **settings)
    for cap in (1, 2, 4, np.inf):
        served = add_profit_columns(
            select_served_rows(frame, lambda _, cap=cap: cap, split=split, **options)
        )
        expected = (
            served.groupby("device")[TOTAL_COLUMNS].sum().reindex(["desk", "phone"], fill_value=0)
        )
        replayed = replay_cap(log, cap, **settings)
        np.testing.assert_allclose(get_raw_totals(replayed), expected.astype(float), atol=1e-9)
        curve_rows = curve[curve.cap >= cap].groupby("device").head(1)
        for name in replayed.columns[1:].drop("note"):
            np.testing.assert_allclose(curve_rows[name], replayed[name], atol=1e-6, err_msg=name)


def test_cap_table_leaves_unlisted_groups_uncapped(caplog):
    frame = make_random_log(1)
    caps = {(1, "phone"): 0, (2, "phone"): 3, (2, "desk"): 1, (9, "desk"): 5}
    table = pd.DataFrame([(*key, cap) for key, cap in caps.items()])
    table.columns = ["campaign", "device", "cap"]
    served = select_served_rows(frame, lambda row: caps.get((row.campaign, row.device), np.inf))
    replayed = replay_cap(as_impression_log(frame), table, CPM, CLICK_VALUE)
    np.testing.assert_allclose(
        get_raw_totals(replayed)[0], add_profit_columns(served)[TOTAL_COLUMNS].sum().astype(float)
    )
    assert "no row for 9 of 18 user-campaign pairs" in caplog.text


def test_intervals_are_student_t_over_users_widened_toward_more_clicks():
    frame = make_random_log(2)
    capped, uncapped = (
        add_profit_columns(select_served_rows(frame, lambda _, cap=cap: cap))
        .groupby("user")
        .profit.sum()
        for cap in (2, np.inf)
    )
    row = replay_cap(as_impression_log(frame), 2, CPM, CLICK_VALUE).iloc[0]
    profit, gain = (
        stats.ttest_1samp(user_profits * len(user_profits), 0).confidence_interval()
        for user_profits in (capped, capped - uncapped)
    )
    assert (row.lower, row.gain_upper) == pytest.approx((profit.low, gain.high), rel=1e-5)
    assert row.upper > profit.high
    assert row.gain_lower < gain.low


@pytest.mark.parametrize(
    ("impressions", "clicks", "profit", "score"),
    [
        (4_999_999, 684, 36.80, 50.34),
        (3_496_234, 608, 51.68, 89.86),
        (63_476_600, 8_923, 515.07, 724.04),
        (44_030_827, 7_846, 688.58, 1_227.01),
        (24_597_800, 6_394, 786.84, 2_045.34),
    ],
)
def test_profit_and_score_match_published_values(impressions, clicks, profit, score):
    counts = {"exposure": [1], "impressions": [impressions], "clicks": [clicks]}
    row = frequency_curve(counts, cpm=0.02, click_value=0.20).iloc[0]
    assert (row.profit, row.score) == pytest.approx((profit, score), abs=0.0051)


def test_exposure_counts_give_log_curve_without_intervals():
    frame = make_random_log(3)
    rows = add_profit_columns(select_served_rows(frame, lambda _: np.inf))
    rows["nth"] = rows.groupby(["user", "campaign"]).views.cumsum() - rows.views + 1
    counts = rows.groupby(["campaign", "device", "nth"])[TOTAL_COLUMNS[:3]].sum()
    counts_curve = frequency_curve(counts, CPM, CLICK_VALUE, "device", columns={"exposure": "nth"})
    log_curve = frequency_curve(as_impression_log(frame), CPM, CLICK_VALUE, "device")
    assert "lower" not in counts_curve
    pd.testing.assert_frame_equal(counts_curve, log_curve[counts_curve.columns])


def test_campaign_prices_accept_dict_series_and_frame():
    log = as_impression_log(make_random_log(4))
    expected = replay_cap(log, 2, CPM, 1)
    for cpm in (pd.Series(CPM), pd.DataFrame({"campaign": list(CPM), "cpm": CPM.values()})):
        pd.testing.assert_frame_equal(replay_cap(log, 2, cpm, 1), expected)


def test_unused_price_is_logged(caplog):
    log = as_impression_log(make_random_log(4).assign(cost=0.5))
    assert replay_cap(log, np.inf, cpm=1, click_value=1).cost[0] == 200
    assert caplog.messages == ['`cpm` is not used: the column "cost" overrides it.']


def test_curve_is_truncated_at_max_cap():
    row_count = 30_000
    frame = pd.DataFrame({"user": 1, "campaign": 1, "time": range(row_count), "clicked": False})
    curve = frequency_curve(as_impression_log(frame), 1, 1)
    assert curve.cap.tail(2).tolist() == [10_000, np.inf]
    assert curve.impressions.tail(2).tolist() == [10_000, row_count]


def test_reweighted_daily_caps_rank_like_resimulation():
    """Simulates 4 views a day for 6 days, with a CTR that decreases with the view number."""
    user_count, day_count, daily_view_count, cpm = 20_000, 6, 4, 26

    def simulate_capped_log(cap, seed):
        views = np.tile(np.arange(day_count * cap), user_count)
        hours = views // cap * 24 + views % cap
        probability = 0.2 * (views + 1.0) ** -0.9
        return pd.DataFrame(
            {
                "user": np.repeat(np.arange(user_count) + 1, day_count * cap),
                "campaign": 1,
                "time": np.datetime64("2024-01-01", "s") + hours.astype("timedelta64[h]"),
                "clicked": np.random.default_rng(seed).random(len(views)) < probability,
            }
        )

    resimulated_logs = [
        simulate_capped_log(cap, seed=cap) for cap in range(1, daily_view_count + 1)
    ]
    true_profits = np.array(
        [frame.clicked.sum() - len(frame) * cpm / 1000 for frame in resimulated_logs]
    )
    curve = frequency_curve(
        as_impression_log(simulate_capped_log(daily_view_count, 0)), cpm, 1, per="day"
    )[:daily_view_count]
    assert curve.profit.argsort().tolist() == true_profits.argsort().tolist()
    np.testing.assert_allclose(curve.profit, true_profits, rtol=0.05)
    assert curve.raw_profit.argsort().tolist() != true_profits.argsort().tolist()

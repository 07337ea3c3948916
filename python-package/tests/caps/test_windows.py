"""Every kind of window against the event-by-event loop of cap_reference."""

import itertools

import numpy as np
import pandas as pd
import pytest
from cap_reference import (
    CLICK_VALUE,
    CPM,
    TOTAL_COLUMNS,
    add_profit_columns,
    get_raw_totals,
    select_served_rows,
)

import adsegment
from adsegment import (
    InputError,
    as_impression_log,
    compare_caps,
    fit_caps,
    frequency_curve,
    replay_cap,
)

# A time zone, and a moment at which its clocks changed near the end of a month.
TRANSITIONS = [
    ("Europe/Paris", "2013-10-27 01:00"),
    ("Europe/Lisbon", "2013-03-31 01:00"),
    ("America/New_York", "2013-11-03 06:00"),
    ("Australia/Adelaide", "2013-10-05 16:30"),
    ("America/Havana", "2013-11-03 05:00"),
]
DURATIONS = ["10 minutes", "hour", "6 hours", "day", "36 hours", "week", "month"]
WINDOWS = [
    {"per": per, "window": window}
    for per, window in itertools.product(DURATIONS, ["calendar", "rolling", "first_impression"])
]
COMBINATIONS = [
    {"per": "week", "week_start": "sunday"},
    {"per": "week", "week_start": "thursday"},
    {"min_gap": "20 minutes"},
    {"per": "day", "min_gap": "3 hours"},
    {"per": "day", "other_caps": {"hour": 2, "week": 6, "lifetime": 12}},
    {"other_caps": {"day": 2}},
    {"per": "day", "window": "rolling", "other_caps": {"week": 5}, "min_gap": "10 minutes"},
    {"per": "6 hours", "window": "first_impression", "other_caps": {"36 hours": 4}},
]


def make_log_around(transition, seed, row_count=500):
    """Times are multiples of 10 minutes, so that many tie or fall on the end of a window."""
    rng = np.random.default_rng(seed)
    steps = np.round(rng.normal(size=row_count) * rng.choice([6, 150, 3_000], row_count))
    user = rng.integers(1, 7, row_count)
    return pd.DataFrame(
        {
            "user": user,
            "campaign": rng.integers(1, 4, row_count),
            "time": transition + pd.to_timedelta(10 * steps, unit="min"),
            "viewed": rng.random(row_count) < 0.6,
            # Pairs with no click take another code path.
            "clicked": (rng.random(row_count) < 0.15) & (user <= 3),
        }
    )


@pytest.mark.parametrize(("seed", "options"), list(enumerate(2 * (WINDOWS + COMBINATIONS))))
def test_replay_and_curve_equal_an_event_by_event_loop(seed, options):
    rng = np.random.default_rng(seed)
    tz, transition = TRANSITIONS[seed % len(TRANSITIONS)]
    transition = pd.Timestamp(transition, tz="UTC")
    frame = make_log_around(transition, seed)
    if rng.random() < 0.3:
        frame["cost"] = rng.random(len(frame))
    options = {
        "tz": tz,
        "count": str(rng.choice(["views", "impressions"])),
        "reset_on_click": bool(rng.random() < 0.3),
        "split": transition - pd.Timedelta(minutes=20) if rng.random() < 0.5 else None,
        **options,
    }
    log = as_impression_log(frame)
    curve = frequency_curve(log, CPM, CLICK_VALUE, **options)
    for cap in (1, 2, 5, np.inf):
        served = add_profit_columns(select_served_rows(frame, lambda _, cap=cap: cap, **options))
        replayed = replay_cap(log, cap, CPM, CLICK_VALUE, **options).drop(columns="note")
        np.testing.assert_allclose(
            get_raw_totals(replayed)[0], served[TOTAL_COLUMNS].sum().astype(float)
        )
        assert replayed.users_reached[0] == served.user.nunique()
        on_curve = curve[curve.cap >= cap].head(1)[replayed.columns]
        np.testing.assert_allclose(on_curve, replayed, atol=1e-6)


def count_served(times, cap=1, **options):
    frame = pd.DataFrame({"user": 1, "campaign": 1, "time": times, "clicked": False})
    return replay_cap(as_impression_log(frame), cap, 1, 1, **options).impressions[0]


def test_the_three_window_types_differ_as_documented():
    hours = pd.Timestamp("2024-01-01") + pd.to_timedelta([12, 23, 25, 35, 36, 37, 47], unit="h")
    assert count_served(hours, 2, per="day") == len([12, 23, 25, 35])
    assert count_served(hours, 2, per="day", window="rolling") == len([12, 23, 36, 47])
    assert count_served(hours[:-1], 2, per="day", window="rolling") == len([12, 23, 36])
    assert count_served(hours[:-1], 2, per="day", window="first_impression") == len(
        [12, 23, 36, 37]
    )


def test_equal_durations_in_other_units_give_equal_results():
    times = pd.date_range("2024-01-01", periods=500, freq="37min")
    for first, second in [
        ("1.5 days", "36 Hours"),
        ("day", "1440 minutes"),
        ("2 weeks", "14 days"),
    ]:
        assert count_served(times, per=first) == count_served(times, per=second)
    assert count_served(times, per=pd.Timedelta(hours=36)) == count_served(times, per="36 hours")
    assert count_served(pd.date_range("2024-01-01", "2024-12-31"), per="3 months") == 4


def test_other_caps_may_be_a_table_with_window_types():
    times = pd.date_range("2024-01-01 12:00", periods=48, freq="h")
    table = pd.DataFrame({"per": ["day"], "cap": [2], "window": ["rolling"]})
    assert count_served(times, np.inf, other_caps=table) == 4
    assert count_served(times, np.inf, other_caps={"day": 2}) == 6


@pytest.mark.parametrize("options", [WINDOWS[13], WINDOWS[11], *COMBINATIONS[::2]])
def test_a_policy_keeps_its_window(display_log, tmp_path, options):
    prices = {"cpm": 1, "click_value": 0.4}
    policy = fit_caps(display_log, **prices, split="2024-02-15", **options)
    adsegment.save_model(policy, tmp_path / "caps.adseg")
    loaded = adsegment.load_model(tmp_path / "caps.adseg")
    assert repr(loaded) == repr(policy)
    replayed = replay_cap(display_log, loaded, **prices, split="2024-02-15")
    compared = compare_caps(display_log, "2024-02-15", **prices, methods=["profit"], **options)
    assert compared.gain[0] == replayed.gain[0] > 0
    caps = adsegment.predict_caps(policy, display_log)
    from_table = replay_cap(display_log, caps, **prices, split="2024-02-15", **options)
    pd.testing.assert_frame_equal(from_table, replayed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"per": "fortnight"}, '`per` must be a duration .* not "fortnight"'),
        ({"per": "0 days"}, '`per` must be a duration .* not "0 days"'),
        ({"per": "1.5 months"}, '`per` must be a duration .* not "1.5 months"'),
        ({"per": "day", "window": "sliding"}, '`window` must be .*"sliding"'),
        ({"window": "rolling"}, '`window` is "rolling", but .* Give `per`'),
        ({"per": "week", "week_start": "funday"}, '`week_start` must be .*"funday"'),
        ({"min_gap": "lifetime"}, '`min_gap` must be a duration .* not "lifetime"'),
        ({"min_gap": "soon"}, '`min_gap` must be a duration .* not "soon"'),
        ({"other_caps": {"week": 0}}, '`other_caps` has 0 for "week"'),
        ({"other_caps": {"year": 3}}, '`other_caps` must be a duration .* not "year"'),
    ],
)
def test_a_bad_window_is_refused_by_name(display_log, options, message):
    with pytest.raises(InputError, match=message):
        replay_cap(display_log, 1, 1, 1, **options)

"""Random impression logs and a naive reference implementation of the cap replay."""

from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd

# The time range includes the end of European daylight saving time on 27 October.
START = pd.Timestamp("2013-10-24", tz="UTC")
SPLIT = pd.Timestamp("2013-10-27 12:00", tz="UTC")
CPM = {1: 20.0, 2: 50.0, 3: 0.0}
CLICK_VALUE = 0.4
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def make_random_log(seed, row_count=400):
    """Return `row_count` impressions with coarse timestamps, so that ties are frequent."""
    rng = np.random.default_rng(seed)
    minutes = rng.integers(0, 12, row_count) * 12 * 60 + rng.integers(0, 8, row_count) * 20
    user = rng.integers(1, 7, row_count)
    return pd.DataFrame(
        {
            "user": user,
            "campaign": rng.integers(1, 4, row_count),
            "time": START + pd.to_timedelta(minutes, unit="min"),
            "viewed": rng.random(row_count) < 0.5,
            "clicked": rng.random(row_count) < 0.15,
            "device": np.array(["phone", "desk"])[user % 2],
        }
    )


@cache
def get_period_key(time, per, tz, week_start):
    """Return a key that is equal for all times in one calendar period."""
    local = time.tz_convert(tz)
    wall_clock = local.tz_localize(None)
    if per == "month":
        return local.year, local.month
    if per == "week":
        return wall_clock.to_period(f"W-{WEEKDAYS[WEEKDAYS.index(week_start[:3]) - 1]}".upper())
    index = (wall_clock - pd.Timestamp("1970-01-01")) // to_timedelta(per)
    # The hour that repeats when clocks go back is a period of its own.
    return index, local.utcoffset() if to_timedelta(per) <= pd.Timedelta(hours=1) else None


@cache
def to_timedelta(duration):
    names = {"hour": "1 hour", "day": "1 day", "week": "7 days", "month": "30 days"}
    return pd.Timedelta(names.get(duration, duration))


def count_in_window(counted_times, time, per, window, tz, week_start):
    """Return how many of `counted_times` still count at `time`."""
    if per in (None, "lifetime"):
        return len(counted_times)
    if window == "calendar":
        period = get_period_key(time, per, tz, week_start)
        return sum(get_period_key(other, per, tz, week_start) == period for other in counted_times)
    if window == "rolling":
        return sum(time - other < to_timedelta(per) for other in counted_times)
    open_window = []
    for other in [*counted_times, time]:
        if open_window and other - open_window[0] >= to_timedelta(per):
            open_window = []
        open_window.append(other)
    return len(open_window) - 1


def select_served_rows(
    frame,
    get_cap,
    per=None,
    tz="UTC",
    count="views",
    reset_on_click=False,
    window="calendar",
    week_start="monday",
    min_gap=None,
    other_caps=None,
    split=None,
):
    """Replay `frame` in time order and return the rows from `split` on that are served."""
    frame = frame.assign(viewed=frame.viewed | frame.clicked)
    sort_columns = [
        name for name in ("time", "viewed", "clicked", "cost", "value") if name in frame
    ]
    counted_times = defaultdict(list)
    last_times = {}
    served_indices = []
    for row in frame.sort_values(sort_columns, na_position="first").itertuples():
        pair = row.user, row.campaign
        if split is None or row.time >= split:
            if (
                min_gap
                and pair in last_times
                and row.time - last_times[pair] < to_timedelta(min_gap)
            ):
                continue
            if any(
                count_in_window(counted_times[pair], row.time, duration, window, tz, week_start)
                >= cap
                for duration, cap in [(per, get_cap(row)), *(other_caps or {}).items()]
            ):
                continue
            served_indices.append(row.Index)
        if row.viewed or count == "impressions":
            counted_times[pair].append(row.time)
            last_times[pair] = row.time
        if row.clicked and reset_on_click:
            counted_times[pair].clear()
    return frame.loc[served_indices]


def add_profit_columns(rows):
    cost = rows.campaign.map(CPM) / 1000
    cost = rows.cost.fillna(cost) if "cost" in rows else cost
    value = rows.value.fillna(CLICK_VALUE) if "value" in rows else CLICK_VALUE
    revenue = rows.clicked * value
    return rows.assign(
        impressions=1,
        views=rows.viewed,
        clicks=rows.clicked,
        cost=cost,
        revenue=revenue,
        profit=revenue - cost,
    )


TOTAL_COLUMNS = ["impressions", "views", "clicks", "cost", "revenue", "profit"]


def get_raw_totals(result):
    names = [f"raw_{name}" if f"raw_{name}" in result else name for name in TOTAL_COLUMNS]
    return result[names].to_numpy(float)

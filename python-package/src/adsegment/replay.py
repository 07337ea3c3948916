"""Counterfactual replay of impression logs under frequency caps."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from adsegment._call import Columns, Frame, omit_defaults
from adsegment._cap_call import (
    Count,
    Duration,
    OtherCaps,
    Price,
    Weekday,
    Window,
    call_cap_function,
)
from adsegment.caps import CapPolicy
from adsegment.impressions import ImpressionLog


@omit_defaults
def replay_cap(
    log: ImpressionLog,
    cap: float | Frame | CapPolicy,
    cpm: Price | None = None,
    click_value: Price | None = None,
    by: str | Sequence[str] | None = None,
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    split: Any = None,
    per: Duration | None = None,
    tz: str = "UTC",
    count: Count = "views",
    reset_on_click: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
    window: Window = "calendar",
    week_start: Weekday = "monday",
    min_gap: Duration | None = None,
    other_caps: OtherCaps | None = None,
    campaign_start: Any = None,
) -> pd.DataFrame:
    """Replay a log under a frequency cap.

    Args:
        log: A log from `as_impression_log` or `join_events`.
        cap: An integer, or infinity for no cap. Or a table with the column ``cap`` and any of
            ``user``, ``campaign`` and the log's features, where unmatched pairs are uncapped. Or a
            policy, which supplies the arguments from ``per`` to ``other_caps``.
        cpm, click_value: Cost per 1,000 impressions, and revenue per click. Each is a scalar, a
            dictionary keyed by campaign, or a table with the column ``campaign`` and a column named
            after the argument. The log's ``cost`` and ``value`` columns take precedence.
        by: Features to group the result by.
        segments: A table of ``user`` and ``segment``, which adds the feature ``segment`` to
            ``log``.
        columns: Maps column roles to the names in ``segments``.
        split: The time at which the cap comes into force. Earlier impressions are served as logged,
            count toward caps, and are not scored.
        per: The length of the cap's window: "hour", "day", "week", "month", a duration such as
            "36 hours", or a timedelta. Defaults to a lifetime cap.
        tz: Time zone of calendar windows, such as "Europe/Paris".
        count: Whether the cap counts views or all impressions. Most platforms count impressions.
        reset_on_click: Whether a click resets the count.
        window: "calendar" resets the count at the start of each period of local time. "rolling"
            counts over the preceding ``per``. "first_impression" resets the count ``per`` after the
            impression that opened the window.
        week_start: The first day of a calendar week, such as "sunday".
        min_gap: The minimum time from a counted impression to the next, such as "30 minutes".
        other_caps: Caps in force at the same time, such as ``{"week": 10, "lifetime": 30}``. Or a
            table with the columns ``per``, ``cap`` and optionally ``window``.
        campaign_start: When campaigns that precede the log began, so that earlier views can be
            imputed: one time, a dictionary keyed by campaign, or a table with the columns
            ``campaign`` and ``campaign_start``.
        threads: Thread count. Defaults to the available cores. Does not affect results.
        progress: Whether to show a progress bar. Defaults to true in interactive sessions.

    Returns:
        A table of ``impressions``, ``views``, ``clicks``, ``cost``, ``revenue``, ``profit``,
        ``ctr`` and ``score``; ``lower`` and ``upper``, the 95% interval of profit; ``gain`` over
        the logged profit, with ``gain_lower`` and ``gain_upper``; ``users_reached`` and their mean
        ``frequency``; and ``note``, which states what the log cannot support. With ``per``,
        ``min_gap``, ``other_caps`` or ``campaign_start``, clicks and costs are reweighted to the
        history under the cap, and ``raw_clicks``, ``raw_revenue``, ``raw_cost`` and ``raw_profit``
        are unweighted.

    >>> import adsegment
    >>> log = adsegment.as_impression_log(adsegment.simulate_display_log(5000).impressions)
    >>> replayed = replay_cap(log, 3, cpm=1, click_value=0.4)
    >>> bool(replayed.gain_lower[0] > 0)
    True
    """
    return call_cap_function("replay_cap", locals(), getattr(cap, "_fitted", None))


@omit_defaults
def frequency_curve(
    log: ImpressionLog | Frame,
    cpm: Price | None = None,
    click_value: Price | None = None,
    by: str | Sequence[str] | None = None,
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    split: Any = None,
    per: Duration | None = None,
    tz: str = "UTC",
    count: Count = "views",
    reset_on_click: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
    window: Window = "calendar",
    week_start: Weekday = "monday",
    min_gap: Duration | None = None,
    other_caps: OtherCaps | None = None,
    campaign_start: Any = None,
) -> pd.DataFrame:
    """Replay a log under every cap.

    Caps range from 1 to the highest cap that affects the result, followed by infinity for no cap.

    Args:
        log: A log from `as_impression_log` or `join_events`. Or a table of counts by exposure
            number, with the columns ``exposure`` (from 1), ``impressions`` and ``clicks``, and
            optionally ``views``, ``cost``, ``revenue``, ``campaign`` and those in ``by``. Results
            from counts have no intervals.
        columns: Maps column roles to the names in the table of counts or in ``segments``.
        cpm, click_value, by, segments, split, per, tz, count, reset_on_click, window, week_start,
            min_gap, other_caps, campaign_start, threads, progress: As in `replay_cap`.

    Returns:
        The columns in ``by``, cap, and those of `replay_cap`.

    >>> counts = {"exposure": [1, 2, 3], "impressions": [9000, 6000, 5000], "clicks": [40, 16, 5]}
    >>> frequency_curve(counts, cpm=1, click_value=0.5)[["cap", "clicks", "profit"]]
       cap  clicks  profit
    0  1.0      40    11.0
    1  2.0      56    13.0
    2  3.0      61    10.5
    3  inf      61    10.5
    """
    return call_cap_function("frequency_curve", locals())

"""Impression-level logs, the input of the cap functions."""

from collections.abc import Iterable, Sequence
from typing import cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, call_core, omit_defaults


class ImpressionLog(CoreObject, kind="impression_log"):
    """Sorted impressions with their features, from `as_impression_log` or `join_events`.

    Attributes:
        n_impressions, n_clicks, n_users, n_campaigns: Impression, click, user and campaign counts.
        first_time, last_time: Times of the earliest and the latest impression.
        features: The names that ``features`` and ``by`` accept.
        removed: Dropped row counts: rule and rows.
    """

    n_impressions: int
    n_clicks: int
    n_users: int
    n_campaigns: int
    first_time: pd.Timestamp | float
    last_time: pd.Timestamp | float
    features: list[str]
    removed: pd.DataFrame


class SimulatedDisplayLog(CoreObject, kind="display_log"):
    """Simulated display advertising, from `simulate_display_log`.

    Attributes:
        impressions: user, campaign, time, viewed, clicked, ad_format and true_ctr. true_ctr is the
            ground-truth click probability: it is for evaluation, and must not be a feature.
        history: user, campaign and time of earlier clicks.
        truth: campaign, ad_format, first_view_ctr and fatigue. The click probability is
            proportional to the view number to the power -fatigue.
    """

    impressions: pd.DataFrame
    history: pd.DataFrame
    truth: pd.DataFrame


def as_impression_log(
    impressions: Frame,
    history: Frame | None = None,
    *,
    features: Sequence[str] | None = None,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> ImpressionLog:
    """Sort impressions, and compute each user-campaign pair's features at its first impression.

    Args:
        impressions: A table with the columns ``user``, ``campaign``, ``time``, ``clicked``, and
            optionally ``viewed``, ``cost`` and ``value``, in any row order. Other columns become
            features, with their value at the pair's first impression.
        history: Clicks that precede the log: ``user``, ``campaign`` and ``time``. Combined with the
            log's clicks to compute the features ``clicked_before`` and ``clicked_campaign_before``.
        features: The additional columns to keep as features. Defaults to all.
        columns: Maps column roles to input names, such as ``{"user": "uid"}``. A key such as
            ``"history.user"`` applies to one table only.
        unknown_users: User ids whose rows are dropped and counted. Defaults to 0, -1 and the nil
            UUID. Rows with a missing id are always dropped and counted.
        threads: Thread count. Defaults to the available cores. Does not affect results.
        progress: Whether to show a progress bar. Defaults to true in interactive sessions.

    >>> simulated = simulate_display_log(1000)
    >>> as_impression_log(simulated.impressions, simulated.history, features=["ad_format"]).features
    ['campaign', 'clicked_before', 'clicked_campaign_before', 'ad_format']
    """
    return cast(ImpressionLog, call_core("as_impression_log", **locals()))


def join_events(
    requests: Frame | None = None,
    impressions: Frame | None = None,
    views: Frame | None = None,
    clicks: Frame | None = None,
    ads: Frame | None = None,
    history: Frame | None = None,
    *,
    features: Sequence[str] | None = None,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> ImpressionLog:
    """Join an ad server's event tables into an impression log.

    Only ``impressions`` and ``clicks`` are required. Duplicate and unmatched rows are dropped, and
    counted in the log's ``removed``.

    Args:
        requests: Column event, with any of user, ad and campaign that the impressions lack.
        impressions: Columns time and event, or time, user and campaign.
        views: The column ``event``. If omitted, every impression counts as viewed.
        clicks: The column ``event``, or else ``user``, ``campaign`` (or ``ad``) and ``time``, in
            which case a click is attributed to the latest impression of that user and campaign at
            or before ``time``. Optionally ``value``.
        ads: Columns ad and campaign. Other columns of impressions, requests and ads are features.
        history, features, columns, unknown_users, threads, progress: As in `as_impression_log`.

    >>> rows = {"event": [1, 2, 2], "user": [7, 7, 7], "campaign": [3, 3, 3], "time": [5, 8, 8]}
    >>> join_events(impressions=rows, clicks={"event": [2, 9]}).removed
                           rule  rows
    0      duplicate_impression     1
    1  click_without_impression     1
    """
    return cast(ImpressionLog, call_core("join_events", **locals()))


@omit_defaults
def simulate_display_log(
    users: int = 20_000, *, seed: int = 1, threads: int | None = None
) -> SimulatedDisplayLog:
    """Simulate eight campaigns from January to March 2024, with ad fatigue.

    Args:
        users: User count. Each user has about 33 impressions.
        seed: Random seed.
        threads: Thread count. Defaults to the available cores. Does not affect results.

    >>> simulate_display_log(100).impressions.columns.tolist()
    ['user', 'campaign', 'time', 'viewed', 'clicked', 'ad_format', 'true_ctr']
    """
    return cast(SimulatedDisplayLog, call_core("simulate_display_log", **locals()))

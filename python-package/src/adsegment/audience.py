"""Audience construction and cleaning."""

from collections.abc import Iterable
from typing import Any, Literal, cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, TokenMatrix, call_core, omit_defaults


class Audience(CoreObject, kind="audience"):
    """Users with their token counts and ad clicks, from `as_audience`.

    Attributes:
        n_users, n_ads, n_tokens: Distinct user, ad and token counts.
        removed: Dropped counts: rule, users, ads, rows (of the events) and behaviour_rows.
    """

    n_users: int
    n_ads: int
    n_tokens: int
    removed: pd.DataFrame


def as_audience(
    events: Frame,
    behaviour: Frame | TokenMatrix | None = None,
    split: Any = None,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    attributes: Frame | None = None,
    token_columns: str | Iterable[str] | None = None,
) -> Audience:
    """Build an audience from a click log and, optionally, users' behaviour and attributes.

    Events before ``split`` are each user's history: features for scores, and the tokens "ad=ID",
    "clicked=ID" and "COLUMN=VALUE" for segments. Lift is measured on the remaining events.

    Args:
        events: Columns user, ad, clicks, and optionally impressions, time, cost (of the row's
            impressions) and stratum (a position or placement, within which lift is measured).
            Without ``behaviour`` and ``attributes``, time is required.
        behaviour: Queries, page views or purchases: columns user, token or text, and optionally
            count, time and query. Only behaviour before ``split`` is used.
        split: Defaults to the first event's time if most behaviour precedes it, and otherwise to
            the median event time. If ``behaviour`` has no times, there is no split unless
            ``split`` or ``token_columns`` is given.
        attributes: One row for each user: the column user, and any columns that describe the
            user. Text and categorical columns hold categories, and others hold numbers.
        token_columns: Columns of ``events`` whose values in a user's history become tokens.
        columns: Maps column roles to input names, such as ``{"user": "uid"}``. A key such as
            ``"events.user"`` applies to one table only.
        unknown_users: User ids whose rows are dropped and counted. Defaults to 0, -1 and the nil
            UUID. Rows with a missing id are always dropped and counted.
        threads: Thread count. Defaults to the available cores. Does not affect results.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> as_audience(log.events, log.behaviour).n_users
    4000
    """
    return cast(Audience, call_core("as_audience", **locals()))


@omit_defaults
def clean_audience(
    audience: Audience,
    rules: Literal["safe", "kdd2012", "kdd2012_code"] = "safe",
    *,
    robot_clicks: int | None = None,
    robot_ctr: float | None = None,
    min_queries: int | None = None,
    min_clickers: int | None = None,
    threads: int | None = None,
    outlier_p_value: float | None = None,
) -> Audience:
    """Drop click robots, outlying clickers and, optionally, low-activity users and rare ads.

    The result's ``removed`` has the counts for each rule.

    Args:
        audience: An audience from `as_audience`.
        rules: "safe" drops robots and outlying clickers. "kdd2012" and "kdd2012_code" reproduce a
            published study's paper and its code. Both keep low-activity users only if they clicked,
            which biases lift upward.
        robot_clicks, robot_ctr: A user whose click count exceeds ``robot_clicks`` (30) and whose
            CTR exceeds ``robot_ctr`` (0.9) is a robot.
        min_queries: Minimum distinct query count for users with no clicks (4 in the study).
        min_clickers: Minimum number of users who clicked an ad (3 in the study).
        outlier_p_value: A user is an outlying clicker if a smaller share of the clickers with the
            same impressions would click as often (0.001 under "safe"). 0 disables the rule.
        threads: Thread count. Defaults to the available cores. Does not affect results.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> clean_audience(as_audience(log.events, log.behaviour)).removed.rule[0]
    'robot'
    """
    return cast(Audience, call_core("clean_audience", **locals()))

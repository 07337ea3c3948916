"""Simulated search logs with ground truth."""

from importlib.resources import files
from typing import NamedTuple, cast

import pandas as pd

from adsegment._call import CoreObject, call_core, omit_defaults


class SearchLog(CoreObject, kind="search_log"):
    """A simulated log, from `simulate_search_log`.

    Attributes:
        events: user, ad, impressions, clicks.
        behaviour: user, token, count.
        truth, ads, tokens: The main interest of each user, ad and token. Common tokens have 0.
    """

    events: pd.DataFrame
    behaviour: pd.DataFrame
    truth: pd.DataFrame
    ads: pd.DataFrame
    tokens: pd.DataFrame


@omit_defaults
def simulate_search_log(
    users: int,
    interests: int = 12,
    ads: int | None = None,
    signal: float = 4,
    *,
    seed: int = 1,
    threads: int | None = None,
) -> SearchLog:
    """Simulate users whose query tokens and click rates depend on their latent interests.

    Args:
        users, interests, ads: User, interest and ad counts. ``ads`` defaults to three per interest.
        signal: An ad that matches a user's main interest has ``1 + signal`` times the CTR of other
            ads. With 0, the true lift of any segmentation is zero.
        seed, threads: As in `fit_lda`.

    >>> len(simulate_search_log(100).truth)
    100
    """
    return cast(SearchLog, call_core("simulate_search_log", **locals()))


class ExampleSearchLog(NamedTuple):
    """events: user, ad, impressions, clicks. behaviour: user, text. truth: user, interest."""

    events: pd.DataFrame
    behaviour: pd.DataFrame
    truth: pd.DataFrame


def example_search_log() -> ExampleSearchLog:
    """Load a simulated log with readable words: 4,000 users with 8 interests, and 24 ads.

    >>> list(example_search_log().behaviour)
    ['user', 'text']
    """
    directory = files("adsegment") / "example-data"
    return ExampleSearchLog(
        *(pd.read_csv(directory / f"search-{table}.csv") for table in ExampleSearchLog._fields)
    )

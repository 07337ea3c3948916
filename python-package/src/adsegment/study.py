"""Cross-validated evaluation of segments on held-out users."""

import os
from collections.abc import Iterable
from typing import Literal, cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, call_core, omit_defaults
from adsegment.audience import Audience
from adsegment.lda import Device, Method, StopWords, Weighting


class Study(CoreObject, kind="study"):
    """Cross-validated segment metrics, from `cross_validate` or `evaluate_segments`.

    Attributes:
        gains: The primary result. Held-out lift from targeting each ad's top segments up to each
            reach: k, reach, reach_observed, lift, lower, upper, recall. With a cost column, also
            cpm_change and cpc_change, the relative changes in cost per impression and per click.
            With a split, also first_half_lift and second_half_lift, the lift in each half of the
            period. Each has a 95% interval, as in cpc_lower and cpc_upper.
        summary: Metrics of each ad's best segment, for every estimate and selection rule: k,
            estimate, select_by, constraint, metric, value, lower, upper, n_ads, n_undefined.
        fits: k, fold, perplexity, token_entropy, segments_used, stability.
        best_k: The smallest k within one standard error of the best lift at 20% reach.
        removed: Counts of dropped input, by rule.
    """

    gains: pd.DataFrame
    summary: pd.DataFrame
    fits: pd.DataFrame
    best_k: int
    removed: pd.DataFrame


@omit_defaults
def cross_validate(
    audience: Audience,
    k: int | Iterable[int] | None = None,
    folds: int = 5,
    *,
    method: Method = "gibbs",
    iterations: int | None = None,
    weighting: Weighting | None = None,
    alpha: float | None = None,
    eta: float | None = None,
    max_users: int | None = None,
    batch_size: int | None = None,
    inner_steps: int | None = None,
    kappa: float | None = None,
    tau0: float | None = None,
    match_topics: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    stop_words: StopWords | None = None,
    min_users: int | None = None,
    device: Device = "cpu",
) -> Study:
    """Estimate the click lift of LDA segments on held-out users.

    Args:
        audience: An audience from `as_audience`.
        k: One or more segment counts to compare. Defaults to 10, 40 and 160.
        folds: Number of cross-validation folds of users.
        match_topics: Whether to align segments across folds before pooling in-sample metrics. Does
            not affect held-out metrics.
        checkpoint: Directory that stores the result for each completed k. A later call with the
            same data and settings computes only the missing values of k.
        method and the other arguments: As in `fit_lda`.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> cross_validate(adsegment.as_audience(log.events, log.behaviour), k=[2, 10]).best_k
    10
    """
    return cast(Study, call_core("cross_validate", **locals()))


@omit_defaults
def evaluate_segments(
    events: Frame,
    segments: Frame,
    folds: int = 5,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
) -> Study:
    """Estimate the held-out click lift of externally defined segments.

    Args:
        events: Columns user, ad, clicks, and optionally impressions, cost and stratum.
        segments: A table of ``user`` and ``segment``, derived independently of the clicks in
            ``events``. k is the number of distinct labels. Unlabelled users form one additional
            segment.
        folds, seed, threads, progress: As in `cross_validate`.
        columns, unknown_users: As in `as_audience`.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> evaluate_segments(log.events, log.truth, columns={"segment": "interest"}).best_k
    8
    """
    return cast(Study, call_core("evaluate_segments", **locals()))


@omit_defaults
def study_ads(
    study: Study,
    k: int | None = None,
    select_by: Literal["precision", "recall", "f"] = "precision",
    constraint: Literal["none", "users", "recall", "recall_sd"] = "recall",
    estimate: Literal["held_out", "in_sample"] = "held_out",
    reach: float = 0.2,
    fold: int | None = None,
    *,
    threads: int | None = None,
) -> pd.DataFrame:
    """Return each ad's best segment, its metrics and its held-out gain.

    Args:
        study: A study from `cross_validate` or `evaluate_segments`.
        k: Segment count. Defaults to the study's ``best_k``.
        select_by, constraint: The metric that the best segment maximises, and the constraint that
            it must satisfy.
        estimate: "held_out" evaluates each fold's selection on that fold. "in_sample" selects and
            evaluates on the same clicks, and adds the ``shuffled_`` columns: the metrics of random
            labels.
        reach: The reach at which ``gain`` is computed. Must be a reach in the study's ``gains``.
        fold: Restricts the result to one fold's selected segments and their metrics on its users.
        threads: Thread count. Defaults to the available cores. Does not affect results.

    Returns:
        A table of ``ad``, ``impressions``, ``clicks``, ``ctr``; ``segment``, with its ``lift``,
        ``precision``, ``recall`` and ``f``; ``gain``, the held-out lift from targeting the ad's top
        segments up to ``reach``, and ``gained_clicks``.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> len(study_ads(cross_validate(adsegment.as_audience(log.events, log.behaviour), k=8)))
    24
    """
    return call_core("study_ads", **locals())


def study_users(study: Study, k: int | None = None) -> pd.DataFrame:
    """Return each user's fold and held-out segment assignment.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> list(study_users(cross_validate(adsegment.as_audience(log.events, log.behaviour), k=8)))
    ['user', 'fold', 'segment']
    """
    return call_core("study_users", **locals())

"""Targeting plans: segment selection and user scoring for each ad."""

from collections.abc import Iterable
from typing import Any, Literal, cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, call_core, omit_defaults
from adsegment.audience import Audience
from adsegment.lda import Device, Method, StopWords, Users, Weighting


class TargetingPlan(CoreObject, kind="targeting_plan"):
    """Each ad's target segments and scoring model, from `plan_targeting`.

    A plan is also accepted as an LDA model: `assign_segments` assigns users to its segments.

    Attributes:
        segments: Each ad's selected segments, in rank order: ad, segment, rank; ctr, a shrinkage
            estimate, with its 95% interval in lower and upper; reach, the cumulative share of the
            ad's impressions; share, the entire segment's share; fraction, the proportion of the
            segment to target; the logged impressions and clicks; and words, the segment's
            distinctive tokens. Under the objective "cpc", also cpc_change: the predicted cost per
            click over the ad's, minus 1.
        tiered_segments: The same for the four tiers of each segment, with tier, and with lift (the
            predicted CTR over the ad's, minus 1) or cpc_change in place of ctr.
        gains: Held-out results, with the columns of ``Study.gains``, for the methods "segments",
            "tiered_segments" and "scores" from the best down, and then for the baselines
            "activity" and, if there is history, "past_ctr".
        ads: ad, impressions, clicks, ctr; cost and cpc, if known; min_score, the score threshold
            that attains ``reach``; and tie_fraction, the proportion to target of the users whose
            score is within 2% of min_score.
        k, reach, objective: The settings of `plan_targeting`.
        best_method: The first method of ``gains``.
    """

    segments: pd.DataFrame
    tiered_segments: pd.DataFrame
    gains: pd.DataFrame
    ads: pd.DataFrame
    k: int
    reach: float
    objective: str
    best_method: str


@omit_defaults
def plan_targeting(
    audience: Audience,
    k: int,
    reach: float = 0.2,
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
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    objective: Literal["ctr", "cpc"] | None = None,
    stop_words: StopWords | None = None,
    min_users: int | None = None,
    device: Device = "cpu",
) -> TargetingPlan:
    """Select each ad's audience by segment, tier and score, and evaluate each on held-out users.

    Args:
        audience: An audience from `as_audience`.
        k: The number of segments, such as a study's best_k.
        reach: The share of each ad's impressions to target.
        folds: Fold count for ``gains``, as in `cross_validate`. The final plan is fitted on all
            users.
        objective: "ctr" maximises clicks per impression, and "cpc" minimises the cost per click.
            Defaults to "cpc" if unclicked events have a cost, and otherwise to "ctr".
        method and the other arguments: As in `fit_lda`.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> plan = plan_targeting(adsegment.as_audience(log.events, log.behaviour), k=8)
    >>> sorted(plan.gains.query("reach == 0.2 and lower > 0.2").method)
    ['scores', 'segments', 'tiered_segments']
    """
    return cast(TargetingPlan, call_core("plan_targeting", **locals()))


def score_users(
    plan: TargetingPlan,
    behaviour: Users | None = None,
    ads: int | str | Iterable[int | str] | None = None,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    events: Frame | None = None,
    attributes: Frame | None = None,
    split: Any = None,
) -> pd.DataFrame:
    """Score users for a plan's ads, from their behaviour, history and attributes.

    Every user in any of the tables is scored, independently of the others.

    Args:
        plan: A plan from `plan_targeting`.
        behaviour: An audience, a behaviour table, or a sparse matrix of users by tokens. Scores
            depend on activity, so ``behaviour`` should span the same duration as the plan's
            training data.
        ads: The ads to score. Defaults to all ads in ``plan``.
        events: The users' history, for a plan that was fitted with one. It needs the columns that
            the plan's events had, and should span the same duration as the plan's history.
        attributes: The users' attributes. To score users without any data, give only their ids,
            as in ``{"user": [1, 2]}``.
        split: The time from which recency is measured. Rows from then on are dropped. Defaults to
            the time just after the last of ``events``, or to the plan's split if that is later.
        columns, unknown_users, threads, progress: As in `fit_lda`.

    Returns:
        A table of ``user``, ``ad`` and ``score``: the expected clicks for one impression of the ad
        or, if the plan's objective is "cpc", for one unit of cost. Higher is better.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> plan = plan_targeting(adsegment.as_audience(log.events, log.behaviour), k=8)
    >>> score_users(plan, {"user": [1], "text": ["tent boots"]}).shape
    (24, 3)
    """
    return call_core("score_users", **locals())

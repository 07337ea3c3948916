"""Fitting, applying and comparing frequency cap policies."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, call_core, omit_defaults
from adsegment._cap_call import (
    Count,
    Duration,
    OtherCaps,
    Price,
    Weekday,
    Window,
    call_cap_function,
)
from adsegment.impressions import ImpressionLog


class CapPolicy(CoreObject, kind="cap_policy"):
    """A cap for every user and campaign, from `fit_caps`. It prints one cap per campaign.

    Attributes:
        method: The fitting method.
        campaigns: One row per campaign, in descending order of spend. ``cap``, ``count``, ``per``,
            ``window`` and ``rule`` give its single cap. ``spend``, ``clicks``, ``impressions``,
            ``users_reached``, ``frequency`` and ``cpc`` have the suffixes ``_before`` (as logged)
            and ``_after`` (under the cap). ``spend_saved``, ``clicks_lost`` and ``gain`` are the
            changes. ``rules_gain`` is what ``rules`` earn over the single cap on held-out users,
            and ``use_rules`` whether that is measurable. Changes and ratios have 95% intervals,
            with the suffixes ``_lower`` and ``_upper``. ``max_supported_cap`` is the campaign's
            logged cap, or else its highest count.
        rules: For each feature combination in the training data: cap, pairs, and rule (a
            description).
        default_cap: The cap used when no feature value occurred in the training data.
        validation: The learners' cross-validated scores: stage, learner, metric and value.
    """

    method: str
    campaigns: pd.DataFrame
    rules: pd.DataFrame
    default_cap: float
    validation: pd.DataFrame
    _fitted: dict[str, tuple[str, Any]] | None = None

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        if "campaigns" not in attributes:
            # A pickle from version 0.1.0 has no campaign table.
            self.campaigns = pd.DataFrame(
                columns=["campaign", "cap", "count", "per", "window", "rule"]
            )


@omit_defaults
def fit_caps(
    log: ImpressionLog,
    features: str | Sequence[str] | None = None,
    cpm: Price | None = None,
    click_value: Price | None = None,
    method: Literal[
        "none", "mean", "static", "regression", "two_stage", "profit", "campaign"
    ] = "profit",
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    classifier: Any = None,
    regressor: Any = None,
    regressor_features: int | str | Sequence[str] | None = None,
    split: Any = None,
    per: Duration | None = None,
    tz: str = "UTC",
    count: Count = "views",
    reset_on_click: bool = False,
    min_cap: int = 1,
    folds: int = 10,
    max_examples: int = 20_000,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    window: Window = "calendar",
    week_start: Weekday = "monday",
    min_gap: Duration | None = None,
    other_caps: OtherCaps | None = None,
    campaign_start: Any = None,
) -> CapPolicy:
    """Fit a frequency cap policy.

    Args:
        log: A log from `as_impression_log` or `join_events`.
        features: A subset of ``log.features``. Defaults to campaign and clicked_before.
        cpm, click_value: As in `replay_cap`. Required by "static", "campaign" and "profit".
        method: "profit" maximises the expected profit of each feature combination, and "campaign"
            that of each campaign. "static" is the single most profitable cap. These three never
            exceed the highest count in the log. "mean" is the mean view count up to a click, and
            "none" no cap. "regression" predicts that view count. "two_stage" assigns 1 where a
            classifier predicts no click, and otherwise the regression's cap.
        segments: A table of ``user`` and ``segment``, such as the result of `assign_segments`.
            ``segment`` and ``campaign`` are added to ``features``, unless ``features`` already
            includes ``segment``. "profit" estimates each segment's effect for each campaign, and
            with ``min_cap = 0`` can exclude segments.
        columns: Maps column roles to the names in ``segments``.
        classifier: "naive_bayes" (the default), "random_forest", "bagging", "nearest_neighbour",
            "svm", or an object with ``fit(x, y)`` and ``predict(x)``, which is copied before use.
        regressor: "model_tree" (the default), "linear", "boosted_stumps", "bagged_trees",
            "nearest_neighbour", "neural_network", "svm", or such an object. Named learners need
            ``pip install "adsegment[learners]"``.
        regressor_features: The regressor's feature names, or the number of ``features`` to select
            by `rank_features`.
        split: Only impressions before this time are used.
        per, tz, count, reset_on_click, window, week_start, min_gap, other_caps: As in `replay_cap`.
            Stored in the policy.
        campaign_start: As in `replay_cap`.
        min_cap: Minimum cap. 0 allows the policy to exclude unprofitable users.
        folds: Fold count for cross-validating the learners. 0 disables cross-validation.
        max_examples: Maximum size of a learner's training sample.
        seed: Random seed for sampling, folds and learners.
        threads: Thread count. Defaults to the available cores. Does not affect results.
        progress: Whether to show a progress bar. Defaults to true in interactive sessions.

    >>> import adsegment
    >>> simulated = adsegment.simulate_display_log()
    >>> log = adsegment.as_impression_log(simulated.impressions, simulated.history)
    >>> fit_caps(log, ["clicked_before"], cpm=1, click_value=0.4).rules.rule[0]
    'not clicked before: 1 in all'
    """
    arguments = dict(locals())
    fitted: dict[str, tuple[str, Any]] = {}
    policy = cast(CapPolicy, call_cap_function("fit_caps", arguments, fitted))
    policy._fitted = fitted
    return policy


def predict_caps(
    policy: CapPolicy,
    log: ImpressionLog,
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Predict the cap of each user and campaign in a log.

    Returns user, campaign and cap (infinity for no cap). If ``policy`` was fitted with
    ``segments``, pass ``segments`` for the users of ``log``.

    >>> import adsegment
    >>> log = adsegment.as_impression_log(adsegment.simulate_display_log(2000).impressions)
    >>> predict_caps(fit_caps(log, cpm=1, click_value=0.4), log).columns.tolist()
    ['user', 'campaign', 'cap']
    """
    return call_cap_function("predict_caps", locals(), getattr(policy, "_fitted", None))


@omit_defaults
def compare_caps(
    log: ImpressionLog,
    split: Any = None,
    features: str | Sequence[str] | None = None,
    cpm: Price | None = None,
    click_value: Price | None = None,
    methods: Sequence[str | Mapping[str, Any]] | Mapping[str, Any] | None = None,
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    per: Duration | None = None,
    tz: str = "UTC",
    count: Count = "views",
    reset_on_click: bool = False,
    min_cap: int = 1,
    folds: int = 10,
    max_examples: int = 20_000,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    window: Window = "calendar",
    week_start: Weekday = "monday",
    min_gap: Duration | None = None,
    other_caps: OtherCaps | None = None,
    campaign_start: Any = None,
) -> pd.DataFrame:
    """Fit each method on the impressions before ``split``, and replay its caps on the rest.

    Args:
        split: Start time of the replay. Defaults to the last third of the log's time range.
        methods: Defaults to "none", "mean", "static", "campaign" and "profit". Also accepts
            labelled specifications, such as
            ``{"forest": {"method": "two_stage", "classifier": "random_forest"}}``, with any of
            method, features, classifier, regressor and regressor_features. A specification's
            features are used unchanged: "segment" is not added.
        log, features, cpm, click_value, segments, columns, per, tz, count, reset_on_click, window,
            week_start, min_gap, other_caps, campaign_start, min_cap, folds, max_examples, seed,
            threads, progress: As in `fit_caps`.

    Returns:
        method; impressions to score as in `replay_cap`; gain, the change from the logged profit,
        with its paired 95% interval in lower and upper; and users_reached, frequency and note.
        Learners add their cross-validated relative_rmse, accuracy, sensitivity and specificity.

    >>> import adsegment
    >>> simulated = adsegment.simulate_display_log()
    >>> log = adsegment.as_impression_log(simulated.impressions, simulated.history)
    >>> comparison = compare_caps(log, "2024-03-01", cpm=1, click_value=0.4)
    >>> comparison.method[comparison.profit.idxmax()]
    'profit'
    """
    return call_cap_function("compare_caps", locals())


@omit_defaults
def cap_examples(
    log: ImpressionLog,
    *,
    segments: Frame | None = None,
    columns: Columns | None = None,
    split: Any = None,
    per: Duration | None = None,
    tz: str = "UTC",
    count: Count = "views",
    threads: int | None = None,
    window: Window = "calendar",
    week_start: Weekday = "monday",
) -> pd.DataFrame:
    """Build the learners' training examples: one per click and per user-campaign pair with none.

    The columns are user, the log's features, clicked and views. For a click, views counts from the
    pair's first impression, period start or previous click. The arguments are as in `fit_caps`.

    >>> import adsegment
    >>> rows = {"user": [7] * 3, "campaign": [1] * 3, "time": [1, 2, 3], "clicked": [0, 1, 1]}
    >>> cap_examples(adsegment.as_impression_log(rows)).views.tolist()
    [2, 1]
    """
    return call_cap_function("cap_examples", locals())


@omit_defaults
def rank_features(
    examples: Frame,
    features: Sequence[str] | None = None,
    target: Literal["clicked", "views"] = "clicked",
    *,
    neighbours: int | None = None,
    max_examples: int = 5_000,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Rank features by Relief score. Returns feature and relief, in descending order.

    Args:
        examples: The result of `cap_examples`, or any table with the column ``clicked``.
        features: Columns to rank. Defaults to all except ``user`` and the outcomes.
        target: "clicked" uses ReliefF. "views" uses RReliefF, on the rows with a click.
        neighbours: Nearest-neighbour count per example. Defaults to a tenth of the minority class
            size and at least 10, or to all examples if most have 10 exact duplicates.
        max_examples: Maximum example count. A larger table is downsampled, with balanced classes
            where possible.
        seed, threads, progress: As in `fit_caps`.

    >>> import adsegment
    >>> simulated = adsegment.simulate_display_log()
    >>> log = adsegment.as_impression_log(simulated.impressions, simulated.history)
    >>> rank_features(cap_examples(log), ["ad_format", "clicked_before"]).feature[0]
    'clicked_before'
    """
    return call_core("rank_features", **locals())

"""Cost, strata and halves of the period in gains tables, and the advice that follows from them."""

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, as_audience, plan_targeting


def get_row(result, method=None):
    gains = result.gains[result.gains.reach == 0.2]
    return (gains if method is None else gains[gains.method == method]).iloc[0]


def compute_lift(rows, column, keys):
    """Return the lift of `column` among the rows with `weight`, as docs/studies.md defines it."""
    selected = incremental = 0
    for _, group in rows.groupby(["fold", *keys]):
        users = group.groupby("user").agg(n=("ad", "size"), y=(column, "sum"), w=("weight", "max"))
        if len(users) < 2:
            continue
        shares = users.n / users.n.sum()
        selected += users.w @ users.y
        incremental += users.w @ (users.y - shares * users.y.sum()) / (1 - shares @ shares)
    return incremental / (selected - incremental)


@pytest.mark.parametrize("keys", [["ad"], ["ad", "stratum"]])
def test_changes_match_plain_loop(keys):
    # Segment 1 is best in every fold and has half of the impressions, so a reach of 20% selects
    # a constant fraction of it, which cancels in each ratio up to the folds' small differences.
    rng = np.random.default_rng(2)
    events = pd.DataFrame(
        {"user": np.repeat(np.arange(1, 2001), 12), "ad": np.tile([1, 2], 12_000)}
    )
    is_better = events.user % 2 == 1
    events["stratum"] = rng.random(len(events)) < np.where(is_better, 0.7, 0.4)
    events["clicks"] = rng.binomial(1, np.where(is_better, 0.2, 0.1) * (1 + events.stratum))
    events["cost"] = rng.gamma(2, np.where(is_better, 3, 1) * (1 + events.stratum))
    segments = pd.DataFrame({"user": events.user, "segment": np.where(is_better, 1, 2)})
    study = adsegment.evaluate_segments(events[["user", "clicks", "cost", *keys]], segments)
    rows = events.merge(adsegment.study_users(study)).eval("weight = 1.0 * (segment == 1)")
    lift, cpm_change = (compute_lift(rows, column, keys) for column in ("clicks", "cost"))
    row = get_row(study)
    assert row.lift == pytest.approx(lift, abs=1e-3)
    assert row.cpm_change == pytest.approx(cpm_change, abs=1e-3)
    assert row.cpc_change == pytest.approx((1 + cpm_change) / (1 + lift) - 1, abs=1e-3)
    assert 0 < row.cpc_lower < row.cpc_change < row.cpc_upper
    assert "These clicks cost more" in str(study)
    ad_lifts = [compute_lift(group, "clicks", keys) for _, group in rows.groupby("ad")]
    assert adsegment.study_ads(study).gain.tolist() == pytest.approx(ad_lifts, abs=1e-3)


def test_default_objective_lowers_cost_per_click(timed_log, history_plan):
    audience = as_audience(timed_log, split=10, token_columns="site")
    plan = plan_targeting(audience, 3, folds=3, iterations=20)
    assert (plan.objective, plan.best_method) == ("cpc", "scores")
    assert get_row(plan, "scores").cpc_upper < -0.3
    assert get_row(history_plan, "scores").cpc_lower > 0
    assert "also raises the cost per click" in str(history_plan).splitlines()[1]

    # A score is the expected clicks for one unit of cost.
    scores = adsegment.score_users(plan, audience).merge(plan.ads[["ad", "min_score"]])
    selected = timed_log[timed_log.time >= 10].merge(scores.query("score >= min_score"))
    assert selected.score @ selected.cost == pytest.approx(selected.true_ctr.sum(), rel=0.15)


def test_objective_cpc_requires_cost(timed_log):
    for events, message in (
        (timed_log.drop(columns="cost"), 'has no column "cost"'),
        (timed_log.assign(cost=0.0), 'every value of the column "cost" is 0'),
    ):
        with pytest.raises(InputError, match=message):
            plan_targeting(as_audience(events), 3, objective="cpc")


def test_cost_unit_does_not_change_gains(timed_log):
    plans = [
        plan_targeting(
            as_audience(timed_log.eval(f"cost = cost * {unit}")), 2, folds=2, iterations=5
        )
        for unit in (1, 2**20)
    ]
    pd.testing.assert_frame_equal(plans[0].gains, plans[1].gains, atol=1e-4)


def test_halves_show_lift_that_ends(log):
    rng = np.random.default_rng(3)
    events = log.truth.merge(pd.DataFrame({"ad": np.tile(np.arange(1, 7), 4)}), how="cross")
    events["time"] = rng.uniform(0, 10, len(events))
    is_match = (events.interest.rank(method="dense") == events.ad) & (events.time < 5)
    events["clicks"] = rng.binomial(1, np.where(is_match, 0.3, 0.05))
    audience = as_audience(events, log.behaviour.assign(time=-1.0))
    study = adsegment.cross_validate(audience, 6, 2, iterations=30)
    row = get_row(study)
    assert row.first_half_lower > 0.8
    assert row.second_half_lower < 0 < row.second_half_upper
    assert "Lift falls as the users' data ages" in str(study)


def test_segment_zero_is_not_recommended_as_segmentation(log):
    rng = np.random.default_rng(4)
    events = pd.DataFrame({"user": np.repeat(np.arange(1, 1901), 4), "impressions": 5})
    events["ad"] = np.tile(np.arange(4), 1900)
    has_behaviour = events.user.isin(log.behaviour.user)
    events["clicks"] = rng.binomial(5, np.where(has_behaviour, 0.02, 0.1))
    plan = plan_targeting(as_audience(events, log.behaviour), 4, folds=2, iterations=10)
    assert plan.best_method == "scores"
    assert "comes mostly from segment 0" in str(plan)


def test_baseline_that_matches_best_method_is_named():
    rng = np.random.default_rng(5)
    token_counts = rng.integers(1, 30, 2000)
    users = np.arange(1, 2001)
    behaviour = {
        "user": np.repeat(users, token_counts),
        "token": rng.integers(1, 400, token_counts.sum()),
    }
    clicks = rng.binomial(10, 0.005 * token_counts)
    events = {"user": users, "ad": users % 3, "impressions": np.full(2000, 10), "clicks": clicks}
    plan = plan_targeting(as_audience(events, behaviour), 3, folds=3, iterations=10)
    assert "Do not move budget" not in str(plan)
    assert 'The baseline "activity" does' in str(plan)
    assert get_row(plan, "tiered_segments").lift > get_row(plan, "segments").upper


def fit_small_plan(events, **options):
    return plan_targeting(as_audience(events), 2, folds=2, iterations=5, **options)


def test_log_billed_per_click_defaults_to_ctr(timed_log):
    events = timed_log.assign(cost=0.5 * timed_log.clicks)
    plan = fit_small_plan(events)
    assert plan.objective == "ctr"
    assert "billed per click" in str(plan)
    assert "Do not move budget" not in str(plan)
    assert "raise the cost per click" not in str(plan)
    printout = str(fit_small_plan(events, objective="cpc"))
    assert "The CPC may be no better than chance" in printout
    assert "first half" not in printout


def test_zero_cost_prints_no_cpc(timed_log):
    assert "CPC" not in str(fit_small_plan(timed_log.assign(cost=0.0)))


@pytest.mark.parametrize("costs", [[0.4, None], ["$0.40", "$0.50"]])
def test_invalid_cost_error_gives_remedy(costs):
    events = {"user": [1, 1], "ad": [1, 1], "clicks": [0, 1], "time": [1, 2], "cost": costs}
    with pytest.raises(InputError, match=r"fill every row .* or rename or drop the column"):
        as_audience(events)

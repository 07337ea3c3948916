"""Targeting plans and scores against studies, reference calculations and ground truth."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, as_audience, assign_segments, plan_targeting, score_users

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"
TABLES = ("segments", "gains", "ads")


@pytest.fixture(scope="module")
def plan(audience):
    return plan_targeting(audience, 6, iterations=20)


@pytest.fixture(scope="module")
def large_log():
    return adsegment.simulate_search_log(6000, interests=6, seed=2)


def get_default_reach_gain(plan, method="scores"):
    return plan.gains[plan.gains.method == method].set_index("reach").loc[0.2]


def test_segment_gains_equal_cross_validation_gains(plan, audience):
    segment_gains = plan.gains.query("method == 'segments'").drop(columns="method")
    segment_gains = segment_gains.reset_index(drop=True)
    study = adsegment.cross_validate(audience, 6, iterations=20)
    pd.testing.assert_frame_equal(segment_gains, study.gains, check_exact=True)


def test_score_gains_match_plans_fitted_without_held_out_fold(large_log):
    audience = as_audience(large_log.events, large_log.behaviour)
    folds = adsegment.study_users(adsegment.cross_validate(audience, 2, 2, iterations=1))
    selected_clicks = excess_clicks = 0
    for _, users in folds.groupby("fold"):
        training_tables = (
            table[~table.user.isin(users.user)] for table in (large_log.events, large_log.behaviour)
        )
        fold_plan = plan_targeting(as_audience(*training_tables), 6, folds=3, iterations=20)
        rows = large_log.events.merge(users).merge(score_users(fold_plan, audience))
        rows = rows.merge(fold_plan.ads[["ad", "min_score"]])
        for _, ad in rows.groupby("ad"):
            selected_rows = ad[ad.score >= ad.min_score]
            shares = ad.groupby("user").impressions.sum() / ad.impressions.sum()
            expected = selected_rows.impressions.sum() * ad.clicks.sum() / ad.impressions.sum()
            excess_clicks += (selected_rows.clicks.sum() - expected) / (1 - (shares**2).sum())
            selected_clicks += selected_rows.clicks.sum()
    row = get_default_reach_gain(plan_targeting(audience, 6, folds=2, iterations=20))
    assert row.lift == pytest.approx(excess_clicks / (selected_clicks - excess_clicks), abs=0.02)
    assert row.recall == pytest.approx(selected_clicks / large_log.events.clicks.sum(), abs=0.01)
    assert row.reach_observed == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("run_count", [40, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_score_lift_is_zero_without_signal(run_count):
    def compute_gain(seed):
        log = adsegment.simulate_search_log(1000, interests=5, signal=0, seed=seed)
        audience = as_audience(log.events, log.behaviour)
        return get_default_reach_gain(
            plan_targeting(audience, 5, iterations=8, seed=seed, threads=1)
        )

    rows = pd.DataFrame(map(compute_gain, range(1, run_count + 1)))
    assert abs(rows.lift.mean()) < 3 * rows.lift.sem()
    assert ((rows.lower <= 0) & (rows.upper >= 0)).mean() >= 0.9
    assert rows.reach_observed.mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("reach", [0.03, 0.55, 1])
def test_plan_selects_top_segments_up_to_reach(log, audience, reach):
    plan = plan_targeting(audience, 6, reach, 2, iterations=20)
    rows = log.events.merge(assign_segments(plan, audience))
    observed_totals = rows.groupby(["ad", "segment"], as_index=False)[
        ["impressions", "clicks"]
    ].sum()
    assert len(plan.segments.merge(observed_totals)) == (plan.segments.impressions > 0).sum()
    assert plan.segments.ad.nunique() == len(log.ads)
    for _, ad in plan.segments.groupby("ad"):
        assert ad["rank"].tolist() == list(range(1, len(ad) + 1))
        assert ad.ctr.is_monotonic_decreasing
        assert (ad.fraction.iloc[:-1] == 1).all()
        np.testing.assert_allclose((ad.share * ad.fraction).cumsum(), ad.reach, atol=1e-6)
        assert ad.reach.iloc[-1] == pytest.approx(reach, abs=1e-5)


def test_top_segment_words_match_ad_interest(large_log):
    plan = plan_targeting(as_audience(large_log.events, large_log.behaviour), 8, folds=2)
    first = plan.segments.query("rank == 1").merge(large_log.ads)
    words = first.assign(token=first.words.str.split(", ")).explode("token")
    interests = large_log.tokens.astype({"token": str}).set_index("token").interest
    assert len(words) == 5 * len(large_log.ads)
    assert (words.token.map(interests) == words.interest).mean() > 0.9


def test_intervals_cover_true_ctr():
    rng = np.random.default_rng(1)
    user_count, ad_count, group_count = 4000, 300, 4
    rates = 0.05 * rng.gamma(5, 1 / 5, (ad_count, 1)) * rng.gamma(6, 1 / 6, (ad_count, group_count))
    user = np.repeat(np.arange(1, user_count + 1), 20)
    ad = rng.integers(0, ad_count, len(user))
    events = {"user": user, "ad": ad, "clicks": rng.binomial(1, rates[ad, user % group_count])}
    behaviour = {"user": user, "token": user % group_count * 20 + np.arange(len(user)) % 20}
    plan = plan_targeting(as_audience(events, behaviour), group_count, 1, 2, iterations=20)
    segment_users = assign_segments(plan, behaviour).groupby("segment").user.first()
    rows = plan.segments
    assert sorted(segment_users % group_count) == list(range(group_count))
    truth = rates[rows.ad, rows.segment.map(segment_users) % group_count]
    assert 0.92 <= ((rows.lower <= truth) & (truth <= rows.upper)).mean() <= 0.99
    empirical_ctr = rows.clicks / rows.impressions
    assert ((rows.ctr - truth) ** 2).mean() < 0.7 * ((empirical_ctr - truth) ** 2).mean()


def test_ad_without_clicks_uses_pooled_estimates(log):
    viewers = log.truth.query("interest == 3").user.head(12)
    new_ad_events = pd.DataFrame({"user": viewers, "ad": 999, "impressions": 1, "clicks": 0})
    audience = as_audience(pd.concat([log.events, new_ad_events]), log.behaviour)
    plan = plan_targeting(audience, 6, folds=2, iterations=20)
    means = score_users(plan, log.behaviour, 999).merge(log.truth).groupby("interest").score.mean()
    assert means[3] > 1.5 * means.drop(3).max()
    assert (plan.segments.query("ad == 999").lower > 0).all()


def test_scores_capture_activity_effect_that_segments_omit():
    rng = np.random.default_rng(1)
    lengths = rng.integers(1, 30, 3000)
    user = np.arange(1, 3001)
    behaviour = {"user": np.repeat(user, lengths), "token": rng.integers(0, 2000, lengths.sum())}
    events = {"user": user, "ad": user % 3, "clicks": rng.binomial(1, lengths / 60)}
    plan = plan_targeting(as_audience(events, behaviour), 4, iterations=8)
    assert get_default_reach_gain(plan).lower < 26.6 / 15 - 1 < get_default_reach_gain(plan).upper
    assert get_default_reach_gain(plan).lower > get_default_reach_gain(plan, "segments").upper


def test_scores_are_calibrated_for_new_users(large_log):
    training_events, behaviour = (
        table.query("user <= 3000") for table in (large_log.events, large_log.behaviour)
    )
    plan = plan_targeting(as_audience(training_events, behaviour), 6, folds=2, iterations=20)
    rows = large_log.events.query("user > 3000").merge(score_users(plan, large_log.behaviour))
    rows["expected"] = rows.score * rows.impressions
    terciles = rows.groupby(pd.qcut(rows.score, 3, labels=False))
    np.testing.assert_allclose(terciles.expected.sum(), terciles.clicks.sum(), rtol=0.2)


def test_score_is_independent_of_other_users_and_ads(log, plan):
    all_scores = score_users(plan, log.behaviour)
    assert len(all_scores) == log.behaviour.user.nunique() * len(log.ads)
    rows = log.behaviour.query("user == 7").rename(columns={"user": "uid"})
    single_user_scores = score_users(plan, rows, ["18", "2", "18"], columns={"user": "uid"})
    expected = all_scores.query("user == 7 and ad in (2, 18)").reset_index(drop=True)
    pd.testing.assert_frame_equal(single_user_scores, expected, check_exact=True)
    assert score_users(plan, log.behaviour, []).empty


def test_plan_is_invariant_to_threads_and_row_order(large_log):
    tables = (large_log.events, large_log.behaviour)
    single_thread_plan = plan_targeting(as_audience(*tables), 20, folds=2, iterations=4, threads=1)
    shuffled = as_audience(*(table.sample(frac=1, random_state=1) for table in tables))
    multithreaded_plan = plan_targeting(shuffled, 20, folds=2, iterations=4, threads=3)
    for name in TABLES:
        pd.testing.assert_frame_equal(
            getattr(single_thread_plan, name), getattr(multithreaded_plan, name), check_exact=True
        )


def test_plan_fits_minimal_audience():
    events = {"user": range(1, 13), "ad": list("aaaaaaaaaabc"), "clicks": [1] + [0] * 11}
    behaviour = {"user": range(1, 11), "token": list("xy") * 5}
    plan = plan_targeting(as_audience(events, behaviour), 2)
    assert plan.segments.groupby("ad").reach.last().tolist() == pytest.approx([0.2] * 3)
    assert score_users(plan, behaviour).score.between(0.001, 0.5).all()


def test_plan_round_trips_through_file_and_pickle(log, plan, tmp_path):
    adsegment.save_model(plan, tmp_path / "plan")
    for restored in adsegment.load_model(tmp_path / "plan"), pickle.loads(pickle.dumps(plan)):
        assert repr(restored) == repr(plan)
        assert all(getattr(restored, name).equals(getattr(plan, name)) for name in TABLES)
        assert score_users(restored, log.behaviour).equals(score_users(plan, log.behaviour))


def test_format_version_1_plan_loads():
    # plan-v1.adseg contains a plan with k = 8, fitted on example_search_log().
    plan = adsegment.load_model(FIXTURES / "plan-v1.adseg")
    scores = score_users(plan, {"user": [1, 2], "text": ["tent hiking boots", "pasta recipe"]})
    first, second = (scores.query("user == @user").set_index("ad").score for user in (1, 2))
    assert (first / second).idxmax().startswith("camping")
    assert "recipe" in plan.segments.set_index("ad").words[[(second / first).idxmax()]].iloc[0]


def test_invalid_plan_arguments_raise_input_error(log, audience, plan, model):
    with pytest.raises(InputError, match=r"`reach` must be a number from 0\.001 to 1, not 20"):
        plan_targeting(audience, 6, 20)
    with pytest.raises(InputError, match="no click"):
        plan_targeting(as_audience(log.events.assign(clicks=0), log.behaviour), 6)
    with pytest.raises(InputError, match='value 2: the plan has no ad "99"'):
        score_users(plan, log.behaviour, [1, 99])
    with pytest.raises(InputError, match="must be a plan from plan_targeting"):
        score_users(model, log.behaviour)


def test_advice_names_baseline_with_clear_gain():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(600), rng.poisson(12, 600))
    ctr = 0.1 * np.exp(rng.normal(0, 0.5, 600) - 0.125)[users]
    events = {"user": users + 1, "ad": rng.integers(0, 5, len(users)) + 1}
    events |= {"time": rng.uniform(0, 20, len(users)), "clicks": (rng.random(len(users)) < ctr) * 1}
    plan = adsegment.plan_targeting(adsegment.as_audience(events), 2, folds=2, iterations=2)
    advice = str(plan).splitlines()[1]
    assert advice.startswith("Do not move budget")
    assert 'The baseline "past_ctr" has a clear gain' in advice

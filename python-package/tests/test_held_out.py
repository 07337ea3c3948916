"""Held-out lift against simulated ground truth."""

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import as_audience, cross_validate, evaluate_segments

SEEDS = range(1, 201)


def get_default_reach_gain(study):
    return study.gains.query("reach == 0.2").iloc[0]


def compute_coverage(rows, truth):
    return ((rows.lower <= truth) & (truth <= rows.upper)).mean()


def evaluate_simulated_segments(seed, ad_count, users_per_ad, ctr_ratio):
    """Evaluate 5 equal-sized segments; segment 1 has `ctr_ratio` times the others' CTR."""
    rng = np.random.default_rng(seed)
    user_count = 2500
    segment = rng.integers(1, 6, user_count)
    user_ctr_multiplier = rng.gamma(4, 1 / 4, user_count)
    user = np.concatenate(
        [rng.choice(user_count, users_per_ad, replace=False) for _ in range(ad_count)]
    )
    ad = np.repeat(np.arange(ad_count), users_per_ad)
    impressions = rng.geometric(0.6, len(user))
    ctr = (
        rng.uniform(0.02, 0.06, ad_count)[ad]
        * user_ctr_multiplier[user]
        * np.where(segment[user] == 1, ctr_ratio, 1)
    )
    clicks = rng.binomial(impressions, ctr.clip(max=1))
    events = {"user": user + 1, "ad": ad, "impressions": impressions, "clicks": clicks}
    return evaluate_segments(
        events, {"user": np.arange(user_count) + 1, "segment": segment}, threads=1
    )


@pytest.mark.slow
def test_lift_is_zero_without_signal():
    def compute_gain(seed):
        log = adsegment.simulate_search_log(1000, interests=5, signal=0, seed=seed)
        return get_default_reach_gain(
            cross_validate(
                as_audience(log.events, log.behaviour), 5, iterations=8, seed=seed, threads=1
            )
        )

    rows = pd.DataFrame(map(compute_gain, SEEDS))
    assert abs(rows.lift.mean()) < 3 * rows.lift.sem()
    assert 0.90 <= compute_coverage(rows, 0) <= 0.99


@pytest.mark.parametrize("ctr_ratio", [1, 3])
@pytest.mark.parametrize(("ad_count", "users_per_ad"), [(10, 1000), (400, 25)])
@pytest.mark.slow
def test_interval_covers_true_lift(ad_count, users_per_ad, ctr_ratio):
    # A reach of 0.1 selects only segment 1, even with estimation error in the segment shares.
    rows = pd.DataFrame(
        evaluate_simulated_segments(seed, ad_count, users_per_ad, ctr_ratio)
        .gains.query("reach == 0.1")
        .iloc[0]
        for seed in SEEDS
    )
    truth = ctr_ratio / ((ctr_ratio + 4) / 5) - 1
    assert rows.lift.mean() == pytest.approx(truth, abs=0.03)
    assert 0.90 <= compute_coverage(rows, truth) <= 0.99


@pytest.mark.parametrize("ad_count", [24, 2000])
def test_observed_reach_matches_requested_reach_with_exposure_affinity(ad_count):
    log = adsegment.simulate_search_log(8000, interests=8, ads=ad_count)
    gains = evaluate_segments(log.events, log.truth, columns={"segment": "interest"}).gains
    np.testing.assert_allclose(gains.reach_observed, gains.reach, atol=0.02)


def test_full_reach_has_zero_lift(audience):
    gains = cross_validate(audience, [3, 8], iterations=20).gains
    full_reach_gains = gains.query("reach == 1")[
        ["reach_observed", "lift", "lower", "upper", "recall"]
    ]
    assert full_reach_gains.to_numpy().tolist() == [[1, 0, 0, 0, 1]] * 2


def test_repr_reports_interval_that_includes_zero():
    for ctr_ratio, includes_zero in ((1, True), (3, False)):
        lines = repr(evaluate_simulated_segments(1, 10, 1000, ctr_ratio)).splitlines()
        assert lines[0].startswith("Held-out lift at 20% reach")
        assert ("includes zero" in lines[1]) == includes_zero


def test_timestamps_prevent_leakage_from_post_click_tokens():
    log = adsegment.simulate_search_log(6000, interests=2, signal=0)
    events = log.events.assign(time=np.random.default_rng(1).uniform(0, 10, len(log.events)))
    clicks = events.query("clicks > 0")
    leaked_behaviour = pd.concat(
        pd.DataFrame(
            {"user": clicks.user, "token": 1000 + 50 * clicks.ad + i, "time": clicks.time + 0.01}
        )
        for i in range(12)
    )
    behaviour = pd.concat([log.behaviour[["user", "token"]].assign(time=-1), leaked_behaviour])
    timestamped_study = cross_validate(as_audience(events, behaviour), 10, iterations=20)
    untimestamped_study = cross_validate(as_audience(log.events, behaviour), 10, iterations=20)
    assert (
        get_default_reach_gain(timestamped_study).lower
        < 0
        < get_default_reach_gain(timestamped_study).upper
    )
    assert get_default_reach_gain(untimestamped_study).lower > 0.5
    assert "same period" in repr(untimestamped_study)
    assert "same period" not in repr(timestamped_study)


def test_segment_selection_ignores_held_out_fold_clicks(log, audience):
    before = cross_validate(audience, 6, iterations=20)
    users = adsegment.study_users(before)
    events = log.events.copy()
    changed = events.user.isin(users.query("fold == 2 and segment == 1").user)
    events.loc[changed, "clicks"] = events.impressions[changed]
    after = cross_validate(as_audience(events, log.behaviour), 6, iterations=20)

    def get_selected_segments(study, fold):
        return adsegment.study_ads(study, fold=fold).segment

    pd.testing.assert_frame_equal(adsegment.study_users(after), users)
    assert get_selected_segments(after, 2).equals(get_selected_segments(before, 2))
    assert not get_selected_segments(after, 3).equals(get_selected_segments(before, 3))


def test_study_is_invariant_to_threads_and_row_order():
    log = adsegment.simulate_search_log(25_000, interests=20)
    first, *others = (
        cross_validate(
            as_audience(
                *(t.sample(frac=1, random_state=n) for t in (log.events, log.behaviour)), threads=n
            ),
            20,
            2,
            iterations=4,
            threads=n,
        )
        for n in (1, 2, 4)
    )
    for other in others:
        for table in ("gains", "summary", "fits"):
            pd.testing.assert_frame_equal(
                getattr(other, table), getattr(first, table), check_exact=True
            )


def test_topic_matching_affects_only_in_sample_metrics(audience):
    matched, pooled = (cross_validate(audience, 6, match_topics=match) for match in (True, False))
    pd.testing.assert_frame_equal(matched.gains, pooled.gains)
    assert matched.fits.stability.min() > 0.8
    entropy = "estimate == 'in_sample' and metric == 'click_entropy'"
    assert matched.summary.query(entropy).value.item() < pooled.summary.query(entropy).value.item()


def test_best_k_is_smallest_within_one_standard_error():
    log = adsegment.simulate_search_log(5000, interests=6)
    assert (
        cross_validate(as_audience(log.events, log.behaviour), [40, 2, 8], iterations=30).best_k
        == 8
    )


def test_msweb_lift_exceeds_threshold(read_public_data):
    assert (
        get_default_reach_gain(cross_validate(as_audience(*read_public_data("msweb")), 40)).lift
        > 1.8
    )


def test_completejourney_study_has_valid_interval_and_multiple_segments(read_public_data):
    study = cross_validate(as_audience(*read_public_data("completejourney")), 10)
    assert (
        get_default_reach_gain(study).lower
        < get_default_reach_gain(study).lift
        < get_default_reach_gain(study).upper
    )
    assert study.fits.segments_used.min() > 2

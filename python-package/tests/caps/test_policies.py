from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import (
    as_impression_log,
    cap_examples,
    compare_caps,
    fit_caps,
    frequency_curve,
    predict_caps,
    replay_cap,
)

PRICES = {"cpm": 1, "click_value": 0.4}
SPLIT = "2024-02-15"
METHODS = ["none", "mean", "static", "regression", "two_stage", "profit"]


def simulate_impressions(first_ctr, view_count=30, user_count=4_000, **columns):
    """Return impressions with CTR `first_ctr[campaign]` divided by the view number."""
    index = pd.MultiIndex.from_product(
        [range(1, user_count + 1), first_ctr, range(1, view_count + 1)],
        names=["user", "campaign", "time"],
    )
    frame = index.to_frame(index=False)
    probability = frame.campaign.map(first_ctr) / frame.time
    return frame.assign(
        clicked=np.random.default_rng(1).random(len(frame)) < probability, **columns
    )


def get_caps(policy):
    return dict(zip(policy.rules.campaign, policy.rules.cap, strict=True))


def test_profit_cap_is_last_profitable_view():
    log = as_impression_log(simulate_impressions({"weak": 0.005, "fair": 0.11, "strong": 0.9}))
    caps = get_caps(fit_caps(log, "campaign", cpm=20, click_value=1))
    assert caps == {"weak": 1, "fair": 5, "strong": 30}
    assert get_caps(fit_caps(log, "campaign", cpm=20, click_value=1, min_cap=0))["weak"] == 0
    assert get_caps(fit_caps(log, "campaign", cpm=20, click_value=1, min_cap=18))["fair"] == 18


def test_profit_method_uses_campaign_and_row_prices():
    frame = simulate_impressions({1: 0.22, 2: 0.22})
    price_table_policy = fit_caps(
        as_impression_log(frame), "campaign", {1: 40, 2: 40}, {1: 1, 2: 0.45}
    )
    priced_rows = frame.assign(
        cost=frame.campaign.map({1: 0.04, 2: 0.088}), value=frame.clicked * 1.0
    )
    assert (
        get_caps(price_table_policy)
        == get_caps(fit_caps(as_impression_log(priced_rows), "campaign"))
        == {1: 5, 2: 2}
    )


def test_daily_cap_accounts_for_reduced_fatigue():
    """A daily cap of c serves 3c views in three days; about 9 views are profitable."""
    frame = simulate_impressions({1: 0.19}, view_count=24)
    hours = (frame.time - 1) // 8 * 24 + (frame.time - 1) % 8
    log = as_impression_log(frame.assign(time=pd.to_datetime(hours, unit="h")))
    assert get_caps(fit_caps(log, "campaign", 20, 1, per="day")) == {1: 3}
    # A cap of 4 earns 2% less. With one schedule for all users, the reweighted curve cannot resolve
    # that, since exposure and calendar time are nearly collinear.
    assert fit_caps(log, [], 20, 1, "static", per="day").default_cap in (3, 4)


def test_rare_and_unseen_values_shrink_to_mean():
    frame = simulate_impressions(dict.fromkeys(range(1, 9), 0.11), user_count=600)
    rare_campaign_click = pd.DataFrame({"user": [1], "campaign": 50, "time": 1, "clicked": True})
    policy = fit_caps(as_impression_log(pd.concat([frame, rare_campaign_click])), "campaign", 20, 1)
    test_rows = as_impression_log(
        {"user": [1, 1], "campaign": [50, 60], "time": [1, 1], "clicked": [0, 0]}
    )
    rare_cap, unseen_cap = predict_caps(policy, test_rows).cap
    assert 4 <= rare_cap <= 7
    assert unseen_cap == policy.default_cap == 5


def test_numeric_feature_is_binned():
    frame = simulate_impressions({1: 0.1})
    frame["age"] = np.where(frame.user % 50 == 0, np.nan, frame.user / 100)
    frame["clicked"] &= (frame.age > 20) | (frame.user % 8 == 0)
    rules = fit_caps(as_impression_log(frame), "age", 20, 1).rules
    assert rules.rule[0].startswith("age under 5.0")
    assert rules.age.isna().tolist() == [False] * 8 + [True]
    assert rules.cap[:4].max() < rules.cap[4:8].min()


def test_baseline_methods_match_definitions(display_log):
    examples = cap_examples(display_log)
    curve = frequency_curve(display_log, **PRICES)
    expected = {
        "none": np.inf,
        "mean": round(examples.views[examples.clicked].mean()),
        "static": curve.cap[curve.profit.idxmax()],
    }
    for method, cap in expected.items():
        assert fit_caps(display_log, **PRICES, method=method).rules.cap.tolist() == [cap]


def test_profit_method_is_near_optimal_and_robust_to_noise_features(simulated_log):
    frame = simulated_log.impressions.copy()
    rng = np.random.default_rng(1)
    frame["noise"], frame["numeric_noise"] = rng.integers(0, 20, len(frame)), rng.random(len(frame))
    log = as_impression_log(frame, simulated_log.history)
    features = ["campaign", "clicked_before"]
    frame["min_serving_cap"] = (
        frame.groupby(["user", "campaign"]).viewed.cumsum() - frame.viewed + 1
    )
    frame["profit"] = frame.true_ctr * 0.4 - 0.001
    test_rows = frame[frame.time >= SPLIT].merge(
        cap_examples(log)[["user", *features]].drop_duplicates()
    )

    def compute_profit(features, method):
        policy = fit_caps(log, features, **PRICES, method=method, split=SPLIT)
        return (
            test_rows.merge(predict_caps(policy, log)).query("min_serving_cap <= cap").profit.sum()
        )

    profit_by_cap = (
        test_rows.groupby([*features, "min_serving_cap"]).profit.sum().groupby(features).cumsum()
    )
    best_profit, mean_method_profit = (
        profit_by_cap.groupby(features).max().sum(),
        compute_profit([], "mean"),
    )
    assert compute_profit(features, "profit") - mean_method_profit > 0.95 * (
        best_profit - mean_method_profit
    )
    assert compute_profit(["noise", "numeric_noise"], "profit") > 0.98 * compute_profit(
        [], "static"
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("per", [None, "day"])
def test_policy_ignores_rows_after_split(simulated_log, method, per):
    frame = simulated_log.impressions.query("user <= 4000").assign(
        size=lambda rows: rows.user % 3 * 1.0
    )
    before_split, after_split = frame[frame.time < SPLIT], frame[frame.time >= SPLIT]
    assert len(before_split.merge(after_split, on=["user", "campaign"])) > 0, (
        "no user-campaign pair has rows on both sides of SPLIT"
    )
    changed = after_split.assign(
        clicked=after_split.user % 2 == 0, viewed=True, size=0.5, ad_format="new"
    )
    unseen_users = changed.assign(user=-after_split.user - 1, campaign=after_split.campaign - 9)
    history = pd.concat([simulated_log.history, after_split[["user", "campaign", "time"]]])
    features = ["campaign", "clicked_before", "clicked_campaign_before", "ad_format", "size"]

    def fit_and_serialize(log, **split):
        policy = fit_caps(log, features, **PRICES, method=method, per=per, folds=2, **split)
        return repr(policy), {key: bytes(value) for key, value in policy._state.items()}

    expected = fit_and_serialize(as_impression_log(before_split, simulated_log.history))
    assert (
        fit_and_serialize(as_impression_log(frame, simulated_log.history), split=SPLIT) == expected
    )
    altered = as_impression_log(pd.concat([before_split, changed, unseen_users]), history)
    assert fit_and_serialize(altered, split=SPLIT) == expected


@pytest.mark.parametrize("period_options", [{}, {"per": "week", "tz": "Asia/Tokyo"}])
def test_comparison_equals_fit_before_split_and_replay_after(display_log, period_options):
    comparison = compare_caps(
        display_log, SPLIT, **PRICES, methods=METHODS, folds=0, **period_options
    )
    assert comparison.method.tolist() == METHODS
    assert comparison.loc[0, ["gain", "lower", "upper"]].tolist() == [0, 0, 0]
    for row in comparison.itertuples():
        policy = fit_caps(
            display_log, **PRICES, method=row.method, split=SPLIT, folds=0, **period_options
        )
        replayed = replay_cap(display_log, policy, **PRICES, split=SPLIT).iloc[0]
        assert (row.profit, row.lower, row.upper) == tuple(
            replayed[["profit", "gain_lower", "gain_upper"]]
        )


def test_printed_rules_match_policy(display_log):
    policy = fit_caps(display_log, **PRICES, per="week")
    cap = policy.rules.query("campaign == 8 and not clicked_before").cap.item()
    assert f"  campaign 8, not clicked before: {cap:.0f} per week\n" in repr(policy)
    expected = replay_cap(display_log, policy, **PRICES)
    for table in (policy.rules, predict_caps(policy, display_log)):
        pd.testing.assert_frame_equal(
            replay_cap(display_log, table, **PRICES, per="week"), expected
        )


@pytest.mark.parametrize("method", ["mean", "profit"])
def test_policy_round_trips_through_file(display_log, tmp_path, method):
    policy = fit_caps(display_log, **PRICES, method=method, per="day", tz="Asia/Tokyo")
    adsegment.save_model(policy, tmp_path / "caps.adseg")
    loaded = adsegment.load_model(tmp_path / "caps.adseg")
    assert repr(loaded) == repr(policy)
    pd.testing.assert_frame_equal(*(replay_cap(display_log, p, **PRICES) for p in (loaded, policy)))


def test_format_version_1_policy_loads():
    policy = adsegment.load_model(Path(__file__).parents[3] / "tests/fixtures/cap-policy-v1.adseg")
    impressions = {
        "user": [1] * 3,
        "campaign": ["fair", "strong", "weak"],
        "time": [1] * 3,
        "clicked": [0] * 3,
    }
    assert predict_caps(policy, as_impression_log(impressions)).cap.tolist() == [5, np.inf, 1]

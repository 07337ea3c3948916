"""One event log as an audience: history, token columns, attributes, and scoring from them."""

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, as_audience, plan_targeting, score_users

SMALL_LOG = {
    "user": [1, 1, 2, 2, 1, 2, 3],
    "ad": ["a", "b", "a", "a", "a", "b", "c"],
    "clicks": [1, 0, 0, 0, 1, 0, 1],
    "site": ["news", "mail", "news", None, "late", "late", "late"],
    "time": [1, 2, 3, 4, 5, 6, 7],
}


def get_lifts(plan):
    return plan.gains[plan.gains.reach == 0.2].set_index("method")


def test_events_before_split_become_tokens():
    audience = as_audience(SMALL_LOG, split=5, token_columns="site")
    tokens = adsegment.topic_matrix(adsegment.fit_lda(audience, 2, min_users=1)).columns
    assert set(tokens) == {"ad=a", "ad=b", "clicked=a", "site=news", "site=mail"}
    assert (audience.n_users, audience.n_ads, len(audience.removed)) == (3, 3, 0)
    assert "The 4 impressions and 1 click before 5 are the users' history" in str(audience)


def test_default_split_is_median_or_next_time():
    assert "before 4 are" in str(as_audience(SMALL_LOG))
    assert "before 6 are" in str(as_audience({**SMALL_LOG, "time": [1, 1, 1, 1, 1, 6, 7]}))


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"time": None}, {}, 'events has no column "time", so it gives no history'),
        ({}, {"split": 0}, "No event is from before the split"),
        ({}, {"split": 7}, "No user has events both before the split"),
        ({}, {"token_columns": "page"}, '`token_columns` names "page".*Use "site"'),
        ({"cost": [1, 1, -2, 1, 1, 1, 1]}, {}, 'column "cost", row 3: -2 is negative'),
        ({"stratum": ["x"] * 6 + [None]}, {}, 'column "stratum", row 7: the stratum is missing'),
        ({}, {"attributes": {"user": [1, 1], "age": [3, 4]}}, 'row 2: user "1" already has a row'),
        ({}, {"attributes": {"user": [9], "age": [3]}}, "No user is in both tables"),
        ({}, {"attributes": {"user": [1], "age": [np.inf]}}, 'column "age", row 1: .* too large'),
    ],
)
def test_invalid_input_is_named(changes, arguments, message):
    events = {name: values for name, values in (SMALL_LOG | changes).items() if values is not None}
    with pytest.raises(InputError, match=message):
        as_audience(events, **arguments)


def test_history_predicts_planted_propensity(timed_log, history_plan):
    lifts = get_lifts(history_plan)
    assert list(lifts.index[:1]) == [history_plan.best_method]
    assert set(lifts.index[3:]) == {"activity", "past_ctr"}
    assert lifts.lower["scores"] > 0.3
    assert lifts.lower["past_ctr"] > 0.1
    assert lifts.lift["scores"] > lifts.lift["past_ctr"]
    assert lifts.reach_observed.sub(0.2).abs().max() < 0.02


def test_events_from_split_on_do_not_change_scores(timed_log, history_plan):
    history = timed_log[timed_log.time < 10]
    expected = score_users(history_plan, events=history)
    changed = timed_log.assign(clicks=timed_log.clicks.where(timed_log.time < 10, 1))
    audience = as_audience(changed, split=10, token_columns="site")
    for scores in (
        score_users(history_plan, audience),
        score_users(history_plan, events=changed, split=10),
    ):
        assert expected.merge(scores, on=["user", "ad"]).eval("score_x == score_y").sum() == len(
            expected
        )
    one_user = score_users(history_plan, events=history[history.user == 7])
    assert one_user.score.tolist() == expected[expected.user == 7].score.tolist()


def test_user_without_data_gets_score(history_plan):
    scores = score_users(history_plan, attributes={"user": [999_999]})
    assert len(scores) == len(history_plan.ads)
    assert scores.score.between(0.01, 0.5).all()


def test_scoring_requires_columns_of_plan(timed_log, history_plan):
    for column in ("time", "cost", "site"):
        with pytest.raises(InputError, match=f'"{column}"'):
            score_users(history_plan, events=timed_log.drop(columns=column))


def test_saved_plan_scores_identically(timed_log, history_plan, tmp_path):
    adsegment.save_model(history_plan, tmp_path / "plan.adseg")
    loaded = adsegment.load_model(tmp_path / "plan.adseg")
    assert score_users(loaded, events=timed_log).equals(score_users(history_plan, events=timed_log))
    assert loaded.gains.equals(history_plan.gains)
    assert loaded.tiered_segments.equals(history_plan.tiered_segments)


def test_tiers_select_planned_reach(timed_log, history_plan):
    lists = adsegment.assign_segments(history_plan, events=timed_log, split=10)
    rows = timed_log[timed_log.time >= 10].merge(lists[["user", "segment", "tier"]])
    selected = history_plan.tiered_segments[["ad", "segment", "tier", "fraction"]]
    weights = rows.merge(selected, how="left").fraction.fillna(0)
    assert weights.mean() == pytest.approx(0.2, abs=0.02)
    assert rows.groupby("tier").true_ctr.mean().is_monotonic_decreasing


def test_attributes_alone_find_planted_effects():
    rng = np.random.default_rng(1)
    user_count = 3000
    attributes = pd.DataFrame(
        {
            "user": np.arange(user_count) + 1,
            "age": rng.uniform(18, 80, user_count),
            "region": rng.choice(["north", "south", "west", None], user_count),
        }
    )
    events = attributes.merge(pd.DataFrame({"ad": [1, 2], "impressions": 5}), how="cross")
    is_match = np.where(events.ad == 1, events.age.between(38, 52), events.region == "west")
    events["clicks"] = rng.binomial(5, np.where(is_match, 0.12, 0.03))
    audience = as_audience(events[["user", "ad", "impressions", "clicks"]], attributes=attributes)
    plan = plan_targeting(audience, 3, folds=2, iterations=10)
    # The matching 24% of users click 0.12 / 0.0516 - 1 = 133% more.
    assert get_lifts(plan).lift["scores"] == pytest.approx(1.33, abs=0.25)
    new_users = {"user": [1, 2, 3], "age": [25.0, 45.0, 70.0], "region": ["north"] * 3}
    young, middle, old = score_users(plan, ads=1, attributes=new_users).score
    assert middle > 2 * max(young, old)


def test_partitions_threads_and_row_order_do_not_change_results(timed_log, tmp_path):
    log = timed_log.assign(stratum=timed_log.user % 3)
    attributes = pd.DataFrame({"user": log.user.unique()}).eval("age = user % 50")
    log.sample(frac=1, random_state=1).to_parquet(tmp_path / "log.parquet")
    attributes.to_parquet(tmp_path / "attributes.parquet")
    files = [
        adsegment.log_file(tmp_path / f"{name}.parquet", partitions=3)
        for name in ("log", "attributes")
    ]
    results = []
    for events, user_attributes, threads in ((log, attributes, 1), (*files, 2)):
        audience = as_audience(events, attributes=user_attributes, token_columns="site")
        audience = adsegment.clean_audience(audience, outlier_p_value=0.02, min_clickers=3)
        study = adsegment.cross_validate(audience, 3, 2, iterations=5, threads=threads)
        plan = plan_targeting(audience, 3, folds=2, iterations=5, threads=threads)
        scores = score_users(plan, events=events, attributes=user_attributes)
        scores = scores if threads == 1 else pd.concat(scores).sort_values(["user", "ad"])
        tables = audience.removed, study.gains, adsegment.study_ads(study), plan.gains, scores
        results.append([table.reset_index(drop=True) for table in tables])
    for expected, actual in zip(*results, strict=True):
        pd.testing.assert_frame_equal(actual, expected, rtol=1e-4, atol=1e-7)


def test_scoring_reports_history_longer_than_in_training(caplog):
    rng = np.random.default_rng(1)
    events = pd.DataFrame({"user": rng.integers(1, 500, 6000), "ad": rng.integers(0, 5, 6000)})
    events = events.assign(time=rng.uniform(0, 20, 6000), clicks=rng.binomial(1, 0.05, 6000))
    plan = plan_targeting(as_audience(events, split=10), 2, folds=2, iterations=5)
    score_users(plan, events=events[events.time >= 10])
    assert "will miss the reach" not in caplog.text
    score_users(plan, events=events)
    assert "will miss the reach" in caplog.text

import numpy as np
import pandas as pd
import polars as pl
import pytest
from cap_reference import START, make_random_log

import adsegment
from adsegment import as_impression_log, cap_examples, frequency_curve, simulate_display_log


@pytest.mark.parametrize("seed", range(5))
def test_history_features_use_strictly_earlier_clicks(seed):
    frame = make_random_log(seed, row_count=50)
    history = make_random_log(seed + 100, row_count=8)[["user", "campaign", "time"]]
    clicks = pd.concat([history, frame[frame.clicked]])
    first_impression_times = frame.groupby(["user", "campaign"]).time.min()
    for row in cap_examples(as_impression_log(frame, history)).itertuples():
        earlier_clicks = clicks[
            (clicks.user == row.user)
            & (clicks.time < first_impression_times[row.user, row.campaign])
        ]
        assert row.clicked_before == (len(earlier_clicks) > 0)
        assert row.clicked_campaign_before == (earlier_clicks.campaign == row.campaign).any()


def test_cap_examples_match_expected_values():
    frame = pd.DataFrame(
        [
            (1, 1, 3, True, True, "c"),
            (1, 1, 0, False, False, "a"),
            (1, 1, 1, True, False, "b"),
            (1, 1, 25, True, False, "d"),
            (1, 1, 26, False, True, "e"),
            (1, 1, 27, True, False, "f"),
            (2, 1, 0, True, False, None),
            (2, 1, 1, False, False, "g"),
            (2, 1, 30, True, False, "h"),
        ],
        columns=["user", "campaign", "time", "viewed", "clicked", "site"],
    )
    log = as_impression_log(frame.assign(time=START + pd.to_timedelta(frame.time, unit="h")))
    examples = cap_examples(log)
    assert examples.clicked.tolist() == [True, True, False]
    assert examples.views.tolist() == [2, 2, 2]
    assert examples.site.fillna("missing").tolist() == ["a", "a", "missing"]
    assert cap_examples(log, count="impressions").views.tolist() == [3, 2, 3]
    assert cap_examples(log, per="day").views.tolist() == [2, 2, 1]


def test_results_are_invariant_to_row_order_id_type_frame_type_and_threads():
    frame = simulate_display_log(40_000).impressions
    frame["time"] = frame.time.dt.floor("D")
    frame["slot"] = np.random.default_rng(0).integers(0, 4, len(frame))
    frame["cost"] = frame.slot / 1000

    def compute_curve_and_rules(rows, threads):
        log = as_impression_log(rows, features=["slot"], threads=threads)
        settings = {"click_value": 0.4, "per": "week", "threads": threads}
        policy = adsegment.fit_caps(log, ["campaign", "slot"], **settings)
        return frequency_curve(log, by="slot", **settings).to_numpy(float), repr(policy)

    shuffled = frame.sample(frac=1, random_state=1).astype({"user": str, "campaign": "category"})
    curve, rules = compute_curve_and_rules(frame, threads=1)
    other_curve, other_rules = compute_curve_and_rules(pl.from_pandas(shuffled), threads=3)
    np.testing.assert_array_equal(curve, other_curve)
    assert rules == other_rules


def test_sort_handles_many_campaigns_and_outlier_timestamp():
    rng = np.random.default_rng(5)
    row_count = 60_000
    frame = pd.DataFrame(
        {
            "user": rng.integers(1, 4, row_count) * 10**15,
            "campaign": rng.integers(0, 5_000, row_count),
            "time": np.append(rng.permutation(row_count - 1) / 7, -1e300),
            "clicked": rng.random(row_count) < 0.2,
        }
    )
    view_number = frame.groupby(["user", "campaign"]).time.rank()
    curve = frequency_curve(as_impression_log(frame), 1, 1)[:-1]
    assert curve.clicks.tolist() == frame.clicked.groupby(view_number).sum().cumsum().tolist()


def test_removed_rows_are_counted_by_rule():
    frame = pd.DataFrame(
        {"uid": ["7", "0", None, "8"], "campaign": [1, 2, None, 1], "time": 1, "clicked": 0}
    )
    history = {"uid": [7, 9], "campaign": [1, 1], "time": [0, 0]}
    log = as_impression_log(frame, history, columns={"user": "uid"})
    assert (log.n_impressions, log.n_users, log.n_campaigns) == (2, 2, 1)
    assert dict(log.removed.values) == {"unknown_user": 2, "history_of_other_user": 1}


def test_simulated_clicks_match_ground_truth_parameters(simulated_log):
    rows = simulated_log.impressions
    assert rows.clicked.sum() == pytest.approx(rows.true_ctr.sum(), rel=0.1)
    views = rows[rows.viewed].merge(simulated_log.truth)
    view_number = views.groupby(["user", "campaign"]).cumcount() + 1
    user_ctr_multiplier = views.true_ctr / views.first_view_ctr / view_number**-views.fatigue
    assert user_ctr_multiplier.groupby(views.user).std().max() < 1e-9
    pd.testing.assert_frame_equal(simulate_display_log(20_000, threads=1).impressions, rows)
    assert not simulate_display_log(20_000, seed=2).impressions.equals(rows)

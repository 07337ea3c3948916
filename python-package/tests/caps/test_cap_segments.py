import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, compare_caps, fit_caps, predict_caps, replay_cap

PRICES = {"cpm": 20, "click_value": 1}
USERS = np.arange(1, 4001)
SEGMENTS = pd.DataFrame({"user": USERS, "segment": np.where(USERS % 2, "cooks", "hikers")})


@pytest.fixture(scope="module")
def frame():
    """Impressions whose CTR depends on the campaign-segment interaction, with no main effect."""
    index = pd.MultiIndex.from_product(
        [USERS, ["pans", "tents"], range(1, 13)], names=["user", "campaign", "view"]
    )
    rows = index.to_frame(index=False)
    is_target_segment = (rows.user % 2 == 1) == (rows.campaign == "pans")
    probability = np.where(is_target_segment, 0.11, 0.005) / rows.view
    return rows.assign(
        time=rows.pop("view") + 100 * (rows.user > 3000),
        clicked=np.random.default_rng(1).random(len(rows)) < probability,
    )


@pytest.fixture(scope="module")
def log(frame):
    return adsegment.as_impression_log(frame)


@pytest.fixture(scope="module")
def policy(log):
    return fit_caps(log, [], **PRICES, segments=SEGMENTS, min_cap=0)


def test_campaign_is_served_only_to_its_target_segment(policy):
    caps = policy.rules.set_index(["campaign", "segment"]).cap
    assert caps["pans", "hikers"] == caps["tents", "cooks"] == 0
    assert [caps["pans", "cooks"], caps["tents", "hikers"]] == pytest.approx([5, 5], abs=1)
    assert "campaign pans, segment hikers: do not show" in repr(policy)


def test_replay_matches_reference_counts(frame, log, policy):
    rows = frame.merge(SEGMENTS).merge(policy.rules)
    served = rows[rows.time % 100 <= rows.cap]
    for cap in policy, policy.rules, predict_caps(policy, log, segments=SEGMENTS):
        replayed = replay_cap(log, cap, **PRICES, by="segment", segments=SEGMENTS)
        assert replayed.clicks.tolist() == served.groupby("segment").clicked.sum().tolist()
        assert replayed.impressions.sum() == len(served)


def test_comparison_method_can_exclude_segment_feature(log):
    methods = ["profit", {"plain": {"method": "profit", "features": ["campaign"]}}]
    renamed_segments = SEGMENTS.rename(columns={"segment": "group"})
    rows = compare_caps(
        log,
        50,
        None,
        **PRICES,
        methods=methods,
        segments=renamed_segments,
        columns={"segment": "group"},
    )
    assert rows.profit[0] > 1.25 * rows.profit[1] > 0
    assert rows.profit[1] == compare_caps(log, 50, "campaign", **PRICES, methods="profit").profit[0]


def test_explicit_segment_feature_does_not_add_campaign(log):
    assert "campaign" not in fit_caps(log, "segment", **PRICES, segments=SEGMENTS).rules


def test_unseen_segments_and_unlabelled_users_get_campaign_cap(log, policy):
    caps = predict_caps(policy, log, segments={"user": [1], "segment": ["gamers"]})
    assert caps.groupby("campaign").cap.nunique().tolist() == [1, 1]
    assert caps.cap.between(0, 3).all()


def test_segment_policy_round_trips_through_file(log, policy, tmp_path):
    adsegment.save_model(policy, tmp_path / "policy")
    loaded = adsegment.load_model(tmp_path / "policy")
    pd.testing.assert_frame_equal(
        *(predict_caps(p, log, segments=SEGMENTS) for p in (policy, loaded))
    )


def test_invalid_segments_raise_input_error(frame, log, policy):
    with pytest.raises(InputError, match="Give `segments`"):
        predict_caps(policy, log)
    with pytest.raises(InputError, match="No user is in both tables: impressions"):
        fit_caps(log, **PRICES, segments=SEGMENTS.assign(user=USERS + 5000))
    with pytest.raises(InputError, match='row 2: user "1" is already in segment "a"'):
        fit_caps(log, **PRICES, segments={"user": [1, 1], "segment": ["a", "b"]})
    with pytest.raises(InputError, match='already has a feature "segment"'):
        fit_caps(adsegment.as_impression_log(frame.merge(SEGMENTS)), **PRICES, segments=SEGMENTS)

"""Boundary values of priors, counts, ids and document lengths."""

import itertools

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import assign_segments, fit_lda, memberships, topic_matrix

parametrize_methods = pytest.mark.parametrize("method", ["gibbs", "online", "variational"])


def assert_valid_distributions(model, rows):
    topics = topic_matrix(model)
    assert len(topics) == model.k
    assert (topics > 0).all(axis=None)
    np.testing.assert_allclose(topics.sum(axis=1), 1)
    weights = memberships(model, rows, n=model.k).groupby("user").weight
    assert weights.min().ge(0).all()
    np.testing.assert_allclose(weights.sum(), 1, rtol=1e-3)
    assert 1 <= adsegment.perplexity(model, rows) < np.inf


@parametrize_methods
@pytest.mark.parametrize("count", [1e-30, 10_000, 2e9])
def test_extreme_priors_and_counts_give_valid_distributions(log, method, count, tmp_path):
    rows = log.behaviour.query("user <= 60")
    rows = rows.assign(count=np.where(rows.index % 97, 1, count))
    for alpha, eta in itertools.product([1e-9, 1e6], repeat=2):
        model = fit_lda(rows, 20, method, 4, "count", alpha=alpha, eta=eta)
        assert_valid_distributions(model, rows)
        adsegment.save_model(model, tmp_path / "model")


@parametrize_methods
def test_800_topics_on_small_corpus_are_normalised(log, method):
    rows = log.behaviour.query("user <= 30")
    assert_valid_distributions(fit_lda(rows, 800, method), rows)


@parametrize_methods
def test_empty_and_single_token_users_keep_ids(method):
    tokens = {user: ["tent", "boots"] if user % 2 else ["pasta", "sauce"] for user in range(1, 61)}
    tokens |= {1: [None], 20: [""], 21: ["tent"], 22: ["pasta"], 60: [None]}
    rows = pd.Series(tokens, name="token").rename_axis("user").explode().reset_index()
    model = fit_lda(rows.sample(frac=1, random_state=1), 2, method, alpha=0.1)
    actual = assign_segments(model, rows).set_index("user").segment
    camping_segment, cooking_segment = actual[3], actual[4]
    assert {camping_segment, cooking_segment} == {1, 2}
    expected = {user: camping_segment if user % 2 else cooking_segment for user in tokens}
    assert actual.to_dict() == expected | {1: 0, 20: 0, 60: 0}


@parametrize_methods
def test_single_user_with_single_token_is_accepted(method):
    rows = {"user": [5], "token": ["tent"]}
    model = fit_lda(rows, 3, method, min_users=1)
    np.testing.assert_allclose(topic_matrix(model), 1)
    assert assign_segments(model, rows).known_tokens.tolist() == [1]


@parametrize_methods
def test_token_totals_above_32_bits_keep_proportions(method):
    rows = pd.DataFrame({"user": np.repeat([1, 2, 3], 2), "token": ["a", "b"] * 3})
    model = fit_lda(rows.assign(count=[1.5e9, 5e8] * 3), 2, method, 8, "count")
    shares = np.average(topic_matrix(model), axis=0, weights=model.totals)
    np.testing.assert_allclose(shares, [0.75, 0.25], rtol=1e-3)


def test_event_totals_above_32_bits_are_exact():
    users = np.arange(1, 41)
    clicks = np.where(users % 2, 600_000_000, 200_000_000)
    events = {"user": users, "ad": users * 0 + 1, "impressions": [2e9] * 40, "clicks": clicks}
    study = adsegment.evaluate_segments(events, {"user": users, "segment": users % 2 + 1}, 2)
    ad = adsegment.study_ads(study, estimate="in_sample").iloc[0]
    assert (ad.impressions, ad.clicks) == (80_000_000_000, 16_000_000_000)
    assert (ad.segment, ad.precision, ad.recall) == (2, pytest.approx(0.3), pytest.approx(0.75))


@pytest.mark.parametrize(
    ("first_id", "dtype"), [(2**53, "int64"), (2**63 - 9, "uint64"), (2**64 - 41, "uint64")]
)
def test_adjacent_large_ids_remain_distinct_and_match_strings(first_id, dtype, tmp_path):
    ids = np.array([first_id + i for i in range(40)], dtype)
    events = pd.DataFrame({"user": ids, "ad": ids[np.arange(40) % 2], "clicks": 1})
    behaviour = pd.DataFrame({"user": ids.astype(str), "token": ids[::-1]})
    audience = adsegment.as_audience(events, behaviour)
    assert (audience.n_users, audience.n_ads, audience.n_tokens) == (40, 2, 40)

    adsegment.save_model(fit_lda(audience, 2, min_users=1), tmp_path / "model")
    model = adsegment.load_model(tmp_path / "model")
    assert sorted(topic_matrix(model)) == ids.tolist()
    assert sorted(map(int, assign_segments(model, audience).user)) == ids.tolist()

    impressions = events.rename(columns={"ad": "campaign", "clicks": "clicked"}).assign(time=1)
    impressions.to_csv(tmp_path / "shown.csv", index=False)
    for source in impressions, tmp_path / "shown.csv":
        users = adsegment.cap_examples(adsegment.as_impression_log(source)).user
        assert sorted(map(int, users)) == ids.tolist()
    with pytest.raises(adsegment.InputError, match=r"row 1: .* too large for a floating-point"):
        adsegment.as_audience(events.astype({"user": float}), behaviour)

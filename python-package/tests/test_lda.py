import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, assign_segments, fit_lda, memberships, topic_matrix

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"


@pytest.mark.parametrize("weighting", ["binary", "count"])
def test_fit_recovers_simulated_interests(log, weighting):
    top_tokens = adsegment.segment_tokens(fit_lda(log.behaviour, 7, weighting=weighting), n=1000)
    distinctive_tokens = top_tokens.query("lift > 2 and probability > 0.01").merge(
        log.tokens.query("interest > 0")
    )
    assert (distinctive_tokens.groupby("segment").interest.nunique() == 1).all()
    assert distinctive_tokens.interest.nunique() == 6


@pytest.mark.parametrize("weighting", ["binary", "count"])
def test_fit_is_invariant_to_threads_and_row_order(weighting):
    rows = adsegment.simulate_search_log(20_000, interests=40).behaviour
    first, *others = (
        fit_lda(rows.sample(frac=1, random_state=n), 40, "gibbs", 4, weighting, threads=n)
        for n in (1, 2, 4)
    )
    for other in others:
        pd.testing.assert_frame_equal(topic_matrix(other), topic_matrix(first), check_exact=True)
    assert not topic_matrix(fit_lda(rows, 40, "gibbs", 4, weighting, seed=2)).equals(
        topic_matrix(first)
    )


def test_assignment_is_independent_of_other_users(log, model):
    all_assignments = assign_segments(model, log.behaviour)
    single_assignment = assign_segments(model, log.behaviour.query("user == 77"))
    pd.testing.assert_frame_equal(
        single_assignment, all_assignments.query("user == 77").reset_index(drop=True)
    )


def test_memberships_sum_to_one_and_start_with_assigned_segment(log):
    model = fit_lda(log.behaviour, 40, iterations=20)
    users = memberships(model, log.behaviour, n=40).groupby("user")
    np.testing.assert_allclose(users.weight.sum(), 1, rtol=1e-4)
    assert users.weight.is_monotonic_decreasing.all()
    assert users.segment.first().tolist() == assign_segments(model, log.behaviour).segment.tolist()


def test_unseen_tokens_and_empty_users_are_counted(model, caplog):
    rows = {"user": [1, 1, 2, 3], "token": ["50", "new", "new", None]}
    actual = assign_segments(model, rows)
    assert actual.segment.gt(0).tolist() == [True, False, False]
    assert actual.known_tokens.tolist() == [1, 0, 0]
    assert actual.unseen_tokens.tolist() == [1, 1, 0]
    assert "1 behaviour row (no_token)" in caplog.text


def test_segment_tokens_match_topic_matrix(log, model):
    matrix = topic_matrix(model)
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    top_tokens = adsegment.segment_tokens(model, n=4, rank_by="probability")
    for segment, rows in top_tokens.groupby("segment"):
        np.testing.assert_allclose(rows.probability, matrix.loc[segment].nlargest(4))
    share = log.behaviour.token.value_counts(normalize=True)
    np.testing.assert_allclose(
        top_tokens.lift, top_tokens.probability / top_tokens.token.map(share), rtol=1e-5
    )
    sizes = assign_segments(model, log.behaviour).segment.value_counts()
    assert top_tokens["size"].tolist() == [sizes.get(segment, 0) for segment in top_tokens.segment]


def test_perplexity_of_uniform_tokens_equals_vocabulary_size():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"user": rng.integers(1, 4000, 12_000), "token": rng.integers(0, 50, 12_000)}
    )
    model = fit_lda(rows.query("user < 3000"), 2, alpha=1000)
    assert adsegment.perplexity(model, rows.query("user >= 3000")) == pytest.approx(50, rel=0.02)


def test_explicit_priors_and_max_users_are_preserved(log):
    model = fit_lda(log.behaviour, 3, iterations=8, alpha=0.25, eta=0.5, max_users=200)
    assert (model.alpha, model.eta, model.n_users) == ([0.25] * 3, 0.5, 200)


def test_fractional_counts_round_up(log):
    fits = (
        fit_lda(log.behaviour.assign(count=count), 3, iterations=4, weighting="count")
        for count in (log.behaviour["count"], log.behaviour["count"] - 0.9)
    )
    pd.testing.assert_frame_equal(*map(topic_matrix, fits))


def test_model_round_trips_through_file_and_pickle(log, model, tmp_path):
    adsegment.save_model(model, tmp_path / "modèle")
    for restored in adsegment.load_model(tmp_path / "modèle"), pickle.loads(pickle.dumps(model)):
        assert repr(restored) == repr(model)
        pd.testing.assert_frame_equal(
            memberships(restored, log.behaviour), memberships(model, log.behaviour)
        )


def test_failed_write_preserves_existing_file(model, tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "model").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(InputError, match="model"):
            adsegment.save_model(model, tmp_path / "model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_format_version_1_model_loads():
    model = adsegment.load_model(FIXTURES / "lda-v1.adseg")
    rows = {"user": [1, 2, 3], "text": ["Tent, hiking", "boots and backpack", "pasta recipe"]}
    camping_segment, hiking_segment, cooking_segment = assign_segments(model, rows).segment
    assert (model.k, model.n_tokens) == (8, 200)
    assert camping_segment == hiking_segment != cooking_segment
    assert topic_matrix(model).loc[cooking_segment].idxmax() == "recipe"

"""Usable default segments, their words and names, and the tokens that a model must not store."""

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, fit_lda, rename_segments, segment_tokens


def simulate_interests(seed, user_count, interest_count, stop_share=0.0):
    """Return behaviour in which interest i has the tokens from 1000 * (i + 1), and its truth."""
    rng = np.random.default_rng(seed)
    user = np.repeat(np.arange(user_count), 2 + rng.poisson(7, user_count))
    topic = np.where(rng.random(len(user)) < 0.75, user, rng.integers(0, 10**6, len(user)))
    weights = 1 / np.arange(1, 151)
    token = 1000 * (1 + topic % interest_count) + rng.choice(
        150, len(user), p=weights / weights.sum()
    )
    token = np.where(rng.random(len(user)) < stop_share, rng.integers(1, 6, len(user)), token)
    return pd.DataFrame({"user": user + 1, "token": token})


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_interest_gets_a_segment(seed):
    model = fit_lda(simulate_interests(seed, 3000, 20), 20, seed=seed)
    assert (segment_tokens(model, 1).token // 1000).nunique() == 20


def test_effective_segments_match_entropy_of_sizes(model, audience):
    shares = adsegment.assign_segments(model, audience).segment.value_counts(normalize=True)
    expected = np.exp(-(shares * np.log(shares)).sum())
    assert model.effective_segments == pytest.approx(expected)
    assert f"effective number of segments is {round(expected, 1):g}." in str(model)


def test_segments_do_not_collapse_on_shopping_data(read_public_data):
    _, behaviour = read_public_data("completejourney")
    assert fit_lda(behaviour, 10).effective_segments >= 7


def test_relevance_hides_tokens_common_to_all_segments():
    model = fit_lda(simulate_interests(1, 2000, 6, stop_share=0.4), 6, iterations=50)
    assert (segment_tokens(model, 5, "probability").token < 1000).mean() > 0.5
    assert (segment_tokens(model, 5).token < 1000).mean() < 0.1


def test_stop_words_are_normalised_and_survive_updates():
    behaviour = {
        "user": [1, 2, 3],
        "text": ["The tent isn't Red", "the red tent", "THE tent isn't"],
    }
    model = fit_lda(behaviour, 2, stop_words=["THE", "isn't", "the"])
    for result in (model, adsegment.update_lda(model, behaviour)):
        assert set(adsegment.topic_matrix(result)) == {"tent", "red"}
    assert set(adsegment.topic_matrix(fit_lda(behaviour, 2, stop_words="english"))) == {
        "tent",
        "red",
    }


@pytest.mark.parametrize("method", ["gibbs", "online"])
def test_saved_files_omit_tokens_of_one_user(method, tmp_path):
    log = adsegment.example_search_log()
    private = pd.DataFrame({"user": log.behaviour.user[0], "text": ["zyxomma 5550199"] * 9})
    behaviour = pd.concat([log.behaviour, private])
    audience = adsegment.as_audience(log.events, behaviour)
    model = fit_lda(behaviour, 4, method, 2)
    plan = adsegment.plan_targeting(audience, 4, folds=2, method=method, iterations=2)
    for result in (model, adsegment.update_lda(model, behaviour), plan):
        adsegment.save_model(result, tmp_path / "model.adseg")
        saved = (tmp_path / "model.adseg").read_bytes()
        assert b"zyxomma" not in saved
        assert (5550199).to_bytes(8, "little") not in saved
    assert "zyxomma" in adsegment.topic_matrix(fit_lda(behaviour, 4, iterations=2, min_users=1))


def test_english_in_list_of_stop_words_is_expanded():
    behaviour = {"user": [1, 2], "text": ["the red tent"] * 2}
    model = fit_lda(behaviour, 2, stop_words=["english", "red"])
    assert set(adsegment.topic_matrix(model)) == {"tent"}


@pytest.mark.parametrize("method", ["gibbs", "online", "variational"])
def test_no_kept_token_puts_every_user_in_segment_zero(method, tmp_path, caplog):
    behaviour = {"user": [1, 2], "text": ["tent boots", "car loan"]}
    adsegment.save_model(fit_lda(behaviour, 2, method), tmp_path / "model.adseg")
    assert "No token is shared by `min_users` = 2 users" in caplog.text
    assert b"boots" not in (tmp_path / "model.adseg").read_bytes()
    model = adsegment.load_model(tmp_path / "model.adseg")
    assert adsegment.assign_segments(model, behaviour).segment.tolist() == [0, 0]
    assert segment_tokens(model).empty
    updated = adsegment.update_lda(model, {"user": [3, 4], "text": ["tent", "tent"]})
    assert set(adsegment.topic_matrix(updated)) == {"tent"}


def test_update_with_no_kept_token_changes_nothing(caplog):
    model = fit_lda({"user": [1, 2], "text": ["tent", "tent"]}, 2)
    updated = adsegment.update_lda(model, {"user": [3], "text": ["brand new"]})
    assert "the model is unchanged" in caplog.text
    assert str(updated) == str(model)
    assert adsegment.topic_matrix(updated).equals(adsegment.topic_matrix(model))


@pytest.mark.parametrize("texts", [["tent", "car", "tent", "car"], ["a", "b", "c", "d"]])
def test_study_and_plan_run_on_four_users(texts):
    users = [1, 2, 3, 4]
    audience = adsegment.as_audience(
        {"user": users, "ad": [1] * 4, "clicks": [1, 0, 1, 0]}, {"user": users, "text": texts}
    )
    assert "Held-out lift" in str(adsegment.cross_validate(audience, 2, 2))
    plan = adsegment.plan_targeting(audience, 2, folds=2)
    assert adsegment.score_users(plan, audience).score.between(0, 1).all()


def test_names_reach_tables_charts_and_files(audience, tmp_path):
    plan = adsegment.plan_targeting(audience, 3, folds=2, iterations=5)
    named = rename_segments(rename_segments(plan, ["A", "B", "C"]), {"B": "Café", 3: "D"})
    adsegment.save_model(named, tmp_path / "plan.adseg")
    loaded = adsegment.load_model(tmp_path / "plan.adseg")
    users = adsegment.assign_segments(loaded, audience)
    for table in (loaded.segments, loaded.tiered_segments, segment_tokens(loaded), users):
        expected = table.segment.map({0: "Segment 0", 1: "A", 2: "Café", 3: "D"})
        assert table["name"].tolist() == expected.tolist()
    assert "Café" in adsegment.as_chart(loaded, "tokens").panels.to_string()
    assert "name" not in plan.segments


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["A"], "there are 1 name for 6 segments"),
        ({7: "A"}, 'the model has no segment "7"'),
        ({1: "A", 2: "A"}, 'segments 1 and 2 would both be named "A"'),
        ({1: ""}, "the name is missing"),
    ],
)
def test_invalid_names_are_refused(model, names, message):
    with pytest.raises(InputError, match=message):
        rename_segments(model, names)

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.decomposition import LatentDirichletAllocation

import adsegment
from adsegment import fit_lda, topic_matrix, update_lda

METHODS = ["gibbs", "online", "variational"]


def compute_lambda(model):
    sums = np.array(model.totals) + model.n_tokens * model.eta
    return topic_matrix(model).to_numpy() * sums[:, None]


@pytest.fixture(scope="module")
def counts(log):
    rows = log.behaviour
    return sparse.csr_matrix((rows["count"].astype(float), (rows.user - 1, rows.token - 1)))


def fit_single_batch_model(counts, method, k, kappa):
    batch_options = {"batch_size": 1500, "inner_steps": 7, "kappa": kappa, "tau0": 2}
    return fit_lda(counts, k, method, 1, "count", alpha=0.2, eta=0.1, **batch_options)


class ConstantRandomState:
    """Replaces scikit-learn's random per-user initialisation with ones."""

    def gamma(self, shape, scale, size):
        return np.ones(size)


@pytest.mark.parametrize("simd_level", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize(("k", "kappa"), [(6, 0), (37, 0.7)])
def test_variational_matches_scikit_learn(counts, k, kappa, simd_level, monkeypatch):
    monkeypatch.setenv("ADSEGMENT_SIMD", simd_level)
    model = fit_single_batch_model(counts, "variational", k, kappa)
    peer = LatentDirichletAllocation(
        k,
        doc_topic_prior=0.2,
        topic_word_prior=0.1,
        learning_decay=kappa,
        learning_offset=2,
        batch_size=1500,
        total_samples=3000,
        max_doc_update_iter=7,
        mean_change_tol=0,
    ).partial_fit(counts[:1])
    peer.components_ = initial_lambda = compute_lambda(model)
    peer.exp_dirichlet_component_ = np.exp(
        special.digamma(initial_lambda) - special.digamma(initial_lambda.sum(1))[:, None]
    )
    peer.n_batch_iter_, peer.random_state_ = 1, ConstantRandomState()
    for _ in range(3):
        peer.partial_fit(counts)
    np.testing.assert_allclose(
        compute_lambda(update_lda(model, counts, iterations=3)), peer.components_, rtol=1e-3
    )


@pytest.mark.parametrize("simd_level", ["baseline", "avx2", "avx512"])
def test_online_update_matches_reference_formula(counts, simd_level, monkeypatch):
    monkeypatch.setenv("ADSEGMENT_SIMD", simd_level)
    model = fit_single_batch_model(counts, "online", 21, 0.3)
    expected = compute_lambda(model)
    dense_counts = counts.toarray()
    for batch in (1, 2):
        beta = expected / expected.sum(axis=1, keepdims=True)
        f = np.ones((1500, 21))
        for _ in range(7):
            f = np.exp(special.digamma(0.2 + f * (dense_counts / (f @ beta) @ beta.T)))
        statistics = beta * (f.T @ (dense_counts / (f @ beta)))
        rho = (2 + batch) ** -0.3
        expected = (1 - rho) * expected + rho * (0.1 + 2 * statistics)
    actual = compute_lambda(update_lda(model, counts, iterations=2))
    # The model prunes counts below 0.2 * eta, hence `atol`.
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=0.2 * 0.1)


@pytest.mark.parametrize("method", METHODS[1:])
def test_fit_is_invariant_to_threads_row_order_and_simd_level(method, monkeypatch):
    rows = adsegment.simulate_search_log(5000).behaviour
    matrices = []
    for threads, simd_level in ((1, "baseline"), (2, "avx2"), (4, "avx512")):
        monkeypatch.setenv("ADSEGMENT_SIMD", simd_level)
        model = fit_lda(rows.sample(frac=1, random_state=threads), 20, method, 1, threads=threads)
        matrices.append(topic_matrix(model))
    assert matrices[0].equals(matrices[1])
    assert matrices[0].equals(matrices[2])


@pytest.mark.parametrize("method", METHODS[1:])
def test_simulated_interests_give_positive_lift(audience, method):
    assert adsegment.cross_validate(audience, 8, method=method).gains.lower[2] > 0.5


@pytest.mark.parametrize("method", METHODS[1:])
def test_published_settings_and_small_priors_give_finite_results(log, method):
    rows = log.behaviour.assign(count=np.where(log.behaviour.index % 999, 1, 10_000))
    model = fit_lda(
        rows, 200, method, 20, "count", alpha=1e-3, eta=1e-9, batch_size=100_000, kappa=0.3, tau0=1
    )
    np.testing.assert_allclose(topic_matrix(model).sum(axis=1), 1)
    assert np.isfinite(adsegment.assign_segments(model, rows).weight).all()


@pytest.mark.parametrize("method", METHODS)
def test_update_adds_new_tokens_and_preserves_segments(log, method, tmp_path):
    adsegment.save_model(fit_lda(log.behaviour, 6, method), tmp_path / "model")
    model = adsegment.load_model(tmp_path / "model")
    new_log = adsegment.simulate_search_log(1500, interests=6, seed=2)
    new_token_rows = new_log.truth.query("interest == 3").assign(token="new_token")
    updated = update_lda(model, pd.concat([new_log.behaviour, new_token_rows])[["user", "token"]])

    assert (updated.n_users, updated.n_tokens) == (3000, model.n_tokens + 1)
    before, after = (
        adsegment.assign_segments(m, new_log.behaviour).segment for m in (model, updated)
    )
    assert (before == after).mean() > 0.85
    assert topic_matrix(updated)["new_token"].idxmax() == before[new_token_rows.index].mode().item()

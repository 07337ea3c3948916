import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import adsegment
from adsegment.sklearn import LDA


@pytest.fixture(scope="module")
def counts(log):
    rows = log.behaviour
    return csr_array((rows["count"], (rows.user - 1, rows.token - 1)))


@pytest.mark.parametrize("method", ["gibbs", "online", "variational"])
def test_estimator_passes_scikit_learn_checks(method):
    results = check_estimator(LDA(method=method), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_estimator_matches_fit_lda(counts):
    estimator = LDA(6, random_state=7).fit(counts)
    model = adsegment.fit_lda(counts, 6, seed=7)
    expected = adsegment.memberships(model, counts, 6).pivot(index="user", columns="segment").weight
    np.testing.assert_array_equal(estimator.transform(counts)[expected.index - 1], expected)
    np.testing.assert_allclose(estimator.components_.sum(axis=1), 1)
    assert estimator.components_.shape == (6, counts.shape[1])


def test_empty_rows_and_columns_keep_indices():
    x = np.array([[0, 0, 0, 0], [0, 3, 1, 0], [0, 0, 0, 0], [0, 0, 1, 2]])
    estimator = LDA(2).fit(x)
    weights = estimator.transform(x)
    prior = np.array(estimator.model_.alpha)
    np.testing.assert_allclose(weights[[0, 2]], [prior / prior.sum()] * 2)
    np.testing.assert_array_equal(weights[3], estimator.transform(x[3:])[0])
    np.testing.assert_array_equal(weights[0], estimator.transform(x[:1])[0])
    assert (estimator.components_ > 0).tolist() == [[False, True, True, True]] * 2


def test_pipeline_recovers_simulated_interests():
    log = adsegment.example_search_log()
    texts = log.behaviour.groupby("user").text.agg(" ".join)
    interests = log.truth.set_index("user").interest[texts.index]
    pipeline = make_pipeline(CountVectorizer(), LDA(8), LogisticRegression())
    pipeline.fit(texts[:3000], interests[:3000])
    assert pipeline.score(texts[3000:], interests[3000:]) > 0.7
    assert pipeline[1].get_feature_names_out()[-1] == "lda7"


def test_grid_search_selects_true_segment_count(counts):
    search = GridSearchCV(LDA(iterations=30), {"n_components": [1, 2, 6]}, cv=2).fit(counts)
    assert search.best_params_ == {"n_components": 6}

"""LDA as a scikit-learn transformer. It needs ``pip install "adsegment[sklearn]"``."""

# ruff: noqa: N803 - scikit-learn's methods call their data X.

import math
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'adsegment.sklearn needs scikit-learn: pip install "adsegment[sklearn]"'
    ) from error
from joblib import effective_n_jobs
from scipy.sparse import csr_array
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from adsegment._call import call_core
from adsegment.lda import Device, LdaModel, Method, StopWords, Weighting, perplexity, topic_matrix

__all__ = ["LDA"]


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Transform a dense or sparse matrix of users by tokens into segment weights.

    Args:
        n_components: The number of segments, k. 1 is allowed, but `load_model` rejects such a
            model.
        method, iterations, weighting, alpha, eta, max_users, batch_size, inner_steps, kappa, tau0:
            As in `adsegment.fit_lda`.
        stop_words, min_users: As in `adsegment.fit_lda`. Tokens are column numbers from 1.
        device: "cpu", or "cuda" to run `fit` on an NVIDIA GPU.
        random_state: An integer is passed as the seed of `fit_lda`. With a RandomState or None, a
            seed is drawn.
        n_jobs: Thread count, with joblib's semantics. Defaults to the available cores.

    Attributes:
        model_: The model, for `segment_tokens`, `plot` and `save_model`. Its tokens are the column
            numbers from 1, and column j of `transform` is its segment j + 1.
        components_: The probability of each token (a column) in each segment.

    >>> import adsegment
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = adsegment.example_search_log().behaviour.groupby("user").text.agg(" ".join)
    >>> make_pipeline(CountVectorizer(), LDA(8)).fit(texts).transform(["tent boots"]).shape
    (1, 8)
    """

    model_: LdaModel
    # Defaults for estimators that were pickled before these parameters existed.
    stop_words: StopWords | None = None
    min_users: int | None = None
    device: Device = "cpu"

    def __init__(
        self,
        n_components: int = 10,
        *,
        method: Method = "gibbs",
        iterations: int | None = None,
        weighting: Weighting | None = None,
        alpha: float | None = None,
        eta: float | None = None,
        max_users: int | None = None,
        batch_size: int | None = None,
        inner_steps: int | None = None,
        kappa: float | None = None,
        tau0: float | None = None,
        stop_words: StopWords | None = None,
        min_users: int | None = None,
        device: Device = "cpu",
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.iterations = iterations
        self.weighting = weighting
        self.alpha = alpha
        self.eta = eta
        self.max_users = max_users
        self.batch_size = batch_size
        self.inner_steps = inner_steps
        self.kappa = kappa
        self.tau0 = tau0
        self.stop_words = stop_words
        self.min_users = min_users
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> LDA:
        """Fit the LDA model to `X`. `y` is ignored."""
        counts = self._validate_counts(X, reset=True)
        settings = self.get_params()
        seed = settings.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        del settings["n_jobs"]
        self.model_ = call_core(
            "fit_estimator", x=counts, seed=seed, threads=self._thread_count, **settings
        )
        self._n_features_out = self.model_.k
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return each row's segment weights (sum 1), or the prior if it has no known token."""
        check_is_fitted(self)
        counts = self._validate_counts(X)
        weights = call_core(
            "membership_matrix", model=self.model_, x=counts, threads=self._thread_count
        )
        return np.array(weights, order="C")

    def perplexity(self, X: Any) -> float:
        """Return the perplexity of `X`, as `adsegment.perplexity` does. Lower is better."""
        check_is_fitted(self)
        return perplexity(self.model_, self._validate_counts(X), threads=self._thread_count)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean log probability of the held-out tokens of `X`. Higher is better."""
        return -math.log(self.perplexity(X))

    @property
    def components_(self) -> NDArray[np.float64]:
        # Computed on each access, because `model_` stores the topics as a sparse matrix.
        check_is_fitted(self)
        columns = range(1, self.n_features_in_ + 1)
        return np.array(topic_matrix(self.model_).reindex(columns=columns, fill_value=0.0))

    @property
    def _thread_count(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _validate_counts(self, X: Any, reset: bool = False) -> Any:
        counts = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        check_non_negative(counts, "LDA")
        return csr_array(counts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        return tags

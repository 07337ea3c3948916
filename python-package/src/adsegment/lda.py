"""User segmentation by latent Dirichlet allocation."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, cast

import pandas as pd

from adsegment._call import Columns, CoreObject, Frame, TokenMatrix, call_core, omit_defaults
from adsegment.audience import Audience

#: An audience, a frame of behaviour, or a SciPy sparse matrix of users by tokens.
type Users = Audience | TokenMatrix | Frame
type Method = Literal["gibbs", "online", "variational"]
type StopWords = str | Iterable[int | str]
type Weighting = Literal["binary", "count"]
type Device = Literal["cpu", "cuda"]


class LdaModel(CoreObject, kind="lda_model"):
    """Segments and their tokens, from `fit_lda`.

    Attributes:
        k, method, weighting, iterations: The fitting options.
        n_users, n_tokens: User and distinct token counts of the training data.
        totals: The token count of each segment.
        alpha, eta: Dirichlet priors on a user's segment weights and a segment's token
            probabilities.
        effective_segments: The exponential of the entropy of the segments' user counts: k if they
            are equal, and 1 if one segment holds everyone.
    """

    k: int
    method: str
    weighting: str
    iterations: int
    n_users: int
    n_tokens: int
    totals: list[float]
    alpha: list[float]
    eta: float
    effective_segments: float


@omit_defaults
def fit_lda(
    x: Users,
    k: int,
    method: Method = "gibbs",
    iterations: int | None = None,
    weighting: Weighting | None = None,
    *,
    alpha: float | None = None,
    eta: float | None = None,
    max_users: int | None = None,
    batch_size: int | None = None,
    inner_steps: int | None = None,
    kappa: float | None = None,
    tau0: float | None = None,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    stop_words: StopWords | None = None,
    min_users: int | None = None,
    device: Device = "cpu",
) -> LdaModel:
    """Fit an LDA model of k segments to users' tokens.

    Args:
        x: An audience, a frame of behaviour, or a sparse matrix of users by tokens.
        k: The number of segments, from 2 to 4,096.
        method: "gibbs" is collapsed Gibbs sampling. "online" and "variational" update the model
            once per minibatch of users.
        iterations: Number of passes over the data. The default is higher for smaller inputs.
        weighting: "binary" (the default) counts each distinct token once per user. "count" counts
            every occurrence.
        alpha, eta: Fixed Dirichlet priors on a user's segment weights and on a segment's token
            probabilities. By default, "gibbs" estimates both.
        max_users: Size of the user sample to fit on. By default, "gibbs" samples very large inputs.
        batch_size, inner_steps, kappa, tau0: For the minibatch methods: users per minibatch,
            inference steps per user, and the step size ``(tau0 + t) ** -kappa`` of minibatch ``t``,
            counted from 0.
        stop_words: Tokens to exclude, or "english" for a built-in list of function words.
        min_users: A token that fewer users have never enters the model. Defaults to 2, or to 1 if
            every token is a numeric id.
        columns, unknown_users: As in `as_audience`.
        seed: Random seed. The same data and seed produce the same model, also in R.
        threads: Thread count. Defaults to the available cores. Does not affect results.
        progress: Whether to show a progress bar. Defaults to true in interactive sessions.
        device: "cuda" samples and assigns users on an NVIDIA GPU. It requires "gibbs" and a build
            with CUDA. The same seed produces a different model on each kind of device, and any
            model can be used on either.

    >>> import adsegment
    >>> fit_lda(adsegment.example_search_log().behaviour, k=8).k
    8
    """
    return cast(LdaModel, call_core("fit_lda", **locals()))


@omit_defaults
def update_lda(
    model: LdaModel,
    x: Users,
    iterations: int | None = None,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    device: Device = "cpu",
) -> LdaModel:
    """Update a model with new users and tokens.

    Training continues with the method of ``model``, and segment numbers are preserved. Users that
    ``model`` was already fitted on count twice. Returns a new model. The arguments are as in
    `fit_lda`.

    >>> import adsegment
    >>> model = fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> new_users = {"user": [9001, 9002], "text": ["tent bivouac", "bivouac"]}
    >>> update_lda(model, new_users).n_tokens - model.n_tokens
    1
    """
    return cast(LdaModel, call_core("update_lda", **locals()))


@omit_defaults
def assign_segments(
    model: LdaModel,
    x: Users | None = None,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    events: Frame | None = None,
    attributes: Frame | None = None,
    split: Any = None,
    device: Device = "cpu",
) -> pd.DataFrame:
    """Assign each user to their top segment, independently of the other users in ``x``.

    Args:
        model: A model from `fit_lda`, or a plan from `plan_targeting`.
        x: An audience, a frame of behaviour, or a sparse matrix of users by tokens.
        events, attributes, split: As in `score_users`.
        device: "cpu", or "cuda" for an NVIDIA GPU. It does not affect the result.

    Returns:
        A table of ``user``, ``segment``, ``weight`` (a user's weights over all segments sum to 1),
        and the user's distinct token counts in and out of the model's vocabulary: ``known_tokens``
        and ``unseen_tokens``. Users with no known token are assigned to segment 0. A plan adds
        ``tier``, from 1 for the best quarter of the segment to 4.

    >>> import adsegment
    >>> model = fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> assign_segments(model, {"user": [1], "text": ["tent, xylophone"]}).unseen_tokens.tolist()
    [1]
    """
    return call_core("assign_segments", **locals())


@omit_defaults
def memberships(
    model: LdaModel,
    x: Users | None = None,
    n: int = 3,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    events: Frame | None = None,
    attributes: Frame | None = None,
    split: Any = None,
    device: Device = "cpu",
) -> pd.DataFrame:
    """Return each user's top ``n`` segments, with the columns of `assign_segments`.

    A user's weights over all k segments sum to 1. ``device`` is as in `assign_segments`.

    >>> import adsegment
    >>> model = fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> len(memberships(model, {"user": [1], "text": ["tent puppy"]}, n=2))
    2
    """
    return call_core("memberships", **locals())


@omit_defaults
def segment_tokens(
    model: LdaModel, n: int = 10, rank_by: Literal["relevance", "probability"] = "relevance"
) -> pd.DataFrame:
    """List each segment's top n tokens.

    Args:
        model: A model from `fit_lda`, or a plan from `plan_targeting`.
        n: The number of tokens for each segment.
        rank_by: "relevance" favours tokens that are both frequent in the segment and specific to
            it. "probability" favours frequent ones, which on real text are mostly stop words.

    Returns:
        A table of ``segment``, ``size`` (its user count in the training data), ``token``,
        ``probability``, and ``lift``: ``probability`` divided by the token's corpus frequency.

    >>> import adsegment
    >>> model = fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> "tent" in segment_tokens(model, n=3).token.tolist()
    True
    """
    return call_core("segment_tokens", **locals())


def rename_segments[Model: CoreObject](
    model: Model,
    names: Iterable[str] | Mapping[int | str, str],
    segments: Iterable[int | str] | None = None,
) -> Model:
    """Return a model or plan with names for its segments.

    Its tables then have the column ``name``, its charts show the names, and `save_model` keeps
    them.

    Args:
        model: A model from `fit_lda`, or a plan from `plan_targeting`.
        names: One name for each of ``segments``, or a mapping from segments to names.
        segments: Segment numbers or current names. Defaults to all segments, in order.

    >>> import adsegment
    >>> model = fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> segment_tokens(rename_segments(model, {1: "Largest"}), n=1)["name"].tolist()[:2]
    ['Largest', 'Segment 2']
    """
    if isinstance(names, Mapping) and segments is None:
        segments, names = [str(segment) for segment in names], list(names.values())
    return cast(Model, call_core("rename_segments", model=model, names=names, segments=segments))


def topic_matrix(model: LdaModel) -> pd.DataFrame:
    """Return the probability of each token (column) in each segment (row, numbered from 1).

    >>> import adsegment
    >>> topic_matrix(fit_lda(adsegment.example_search_log().behaviour, k=8)).shape
    (8, 200)
    """
    return call_core("topic_matrix", **locals())


@omit_defaults
def perplexity(
    model: LdaModel,
    x: Users,
    *,
    columns: Columns | None = None,
    unknown_users: Iterable[int | str] | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> float:
    """Compute a model's held-out perplexity.

    A quarter of each user's distinct tokens, selected by ``seed``, are held out and predicted from
    the rest. ``x`` should contain users that ``model`` was not fitted on. Out-of-vocabulary tokens
    are excluded, and a message reports their count. Lower is better.

    >>> import adsegment
    >>> old, new = (adsegment.simulate_search_log(1000, seed=seed).behaviour for seed in (1, 2))
    >>> perplexity(fit_lda(old, k=12), new) < perplexity(fit_lda(old, k=2), new)
    True
    """
    return cast(float, call_core("perplexity", **locals()))

"""Peer LDA implementations, with tuned settings, on two threads.

Each `fit_*` generator prepares its input, yields None, and then yields a Checkpoint after
increasing amounts of training. Input preparation and topic extraction are not timed.
"""

import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from bench.config import THREADS
from bench.measure import measure_seconds


@dataclass
class Checkpoint:
    passes: float
    seconds: float
    # Maps token indices to their probabilities, with one row per topic.
    get_topics: Callable[[np.ndarray], np.ndarray]
    # Peak RSS of the subprocess that ran the fit, if any.
    child_peak_bytes: int = 0


CheckpointIterator = Iterator[Checkpoint | None]


def generate_sweep_counts() -> Iterator[int]:
    return (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))


def iterate_documents(counts: sparse.csr_array) -> Iterator[list[str]]:
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, end in itertools.pairwise(counts.indptr):
        yield names[counts.indices[start:end]].repeat(counts.data[start:end].astype(int)).tolist()


def make_topic_getter(weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return lambda tokens: weights[:, tokens] / weights.sum(axis=1, keepdims=True)


def fit_tomotopy(counts: sparse.csr_array, k: int) -> CheckpointIterator:
    import tomotopy

    model = tomotopy.LDAModel(k=k, alpha=2 / k, eta=0.01, seed=1)
    # Optimising the priors would double the fit time.
    model.optim_interval = 0
    for words in iterate_documents(counts):
        model.add_doc(words)
    yield None

    def get_topics(tokens: np.ndarray) -> np.ndarray:
        token_indices = np.argsort(np.array(list(model.used_vocabs), int))[tokens]
        return np.array([model.get_topic_word_dist(topic)[token_indices] for topic in range(k)])

    seconds = 0.0
    for sweeps in generate_sweep_counts():
        extra_sweeps = sweeps - model.global_step
        seconds += measure_seconds(
            lambda extra_sweeps=extra_sweeps: model.train(extra_sweeps, workers=THREADS)
        )
        yield Checkpoint(sweeps, seconds, get_topics)


def make_topica_fitter(sampler: str) -> Callable[[sparse.csr_array, int], CheckpointIterator]:
    def fit_topica(counts: sparse.csr_array, k: int) -> CheckpointIterator:
        import topica

        corpus = topica.Corpus.from_documents(list(iterate_documents(counts)))
        yield None
        if k > counts.shape[1]:
            return  # topica rejects k above the vocabulary size.
        for sweeps in (5 * 3**power for power in itertools.count()):
            model = topica.LDA(
                k,
                alpha_sum=2,
                optimize_interval=10,
                burn_in=20,
                num_threads=THREADS,
                sampler=sampler,
            )
            options = {
                "num_samples": 1,
                "sample_interval": 1,
                "keep_theta_draws": False,
                "progress": False,
                "check_every": sweeps,
            }
            seconds = measure_seconds(
                lambda m=model, n=sweeps, o=options: m.fit(corpus, iters=n, **o)
            )
            token_indices = np.argsort(np.array(model.vocabulary, int))
            yield Checkpoint(
                sweeps,
                seconds,
                lambda tokens, m=model, p=token_indices: np.asarray(m.topic_word)[:, p[tokens]],
            )

    return fit_topica


def fit_text2vec(counts: sparse.csr_array, k: int) -> CheckpointIterator:
    with tempfile.TemporaryDirectory() as directory:
        write_counts_for_r(counts, Path(directory))
        yield None
        for sweeps in (10 * 3**power for power in itertools.count()):
            seconds, child_peak_bytes = run_r_fit("text2vec", directory, k, sweeps)
            weights = np.memmap(Path(directory, "topics"), "float32", "r").reshape(-1, k).T
            yield Checkpoint(sweeps, seconds, make_topic_getter(weights), child_peak_bytes)


def fit_vowpal_wabbit(counts: sparse.csr_array, k: int) -> CheckpointIterator:
    import vowpalwabbit

    user_count, token_count = counts.shape
    bits = token_count.bit_length()
    with tempfile.TemporaryDirectory() as directory:
        data_path, model_path = Path(directory, "data"), Path(directory, "model")
        with data_path.open("w") as file:
            file.writelines(f"| {' '.join(words)}\n" for words in iterate_documents(counts))
        yield None
        for passes in (3**power for power in itertools.count()):
            options = (
                f"--quiet -d {data_path} -f {model_path} -b {bits} --lda {k} --lda_D {user_count} "
                f"--lda_alpha {2 / k} --lda_rho 0.5 --power_t 0.5 --initial_t 1 --holdout_off "
                f"--minibatch 1024 --example_queue_limit 2048 --passes {passes}"
            ) + (" -c" if passes > 1 else "")
            start = time.perf_counter()
            workspace = vowpalwabbit.Workspace(options)
            seconds = time.perf_counter() - start
            workspace.finish()
            row_dtype = np.dtype([("token", "u8"), ("weights", "f4", k)])
            rows = np.memmap(
                model_path,
                row_dtype,
                "r",
                offset=model_path.stat().st_size - (row_dtype.itemsize << bits),
            )
            assert rows["token"][-1] == (1 << bits) - 1, "the model file's layout has changed"
            yield Checkpoint(passes, seconds, make_topic_getter(rows["weights"][:token_count].T))


def fit_in_batches(
    user_count: int,
    batch_size: int,
    fit_batch: Callable[[slice], object],
    get_topics: Callable[[], np.ndarray],
) -> CheckpointIterator:
    """Yield checkpoints at doubling batch counts, including one at exactly one pass."""
    yield None
    batch_count = -(-user_count // batch_size)
    checkpoint_batches = {max(1, round(batch_count * 2.0**power)) for power in range(-10, 20)}
    seconds = 0.0
    for batch_number in itertools.count(1):
        first_row = (batch_number - 1) % batch_count * batch_size
        seconds += measure_seconds(
            lambda first_row=first_row: fit_batch(slice(first_row, first_row + batch_size))
        )
        if batch_number in checkpoint_batches:
            yield Checkpoint(batch_number / batch_count, seconds, make_topic_getter(get_topics()))


def fit_scikit_learn(counts: sparse.csr_array, k: int) -> CheckpointIterator:
    from sklearn.decomposition import LatentDirichletAllocation

    user_count = counts.shape[0]
    batch_size = min(max(256, user_count // 25), 20_000)
    model = LatentDirichletAllocation(
        k,
        doc_topic_prior=2 / k,
        topic_word_prior=0.5,
        learning_decay=0.6,
        learning_offset=4,
        batch_size=batch_size,
        total_samples=user_count,
        max_doc_update_iter=20,
        n_jobs=THREADS if batch_size > 4000 else 1,
        random_state=1,
    )
    return fit_in_batches(
        user_count,
        batch_size,
        lambda rows: model.partial_fit(counts[rows]),
        lambda: model.components_,
    )


def fit_gensim(counts: sparse.csr_array, k: int) -> CheckpointIterator:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    user_count, token_count = counts.shape
    batch_size = min(max(256, user_count // 25), 20_000)
    model = LdaModel(
        num_topics=k,
        id2word={token: token for token in range(token_count)},
        alpha=2 / k,
        eta=0.5,
        chunksize=batch_size,
        iterations=20,
        eval_every=None,
        random_state=1,
    )

    def fit_batch(rows: slice) -> None:
        model.update(Sparse2Corpus(sparse.csr_matrix(counts[rows]), documents_columns=False))

    return fit_in_batches(user_count, batch_size, fit_batch, model.state.get_lambda)


def write_counts_for_r(counts: sparse.csr_array, directory: Path) -> None:
    parts = [[*counts.shape, counts.nnz], counts.indptr, counts.indices, counts.data]
    np.concatenate(parts, dtype="int32", casting="unsafe").tofile(directory / "counts")


def run_r_fit(tool: str, *arguments: object) -> tuple[float, int]:
    """Run lda.R and return (seconds, peak RSS in bytes)."""
    command = ["Rscript", Path(__file__).with_name("lda.R"), tool, *map(str, arguments)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds, byte_count = map(float, output.split()[-2:])
    return seconds, int(byte_count)


@dataclass
class Peer:
    package: str
    fit: Callable[[sparse.csr_array, int], CheckpointIterator]
    language: str = "Python"


PEERS = {
    "tomotopy": Peer("tomotopy", fit_tomotopy),
    "topica sparse": Peer("topica", make_topica_fitter("sparse")),
    "topica warp": Peer("topica", make_topica_fitter("warp")),
    "text2vec": Peer("text2vec", fit_text2vec, "R"),
    "Vowpal Wabbit": Peer("vowpalwabbit", fit_vowpal_wabbit),
    "scikit-learn": Peer("scikit-learn", fit_scikit_learn),
    "gensim": Peer("gensim", fit_gensim),
}

"""Subprocess of lda_runner: fits one tool on one input and prints each checkpoint as JSON."""

import json
import sys
import time
import warnings
from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import sparse

from bench.config import THREADS, select_size
from bench.inputs import TrainTestSplit
from bench.measure import read_peak_bytes
from bench.peers import PEERS, Checkpoint, CheckpointIterator

ITERATION_COUNTS = select_size(
    [1, 2, 4, 7, 10, 13, 15, 20, 30, 45, 70, 100, 150, 250, 400, 700, 1200], smoke=[1, 20]
)


def get_weighting(input_name: str) -> str:
    """Binary weighting improves every tool's perplexity, except on the long documents of kos."""
    return "count" if input_name == "kos" else "binary"


def get_fit_options(input_name: str, k: int) -> dict[str, object]:
    """Fix `alpha` on msweb: with 3 tokens per user, the metric favours equal-sized topics."""
    prior = {"alpha": 1 / k} if input_name == "msweb" else {}
    return {"weighting": get_weighting(input_name)} | prior


def extract_topics(model: object, tokens: np.ndarray) -> np.ndarray:
    """Return the topic_matrix columns for 0-based `tokens` without building the full matrix."""
    import adsegment

    scales = 1 / (np.array(model.totals) + model.n_tokens * model.eta)
    dense = np.repeat((model.eta * scales)[:, None], len(tokens), axis=1)
    rows = adsegment.segment_tokens(model, model.n_tokens)
    rows = rows[rows.token.isin(tokens + 1)]
    dense[rows.segment - 1, np.searchsorted(tokens, rows.token - 1)] = rows.probability
    return dense


def fit_adsegment(
    counts: sparse.csr_array, k: int, option_sets: Iterable[dict]
) -> CheckpointIterator:
    import adsegment

    yield None
    for options in option_sets:
        durations = []
        while sum(durations) < 5 and len(durations) < 3:
            start = time.perf_counter()
            model = adsegment.fit_lda(counts, k, threads=THREADS, **options)
            durations.append(time.perf_counter() - start)
        yield Checkpoint(model.iterations, min(durations), partial(extract_topics, model))


def start_fit(tool: str, input_name: str, counts: sparse.csr_array, k: int) -> CheckpointIterator:
    if tool in PEERS:
        return PEERS[tool].fit(
            counts.sign() if get_weighting(input_name) == "binary" else counts, k
        )
    options = get_fit_options(input_name, k)
    option_sets = {
        "adsegment": [{"iterations": count, **options} for count in ITERATION_COUNTS],
        "adsegment defaults": [{}],
        "adsegment online": [{"method": "online", "iterations": 1, **options}],
    }
    return fit_adsegment(counts, k, option_sets[tool])


def print_checkpoints(
    tool: str, input_name: str, k: int, time_limit: float, min_passes: float, target: float
) -> None:
    warnings.simplefilter("ignore")
    split = TrainTestSplit.load_input(input_name)
    checkpoints = start_fit(tool, input_name, split.train, k)
    next(checkpoints)
    peak = 0
    print("fitting", flush=True)
    for checkpoint in checkpoints:
        # Read the peak at the first checkpoint only: later values include the scoring's memory.
        peak = peak or max(read_peak_bytes(), checkpoint.child_peak_bytes)
        is_last = checkpoint.seconds > time_limit / 2 and checkpoint.passes >= min_passes
        is_required = is_last or checkpoint.passes == min_passes or tool not in PEERS
        if not (is_required or checkpoint.seconds > time_limit / 20):
            continue
        print("scoring", flush=True)
        perplexity = split.compute_perplexity(checkpoint.get_topics(split.scored_tokens))
        point = {
            "passes": checkpoint.passes,
            "seconds": checkpoint.seconds,
            "perplexity": perplexity,
            "megabytes": peak / 1e6,
        }
        print(json.dumps(point), flush=True)
        if is_last or perplexity <= target:
            checkpoints.close()
            return


if __name__ == "__main__":
    print_checkpoints(sys.argv[1], sys.argv[2], int(sys.argv[3]), *map(float, sys.argv[4:]))

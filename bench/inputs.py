"""Benchmark inputs, and the perplexity metric that scores every tool's topics."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from bench.config import IS_SMOKE, WORK_DIRECTORY, require_shared_path, scale_user_count

SEARCH_USERS = {"search-25k": 25_000, "search-250k": 250_000, "search-2.5m": 2_500_000}
INPUT_NAMES = ["msweb", "kos", *SEARCH_USERS]


def get_simulated_log(kind: str, user_count: int, *flags: str) -> Path:
    """Return the directory of a simulated log, generating the log on first use."""
    user_count = scale_user_count(user_count)
    if IS_SMOKE and kind == "display":
        # At the default CTR, a small log has too few clicks to fit a policy.
        flags = (*flags, "--ctr-scale=10")
    # Avoid "=": Parquet readers parse a directory named a=b as a Hive partition column.
    directory = WORK_DIRECTORY / "".join([f"{kind}-{user_count}", *flags]).replace("=", "-")
    if not (directory / "truth.parquet").exists():
        generator = require_shared_path("workloads.py")
        command = [sys.executable, generator, kind, directory, f"--users={user_count}", *flags]
        subprocess.run(command, check=True, stdout=2)
    return directory


def get_search_log(user_count: int) -> Path:
    return get_simulated_log("search", user_count)


def get_search_files(user_count: int) -> list[Path]:
    return [get_search_log(user_count) / f"{name}.parquet" for name in ("events", "behaviour")]


def read_public_tables(name: str) -> list[pd.DataFrame]:
    """Return the events and behaviour of the public data set `name`."""
    directory = require_shared_path(f"data/{name}")
    paths = [next(directory.glob(f"{table}.csv*")) for table in ("events", "behaviour")]
    events, behaviour = map(pd.read_csv, paths)
    if IS_SMOKE:
        users = events.user.drop_duplicates().head(300)
        ads = events.ad.value_counts().index[:5]
        events = events[events.user.isin(users) & events.ad.isin(ads)]
        behaviour = behaviour[behaviour.user.isin(users)]
    return [events, behaviour]


def _read_behaviour(name: str) -> pd.DataFrame:
    if name == "kos":
        path = require_shared_path("data/kos/docword.kos.txt.gz")
        return pd.read_csv(path, sep=" ", skiprows=3, names=["user", "token", "count"])
    if name == "msweb":
        return pd.read_csv(require_shared_path("data/msweb/behaviour.csv.gz")).assign(count=1)
    return pd.read_parquet(get_search_log(SEARCH_USERS[name]) / "behaviour.parquet")


@dataclass
class TrainTestSplit:
    """Training users and 20% test users (at most 10,000), over the training vocabulary."""

    train: sparse.csr_array
    test: sparse.coo_array

    @staticmethod
    def load_input(name: str) -> "TrainTestSplit":
        paths = [WORK_DIRECTORY / f"{name}-{part}.npz" for part in ("train", "test")]
        if not paths[1].exists():
            rows = _read_behaviour(name)
            user_indices, tokens = (
                pd.factorize(rows[ids], sort=True)[0].astype("int32") for ids in ("user", "token")
            )
            counts = sparse.csr_array((rows["count"].to_numpy("float32"), (user_indices, tokens)))
            is_test = np.random.default_rng(0).permutation(counts.shape[0]) < min(
                10_000, counts.shape[0] // 5
            )
            known_tokens = np.flatnonzero(counts[~is_test].sum(axis=0))
            WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
            for path, part in zip(paths, (counts[~is_test], counts[is_test]), strict=True):
                sparse.save_npz(path, part[:, known_tokens], compressed=False)
        return TrainTestSplit(sparse.load_npz(paths[0]), sparse.load_npz(paths[1]).tocoo())

    def compute_digest(self) -> str:
        """Return a SHA-256 digest of the contents of `train` and `test`."""
        digest = hashlib.sha256()
        for matrix in self.train, self.test.tocsr():
            for array in matrix.shape, matrix.indptr, matrix.indices, matrix.data:
                digest.update(np.ascontiguousarray(array))
        return digest.hexdigest()

    @property
    def scored_tokens(self) -> np.ndarray:
        return np.unique(self.test.col)

    def compute_perplexity(self, topics: np.ndarray) -> float:
        """Return the held-out perplexity of `topics`, a k x `scored_tokens` probability matrix.

        25% of each test user's distinct tokens are hidden. 15 EM steps fit the user's mixture on
        the remainder, and hidden tokens are scored under 0.7 * mixture + 0.3 * unigram.
        """
        tokens, column = np.unique(self.test.col, return_inverse=True)
        beta = np.ascontiguousarray(topics.T, dtype="float32") + 1e-12
        hidden = np.random.default_rng(1).random(self.test.nnz) < 0.25
        observed = sparse.csr_array(
            (self.test.data[~hidden], (self.test.row[~hidden], column[~hidden])),
            (self.test.shape[0], len(tokens)),
        )
        hidden_rows = self.test.row[hidden]
        mixture_probabilities = np.empty(len(hidden_rows))
        row_offsets = np.searchsorted(hidden_rows, np.arange(observed.shape[0] + 1))
        hidden_columns = column[hidden]
        for user in np.flatnonzero(np.diff(row_offsets)):
            user_entries = slice(observed.indptr[user], observed.indptr[user + 1])
            rows, theta = beta[observed.indices[user_entries]], np.ones(beta.shape[1], "float32")
            for _ in range(15 if len(rows) else 0):
                theta = theta * (observed.data[user_entries] / (rows @ theta) @ rows) + 1e-12
            hidden_entries = slice(row_offsets[user], row_offsets[user + 1])
            mixture_probabilities[hidden_entries] = (
                beta[hidden_columns[hidden_entries]] @ theta / theta.sum()
            )
        unigram = self.train.sum(axis=0)[tokens] / self.train.sum()
        log_probabilities = np.log(0.7 * mixture_probabilities + 0.3 * unigram[hidden_columns])
        return float(np.exp(-np.average(log_probabilities, weights=self.test.data[hidden])))

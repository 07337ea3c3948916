"""Oversized jobs and corrupt files raise an InputError that states the cause."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, fit_lda

FIXTURES = sorted((Path(__file__).parents[3] / "tests" / "fixtures").glob("*.adseg"))
LARGE_VOCABULARY = {"user": np.arange(20_000) // 4 + 1, "token": np.arange(20_000)}
ONES = np.ones(2_000_000, np.int32)
LARGE_TABLE = dict.fromkeys(["user", "ad", "clicks", "token", "campaign", "time", "clicked"], ONES)
LARGE_COUNTS = pd.DataFrame({"user": range(1, 41), "token": 1, "count": 1e6})
CLICKS = pd.DataFrame(LARGE_VOCABULARY).eval("ad = token\nclicks = 1\nsegment = user % 2")
COUNTS = pd.DataFrame({"site": range(100), "exposure": 9_999, "impressions": 1, "clicks": 0})


def fit_large_vocabulary_model():
    return fit_lda(LARGE_VOCABULARY, 500, iterations=1)


def make_audience_with_many_ads():
    log = adsegment.simulate_search_log(2000, ads=2000)
    return adsegment.as_audience(log.events, log.behaviour)


def score_many_ads():
    audience = make_audience_with_many_ads()
    adsegment.score_users(adsegment.plan_targeting(audience, 2, folds=2, iterations=1), audience)


OVERSIZED_CALLS = {
    "The matrix would need about 160 MB": lambda: adsegment.topic_matrix(
        fit_large_vocabulary_model()
    ),
    "The table would need about 120 MB": lambda: adsegment.memberships(
        fit_large_vocabulary_model(), LARGE_VOCABULARY, 500
    ),
    "topics would need about 41 MB": lambda: fit_lda(LARGE_VOCABULARY, 512, "online"),
    "Sampling 2,621,400 tokens would need about": lambda: fit_lda(
        LARGE_COUNTS, 2, weighting="count"
    ),
    "and 20,000 ads would need about": lambda: adsegment.evaluate_segments(CLICKS, CLICKS),
    "scores would need about 128 MB": score_many_ads,
    "ads would need about": lambda: adsegment.plan_targeting(
        make_audience_with_many_ads(), 200, 1, 2, iterations=1
    ),
    "events, .* 2,000,000 rows would need about": lambda: adsegment.as_audience(
        LARGE_TABLE, LARGE_VOCABULARY
    ),
    "behaviour, .* 2,000,000 rows would need about": lambda: fit_lda(LARGE_TABLE, 2),
    "impressions, .* 2,000,000 rows would need about": lambda: adsegment.as_impression_log(
        LARGE_TABLE
    ),
    "1,000,000 rows would need about": lambda: adsegment.frequency_curve(COUNTS, 1, 1, "site"),
    "20,000,000 users would need about": lambda: adsegment.simulate_search_log(20_000_000),
    "5,000,000 users would need about": lambda: adsegment.simulate_display_log(5_000_000),
}


@pytest.mark.parametrize("message", OVERSIZED_CALLS)
def test_oversized_job_error_reports_required_memory(message, monkeypatch):
    monkeypatch.setenv("ADSEGMENT_MEMORY_GB", "0.02")
    with pytest.raises(InputError, match=f"{message}.* ADSEGMENT_MEMORY_GB allows 20 MB"):
        OVERSIZED_CALLS[message]()


def test_malformed_memory_variable_is_rejected(monkeypatch):
    monkeypatch.setenv("ADSEGMENT_MEMORY_GB", "16 GB")
    with pytest.raises(InputError, match="Set it to a number of gigabytes"):
        fit_lda(LARGE_TABLE, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc")
def test_address_space_limit_rejects_job_before_allocation(run_python_script):
    output = run_python_script("""
        import resource
        simulate_search_log(10)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2 * 10**9, resource.RLIM_INFINITY))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        try:
            simulate_search_log(20_000_000)
        except InputError as error:
            print(error)
        assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 10_000
        assert len(simulate_search_log(1000).truth) == 1000
    """)
    assert output.endswith("GB of memory, and 2 GB is free. Lower `users`.")


def test_k_and_dense_matrix_size_are_bounded():
    with pytest.raises(InputError, match="from 2 to 4,096, not 4097"):
        fit_lda(LARGE_VOCABULARY, 4097)
    rows = {"user": ONES[:250_000], "token": np.arange(250_000)}
    with pytest.raises(InputError, match="1,024,000,000, above the limit of 1,000,000,000"):
        fit_lda(rows, 4096, "online")


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_truncated_or_corrupt_file_is_rejected(fixture, tmp_path):
    original = fixture.read_bytes()
    for offset in np.linspace(8, len(original) - 1, 20, dtype=int):
        for corrupted in (
            original[:offset],
            original[:offset] + bytes([original[offset] ^ 1]) + original[offset + 1 :],
        ):
            (tmp_path / "model").write_bytes(corrupted)
            with pytest.raises(InputError, match=r"truncated or modified\. Restore it from a copy"):
                adsegment.load_model(tmp_path / "model")


def test_newer_version_and_unknown_format_have_distinct_errors(tmp_path):
    with pytest.raises(InputError, match=r"format version 1000, .* Upgrade adsegment"):
        adsegment.load_model(FIXTURES[0].parent / "from-the-future.bin")
    for contents in b"", b"user,token\n1,2\n":
        (tmp_path / "model").write_bytes(contents)
        with pytest.raises(InputError, match="is not an adsegment file"):
            adsegment.load_model(tmp_path / "model")


def test_path_with_nul_is_rejected_without_writing(model, tmp_path):
    with pytest.raises(InputError, match="text without a NUL"):
        adsegment.save_model(model, f"{tmp_path}/notes\0.adseg")
    assert not list(tmp_path.iterdir())

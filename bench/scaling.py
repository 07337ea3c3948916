"""Scaling with threads and users, and the online kernel's share of peak FLOP/s and bandwidth."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import adsegment
from bench.config import THREADS, scale_k, select_size
from bench.inputs import get_search_files, get_search_log
from bench.markdown import format_ratio, format_seconds, print_table
from bench.measure import measure_min_seconds

K = scale_k(160)


def load_audience(user_count: int) -> adsegment.Audience:
    return adsegment.as_audience(*get_search_files(user_count))


def measure_call(
    function: Callable[..., object], *arguments: object, repeat: int = 2, **options: object
) -> float:
    return measure_min_seconds(lambda: function(*arguments, **options), repeat)


def measure_thread_scaling(audience: adsegment.Audience) -> Iterator[list[object]]:
    for label, function, options in (
        ("fit_lda", adsegment.fit_lda, {}),
        ("fit_lda, online", adsegment.fit_lda, {"method": "online"}),
        ("cross_validate, 2 folds", adsegment.cross_validate, {"folds": 2}),
    ):
        serial_seconds, parallel_seconds = (
            measure_call(function, audience, K, threads=n, **options) for n in (1, 2)
        )
        yield [
            label,
            format_seconds(serial_seconds),
            format_seconds(parallel_seconds),
            f"{serial_seconds / parallel_seconds:.2f}x",
        ]


def measure_user_scaling(
    small: adsegment.Audience, large: adsegment.Audience
) -> Iterator[list[object]]:
    for label, function, options in (
        ("fit_lda", adsegment.fit_lda, {}),
        (
            "fit_lda, 10 iterations on everyone",
            adsegment.fit_lda,
            {"iterations": 10, "max_users": large.n_users},
        ),
        ("cross_validate, 2 folds", adsegment.cross_validate, {"folds": 2}),
    ):
        small_seconds, large_seconds = (
            measure_call(function, small, K, **options),
            measure_call(function, large, K, repeat=1, **options),
        )
        yield [
            label,
            format_seconds(small_seconds),
            format_seconds(large_seconds),
            format_ratio(large_seconds / small_seconds),
        ]


def measure_machine_limits() -> tuple[float, float]:
    """Return (FLOP/s of a BLAS matrix product, bytes/s of an in-place update)."""
    size = select_size(3000, smoke=100)
    matrix = np.ones((size, size), "float32")
    buffers = np.ones((THREADS, select_size(2**27, smoke=2**10)), "float32")
    with ThreadPoolExecutor(THREADS) as pool:
        streaming_seconds = measure_call(
            lambda: list(pool.map(lambda buffer: np.negative(buffer, buffer), buffers)), repeat=5
        )
    return 2 * size**3 / measure_call(
        np.matmul, matrix, matrix, repeat=3
    ), 2 * buffers.nbytes / streaming_seconds


def measure_kernel_efficiency(audience: adsegment.Audience) -> Iterator[list[object]]:
    peak_flops, peak_bandwidth = measure_machine_limits()
    rows = pd.read_parquet(get_search_log(audience.n_users) / "behaviour.parquet")
    accessed_row_count = len(rows.assign(batch=rows.user % 100).drop_duplicates(["batch", "token"]))
    for k in map(scale_k, (160, 800)):
        one_pass_seconds, five_pass_seconds = (
            measure_call(adsegment.fit_lda, audience, k, "online", n, max_users=audience.n_users)
            for n in (1, 5)
        )
        pass_seconds = (five_pass_seconds - one_pass_seconds) / 4
        # Operations per topic: 24 per entry (4 in each of 5 steps, plus 4), and 30 per
        # exp(digamma).
        flops = k * (24 * len(rows) + 5 * 30 * audience.n_users) / pass_seconds
        bandwidth = 2 * 4 * k * accessed_row_count / pass_seconds
        yield [
            k,
            format_seconds(pass_seconds),
            f"{flops / 1e9:.0f} of {peak_flops / 1e9:.0f} ({flops / peak_flops:.0%})",
            (
                f"{bandwidth / 1e9:.0f} of {peak_bandwidth / 1e9:.0f} "
                f"({bandwidth / peak_bandwidth:.0%})"
            ),
        ]


def report_scaling() -> None:
    small = load_audience(250_000)
    print_table(
        "Threads, at 250,000 users and k = 160",
        ["Call", "One", "Two", "Gain"],
        measure_thread_scaling(small),
    )
    print_table(
        "The online kernel", ["k", "A pass", "GFLOP/s", "GB/s"], measure_kernel_efficiency(small)
    )
    print_table(
        "Users, at k = 160",
        ["Call", "250,000", "2,500,000", "Cost"],
        measure_user_scaling(small, load_audience(2_500_000)),
    )

"""Held-out lift with default settings, with the true interests, and without user sampling."""

from collections.abc import Iterator

import adsegment
from bench.config import scale_k, select_size
from bench.inputs import get_search_files, get_search_log, read_public_tables
from bench.markdown import print_table


def format_gain(study: adsegment.Study) -> list[str]:
    gain = study.gains.query("reach == 0.2").iloc[0]
    return [
        f"{gain.lift:+.1%} ({gain.lower:+.1%} to {gain.upper:+.1%})",
        f"{gain.reach_observed:.3f}",
    ]


def compute_rows() -> Iterator[list[object]]:
    events, behaviour = get_search_files(250_000)
    truth = get_search_log(250_000) / "truth.parquet"
    true_segment_study = adsegment.evaluate_segments(events, truth, columns={"segment": "interest"})
    yield ["search-250k", "Its 300 true interests", *format_gain(true_segment_study)]
    study = adsegment.cross_validate(adsegment.as_audience(events, behaviour), scale_k(300))
    yield ["search-250k", "LDA, k = 300", *format_gain(study)]

    for name, k in ("msweb", 40), ("completejourney", 10):
        study = adsegment.cross_validate(
            adsegment.as_audience(*read_public_tables(name)), scale_k(k)
        )
        yield [name, f"LDA, k = {k}", *format_gain(study)]

    audience = adsegment.as_audience(*get_search_files(2_500_000))
    for k in select_size((10, 160, 800), smoke=(4,)):
        for sample_label, max_users in ("the default sample", None), ("everyone", audience.n_users):
            study = adsegment.cross_validate(audience, k, folds=2, max_users=max_users)
            yield ["search-2.5m, 2 folds", f"LDA, k = {k}, on {sample_label}", *format_gain(study)]


def report_lift() -> None:
    print_table(
        "Held-out lift",
        ["Data", "Segments", "Lift (95% interval)", "Observed reach"],
        compute_rows(),
    )

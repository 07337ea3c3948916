"""Run segmentation and frequency capping on simulated data."""

import argparse
from pathlib import Path

import pandas as pd

import adsegment
from adsegment.cli.output import write_results


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="output directory for the tables")


def run_command(options: argparse.Namespace) -> None:
    if options.out is not None:
        options.out.mkdir(parents=True, exist_ok=True)
    tables = _run_targeting_demo() | _run_capping_demo()
    if options.out is not None:
        write_results(options.out, tables)


def _run_targeting_demo() -> dict[str, pd.DataFrame]:
    log = adsegment.example_search_log()
    audience = adsegment.clean_audience(adsegment.as_audience(log.events, log.behaviour))
    study = adsegment.cross_validate(audience, k=[2, 5, 10, 20, 40])
    print(f"Whom to show an ad to (simulated data)\n\n{study}\n")

    tokens = adsegment.segment_tokens(adsegment.fit_lda(audience, study.best_k), n=6)
    for (segment, size), rows in tokens.groupby(["segment", "size"]):
        print(f"Segment {segment:>2}, {size:>4} users: {' '.join(rows.token)}")
    return {
        "gains": study.gains,
        "summary": study.summary,
        "fits": study.fits,
        "ads": adsegment.study_ads(study),
        "segments": tokens,
    }


def _run_capping_demo() -> dict[str, pd.DataFrame]:
    simulated = adsegment.simulate_display_log()
    log = adsegment.as_impression_log(simulated.impressions, simulated.history, features=[])
    cpm, click_value = 1.0, 0.4
    print(f"\nHow often to show it (simulated data)\n\n{log}\n")

    comparison = adsegment.compare_caps(log, "2024-03-01", cpm=cpm, click_value=click_value)
    comparison_summary = comparison[
        ["method", "impressions", "clicks", "profit", "gain", "lower", "upper"]
    ]
    print(f"At {cpm:.2f} for 1,000 impressions and {click_value:.2f} a click, caps learned before")
    print("March would have earned this in March. The gain over no cap has a 95% interval.")
    print(comparison_summary.to_string(index=False, float_format="{:.2f}".format))

    policy = adsegment.fit_caps(log, cpm=cpm, click_value=click_value)
    print(f"\n{policy}")
    return {
        "curve": adsegment.frequency_curve(log, cpm, click_value, by="campaign"),
        "comparison": comparison,
        "caps": policy.rules,
    }

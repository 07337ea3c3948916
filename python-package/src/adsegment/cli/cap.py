"""Fit and evaluate frequency caps.

Fits caps on the impressions before --split and replays them on the rest, to
estimate held-out profit. The method that earned most is then fitted on the
entire log. report.html summarises the results.

  adsegment cap impressions.csv --cpm 0.02 --click-value 0.2 --out results
"""

import argparse
import os
from typing import Any

import adsegment
from adsegment._call import call_core
from adsegment.cli.impressions import add_table_options, get_segment_arguments, read_log
from adsegment.cli.options import (
    OptionBinder,
    add_input_options,
    add_output_options,
    get_default,
    make_option_adder,
    parse_names,
    parse_number_or_string,
)
from adsegment.cli.output import write_results
from adsegment.cli.report import render_cap_report

# Methods that fit a learner, which the model file format cannot store.
_LEARNER_METHODS = ("regression", "two_stage")
_LEARNER_OPTIONS = ("classifier", "regressor", "regressor_features")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "impressions",
        nargs="+",
        metavar="IMPRESSIONS",
        help="user, campaign, time, clicked, [viewed], [cost], [value], [any features]",
    )
    group = parser.add_argument_group(
        "prices",
        "Each is a number, or a table of campaign and cpm, or campaign and click_value.\n"
        "The log's cost and value columns take precedence.",
    )
    add = make_option_adder(group, "fit_caps")
    add("--cpm", type=parse_number_or_string, metavar="PRICE", help="cost per 1,000 impressions")
    add("--click-value", type=parse_number_or_string, metavar="PRICE", help="revenue per click")
    add_output_options(parser)
    add_input_options(parser)
    add_table_options(parser)

    add = make_option_adder(parser.add_argument_group("counting"), "fit_caps")
    add(
        "--per",
        metavar="DURATION",
        help='window length: hour, day, week, month, or such as "36 hours" (default: lifetime)',
    )
    add("--window", metavar="TYPE", help="calendar, rolling or first_impression")
    add("--week-start", metavar="DAY", help="first day of a calendar week")
    add(
        "--other-caps",
        type=_parse_other_caps,
        metavar="DURATION=N,...",
        help="caps in force at the same time, such as week=10,lifetime=30",
    )
    add("--min-gap", metavar="DURATION", help='minimum time between impressions, such as "1 hour"')
    add(
        "--campaign-start",
        metavar="TIME",
        help="start of campaigns that precede the log, or a table of campaign and campaign_start",
    )
    add("--count", metavar="EVENT", help="views or impressions")
    add("--reset-on-click", action="store_true", help="reset the count at each click")

    group = parser.add_argument_group("learning")
    add = make_option_adder(group, "fit_caps")
    add(
        "--split",
        type=parse_number_or_string,
        metavar="TIME",
        help="start time of the replay (default: the last third of the log's time range)",
    )
    add(
        "--features",
        type=parse_names,
        metavar="NAME,...",
        help="features that caps depend on",
    )
    add(
        "--by",
        type=parse_names,
        metavar="NAME,...",
        help="features to group the frequency curve by",
    )
    group.add_argument(
        "--method",
        choices=["profit", "campaign", "static", "mean", "none", *_LEARNER_METHODS],
        metavar="METHOD",
        help="%(choices)s; if omitted, a recommended method takes precedence "
        f"(default: {get_default('fit_caps', 'method')})",
    )
    add(
        "--methods",
        type=parse_names,
        metavar="METHOD,...",
        help="methods to compare with --method "
        f"(default: {get_default('compare_caps', 'methods')})",
    )
    add("--min-cap", type=int, metavar="N", help="minimum cap; 0 can exclude users")
    add("--seed", type=int, metavar="N", help="random seed")

    add = make_option_adder(
        parser.add_argument_group("learners", "For regression and two_stage."), "fit_caps"
    )
    add("--classifier", metavar="NAME", help="as in fit_caps")
    add("--regressor", metavar="NAME", help="as in fit_caps")
    add(
        "--regressor-features",
        type=parse_names,
        metavar="NAME,...",
        help="regressor features (default: --features)",
    )
    add("--folds", type=int, metavar="N", help="cross-validation fold count")
    add(
        "--max-examples",
        type=int,
        metavar="N",
        help="maximum training sample size",
    )


def run_command(options: argparse.Namespace) -> None:
    binder = OptionBinder(options)
    options.out.mkdir(parents=True, exist_ok=True)
    required_features = [
        name
        for key in ("features", "by", "regressor_features")
        for name in binder.arguments.get(key, [])
    ]
    log = read_log(binder, "impressions", list(dict.fromkeys(required_features)))
    print(log, flush=True)
    common_arguments = {
        name: binder.get_table(name) for name in ("cpm", "click_value")
    } | get_segment_arguments(binder)
    common_arguments["campaign_start"] = _get_campaign_start(binder)
    split = binder.get_time("split")

    method = options.method or get_default("fit_caps", "method")
    methods = _build_method_specifications(options, method)
    binder.settings["methods"] = list(methods)
    comparison = binder.call_function(
        adsegment.compare_caps, log, split, methods=methods, **common_arguments
    )
    evidence = {"comparison": comparison, "log": log, "split": split}
    if options.method is None:
        method = call_core("select_cap_method", method=method, **evidence)
    binder.settings["method"] = method
    policy = binder.call_function(
        adsegment.fit_caps, log, method=method, split=None, **common_arguments
    )
    curve = binder.call_function(
        adsegment.frequency_curve, log, split=None, by=None, **common_arguments
    )
    recommendation = call_core("recommend_caps", method=method, **evidence)
    print("", *recommendation.text, "", policy, sep="\n")
    results = {
        "report.html": render_cap_report(
            log, recommendation, comparison, curve, policy, binder.settings
        ),
        "curve": binder.call_function(
            adsegment.frequency_curve, log, split=None, **common_arguments
        )
        if options.by
        else curve,
        "comparison": comparison,
        "campaigns": policy.campaigns,
        "caps": policy.rules,
        "removed": log.removed,
    }
    if method not in _LEARNER_METHODS:
        results["policy.adseg"] = policy
    write_results(options.out, results, options.format, binder.input_paths)
    if method in _LEARNER_METHODS:
        (options.out / "policy.adseg").unlink(missing_ok=True)
        print("policy.adseg was not written: a model file cannot store a learner.")


def _parse_other_caps(text: str) -> dict[str, float]:
    entries = [entry.partition("=") for entry in parse_names(text)]
    try:
        return {per.strip(): int(cap) for per, _, cap in entries}
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected DURATION=N pairs, such as week=10,lifetime=30, but got {text!r}"
        ) from None


def _get_campaign_start(binder: OptionBinder) -> Any:
    """Return --campaign-start as a table if it names a file or directory, or else as a time."""
    value = binder.arguments.get("campaign_start")
    is_table = value is not None and os.path.exists(value)
    return binder.get_table("campaign_start") if is_table else binder.get_time("campaign_start")


def _build_method_specifications(options: argparse.Namespace, method: str) -> dict[str, Any]:
    learners = {name: value for name in _LEARNER_OPTIONS if (value := getattr(options, name))}
    baseline_methods = (
        parse_names(get_default("compare_caps", "methods"))
        if options.methods is None
        else options.methods
    )
    if options.other_caps or options.min_gap:
        # "none" separates the effect of the fixed caps from that of each method.
        baseline_methods = ["none", *baseline_methods]
    methods: dict[str, Any] = {name: name for name in baseline_methods}
    return methods | {method: {"method": method, **learners}}

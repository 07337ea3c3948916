"""Apply a saved model, plan or policy to new users.

A model or a plan reads the users' behaviour, history or attributes, and outputs
each user's segment. A policy reads impressions, and outputs the cap of each user
and campaign.

  adsegment assign results/plan.adseg new-searches.csv --out new-users
  adsegment assign results/plan.adseg --events log.csv --score --out new-users
"""

import argparse
from typing import Any

import adsegment
from adsegment.cli.impressions import add_table_options, get_segment_arguments, read_log
from adsegment.cli.options import (
    OptionBinder,
    add_input_options,
    add_output_options,
    make_option_adder,
    parse_names,
    parse_number_or_string,
)
from adsegment.cli.output import write_results

_DEFAULT_TOP_COUNT = 1


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        metavar="MODEL",
        help="file from `adsegment segment`, `adsegment cap` or save_model",
    )
    add("table", nargs="*", metavar="TABLE", help="behaviour table, or impressions for a policy")
    add("--events", metavar="TABLE", help="the users' history, for a model fitted with one")
    add("--attributes", metavar="TABLE", help="the users' attributes")
    add(
        "--split",
        type=parse_number_or_string,
        metavar="TIME",
        help="use only history and behaviour before TIME (default: all)",
    )
    add(
        "--top",
        type=int,
        metavar="N",
        help=f"output each user's top N segments (default: {_DEFAULT_TOP_COUNT})",
    )
    add(
        "--score",
        type=parse_names,
        nargs="?",
        const=[],
        metavar="AD,...",
        help="with a plan, also output each user's score for these ads (default: all)",
    )
    make_option_adder(parser, "memberships")(
        "--device", help="cpu, or cuda to assign segments on an NVIDIA GPU"
    )
    add_output_options(parser)
    add_input_options(parser)
    add_table_options(parser)


def run_command(options: argparse.Namespace) -> None:
    binder = OptionBinder(options)
    model = adsegment.load_model(options.model)
    is_policy = isinstance(model, adsegment.CapPolicy)
    unsupported_options = (
        ["top", "device", "events", "attributes", "split"]
        if is_policy
        else ["history", "clicks", "views", "requests", "ads", "segments"]
    )
    if not isinstance(model, adsegment.TargetingPlan):
        unsupported_options.append("score")
    for name in filter(binder.arguments.__contains__, unsupported_options):
        options.report_usage_error(f"--{name} does not apply to the model type in {options.model}")
    if not (options.table or options.events or options.attributes):
        options.report_usage_error("specify TABLE, --events or --attributes")
    options.out.mkdir(parents=True, exist_ok=True)

    if is_policy:
        features = [name for name in model.rules if name not in ("cap", "pairs", "rule")]
        log = read_log(binder, "table", features)
        print(log)
        results = {
            "user_caps": binder.call_function(
                adsegment.predict_caps, model, log, **get_segment_arguments(binder)
            )
        }
    else:
        results = _apply_segment_model(binder, model, options)
    write_results(options.out, results, options.format, binder.input_paths)


def _apply_segment_model(
    binder: OptionBinder, model: object, options: argparse.Namespace
) -> dict[str, Any]:
    behaviour = binder.get_table("table") if options.table else None
    other_data = {name: binder.get_table(name) for name in ("events", "attributes")}
    other_data["split"] = binder.get_time("split")
    top_count = binder.arguments.get("top", _DEFAULT_TOP_COUNT)
    if top_count == 1:
        segments = binder.call_function(adsegment.assign_segments, model, behaviour, **other_data)
    else:
        segments = binder.call_function(
            adsegment.memberships, model, behaviour, top_count, **other_data
        )
    results = {"user_segments": segments}
    if options.score is not None:
        results["user_scores"] = binder.call_function(
            adsegment.score_users, model, behaviour, options.score or None, **other_data
        )
    return results

"""Segment users and fit a targeting plan.

Segments users by their earlier events and, if given, their behaviour. Estimates
lift on held-out users, and selects each ad's audience. report.html summarises the
results. Repeating an interrupted command resumes from its checkpoint.

  adsegment segment log.csv --out results
  adsegment segment clicks.csv searches.csv --k 10,40,160 --out results
"""

import argparse

import adsegment
from adsegment.cli.options import (
    OptionBinder,
    add_input_options,
    add_output_options,
    get_default,
    make_option_adder,
    parse_integers,
    parse_names,
    parse_number_or_string,
)
from adsegment.cli.output import write_results
from adsegment.cli.report import render_segment_report


def add_options(parser: argparse.ArgumentParser) -> None:
    add = make_option_adder(parser, "as_audience")
    add(
        "events",
        nargs="?",
        metavar="EVENTS",
        help="user, ad, clicks, [impressions], [time], [cost], [stratum]",
    )
    add("behaviour", nargs="?", metavar="BEHAVIOUR", help="user, token or text, [count], [time]")
    add("--attributes", metavar="TABLE", help="user, and any columns that describe the user")
    add(
        "--token-columns",
        type=parse_names,
        metavar="NAME,...",
        help="columns of EVENTS whose values before the split become tokens",
    )
    add("--kdd2012", metavar="DIR", help="read the files of KDD Cup 2012, Track 2, instead")
    add_output_options(parser)
    add_input_options(parser)

    add = make_option_adder(parser.add_argument_group("study"), "cross_validate")
    add(
        "--k",
        type=parse_integers,
        metavar="K,...",
        help="segment counts to compare",
    )
    add(
        "--reach",
        type=float,
        metavar="SHARE",
        help="share of each ad's impressions to target "
        f"(default: {get_default('plan_targeting', 'reach')})",
    )
    add("--objective", help="ctr or cpc (default: cpc if unclicked rows have a cost, else ctr)")
    add(
        "--split",
        type=parse_number_or_string,
        metavar="TIME",
        help="learn from before TIME and measure lift from TIME on (default: inferred)",
    )
    add("--folds", type=int, metavar="N", help="cross-validation fold count")
    add("--seed", type=int, metavar="N", help="random seed")
    add(
        "--match-topics",
        action=argparse.BooleanOptionalAction,
        help="align segments across folds for in-sample metrics",
    )

    add = make_option_adder(parser.add_argument_group("cleaning"), "clean_audience")
    add("--rules", help="safe drops click robots and outlying clickers; kdd2012 or kdd2012_code")
    add("--robot-clicks", type=int, metavar="N", help="robot threshold on click count")
    add("--robot-ctr", type=float, metavar="RATE", help="robot threshold on CTR")
    add(
        "--min-queries",
        type=int,
        metavar="N",
        help="drop users with no clicks and fewer than N queries",
    )
    add("--min-clickers", type=int, metavar="N", help="drop ads clicked by fewer than N users")
    add(
        "--outlier-p-value",
        type=float,
        metavar="SHARE",
        help="drop users who click more than all but this share of similar clickers would",
    )

    group = parser.add_argument_group("LDA", "Options without a default are derived from the data.")
    add = make_option_adder(group, "fit_lda")
    add("--method", help="gibbs, online or variational")
    add("--iterations", type=int, metavar="N", help="passes over the users")
    add("--weighting", help="binary counts a user's repeated token once; count does not")
    add("--alpha", type=float, help="Dirichlet prior on a user's segment weights")
    add("--eta", type=float, help="Dirichlet prior on a segment's token probabilities")
    add("--batch-size", type=int, metavar="N", help="online and variational: users per minibatch")
    add(
        "--inner-steps",
        type=int,
        metavar="N",
        help="online and variational: inference steps per user",
    )
    add("--kappa", type=float, help="minibatch t has step size (tau0 + t)^-kappa")
    add("--tau0", type=float, help="step size offset; see --kappa")
    add(
        "--max-users",
        type=int,
        metavar="N",
        help="fit on a sample of N users, then assign all users",
    )
    add(
        "--stop-words",
        type=parse_names,
        metavar="WORD,...",
        help="tokens to exclude; english is a built-in list",
    )
    add("--min-users", type=int, metavar="N", help="exclude tokens that fewer than N users have")
    add("--device", help="cpu, or cuda to fit and assign on an NVIDIA GPU")


def run_command(options: argparse.Namespace) -> None:
    if options.events if options.kdd2012 else not options.events:
        options.report_usage_error("specify either EVENTS [BEHAVIOUR], or --kdd2012 DIR")
    binder = OptionBinder(options)
    options.out.mkdir(parents=True, exist_ok=True)
    audience = binder.call_function(adsegment.clean_audience, _read_audience(binder, options))
    study = binder.call_function(
        adsegment.cross_validate, audience, checkpoint=options.out / "checkpoint"
    )
    plan = binder.call_function(adsegment.plan_targeting, audience, study.best_k)
    binder.settings["objective"] = plan.objective
    print(plan)
    study_lines = [line for line in str(study).splitlines() if line not in str(plan).splitlines()]
    label = ", ranked by CTR and not by the plan's CPC" if plan.objective == "cpc" else ""
    print(f"\nThe study of segments alone{label}:", *study_lines, sep="\n")
    tokens = adsegment.segment_tokens(plan)
    device = binder.arguments.get("device", "cpu")
    results = {
        "report.html": render_segment_report(audience, study, plan, tokens, binder.settings),
        "gains": plan.gains,
        "study_gains": study.gains,
        "summary": study.summary,
        "fits": study.fits,
        "ads": adsegment.study_ads(study, threads=options.threads),
        "plan": plan.segments,
        "tiered_plan": plan.tiered_segments,
        "thresholds": plan.ads,
        "segments": tokens,
        "users": adsegment.assign_segments(
            plan, audience, threads=options.threads, progress=False, device=device
        ),
        "removed": study.removed,
        "plan.adseg": plan,
    }
    write_results(options.out, results, options.format, binder.input_paths)


def _read_audience(binder: OptionBinder, options: argparse.Namespace) -> object:
    if not options.kdd2012:
        tables = binder.get_table("events"), binder.get_table("behaviour")
        return binder.call_function(
            adsegment.as_audience,
            *tables,
            binder.get_time("split"),
            attributes=binder.get_table("attributes"),
        )
    input_options = "time_format", "tz", "encoding", "decimal", "memory_limit", "partitions"
    for name in "columns", "unknown_users", "split", "attributes", "token_columns", *input_options:
        if name in binder.arguments:
            options.report_usage_error(f"--{name.replace('_', '-')} does not apply to --kdd2012")
    binder.settings["kdd2012"] = options.kdd2012
    return binder.call_function(adsegment.read_kdd2012, options.kdd2012)

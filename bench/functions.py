"""Timings of every public function and command, optionally against a baseline build."""

import inspect
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import adsegment
from bench.config import ROOT, WORK_DIRECTORY, select_size
from bench.files import KDD_ROW_COUNT, write_kdd_files
from bench.markdown import format_seconds, print_note, print_table
from bench.measure import measure_seconds

# Few iterations, so that sampling does not dominate the per-call overhead.
FIT = "k=20, iterations=10"
PRICES = "cpm=1, click_value=0.4"
# Each call is valid in Python and R, and may use the input tables and earlier assignments.
CALLS = f"""
example_search_log()
simulate_search_log(users)
audience = as_audience(events, behaviour)
as_audience(named_events, named_behaviour)
as_audience(events, searches)
as_audience(events_file, log_file(behaviour_file))
read_kdd2012(directory)
clean_audience(audience)
model = fit_lda(audience, {FIT})
fit_lda(audience, k=800)
fit_lda(audience, k=800, method="online")
update_lda(model, audience, iterations=10)
assign_segments(model, audience)
assign_segments(model, named_behaviour)
memberships(model, audience)
perplexity(model, audience)
segment_tokens(model)
rename_segments(model, "Tents", 1)
topic_matrix(model)
study = cross_validate(audience, folds=2, {FIT})
evaluate_segments(events, segments)
study_ads(study)
study_users(study)
as_chart(study)
plot(study)
plan = plan_targeting(audience, folds=2, {FIT})
score_users(plan, audience)
save_model(plan, path)
load_model(path)
simulate_display_log(users)
log = as_impression_log(impressions, history)
join_events(impressions=impression_events, clicks=clicks)
replay_cap(log, 3, {PRICES})
frequency_curve(log, {PRICES})
frequency_curve(log, {PRICES}, per="day")
examples = cap_examples(log)
rank_features(examples)
policy = fit_caps(log, {PRICES})
predict_caps(policy, log)
compare_caps(log, "2024-03-01", {PRICES})
partitioned = assign_segments(model, log_file(behaviour_file, partitions=4))
read_partition(partitioned, 1)
""".strip().splitlines()
COMMANDS = [
    "--version",
    "segment events.parquet behaviour.parquet --k 20 --folds 2 --iterations 10 --out {out}",
    "assign {out}/plan.adseg behaviour.parquet --out {out}",
    "cap impressions.parquet --cpm 1 --click-value 0.4 --out {out}",
    "assign {out}/policy.adseg impressions.parquet --out {out}",
]


def get_input_directory(user_count: int) -> Path:
    """Return the directory of the input tables for `user_count`, generating them on first use."""
    directory = WORK_DIRECTORY / f"functions-{user_count}"
    if (directory / "complete").exists():
        return directory
    directory.mkdir(parents=True, exist_ok=True)
    search, display = (
        adsegment.simulate_search_log(user_count),
        adsegment.simulate_display_log(user_count),
    )
    impressions = display.impressions.drop(columns="true_ctr")
    impression_events = impressions[["user", "campaign", "time"]].assign(
        event=impressions.index + 1
    )
    words = "word" + search.behaviour.token.astype(str) + " "
    tables = {
        "events": search.events,
        "behaviour": search.behaviour,
        "named_events": search.events.assign(user="user-" + search.events.user.astype(str)),
        "named_behaviour": search.behaviour.assign(
            user="user-" + search.behaviour.user.astype(str)
        ),
        "searches": words.rename("text").groupby(search.behaviour.user).sum().reset_index(),
        "segments": search.truth.rename(columns={"interest": "segment"}),
        "impressions": impressions,
        "history": display.history,
        "impression_events": impression_events,
        "clicks": impression_events.loc[impressions.clicked, ["event"]],
    }
    for name, frame in tables.items():
        frame.to_parquet(directory / f"{name}.parquet", index=False)
    write_kdd_files(directory, len(search.events) / KDD_ROW_COUNT)
    (directory / "complete").touch()
    return directory


class Sample(NamedTuple):
    seconds: float
    interrupt_latency: float = 0


# Runs one entry of CALLS or COMMANDS once.
type Runner = Callable[[str], Sample]


@contextmanager
def open_runner(interface: str, user_count: int, library: Path | None = None) -> Iterator[Runner]:
    """Yield a Runner for `interface`: "Python", "R" or "Commands".

    `library` is the directory that adsegment is loaded from. None selects the default install.
    """
    directory = get_input_directory(user_count)
    environment = dict(os.environ)
    if library:
        variable = "R_LIBS" if interface == "R" else "PYTHONPATH"
        search_path = [str(library), os.environ.get(variable)]
        environment[variable] = os.pathsep.join(filter(None, search_path))

    with tempfile.TemporaryDirectory() as output_directory:

        def run_command(line: str) -> Sample:
            arguments = [argument.format(out=output_directory) for argument in line.split()]
            command = [sys.executable, "-m", "adsegment", *arguments]
            options = {"cwd": directory, "env": environment, "capture_output": True}
            return Sample(measure_seconds(lambda: subprocess.run(command, check=True, **options)))

        if interface == "Commands":
            yield run_command
            return

        programs = {
            "Python": [sys.executable, "-m", "bench.functions_worker"],
            "R": ["Rscript", ROOT / "bench/functions.R"],
        }
        with subprocess.Popen(
            [*programs[interface], str(user_count), directory, output_directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=ROOT,
            env=environment,
            text=True,
        ) as worker:

            def read_reply() -> str:
                if not (reply := worker.stdout.readline().strip()):
                    raise RuntimeError(
                        f"The {interface} worker exited with status {worker.wait()}."
                    )
                return reply

            def run_call(line: str) -> Sample:
                print(line, file=worker.stdin, flush=True)
                return Sample(*map(float, read_reply().split()))

            location = Path(read_reply())
            if library and location.resolve() != (library / "adsegment").resolve():
                raise RuntimeError(f"{interface} loaded {location}, expected a build in {library}.")
            print(f"{interface}, {user_count:,} users: {location}", file=sys.stderr)
            yield run_call


def select_lines(interface: str, pattern: str, runners: Sequence[Runner]) -> Iterator[str]:
    """Yield the lines of `interface` that match `pattern`.

    Unselected lines that create state for later lines run once in each of `runners`, untimed.
    """
    lines = COMMANDS if interface == "Commands" else CALLS
    for index, line in enumerate(lines):
        if re.search(pattern, line):
            yield line
        elif re.match(r"\w+ = |save_model|segment |cap ", line) and any(
            re.search(pattern, later_line) for later_line in lines[index + 1 :]
        ):
            for run_line in runners:
                run_line(line)


def format_label(line: str) -> str:
    return f"`{re.sub(r'^[a-z]+ = | --out .*|{out}/', '', line)}`"


def measure_best_sample(run_line: Runner, line: str) -> Sample:
    """Return the minimum time and maximum latency of up to 3 runs, stopping after 0.4 s."""
    samples = [run_line(line)]
    while (
        len(samples) < select_size(3, smoke=1) and sum(sample.seconds for sample in samples) < 0.4
    ):
        samples.append(run_line(line))
    durations, latencies = zip(*samples, strict=True)
    return Sample(min(durations), max(latencies))


def report_timings(user_counts: Sequence[int], pattern: str) -> None:
    samples = {}
    for user_count in user_counts:
        for interface in "Python", "R", "Commands":
            with open_runner(interface, user_count) as run_line:
                samples[interface, user_count] = {
                    line: measure_best_sample(run_line, line)
                    for line in select_lines(interface, pattern, [run_line])
                }
    for title, interfaces in ("Functions", ["Python", "R"]), ("Commands", ["Commands"]):
        columns = {
            f"{interface}, {user_count:,}".removeprefix("Commands, "): [
                sample.seconds for sample in samples[interface, user_count].values()
            ]
            for user_count in user_counts
            for interface in interfaces
        }
        largest = samples[interfaces[0], max(user_counts)]
        if title == "Functions":
            columns["Interrupt latency"] = [sample.interrupt_latency for sample in largest.values()]
        cells = (map(format_seconds, column) for column in columns.values())
        rows = zip(map(format_label, largest), *cells, strict=True)
        print_table(f"{title}, by the number of users", ["", *columns], rows)


def measure_interleaved(runners: Sequence[Runner], line: str, repeats: int) -> list[list[float]]:
    """Return the durations of `line` for each of `runners`, after one warm-up run each.

    The order reverses every round, so that drift affects both builds equally. Short calls get more
    than `repeats` rounds: up to 200, until the durations sum to one second.
    """
    durations = {run_line: [] for run_line in runners}
    for run_line in runners:
        run_line(line)
    for round_index in range(max(repeats, select_size(200, smoke=0))):
        if round_index >= repeats and sum(map(sum, durations.values())) >= 1:
            break
        for run_line in reversed(runners) if round_index % 2 else runners:
            durations[run_line].append(run_line(line).seconds)
    return list(durations.values())


def report_comparison(
    interface: str, user_count: int, baseline_library: Path, pattern: str, repeats: int
) -> None:
    ratios = []

    def compare_line(runners: Sequence[Runner], line: str) -> list[object]:
        baseline, current = measure_interleaved(runners, line, repeats)
        medians = statistics.median(baseline), statistics.median(current)
        ratios.append(medians[1] / medians[0])
        paired_ratios = [new / old for old, new in zip(baseline, current, strict=True)]
        lower, _, upper = statistics.quantiles(paired_ratios, method="inclusive")
        return [
            format_label(line),
            *(f"{median:.3g} s" for median in medians),
            f"{ratios[-1]:.3f}",
            f"{lower:.2f} to {upper:.2f}",
            len(baseline),
        ]

    with ExitStack() as stack:
        runners = [
            stack.enter_context(open_runner(interface, user_count, library))
            for library in (baseline_library, None)
        ]
        print_table(
            f"{interface}, {user_count:,} users, against {baseline_library}",
            ["", "Baseline", "Current", "Ratio of medians", "Quartiles of paired ratios", "Rounds"],
            (compare_line(runners, line) for line in select_lines(interface, pattern, runners)),
        )
    if ratios:
        print_note(
            f"Geometric mean ratio: {statistics.geometric_mean(ratios):.3f}. "
            f"Above 1.05: {sum(ratio > 1.05 for ratio in ratios)} of {len(ratios)}."
        )


def report_functions(
    sizes: Sequence[int],
    pattern: str,
    repeats: int,
    baseline_python_path: Path | None,
    baseline_r_library: Path | None,
) -> None:
    public = {name for name in adsegment.__all__ if inspect.isfunction(getattr(adsegment, name))}
    untimed = public - set(re.findall(r"(\w+)\(", "".join(CALLS)))
    assert not untimed, f"CALLS omits public functions: {untimed}"
    baselines = {
        "Python": baseline_python_path,
        "R": baseline_r_library,
        "Commands": baseline_python_path,
    }
    if not any(baselines.values()):
        report_timings(sizes, pattern)
        return
    for user_count in sizes:
        for interface, library in baselines.items():
            if library:
                report_comparison(interface, user_count, library, pattern, repeats)

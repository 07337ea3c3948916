"""Time, quality and memory of fit_lda against its peers."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from bench.config import IS_SMOKE, ROOT, WORK_DIRECTORY, select_size
from bench.inputs import TrainTestSplit
from bench.lda_runner import Point, find_installed_peers, measure_tool
from bench.lda_worker import get_fit_options
from bench.markdown import format_ratio, format_seconds, print_table
from bench.peers import PEERS, run_r_fit, write_counts_for_r

K_VALUES = select_size((10, 160, 800), smoke=(4, 8))
HEADLINE_INPUT = "search-250k"
# Minimum pass counts on HEADLINE_INPUT, which override the time limit.
MIN_PASSES = {"tomotopy": 50, "Vowpal Wabbit": 1, "scikit-learn": 1}


def measure_peers(name: str, k: int) -> dict[str, list[Point]]:
    min_passes = MIN_PASSES if name == HEADLINE_INPUT and k > K_VALUES[0] else {}
    # A peer with no checkpoint within the time limit at a smaller k is skipped at this k.
    smaller_k_points = (
        measure_peers(name, K_VALUES[K_VALUES.index(k) - 1]) if k > K_VALUES[0] else None
    )
    return {
        peer: measure_tool(peer, name, k, min_passes.get(peer, 0))
        if not smaller_k_points or smaller_k_points[peer]
        else []
        for peer in find_installed_peers(PEERS)
    }


def get_min_perplexity(peers: dict[str, list[Point]]) -> float:
    return min(
        (point["perplexity"] for points in peers.values() for point in points), default=float("inf")
    )


def measure_adsegment(name: str, k: int) -> list[Point]:
    return measure_tool("adsegment", name, k, target=get_min_perplexity(measure_peers(name, k)))


def compute_speedup_cells(peer: Point, name: str, k: int) -> list[str]:
    """Return the time and the Python and R speedups of fit_lda to reach the `peer` perplexity."""
    adsegment_point = next(
        (p for p in measure_adsegment(name, k) if p["perplexity"] <= peer["perplexity"]), None
    )
    if adsegment_point is None:
        return ["not reached", "", ""]
    r_seconds = measure_r_fit(name, k, adsegment_point["passes"], "gibbs")
    return [
        format_seconds(adsegment_point["seconds"]),
        format_ratio(peer["seconds"] / adsegment_point["seconds"]),
        format_ratio(peer["seconds"] / r_seconds),
    ]


def measure_r_fit(name: str, k: int, iterations: float, method: str) -> float:
    with tempfile.TemporaryDirectory() as directory:
        write_counts_for_r(TrainTestSplit.load_input(name).train, Path(directory))
        return run_r_fit(
            "adsegment", directory, k, iterations, method, *get_fit_options(name, k).values()
        )[0]


def find_reference_point(peer: str, k: int, passes: int) -> Point:
    points = measure_tool(peer, HEADLINE_INPUT, k, MIN_PASSES[peer])
    return next(point for point in points if point["passes"] == passes)


def compare_with_tomotopy() -> Iterator[list[object]]:
    if not find_installed_peers(["tomotopy"]):
        return
    for k in K_VALUES[1:]:
        peer = find_reference_point("tomotopy", k, 50)
        yield [
            k,
            f"{peer['perplexity']:,.0f}",
            format_seconds(peer["seconds"]),
            *compute_speedup_cells(peer, HEADLINE_INPUT, k),
        ]


def compare_single_pass() -> Iterator[list[object]]:
    for k in K_VALUES[1:]:
        (adsegment_point,) = measure_tool("adsegment online", HEADLINE_INPUT, k)
        r_seconds = measure_r_fit(HEADLINE_INPUT, k, 1, "online")
        for name in find_installed_peers(["Vowpal Wabbit", "scikit-learn"]):
            peer = find_reference_point(name, k, 1)
            cells = [
                f"{format_seconds(p['seconds'])}, {p['perplexity']:,.0f}"
                for p in (peer, adsegment_point)
            ]
            yield [
                k,
                name,
                *cells,
                *(
                    format_ratio(peer["seconds"] / elapsed)
                    for elapsed in (adsegment_point["seconds"], r_seconds)
                ),
            ]


def compare_with_fastest_peer(names: Sequence[str]) -> Iterator[list[object]]:
    for name in names:
        for k in K_VALUES:
            peers = measure_peers(name, k)
            best = get_min_perplexity(peers)
            candidates = [
                (p["seconds"], peer, p)
                for peer in peers
                for p in peers[peer]
                if p["perplexity"] <= 1.03 * best
            ]
            (default,) = measure_tool("adsegment defaults", name, k)
            if not candidates:
                yield [name, k, "all capped", *[""] * 5, f"{default['perplexity']:,.1f}"]
                continue
            _, fastest, point = min(candidates, key=lambda entry: entry[0])
            yield [
                name,
                k,
                fastest,
                f"{point['perplexity']:,.1f}",
                format_seconds(point["seconds"]),
                *compute_speedup_cells(point, name, k),
                f"{default['perplexity'] / best - 1:+.1%}",
            ]


def summarize_tools(names: Sequence[str]) -> Iterator[list[object]]:
    for name in names:
        for k in K_VALUES:
            tools = {"ours": measure_tool("adsegment defaults", name, k), **measure_peers(name, k)}
            best = (
                min(points, key=lambda p: p["perplexity"], default=None)
                for points in tools.values()
            )
            yield [
                name,
                k,
                *(
                    f"{p['perplexity']:,.0f}; {format_seconds(p['seconds'])}; "
                    f"{p['megabytes']:,.0f} MB"
                    if p
                    else "capped"
                    for p in best
                ),
            ]


def plot_quality_against_time(names: Sequence[str]) -> None:
    colours = ["black", "#0072B2", "#E69F00", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#888888"]
    styles = dict(zip(["adsegment", *PEERS], zip(colours, "osv^DP*X", strict=True), strict=True))
    figure = Figure((10, 2.3 * len(names) + 0.6), layout="constrained")
    for name, row in zip(
        names, figure.subplots(len(names), len(K_VALUES), squeeze=False), strict=True
    ):
        for k, axes in zip(K_VALUES, row, strict=True):
            series = {"adsegment": measure_adsegment(name, k), **measure_peers(name, k)}
            for tool, points in series.items():
                colour, marker = styles[tool]
                x, y = ([point[key] for point in points] for key in ("seconds", "perplexity"))
                axes.plot(x, y, marker=marker, markersize=4, color=colour, label=tool)
            (default,) = measure_tool("adsegment defaults", name, k)
            axes.plot(
                default["seconds"],
                default["perplexity"],
                "ko",
                mfc="none",
                label="adsegment defaults",
            )
            axes.tick_params(which="minor", labelbottom=False)
            axes.set(title=f"{name}, k = {k}", xscale="log")
    figure.supylabel("Held-out perplexity (lower is better)")
    figure.supxlabel("Seconds")
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside upper center",
        ncols=5,
        frameon=False,
        fontsize=9,
    )
    output_directory = WORK_DIRECTORY if IS_SMOKE else ROOT / "docs"
    figure.savefig(output_directory / "quality-against-time.png", dpi=80)


def report_summary() -> None:
    speedup_headers = ["Python's lead", "R's lead"]
    print_table(
        "To the perplexity of tomotopy's 50 sweeps",
        ["k", "Perplexity", "tomotopy", "adsegment", *speedup_headers],
        compare_with_tomotopy(),
    )
    print_table(
        "One online pass",
        ["k", "Peer", "Its time, perplexity", "adsegment", *speedup_headers],
        compare_single_pass(),
    )


def report_peers(names: Sequence[str]) -> None:
    header = [
        "Input",
        "k",
        "Fastest peer",
        "Perplexity",
        "Its time",
        "adsegment",
        "Python's lead",
        "R's lead",
        "Defaults",
    ]
    print_table("To equal quality", header, compare_with_fastest_peer(names))
    print_table(
        "Best perplexity; its time; peak memory",
        ["Input", "k", "adsegment defaults", *find_installed_peers(PEERS)],
        summarize_tools(names),
    )
    plot_quality_against_time(names)

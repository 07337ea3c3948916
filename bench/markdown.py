"""Markdown output. Benchmarks write to stdout only through this module."""

from collections.abc import Iterable, Mapping, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, flushing each of `rows` as it is produced."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_records(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Print a table whose header is the keys of `rows`."""
    print_table(title, list(rows[0]), (list(row.values()) for row in rows))


def print_note(text: str) -> None:
    print(f"\n{text}", flush=True)


def format_seconds(value: float) -> str:
    return f"{value:.0f} s" if value >= 10 else f"{value:.2g} s"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"

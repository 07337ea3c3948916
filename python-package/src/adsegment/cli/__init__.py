"""The `adsegment` command."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import adsegment
from adsegment._host import logger
from adsegment.cli import assign, cap, demo, segment

_EXIT_CODES = "Exit codes: 0 success; 1 invalid input or I/O error; 2 usage error; 130 interrupted."


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("adsegment", description=adsegment.__doc__, epilog=_EXIT_CODES)
    parser.add_argument("--version", action="version", version=adsegment.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in {"segment": segment, "cap": cap, "assign": assign, "demo": demo}.items():
        description = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            epilog=_EXIT_CODES,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_options(command)
        command.set_defaults(run_command=module.run_command, report_usage_error=command.error)
    return parser


@contextmanager
def _deduplicate_log_messages() -> Iterator[None]:
    """Log each distinct message once: a command's calls on the same input repeat their warnings."""
    message_counts: Counter[str] = Counter()

    def is_first_occurrence(record: logging.LogRecord) -> bool:
        message_counts[record.getMessage()] += 1
        return message_counts[record.getMessage()] == 1

    logger.addFilter(is_first_occurrence)
    try:
        yield
    finally:
        logger.removeFilter(is_first_occurrence)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    options = _build_parser().parse_args(argv)
    try:
        with _deduplicate_log_messages():
            options.run_command(options)
    except (adsegment.InputError, OSError) as error:
        print(f"adsegment: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("adsegment: out of memory. Set or lower --memory-limit.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

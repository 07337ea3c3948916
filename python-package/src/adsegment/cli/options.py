"""Options shared by the commands. Each is named after the library argument that it sets."""

import argparse
import datetime as dt
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import adsegment
from adsegment._call import call_core


@functools.cache
def _load_defaults() -> dict[tuple[str, str], str]:
    rows = call_core("list_parameters").dropna().itertuples()
    return {(row.function, row.parameter): row.default for row in rows}


def get_default(function: str, parameter: str) -> str:
    """Return the core's default for `parameter` of `function`, as it is written in an option."""
    return _load_defaults()[function, parameter]


def make_option_adder(group: argparse._ActionsContainer, function: str) -> Callable[..., None]:
    """Return `group.add_argument` for options of `function`, whose help ends with the default."""

    def add_option(flag: str, *, help: str, **settings: Any) -> None:
        default = _load_defaults().get((function, flag.removeprefix("--").replace("-", "_")))
        group.add_argument(
            flag, help=help if default is None else f"{help} (default: {default})", **settings
        )

    return add_option


def parse_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def parse_integers(text: str) -> list[int]:
    try:
        return [int(name) for name in parse_names(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected integers, such as 10,40,160, but got {text!r}"
        ) from None


def parse_column_pairs(text: str) -> list[tuple[str, str]]:
    pairs = [name.partition("=") for name in parse_names(text)]
    if not all(role and name for role, _, name in pairs):
        raise argparse.ArgumentTypeError(
            f"expected ROLE=NAME pairs, such as user=uid,ad=creative, but got {text!r}"
        )
    return [(role.strip(), name.strip()) for role, _, name in pairs]


def parse_number_or_string(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="output directory")
    add(
        "--format",
        choices=["csv", "parquet"],
        default="csv",
        help="output table format (default: %(default)s)",
    )
    add(
        "--threads",
        type=int,
        metavar="N",
        help="thread count; does not affect results (default: all cores)",
    )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a progress bar (default: in a terminal)",
    )


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "input files",
        "A table is CSV, TSV or Parquet: a file, a directory, or a quoted glob pattern,\n"
        'such as "logs/*.csv.gz".',
    )
    add = make_option_adder(group, "as_audience")
    add(
        "--columns",
        type=parse_column_pairs,
        action="extend",
        metavar="ROLE=NAME,...",
        help="column mapping, such as user=uid; events.user=uid applies to one table only",
    )
    add(
        "--unknown-users",
        type=parse_names,
        metavar="ID,...",
        help="user ids to drop and count",
    )
    add(
        "--time-format",
        metavar="FORMAT",
        help="date format, such as %%d/%%m/%%Y; Unix time unit (s, ms, us or ns); or number",
    )
    add(
        "--tz",
        metavar="ZONE",
        help="time zone of naive timestamps and of --per "
        f"(default: {get_default('fit_caps', 'tz')})",
    )
    add("--encoding", help="encoding of text that is not UTF-8, such as windows-1252 or utf-16")
    add("--decimal", metavar="MARK", help="decimal separator: . or ,")
    add(
        "--memory-limit",
        metavar="SIZE",
        help="memory limit, such as 4GB; partitions are stored in temporary files in TMPDIR",
    )
    add(
        "--partitions",
        type=int,
        metavar="N",
        help="partition count (default: the minimum within --memory-limit)",
    )


class OptionBinder:
    """Binds command-line options to library arguments, and records the effective `settings`."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.input_paths: list[str] = []
        self.settings: dict[str, Any] = {}
        self.arguments = {name: value for name, value in vars(options).items() if value is not None}
        if "columns" in self.arguments:
            self.settings["columns"] = self.arguments["columns"] = dict(self.arguments["columns"])

    def call_function(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call `function`, filling parameters not in `args` or `kwargs` from the options."""
        parameters = list(inspect.signature(function).parameters.values())[len(args) :]
        options = {
            parameter.name: self.arguments[parameter.name]
            for parameter in parameters
            if parameter.name in self.arguments
        }
        for parameter in parameters:
            value = options.get(parameter.name, parameter.default)
            if parameter.name not in [*kwargs, "progress", "threads"] and value not in (
                None,
                parameter.empty,
            ):
                self.settings.setdefault(parameter.name, value)
        return function(*args, **options | kwargs)

    def get_table(self, name: str) -> Any:
        """Return a `LogFile` for option `name`, or the option's value if it is None or numeric."""
        paths = self.arguments.get(name)
        if paths is not None:
            self.settings[name] = paths
        if not isinstance(paths, str | list):
            return paths
        self.input_paths += [paths] if isinstance(paths, str) else paths
        return self.call_function(adsegment.log_file, paths)

    def get_time(self, name: str) -> Any:
        """Return the option `name`, localised to --tz unless it has a UTC offset."""
        value = self.arguments.get(name)
        if value is not None:
            self.settings[name] = value
        if isinstance(value, str) and "tz" in self.arguments:
            try:
                timestamp = dt.datetime.fromisoformat(value)
            except ValueError:
                return value  # The core reports the parse error.
            if timestamp.tzinfo is None:
                zone = self.arguments["tz"]
                return pd.Timestamp(timestamp).tz_localize(zone, True, "shift_forward")
        return value

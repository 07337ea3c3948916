"""Reads an impression log from one or more tables, for the `cap` and `assign` commands."""

import argparse
from typing import Any

import adsegment
from adsegment.cli.options import OptionBinder

_JOINED_TABLES = ("requests", "views", "clicks", "ads")


def add_table_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "additional tables", "With --clicks, the impressions' clicked column is optional."
    ).add_argument
    add("--history", metavar="FILE", help="clicks from before the log: user, campaign, time")
    add("--clicks", metavar="FILE", help="event; or user, campaign and time; [value]")
    add("--views", metavar="FILE", help="event")
    add("--requests", metavar="FILE", help="event, and any of user, ad and campaign")
    add("--ads", metavar="FILE", help="ad, campaign")
    add(
        "--segments",
        metavar="FILE",
        help="user, segment: a feature, as written by `adsegment segment`",
    )


def read_log(binder: OptionBinder, option: str, features: list[str]) -> Any:
    """Read the impression log from the paths in `option`, keeping the columns in `features`."""
    tables = {"impressions": binder.get_table(option), "history": binder.get_table("history")}
    if "segments" in binder.arguments:
        features = [name for name in features if name != "segment"]
    settings = {"features": features, "columns": _get_column_mapping(binder, for_segments=False)}
    if not binder.arguments.keys() & _JOINED_TABLES:
        return binder.call_function(adsegment.as_impression_log, **tables, **settings)
    tables |= {name: binder.get_table(name) for name in _JOINED_TABLES}
    return binder.call_function(adsegment.join_events, **tables, **settings)


def get_segment_arguments(binder: OptionBinder) -> dict[str, Any]:
    """Return the cap functions' `segments` and `columns` arguments for --segments."""
    return {
        "segments": binder.get_table("segments"),
        "columns": _get_column_mapping(binder, for_segments=True),
    }


def _get_column_mapping(binder: OptionBinder, for_segments: bool) -> dict[str, str] | None:
    pairs = binder.arguments.get("columns", {}).items()
    return {
        role: name for role, name in pairs if role.startswith("segment") == for_segments
    } or None

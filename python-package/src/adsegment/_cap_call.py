"""Calls to the cap functions, whose arguments may contain learners and nested specifications."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import pandas as pd

from adsegment._call import Frame, call_core
from adsegment._learners import Learners

#: A scalar, a dictionary or Series keyed by campaign, or a table of campaign and price.
type Price = float | Mapping[Any, float] | Frame
#: "hour", "day", "week", "month", text such as "36 hours", or a timedelta.
type Duration = str | dt.timedelta
type Window = Literal["calendar", "rolling", "first_impression"]
type Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
#: A dictionary keyed by duration, or a table of per, cap and optionally window.
type OtherCaps = Mapping[str, float] | Frame
type Count = Literal["views", "impressions"]


def call_cap_function(function: str, arguments: dict[str, Any], fitted: Any = None) -> Any:
    """Call the core's `function`. `fitted` supplies a policy's learners and receives new ones."""
    learners = Learners({} if fitted is None else fitted)
    flat_arguments = dict(arguments)
    for name in ("cpm", "click_value", "other_caps", "campaign_start"):
        if isinstance(flat_arguments.get(name), pd.Series):
            flat_arguments[name] = flat_arguments[name].to_dict()
    for name in ("per", "min_gap"):
        if isinstance(flat_arguments.get(name), dt.timedelta):
            flat_arguments[name] = f"{flat_arguments[name].total_seconds():f} seconds"
    if isinstance(flat_arguments.get("methods"), Iterable) and not isinstance(
        flat_arguments["methods"], str
    ):
        flat_arguments.update(_flatten_methods(flat_arguments["methods"]))
    core_arguments = {
        name: learners.register_learner(name, value) for name, value in flat_arguments.items()
    }
    return call_core(function, learners=learners, **core_arguments)


def _flatten_methods(methods: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Flatten `methods` into dotted argument names, such as ``methods.forest.classifier``."""
    labels = []
    for entry in [methods] if isinstance(methods, Mapping) else methods:
        if not isinstance(entry, Mapping):
            labels.append(entry)
            continue
        for label, value in entry.items():
            labels.append(str(label))
            specification = value if isinstance(value, Mapping) else {"method": value}
            yield f"methods.{label}", list(specification)
            for key, setting in specification.items():
                yield f"methods.{label}.{key}", setting
    yield "methods", labels

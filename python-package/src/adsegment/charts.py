"""Charts of results. The core computes the layout, and matplotlib renders it."""

from collections.abc import Iterable
from typing import Literal, cast

import pandas as pd

from adsegment._call import CoreObject, Frame, call_core

type ChartType = Literal[
    "gains", "lift", "metrics", "ads", "entropy", "tokens", "views", "profit", "comparison"
]


class Chart(CoreObject, kind="chart"):
    """A chart's layout as tables, from `as_chart`.

    Attributes:
        title, subtitle: The subtitle may be missing.
        marks: mark, panel, series, x, y, x_end, y_end. A "line" or "point" is at x and y. A "bar"
            or "segment" runs from there to x_end and y_end, and a "ribbon" from y to y_end.
        series: series, colour, dash, shape, and whether it is listed in the legend.
        panels: panel, heading. Panels share the x range, in a grid with ``columns`` columns.
        axes: axis, label, scale ("linear", "percent" or "log").
        ticks: axis, at, label. An axis may have no rows.
        width, height: The recommended size, in inches.
    """

    title: str
    subtitle: str | float
    marks: pd.DataFrame
    series: pd.DataFrame
    panels: pd.DataFrame
    axes: pd.DataFrame
    ticks: pd.DataFrame
    columns: int
    width: float
    height: float


def as_chart(
    x: CoreObject | Frame,
    type: ChartType | None = None,
    *,
    k: int | Iterable[int] | None = None,
    select_by: Literal["precision", "recall", "f"] | None = None,
    constraint: Literal["none", "users", "recall", "recall_sd"] | None = None,
    estimate: Literal["held_out", "in_sample"] | None = None,
    n: int | None = None,
    segments: int | Iterable[int] | None = None,
    threads: int | None = None,
) -> Chart:
    """Compute a chart's layout as tables, for `plot` or another plotting library.

    Args:
        x: A study, a plan, an LDA model, an impression log, or the result of `frequency_curve`,
            `compare_caps` or `cap_examples`.
        type: For a study: "gains" (the default), "lift", "metrics" or "entropy" against k, or "ads"
            over recall and precision. For a plan: "gains" or "tokens". Other results have one chart
            type.
        k: The values of k to plot for "gains", or a single k for "ads".
        select_by, constraint: For "metrics" and "ads", as in `study_ads`.
        estimate: For "ads", as in `study_ads`.
        n, segments: For "tokens": the token count per segment (8) and the segments to plot (the 12
            largest).
        threads: Thread count. Defaults to the available cores. Does not affect results.

    >>> import adsegment
    >>> model = adsegment.fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> len(as_chart(model, n=5, segments=[1, 2]).marks)
    10
    """
    arguments = dict(locals())
    if isinstance(x, CoreObject):
        arguments |= {f"x.{name}": table for name, table in x._get_tables().items()}
    return cast(Chart, call_core("as_chart", **arguments))

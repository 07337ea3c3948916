"""Renders a chart with matplotlib. `Chart` documents the chart's tables."""

import math
from collections import defaultdict
from typing import Any

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
lazy from matplotlib import pyplot

from adsegment.charts import Chart

LINE_STYLES = {"solid": "-", "dashed": "--", "dotdash": "-.", "dotted": ":"}
MARKERS = {"circle": "o", "triangle": "^", "square": "s", "diamond": "D"}


def draw_chart(chart: Chart, figure: Figure | None) -> Figure:
    if figure is None:
        figure = pyplot.figure()
    figure.set_size_inches(chart.width, chart.height)
    subfigure = _add_titles(figure, chart)
    styles = chart.series.set_index("series")
    legend_handles: dict[str, list[Any]] = defaultdict(list)
    for panel, axes in zip(chart.panels.itertuples(), _add_panels(subfigure, chart), strict=True):
        axes.set_title(_escape_mathtext(panel.heading), fontsize="medium")
        marks = chart.marks[chart.marks.panel == panel.panel]
        for (mark, series), rows in marks.groupby(["mark", "series"], sort=False):
            legend_handles[series] += _add_mark(axes, mark, rows, styles.loc[series])
    if legend_series := styles.index[styles.listed].tolist():
        handles: Any = [
            tuple(legend_handles[name]) or Patch(color=styles.colour[name])
            for name in legend_series
        ]
        column_count = math.ceil(len(legend_series) / math.ceil(len(legend_series) / 5))
        figure.legend(
            handles, legend_series, loc="outside lower center", ncols=column_count, frameon=False
        )
    return figure


def _add_titles(figure: Figure, chart: Chart) -> Any:
    """Add the title and axis labels to `figure`, and return the subfigure for the panels."""
    figure.set_layout_engine("constrained", h_pad=0.06, w_pad=0.06)
    figure.suptitle(chart.title, x=0.01, ha="left", fontweight="bold")
    subfigure = figure.add_subfigure(figure.add_gridspec()[0])
    if subtitle := _escape_mathtext(chart.subtitle):
        subfigure.suptitle(subtitle, x=0.01, ha="left", fontsize="medium", color="#444444")
    for label, set_label in zip(
        chart.axes.label, (subfigure.supxlabel, subfigure.supylabel), strict=True
    ):
        if _escape_mathtext(label):
            set_label(label, fontsize="medium")
    return subfigure


def _add_panels(subfigure: Any, chart: Chart) -> list[Axes]:
    panel_count = len(chart.panels)
    grid = subfigure.add_gridspec(math.ceil(panel_count / chart.columns), chart.columns)
    panels: list[Axes] = []
    for panel_index in range(panel_count):
        axes = subfigure.add_subplot(grid[panel_index], sharex=panels[0] if panels else None)
        axes.set(xscale="log" if chart.axes.scale[0] == "log" else "linear", axisbelow=True)
        axes.spines[:].set_visible(False)
        axes.grid(color="#EBEBEB")
        axes.tick_params(length=0, labelsize="small")
        for row, axis in zip(chart.axes.itertuples(), (axes.xaxis, axes.yaxis), strict=True):
            _set_ticks(axis, row.scale, chart.ticks[chart.ticks.axis == row.axis])
        panels.append(axes)
    return panels


def _set_ticks(axis: Axis, scale: str, ticks: pd.DataFrame) -> None:
    axis.set_minor_locator(ticker.NullLocator())
    if len(ticks):
        axis.set_major_locator(ticker.FixedLocator(ticks["at"].tolist()))
        axis.set_major_formatter(
            ticker.FixedFormatter([_escape_mathtext(text) for text in ticks.label])
        )
    elif scale == "percent":
        axis.set_major_formatter(lambda value, _: f"{100 * value:,.10g}%")
    else:
        axis.set_major_formatter("{x:,.10g}")


def _add_mark(axes: Axes, mark: str, rows: pd.DataFrame, style: pd.Series) -> list[Any]:
    """Draw `rows` on `axes` as the given `mark` type, and return the legend handles."""
    style_options = {"color": style.colour, "label": style.name}
    match mark:
        case "line":
            return axes.plot(rows.x, rows.y, linestyle=LINE_STYLES[style.dash], **style_options)
        case "point":
            return axes.plot(rows.x, rows.y, MARKERS[style["shape"]], markersize=5, **style_options)
        case "ribbon":
            axes.fill_between(rows.x, rows.y, rows.y_end, alpha=0.18, linewidth=0, **style_options)
        case "segment":
            axes.plot(
                rows[["x", "x_end"]].to_numpy().T,
                rows[["y", "y_end"]].to_numpy().T,
                **style_options,
            )
        case "bar":
            size = (rows.y_end - rows.y, rows.x_end - rows.x)
            for bar in axes.bar(rows.x, *size, rows.y, align="edge", **style_options):
                bar.sticky_edges.y.clear()
    return []


def _escape_mathtext(text: Any) -> str:
    """Escape dollar signs in `text`, so that matplotlib does not parse it as mathtext."""
    return "" if pd.isna(text) else str(text).replace("$", r"\$")

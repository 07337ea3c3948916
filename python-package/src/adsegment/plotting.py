"""Drawing results with matplotlib, which is imported at first use."""

from typing import Any, cast

lazy from matplotlib.figure import Figure

from adsegment._call import CoreObject, Frame
from adsegment.charts import Chart, ChartType, as_chart
lazy from adsegment._draw import draw_chart


def plot(
    x: CoreObject | Frame,
    type: ChartType | None = None,
    *,
    figure: Figure | None = None,
    **options: Any,
) -> Figure:
    """Render a result as a chart, and return the matplotlib figure.

    Args:
        x, type, options: As in `as_chart`. x may also be a chart.
        figure: An empty figure to draw on, which is resized. Defaults to a new pyplot figure.

    >>> import adsegment
    >>> log = adsegment.example_search_log()
    >>> study = adsegment.evaluate_segments(log.events, log.truth, columns={"segment": "interest"})
    >>> plot(study).axes[0].get_title()
    'Lift in click rate'
    """
    is_final_chart = isinstance(x, Chart) and type is None and not options
    return draw_chart(cast(Chart, x) if is_final_chart else as_chart(x, type, **options), figure)

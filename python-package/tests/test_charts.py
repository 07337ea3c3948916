import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import adsegment
from adsegment import InputError, as_chart, plot

PRICES = {"cpm": 1, "click_value": 0.4}


@pytest.fixture(scope="module")
def study(audience):
    return adsegment.cross_validate(audience, [2, 3, 4, 6, 8, 10, 12], folds=2, iterations=10)


@pytest.fixture(scope="module")
def impression_log():
    return adsegment.as_impression_log(adsegment.simulate_display_log(2000).impressions)


def select_marks(chart, mark, series=None, panel=1):
    rows = chart.marks[(chart.marks.mark == mark) & (chart.marks.panel == panel)]
    return rows if series is None else rows[rows.series == series]


def render_figure(x, *arguments, **options):
    figure = plot(x, *arguments, figure=Figure(), **options)
    figure.savefig(io.BytesIO(), dpi=20)
    return figure


def test_gains_chart_matches_study_with_ribbon_for_best_k(study):
    chart = as_chart(study)
    best_gains = study.gains[study.gains.k == study.best_k]
    name = f"k = {study.best_k} (best)"
    np.testing.assert_array_equal(
        select_marks(chart, "line", name)[["x", "y"]], best_gains[["reach", "lift"]]
    )
    np.testing.assert_array_equal(
        select_marks(chart, "ribbon")[["y", "y_end"]], best_gains[["lower", "upper"]]
    )
    np.testing.assert_array_equal(select_marks(chart, "line", name, panel=2).y, best_gains.recall)
    assert "of the study's 7 values of k" in chart.subtitle


def test_plan_charts_show_each_method_and_model_tokens(audience):
    plan = adsegment.plan_targeting(audience, 4, folds=2, iterations=10)
    chart = as_chart(plan)
    for method, gains in plan.gains.groupby("method"):
        name = "Activity alone" if method == "activity" else method.replace("_", " ").capitalize()
        np.testing.assert_array_equal(select_marks(chart, "line", name).y, gains.lift)
        if method == plan.best_method:
            ribbon = select_marks(chart, "ribbon", name)
            np.testing.assert_array_equal(ribbon[["y", "y_end"]], gains[["lower", "upper"]])
    bars = as_chart(plan, "tokens", n=2).marks
    assert bars.x_end.tolist() == adsegment.segment_tokens(plan, 2).probability.tolist()


def test_series_are_distinguishable_without_colour(study):
    series = as_chart(study, k=study.gains.k.unique()).series
    assert len(series) == 8
    assert not series.duplicated(["dash", "shape"]).any()


def test_metrics_chart_plots_each_estimate_for_selection_rule(study):
    chart = as_chart(study, "metrics", select_by="f", constraint="none")
    rows = study.summary.query("select_by == 'f' and constraint == 'none' and metric == 'recall'")
    assert chart.panels.heading[2] == "Recall"
    estimates = ["held_out", "in_sample", "shuffled", "unsegmented"]
    for series, estimate in zip(chart.series.series, estimates, strict=True):
        expected = rows[rows.estimate == estimate][["k", "value"]]
        np.testing.assert_array_equal(
            select_marks(chart, "line", series, panel=3)[["x", "y"]], expected
        )


def test_external_segment_charts_have_intervals_and_no_token_entropy(log):
    external_study = adsegment.evaluate_segments(
        log.events, log.truth, columns={"segment": "interest"}
    )
    assert len(as_chart(external_study, "entropy").panels) == 2
    assert len(select_marks(as_chart(external_study, "metrics"), "segment")) == 3


def test_density_cells_match_ad_counts(study):
    chart = as_chart(study, "ads", estimate="in_sample")
    ads = adsegment.study_ads(study, estimate="in_sample")
    for panel, prefix in [(1, ""), (2, "shuffled_")]:
        cells = select_marks(chart, "bar", panel=panel).query("series != 'Histogram'")
        recall, precision = np.minimum(ads[prefix + "recall"], 0.999), ads[prefix + "precision"]
        total = 0
        for cell in cells.itertuples():
            in_recall_bin = recall.between(cell.x, cell.x_end, "left")
            count = (in_recall_bin & (precision + 1e-12).between(cell.y, cell.y_end, "left")).sum()
            bounds = [int(word) for word in cell.series.split() if word.isdigit()]
            assert bounds[0] <= count <= bounds[-1]
            total += count
        assert total == len(ads)


def test_token_bars_match_tick_labels(model):
    chart = as_chart(model, n=3, segments=[5, 2])
    bars = select_marks(chart, "bar", panel=2)
    expected = adsegment.segment_tokens(model, 3).query("segment == 2")
    labels = chart.ticks.set_index("at").label[((bars.y + bars.y_end) / 2).round()]
    assert labels.tolist() == expected.token.astype(str).tolist()
    assert bars.x_end.tolist() == expected.probability.tolist()


def test_views_histogram_merges_tail_into_last_bin(impression_log):
    examples = {"views": [1] * 150 + [3] * 49 + [900, 7], "clicked": [True] * 200 + [False]}
    chart = as_chart(examples)
    assert chart.marks.y_end.tolist() == [0.75, 0, 0.25]
    assert chart.ticks.label.tolist() == ["1", "2", "3+"]
    assert as_chart(impression_log).marks.equals(
        as_chart(adsegment.cap_examples(impression_log)).marks
    )


def test_profit_chart_matches_expected_values_for_reversed_rows():
    counts = {"exposure": [1, 2, 3], "impressions": [9000, 6000, 5000], "clicks": [40, 16, 5]}
    chart = as_chart(adsegment.frequency_curve(counts, cpm=1, click_value=0.5)[::-1])
    assert select_marks(chart, "line", "With the cap").y.tolist() == [11, 13, 10.5]
    assert select_marks(chart, "line", "No cap").y.tolist() == [10.5, 10.5]
    assert select_marks(chart, "point")[["x", "y"]].to_numpy().tolist() == [[2, 13]]


def test_subtitle_reports_truncated_group_count(impression_log):
    curve = adsegment.frequency_curve(impression_log, **PRICES, by=["campaign", "clicked_before"])
    assert "The 12 of 16 groups" in as_chart(curve).subtitle


def test_rendered_marks_match_comparison_values(impression_log):
    comparison = adsegment.compare_caps(impression_log, "2024-03-01", **PRICES)
    (axes,) = render_figure(comparison).axes
    assert [bar.get_width() for bar in axes.patches] == comparison.gain.tolist()
    assert [label.get_text() for label in axes.get_yticklabels()] == comparison.method.tolist()
    interval_bounds = [line.get_xdata() for line in axes.lines[:-1]]
    np.testing.assert_array_equal(interval_bounds, comparison[["lower", "upper"]])


@pytest.mark.parametrize("kind", ["gains", "lift", "metrics", "ads", "entropy"])
def test_figure_panels_and_legend_match_chart(study, kind):
    chart = as_chart(study, kind)
    figure = render_figure(chart)
    assert [axes.get_title() for axes in figure.axes] == chart.panels.heading.fillna("").tolist()
    legend_labels = chart.series.series[chart.series.listed].tolist()
    assert [text.get_text() for text in figure.legends[0].texts] == legend_labels


def test_token_labels_are_escaped_and_truncated():
    tokens = [r"$\nonsense$", "é" * 99, "two\nlines"]
    model = adsegment.fit_lda({"user": [1, 1, 1], "token": tokens}, 2, min_users=1)
    labels = {label.get_text() for label in render_figure(model).axes[0].get_yticklabels()}
    assert labels == {r"\$\nonsense\$", "é" * 16 + "...", "two lines"}


def test_invalid_chart_arguments_raise_input_error(study, model, audience, impression_log):
    curve = adsegment.frequency_curve(impression_log, **PRICES)
    invalid_calls = {
        "`x` must be a study": lambda: as_chart(audience),
        '`type` must be "gains", "lift"': lambda: as_chart(study, "tokens"),
        '`n` does not apply to the "gains" chart': lambda: as_chart(study, n=3),
        "k = 5": lambda: as_chart(study, k=5),
        "from 1 to 6, not 7": lambda: as_chart(model, segments=7),
        "no rows to draw": lambda: as_chart(curve[:0]),
        "same cap twice": lambda: as_chart(pd.concat([curve, curve])),
        "row 1: this is not a cap": lambda: as_chart(curve.assign(cap=0)),
        'no column "impressions"': lambda: as_chart(curve[["cap", "profit"]]),
        "no click to draw": lambda: as_chart({"views": [1], "clicked": [False]}),
    }
    for message, invalid_call in invalid_calls.items():
        with pytest.raises(InputError, match=message):
            invalid_call()


def test_html_repr_includes_tables_and_escapes_markup():
    impressions = {"user": [1], "campaign": ["<b>"], "time": [1], "clicked": [1]}
    policy = adsegment.fit_caps(adsegment.as_impression_log(impressions), "campaign", **PRICES)
    html = policy._repr_html_()
    assert "<code>.rules</code>" in html
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_chart_data_requires_no_optional_dependency():
    script = """if True:
        import sys
        sys.modules.update(matplotlib=None, sklearn=None, scipy=None)
        import adsegment
        chart = adsegment.as_chart({"views": [1], "clicked": [True]})
        for call in (lambda: adsegment.plot(chart), lambda: __import__("adsegment.sklearn")):
            try:
                call()
            except ImportError as error:
                print(error)"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "matplotlib" in output
    assert "adsegment[sklearn]" in output

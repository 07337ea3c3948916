"""Study tables against reference implementations in SQL and pandas."""

import itertools

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import adsegment

SORT_ORDERS = {
    "precision": "precision DESC, recall DESC",
    "recall": "recall DESC, precision DESC",
    "f": "f DESC, precision DESC",
}
CONSTRAINTS = {
    "none": "true",
    "users": "users * {k} >= ad_users",
    "recall": "clicks * segment_count >= ad_clicks",
    "recall_sd": "clicks >= ad_clicks / segment_count - clicks_sd - 1e-9",
}
RULES = list(itertools.product(SORT_ORDERS, CONSTRAINTS))
METRICS = ["lift", "precision", "recall", "f"]
CELLS_QUERY = """
    SELECT *, clicks / impressions AS precision, clicks / greatest(ad_clicks, 1) AS recall,
        clicks / impressions / (ad_clicks / ad_impressions) - 1 AS lift,
        2 * clicks / (impressions + ad_clicks) AS f
    FROM (
        SELECT ad, segment, count(DISTINCT user) AS users, sum(impressions) AS impressions,
            sum(clicks) AS clicks, sum(count(DISTINCT user)) OVER ads AS ad_users,
            sum(sum(impressions)) OVER ads AS ad_impressions, count(*) OVER ads AS segment_count,
            sum(sum(clicks)) OVER ads AS ad_clicks, stddev_pop(sum(clicks)) OVER ads AS clicks_sd
        FROM rows GROUP BY ad, segment WINDOW ads AS (PARTITION BY ad))"""


def aggregate_cells(rows):
    return duckdb.connect().register("rows", rows).sql(CELLS_QUERY).df()


def select_best_cells(cells, k, select_by, constraint):
    order = SORT_ORDERS[select_by]
    query = f"""SELECT * FROM cells WHERE {CONSTRAINTS[constraint].format(k=k)}
        QUALIFY row_number() OVER (PARTITION BY ad ORDER BY {order}, segment) = 1"""
    return duckdb.connect().register("cells", cells).sql(query).df().set_index("ad").sort_index()


def assert_mean_and_interval(row, values):
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    expected = [values.mean(), values.mean() - margin, values.mean() + margin, len(values)]
    np.testing.assert_allclose(
        row[["value", "lower", "upper", "n_ads"]].iloc[0], expected, 1e-9, 1e-12
    )


@pytest.fixture(scope="module", params=["given", "lda"])
def study_and_rows(request):
    log = adsegment.simulate_search_log(1200, interests=6, ads=400, seed=3)
    if request.param == "given":
        labels = log.truth.rename(columns={"interest": "segment"}).iloc[100:]
        study = adsegment.evaluate_segments(log.events, labels)
    else:
        audience = adsegment.as_audience(log.events, log.behaviour.query("user > 100"))
        study = adsegment.cross_validate(audience, 6, iterations=20)
    return study, log.events.merge(adsegment.study_users(study))


def filter_summary(study, estimate, select_by, constraint):
    table = study.summary
    return table[
        (table.estimate == estimate)
        & (table.select_by == select_by)
        & (table.constraint == constraint)
    ]


@pytest.mark.parametrize("rule", RULES)
def test_in_sample_tables_match_sql(study_and_rows, rule):
    study, rows = study_and_rows
    cells = aggregate_cells(rows).query("ad_clicks > 0")
    best_cells = select_best_cells(cells, 6, *rule)
    ads = adsegment.study_ads(study, 6, *rule, "in_sample").set_index("ad").dropna(subset="segment")
    assert ads.segment.to_dict() == best_cells.segment.to_dict()
    np.testing.assert_allclose(ads[METRICS], best_cells[METRICS], 1e-9, 1e-12)
    summary = filter_summary(study, "in_sample", *rule)
    assert (summary.n_undefined == cells.ad.nunique() - len(best_cells)).all()
    for metric in METRICS:
        assert_mean_and_interval(summary[summary.metric == metric], best_cells[metric])


def test_entropies_and_unsegmented_metrics_match_formulas(study_and_rows):
    study, rows = study_and_rows
    cells = aggregate_cells(rows).query("clicks > 0")
    for metric, total in (
        ("click_entropy", "ad_clicks"),
        ("click_entropy_per_impression", "ad_impressions"),
    ):
        share = cells.clicks / cells[total]
        row = study.summary.query(f"estimate == 'in_sample' and metric == '{metric}'")
        assert_mean_and_interval(row, (-share * np.log2(share)).groupby(cells.ad).sum())
    unsegmented_cells = aggregate_cells(rows.assign(segment=1)).query("clicks > 0")
    summary = filter_summary(study, "unsegmented", "f", "users")
    for metric in ("precision", "f"):
        assert_mean_and_interval(summary[summary.metric == metric], unsegmented_cells[metric])


@pytest.mark.parametrize("study_and_rows", ["given"], indirect=True)
@pytest.mark.parametrize("rule", RULES[::5])
def test_held_out_tables_match_reference(study_and_rows, rule):
    study, rows = study_and_rows
    rows = rows.groupby(["fold", "ad", "user", "segment"], as_index=False).sum()
    fold_totals = []
    for fold, held_out_rows in rows.groupby("fold"):
        selected_segments = select_best_cells(
            aggregate_cells(rows[rows.fold != fold]), 6, *rule
        ).segment
        weight = held_out_rows.segment == held_out_rows.ad.map(selected_segments)
        share = held_out_rows.impressions / held_out_rows.groupby("ad").impressions.transform("sum")
        columns = {
            "O": weight * held_out_rows.clicks,
            "selected_impressions": weight * held_out_rows.impressions,
            "s2": share**2,
        }
        fold_totals.append(held_out_rows.assign(users=1, **columns).groupby("ad").sum())
    ads = pd.concat(fold_totals)
    pooled = ads[ads.users >= 2]
    excess_clicks = (
        pooled.O - pooled.selected_impressions * pooled.clicks / pooled.impressions
    ) / (1 - pooled.s2)
    summary = filter_summary(study, "held_out", *rule).set_index("metric", drop=False)
    assert summary.value.lift == pytest.approx(
        excess_clicks.sum() / (pooled.O - excess_clicks).sum(), rel=1e-9
    )

    ads = ads.groupby("ad").sum().query("clicks > 0")
    assert_mean_and_interval(
        summary.loc[["precision"]], (ads.O / ads.selected_impressions).dropna()
    )
    assert_mean_and_interval(summary.loc[["recall"]], ads.O / ads.clicks)
    assert summary.n_undefined.precision == (ads.selected_impressions == 0).sum() > 0


def test_shuffled_lift_equals_in_sample_lift_without_signal():
    log = adsegment.simulate_search_log(6000, interests=30, ads=600, signal=0)
    summary = adsegment.evaluate_segments(
        log.events, log.truth, columns={"segment": "interest"}
    ).summary
    lift = summary.query("metric == 'lift' and select_by == 'precision' and constraint == 'none'")
    lift = lift.set_index("estimate").value
    assert lift.in_sample > 5
    assert lift.shuffled == pytest.approx(lift.in_sample, rel=0.1)
    assert abs(lift.held_out) < 0.5

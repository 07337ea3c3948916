"""Time of evaluate_segments (all estimates) against DuckDB (in-sample estimates only)."""

import duckdb
import pyarrow.parquet as pq

import adsegment
from bench.config import THREADS, select_size
from bench.inputs import get_search_log
from bench.markdown import format_ratio, format_seconds, print_table
from bench.measure import measure_min_seconds

SORT_KEYS = {
    "precision": "(precision, recall, -segment)",
    "recall": "(recall, precision, -segment)",
    "f": "(f, precision, -segment)",
}
CONSTRAINTS = [
    "true",
    "users * 300 >= ad_users",
    "clicks * segment_count >= ad_clicks",
    "clicks >= ad_clicks / segment_count - clicks_sd",
]
BEST_SEGMENT_COLUMNS = ", ".join(
    f"arg_max([precision / ctr - 1, precision, recall, f], {order}) "
    f"FILTER ({condition}) AS best_{by}_{i}"
    for by, order in SORT_KEYS.items()
    for i, condition in enumerate(CONSTRAINTS)
)
SUMMARY_COLUMNS = ", ".join(
    f"{mean}(COLUMNS('best_.*')[{i}])" for mean in ("avg", "stddev") for i in (1, 2, 3, 4)
)
QUERY = f"""
    WITH cells AS MATERIALIZED (
        SELECT ad, interest AS segment, count(DISTINCT user) AS users,
            sum(impressions)::DOUBLE AS impressions, sum(clicks)::DOUBLE AS clicks
        FROM events JOIN truth USING (user) GROUP BY ALL),
    ads AS (
        SELECT ad, sum(users) AS ad_users, sum(impressions) AS ad_impressions,
            count(*) AS segment_count, sum(clicks) AS ad_clicks, stddev_pop(clicks) AS clicks_sd
        FROM cells GROUP BY ad HAVING ad_clicks > 0),
    scored AS (
        SELECT *, clicks / impressions AS precision, clicks / ad_clicks AS recall,
            2 * clicks / (impressions + ad_clicks) AS f, ad_clicks / ad_impressions AS ctr
        FROM cells JOIN ads USING (ad)),
    best AS (
        SELECT {BEST_SEGMENT_COLUMNS}, -sum(recall * log2(nullif(recall, 0))) AS entropy,
            -sum(clicks / ad_impressions * log2(nullif(clicks, 0) / ad_impressions)) AS published
        FROM scored GROUP BY ad)
    SELECT {SUMMARY_COLUMNS}, avg(entropy), avg(published) FROM best"""


def compare_with_duckdb(user_count: int) -> list[object]:
    events, truth = (
        pq.read_table(get_search_log(user_count) / f"{name}.parquet").combine_chunks()
        for name in ("events", "truth")
    )
    database = duckdb.connect(config={"threads": THREADS})
    for name, rows in (("events", events), ("truth", truth)):
        database.from_arrow(rows).create(name)

    def evaluate_segments() -> adsegment.Study:
        return adsegment.evaluate_segments(
            events, truth, columns={"segment": "interest"}, threads=THREADS
        )

    lift = evaluate_segments().summary.query("estimate == 'in_sample'").value.iloc[0]
    assert abs(database.sql(QUERY).fetchall()[0][0] / lift - 1) < 1e-9
    duckdb_seconds, adsegment_seconds = (
        measure_min_seconds(callback)
        for callback in (lambda: database.sql(QUERY).fetchall(), evaluate_segments)
    )
    return [
        f"{user_count:,}",
        format_seconds(duckdb_seconds),
        format_seconds(adsegment_seconds),
        format_ratio(duckdb_seconds / adsegment_seconds),
    ]


def report_metrics() -> None:
    print_table(
        "Segment metrics",
        ["Users", "DuckDB", "adsegment", "Lead"],
        map(compare_with_duckdb, select_size((25_000, 250_000, 2_500_000), smoke=(2_000,))),
    )

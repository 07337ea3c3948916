import pytest
from partition_cases import (
    assert_results_equal,
    make_display_tables,
    make_event_tables,
    make_history_tables,
    make_search_tables,
    run_cap_job,
    run_external_segments_job,
    run_history_job,
    run_join_job,
    run_segment_job,
)

import adsegment
import adsegment.spark

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("run_job", "make_tables", "user_count", "partition_count"),
    [
        (run_join_job, make_event_tables, 1000, 2),
        (run_segment_job, make_search_tables, 1000, 2),
        pytest.param(run_history_job, make_history_tables, 500, 2, marks=slow),
        pytest.param(run_cap_job, make_display_tables, 3000, 3, marks=slow),
        pytest.param(run_external_segments_job, make_search_tables, 3000, 3, marks=slow),
        # 40 partitions for 30 users exercise tree reduction and empty partitions.
        pytest.param(run_join_job, make_event_tables, 30, 40, marks=slow),
    ],
)
def test_spark_results_match_in_memory_results(
    write_spark_tables, run_job, make_tables, user_count, partition_count
):
    paths, spark_frames = write_spark_tables(make_tables(user_count), partition_count)
    assert_results_equal(run_job(adsegment.spark, spark_frames), run_job(adsegment, paths))


def test_invalid_input_raises_input_error(write_spark_tables):
    tables = make_search_tables(100)
    tables["events"].loc[tables["events"].user == 42, "clicks"] = -1
    _, spark_frames = write_spark_tables(tables, 2)
    with pytest.raises(adsegment.InputError, match='"clicks", a row whose "user" is 42: -1 is neg'):
        adsegment.spark.as_audience(spark_frames["events"], spark_frames["behaviour"])
    with pytest.raises(adsegment.InputError, match='events has no column "ad"'):
        adsegment.spark.as_audience(spark_frames["events"].drop("ad"), spark_frames["behaviour"])
    with pytest.raises(adsegment.InputError, match="behaviour is not on the cluster"):
        adsegment.spark.as_audience(spark_frames["events"], tables["behaviour"])
    with pytest.raises(adsegment.InputError, match="`events` is on Spark"):
        adsegment.as_audience(spark_frames["events"], spark_frames["behaviour"])


def test_collecting_large_table_to_driver_is_rejected(spark, monkeypatch):
    monkeypatch.setattr("adsegment.spark._frames._MAX_BROADCAST_ROWS", 9)
    with pytest.raises(adsegment.InputError, match="`log` has over 9 rows"):
        adsegment.spark.frequency_curve(spark.range(10), cpm=1)


@slow
def test_spark_scores_match_in_memory_scores(write_spark_tables):
    def run_job(api, tables):
        audience = api.as_audience(tables["events"], tables["behaviour"])
        plan = api.plan_targeting(audience, 4, folds=2, iterations=5)
        return {"plan": plan.segments, "scores": api.score_users(plan, tables["behaviour"])}

    paths, spark_frames = write_spark_tables(make_search_tables(1000), 3)
    assert_results_equal(run_job(adsegment.spark, spark_frames), run_job(adsegment, paths))

"""Cluster-specific behaviour: executor loss, driver memory and spark-submit."""

import re
import subprocess
import threading
from pathlib import Path

import pandas as pd
import psutil
import pyspark
import pytest
from partition_cases import (
    PRICES,
    assert_results_equal,
    make_display_tables,
    make_search_tables,
    run_cap_job,
    run_segment_job,
)

import adsegment
import adsegment.spark

pytestmark = pytest.mark.slow


def find_executors():
    """Return the Spark executor processes that are descendants of this process."""
    executors = []
    for process in psutil.Process().children(recursive=True):
        try:
            if any(
                argument.endswith("CoarseGrainedExecutorBackend") for argument in process.cmdline()
            ):
                executors.append(process)
        except psutil.NoSuchProcess:
            continue
    return executors


@pytest.mark.parametrize(
    ("run_job", "make_tables"),
    [(run_cap_job, make_display_tables), (run_segment_job, make_search_tables)],
)
def test_results_are_unchanged_after_executor_loss(spark, write_spark_tables, run_job, make_tables):
    paths, spark_frames = write_spark_tables(make_tables(3000), 4)
    tracker = spark.sparkContext.statusTracker()
    initial_job_count = len(tracker.getJobIdsForGroup())
    stop_event = threading.Event()
    killed = []

    # By the fourth job the executor holds partitions and shuffle files, which Spark must recompute.
    def kill_executor_at_fourth_job():
        while not killed and not stop_event.wait(0.02):
            if len(tracker.getJobIdsForGroup()) >= initial_job_count + 4:
                killed.append(find_executors()[0])
                killed[0].kill()

    kill_thread = threading.Thread(target=kill_executor_at_fourth_job)
    kill_thread.start()
    try:
        assert_results_equal(run_job(adsegment.spark, spark_frames), run_job(adsegment, paths))
    finally:
        stop_event.set()
        kill_thread.join()
    assert killed
    assert killed[0] not in find_executors()


def measure_driver_megabytes(spark, user_count):
    """Return (Python peak RSS, JVM heap after GC) in MB for tables of 10 * `user_count` rows."""
    rows = spark.range(10 * user_count, numPartitions=2).selectExpr(
        "id div 10 + 1 AS user",
        "pmod(hash(id), 50) AS ad",
        "pmod(hash(id, 1), 5000) AS token",
        "id AS time",
        "int(pmod(hash(id, 2), 30) = 0) AS clicks",
    )
    Path("/proc/self/clear_refs").write_text("5")
    log = adsegment.spark.as_impression_log(
        rows.selectExpr("user", "ad AS campaign", "time", "clicks AS clicked")
    )
    adsegment.spark.fit_caps(log, **PRICES)
    audience = adsegment.spark.as_audience(rows.drop("time"), rows.drop("time"))
    study = adsegment.spark.cross_validate(audience, 4, folds=2, iterations=2, max_users=1000)
    assert adsegment.spark.study_users(study).count() == user_count
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    runtime = spark._jvm.java.lang.Runtime.getRuntime()
    runtime.gc()
    return int(peak[1]) / 1e3, (runtime.totalMemory() - runtime.freeMemory()) / 1e6


@pytest.mark.skipif(not Path("/proc/self/clear_refs").exists(), reason="requires Linux /proc")
def test_driver_memory_is_independent_of_row_count(spark):
    spark.conf.set("spark.adsegment.partitions", 8)
    # Both sizes saturate the training sample. Storing 8 bytes per added row would use 100 MB.
    small_usage, large_usage = (
        measure_driver_megabytes(spark, user_count) for user_count in (140_000, 1_400_000)
    )
    print(f"Python and JVM, in MB: {small_usage} and then {large_usage}")
    assert large_usage[0] < small_usage[0] + 30
    assert large_usage[1] < small_usage[1] + 30


def test_documented_job_runs_and_r_loads_saved_models(spark_settings, tmp_path):
    tables = make_search_tables(2000) | make_display_tables(2000)
    for name, rows in tables.items():
        (tmp_path / name).mkdir()
        rows.to_parquet(tmp_path / name / "0.parquet", index=False, coerce_timestamps="us")
    submit_command = [Path(pyspark.__file__).parent / "bin" / "spark-submit"]
    submit_command += [
        argument for pair in spark_settings.items() for argument in ("--conf", "=".join(pair))
    ]
    script = Path(__file__).parents[3] / "docs" / "spark_job.py"
    subprocess.run([*submit_command, script, tmp_path, tmp_path / "out", tmp_path], check=True)

    code = """library(adsegment)
        write.csv(assign_segments(load_model("segments.adseg"), "behaviour"), "r_segments.csv")
        writeLines(format(load_model("caps.adseg")), "caps.txt")"""
    subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    merged = pd.read_csv(tmp_path / "r_segments.csv").merge(
        pd.read_parquet(tmp_path / "out" / "segments"), on="user"
    )
    assert len(merged) > 1000
    assert merged.segment_x.tolist() == merged.segment_y.tolist()
    policy = adsegment.fit_caps(adsegment.as_impression_log(tmp_path / "impressions"), **PRICES)
    assert (tmp_path / "caps.txt").read_text().strip() == str(policy)

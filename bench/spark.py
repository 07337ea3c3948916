"""adsegment.spark on one machine: LDA against MLlib, and throughput in rows per second."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from pyspark.ml.clustering import LDA
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import Vectors
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

import adsegment.spark
from bench.config import THREADS, scale_k, select_size
from bench.inputs import TrainTestSplit, get_search_files, get_simulated_log
from bench.lda_worker import extract_topics
from bench.markdown import format_ratio, format_seconds, print_table
from bench.measure import measure_seconds
from bench.peers import make_topic_getter

K = scale_k(160)


def start_spark() -> SparkSession:
    """Start Spark in local mode, which favours MLlib: no topics are copied between executors."""
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.master": f"local[{THREADS}]",
        "spark.driver.memory": select_size("12g", smoke="1g"),
        "spark.driver.maxResultSize": "0",
        "spark.sql.shuffle.partitions": THREADS,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def materialize_frame(frame) -> None:
    """Evaluate every row of `frame` without writing output."""
    frame.write.format("noop").mode("overwrite").save()


def measure_adsegment(behaviour) -> tuple[float, object]:
    models = []
    elapsed = measure_seconds(lambda: models.append(adsegment.spark.fit_lda(behaviour, K)))
    elapsed += measure_seconds(
        lambda: materialize_frame(adsegment.spark.assign_segments(models[0], behaviour))
    )
    return elapsed, partial(extract_topics, models[0])


def measure_mllib(behaviour, token_count: int) -> tuple[float, object]:
    """Time one online pass and the assignment, excluding conversion to MLlib vectors."""
    grouped = behaviour.groupBy("user").agg(sql.sort_array(sql.collect_list("token")))
    vectors = grouped.rdd.map(
        lambda row: (
            row[0],
            Vectors.sparse(token_count, np.array(row[1]) - 1, np.ones(len(row[1]))),
        )
    ).toDF(["user", "features"])
    vectors.cache().count()
    lda = LDA(
        k=K,
        seed=1,
        maxIter=select_size(20, smoke=2),
        subsamplingRate=select_size(0.05, smoke=0.5),
        learningOffset=4,
        learningDecay=0.6,
        docConcentration=[2 / K],
        optimizeDocConcentration=False,
        topicConcentration=0.5,
    )
    models = []
    elapsed = measure_seconds(lambda: models.append(lda.fit(vectors)))
    mixture = vector_to_array("topicDistribution")
    segment = sql.array_position(mixture, sql.array_max(mixture))
    elapsed += measure_seconds(
        lambda: materialize_frame(models[0].transform(vectors).select("user", segment))
    )
    return elapsed, make_topic_getter(models[0].topicsMatrix().toArray().T)


def report_lda() -> None:
    split = TrainTestSplit.load_input("search-250k")
    cells = split.train.tocoo()
    spark = start_spark()
    with tempfile.TemporaryDirectory() as directory:
        rows = pd.DataFrame({"user": cells.row + 1, "token": cells.col + 1})
        rows.to_parquet(f"{directory}/rows.parquet", row_group_size=500_000)
        behaviour = spark.read.parquet(directory)
        # MLlib runs first: its untimed preparation starts the workers and warms up the JVM.
        results = {"MLlib": measure_mllib(behaviour, cells.shape[1])}
        results["adsegment.spark"] = measure_adsegment(behaviour)
    print_table(
        f"Fitting and assigning, at k = {K}",
        ["", "Time", "Lead", "Perplexity"],
        (
            [
                tool,
                format_seconds(elapsed),
                format_ratio(results["MLlib"][0] / elapsed),
                f"{split.compute_perplexity(get_topics(split.scored_tokens)):,.0f}",
            ]
            for tool, (elapsed, get_topics) in results.items()
        ),
    )


def measure_stages(spark: SparkSession) -> Iterator[tuple[str, int, float]]:
    api, datasets = adsegment.spark, []
    display = get_simulated_log("display", 400_000, "--seed=1")
    impressions = spark.read.parquet(str(display / "impressions.parquet")).drop("true_ctr")
    events, behaviour = (spark.read.parquet(str(path)) for path in get_search_files(250_000))
    row_counts = impressions.count(), events.count() + behaviour.count()
    prices = {"cpm": 0.02, "click_value": 0.2}
    for name, row_count, callback in (
        (
            "as_impression_log",
            row_counts[0],
            lambda: datasets.append(api.as_impression_log(impressions)),
        ),
        ("frequency_curve", row_counts[0], lambda: api.frequency_curve(datasets[0], **prices)),
        ("fit_caps", row_counts[0], lambda: api.fit_caps(datasets[0], **prices)),
        (
            "compare_caps",
            row_counts[0],
            lambda: api.compare_caps(datasets[0], "2013-11-01", **prices),
        ),
        ("as_audience", row_counts[1], lambda: datasets.append(api.as_audience(events, behaviour))),
        (
            "cross_validate",
            row_counts[1],
            lambda: api.cross_validate(datasets[1], K, folds=select_size(5, smoke=2)),
        ),
    ):
        yield name, row_count, measure_seconds(callback)


def report_throughput() -> None:
    print_table(
        "Throughput on Spark",
        ["Call", "Rows", "Time", "Rows a second for each core"],
        (
            [
                f"`{name}`",
                f"{row_count:,}",
                format_seconds(elapsed),
                f"{round(row_count / elapsed / THREADS, -3):,.0f}",
            ]
            for name, row_count, elapsed in measure_stages(start_spark())
        ),
    )

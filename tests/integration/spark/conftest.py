"""A Spark cluster on loopback: one master and two workers, each with one executor process."""

import os
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def spark_settings(tmp_path_factory):
    os.environ |= {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(tmp_path_factory.mktemp("spark")),
        "SPARK_SCALA_VERSION": "2.13",
    }
    # Disable the C2 JIT compiler: these jobs are too short to amortise its cost.
    java_options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    return {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": java_options,
        "spark.executor.extraJavaOptions": java_options,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.locality.wait": "0",
        # Long timeouts prevent Spark from marking executors as lost under high CPU load.
        "spark.network.timeout": "1200s",
        "spark.worker.timeout": "1200",
        "spark.python.authenticate.socketTimeout": "600s",
    }


@pytest.fixture(scope="session")
def spark(spark_settings):
    session = SparkSession.builder.config(map=spark_settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    yield session
    session.stop()


@pytest.fixture
def write_spark_tables(spark, tmp_path):
    """Return a function that writes `tables` as Parquet and returns (paths, Spark DataFrames)."""

    def write_tables(tables, partition_count):
        spark.conf.set("spark.adsegment.partitions", partition_count)
        paths = {name: tmp_path / f"{name}.parquet" for name in tables}
        for name, rows in tables.items():
            rows.to_parquet(paths[name], index=False, coerce_timestamps="us")
        return paths, {name: spark.read.parquet(str(path)) for name, path in paths.items()}

    return write_tables

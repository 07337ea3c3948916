"""Spark DataFrames as arguments and as results."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from adsegment._call import CoreObject, RemoteTable
from adsegment._core import InputError
from adsegment.partitions import PartitionedTable
from adsegment.spark import _worker
from adsegment.spark._cluster import zip_datasets

_ROWS_PER_PARTITION = 2_000_000
# Arguments with one row per ad or campaign, which every partition needs in full.
_BROADCAST_TABLES = ("ads", "cpm", "click_value", "campaign_start", "other_caps")
_MAX_BROADCAST_ROWS = 5_000_000


def wrap_for_spark[**P](function: Callable[P, Any]) -> Callable[P, Any]:
    """Wrap `function` to accept and return Spark DataFrames."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call_on_spark(*args: P.args, **kwargs: P.kwargs) -> Any:
        bound_arguments = signature.bind(*args, **kwargs)
        arguments = bound_arguments.arguments
        frames = {name: value for name, value in arguments.items() if isinstance(value, DataFrame)}
        for name in [name for name in frames if _is_broadcast_table(name, frames[name])]:
            arguments[name] = _collect_table(name, frames.pop(name))
        # If a log or audience is already partitioned, other tables reuse its partition count.
        is_partitioned = any(
            isinstance(value, CoreObject) and value._owners for value in arguments.values()
        )
        partition_count = (
            _choose_partition_count(list(frames.values())) if frames and not is_partitioned else 1
        )
        for name, frame in frames.items():
            arguments[name] = RemoteTable(frame, _make_empty_table(frame), partition_count)
        result = function(*bound_arguments.args, **bound_arguments.kwargs)
        return _to_frame(result) if isinstance(result, PartitionedTable) else result

    call_on_spark.__doc__ = f"On Spark: see `adsegment.spark`. {function.__doc__}"
    return call_on_spark


def _is_broadcast_table(name: str, frame: DataFrame) -> bool:
    has_user_column = "user" in (column.lower() for column in frame.columns)
    # The `log` argument of frequency_curve may be a table of counts by exposure number.
    return name in _BROADCAST_TABLES or (name in ("cap", "log") and not has_user_column)


def _collect_table(name: str, frame: DataFrame) -> pa.Table:
    rows = frame.limit(_MAX_BROADCAST_ROWS + 1).toArrow()
    if len(rows) > _MAX_BROADCAST_ROWS:
        raise InputError(
            f"`{name}` has over {_MAX_BROADCAST_ROWS:,} rows, the limit for collecting "
            "to the driver. Pass one row per ad or campaign, or convert impressions with "
            "as_impression_log first."
        )
    return rows


def _make_empty_table(frame: DataFrame) -> pa.Table:
    return to_arrow_schema(frame.schema, timezone="UTC").empty_table()


def _choose_partition_count(frames: list[DataFrame]) -> int:
    spark = frames[0].sparkSession
    if setting := spark.conf.get("spark.adsegment.partitions", ""):
        return int(setting)
    row_count = sum(frame.count() for frame in frames)
    return max(spark.sparkContext.defaultParallelism, -(-row_count // _ROWS_PER_PARTITION))


def _to_frame(table: PartitionedTable) -> DataFrame:
    state = {key: array.copy() for key, array in table._state.items()}
    inputs = zip_datasets(table._get_dataset_names())
    indexed_inputs = inputs.mapPartitionsWithIndex(
        lambda index, items: [(index, next(iter(items)))]
    )

    def infer_schema(
        partition: tuple[int, list[_worker.PartitionResult]],
    ) -> tuple[bool, pa.Schema | str]:
        try:
            rows = _worker.read_partition(state, *partition)
        except InputError as error:
            return True, str(error)
        return len(rows) > 0, rows.schema

    # Prefer a non-empty partition: column types cannot be inferred from an empty one.
    schemas = indexed_inputs.map(infer_schema)
    [(_, inferred_schema)] = schemas.filter(lambda candidate: candidate[0]).take(1) or schemas.take(
        1
    )
    if isinstance(inferred_schema, str):
        raise InputError(inferred_schema)
    schema = from_arrow_schema(inferred_schema)
    target_schema = to_arrow_schema(schema, timezone="UTC")

    def compute_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for row in batch.to_pylist():
                rows = _worker.read_partition(state, row["partition"], row["inputs"])
                yield from rows.cast(target_schema).to_batches(100_000)

    input_frame = SparkSession.active().createDataFrame(
        indexed_inputs, "partition long, inputs array<array<binary>>", verifySchema=False
    )
    return input_frame.mapInArrow(compute_batches, schema)

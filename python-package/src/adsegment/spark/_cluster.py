"""The Spark backend, which executes the core's partition tasks.

A dataset is an RDD with one `PartitionResult` in each partition.
"""

import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from adsegment._core import InputError
from adsegment.spark import _worker
from adsegment.spark._worker import PartitionResult


@dataclass
class Dataset:
    """A named RDD. The core holds a reference for as long as a result or a step needs the RDD."""

    rdd: RDD[PartitionResult]
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


_datasets = weakref.WeakValueDictionary[str, Dataset]()


class SparkCluster:
    """The core's Cluster service for one call. `tables` has its DataFrames by argument name."""

    def __init__(self, tables: Mapping[str, DataFrame]) -> None:
        self._tables = tables
        self._finalizers = ExitStack()

    def map_records(self, task: bytes, inputs: list[str]) -> Dataset:
        return self._register_dataset(_map_task(task, inputs).persist(StorageLevel.MEMORY_AND_DISK))

    def shuffle_records(self, task: bytes, inputs: list[str], partition_count: int) -> Dataset:
        emit = _worker.PartitionTask(task).emit_shuffle_records
        records = zip_datasets(inputs).mapPartitionsWithIndex(emit)
        return self._register_dataset(_shuffle_records(records, partition_count))

    def collect_records(self, task: bytes, inputs: list[str]) -> list[bytes]:
        results = _map_task(task, inputs).collect()
        return [record for result in results for record in _worker.unwrap_records(result)]

    def partition_table(
        self, task: bytes, table_name: str, column_indices: list[int], partition_count: int
    ) -> Dataset:
        frame = self._tables[table_name]
        records = _partition_table(frame, column_indices, _worker.PartitionTask(task))
        return self._register_dataset(_shuffle_records(records, partition_count))

    def close(self) -> None:
        """Leave the remaining RDDs to Spark's cleaner, since a DataFrame may depend on them."""
        self._finalizers.close()

    def _register_dataset(self, rdd: RDD[PartitionResult]) -> Dataset:
        dataset = Dataset(rdd)
        _datasets[dataset.name] = dataset
        self._finalizers.callback(weakref.finalize(dataset, rdd.unpersist).detach)
        return dataset


def zip_datasets(names: list[str]) -> RDD[list[PartitionResult]]:
    """Zip the datasets `names` by partition index, without a shuffle."""
    if not all(name in _datasets for name in names):
        raise InputError("The log was on a cluster in another session. Read it again.")
    datasets = [_datasets[name].rdd for name in names]
    zipped = datasets[0].map(lambda result: [result])
    for dataset in datasets[1:]:
        zipped = zipped.zip(dataset).map(lambda pair: [*pair[0], pair[1]])
    return zipped


def _map_task(task: bytes, inputs: list[str]) -> RDD[PartitionResult]:
    return zip_datasets(inputs).mapPartitionsWithIndex(_worker.PartitionTask(task).map_partition)


def _partition_table(
    frame: DataFrame, column_indices: list[int], task: _worker.PartitionTask
) -> RDD[_worker.ShuffleRecord]:
    # Select columns by index, because a column name may contain any character.
    renamed = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))

    def partition_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return task.partition_batches(batches)

    shuffle_records = renamed.select(
        *(f"c{column_index}" for column_index in column_indices)
    ).mapInArrow(partition_batches, "partition long, record binary, error string")
    # The source index is always 0, because a partition's results are independent of row order.
    return shuffle_records.rdd.map(lambda row: (row.partition, (0, row.error or bytes(row.record))))


def _shuffle_records(
    shuffle_records: RDD[_worker.ShuffleRecord], partition_count: int
) -> RDD[PartitionResult]:
    return (
        shuffle_records.partitionBy(partition_count, int)
        .values()
        .mapPartitions(_worker.merge_shuffle_records)
    )

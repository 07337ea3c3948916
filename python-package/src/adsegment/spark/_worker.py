"""Executor-side code, which calls the core on one partition at a time."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import TaskContext

import adsegment
from adsegment import _core, _wire
from adsegment._call import _from_result, _to_argument
from adsegment._core import InputError
from adsegment._host import Host

#: A partition's records, or an InputError message. Spark would retry a task that raised and wrap
#: its message, so errors propagate as values and the driver raises them.
type PartitionResult = list[bytes] | str
#: (destination partition, (source partition, record or error message)).
type ShuffleRecord = tuple[int, tuple[int, bytes | str]]

_ROWS_PER_CHUNK = 1_000_000


@dataclass
class PartitionTask:
    """A serialised core task. Each method processes one partition."""

    task: bytes
    version: str = field(default_factory=lambda: adsegment.__version__)

    def map_partition(
        self, partition: int, inputs: Iterable[list[PartitionResult]]
    ) -> list[PartitionResult]:
        try:
            return [
                [record for _, record in self._run_task(partition, _make_input_arguments(*inputs))]
            ]
        except InputError as error:
            return [str(error)]

    def emit_shuffle_records(
        self, partition: int, inputs: Iterable[list[PartitionResult]]
    ) -> list[ShuffleRecord]:
        try:
            records = self._run_task(partition, _make_input_arguments(*inputs))
        except InputError as error:
            return [(0, (partition, str(error)))]
        return [(destination, (partition, record)) for destination, record in records]

    def partition_batches(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        schema = pa.schema({"partition": pa.int64(), "record": pa.binary(), "error": pa.string()})
        for chunk in _chunk_batches(batches):
            try:
                records = self._run_task(0, {"rows": _to_argument(chunk)})
                rows = [
                    {"partition": destination, "record": record} for destination, record in records
                ]
            except InputError as error:
                rows = [{"partition": 0, "error": str(error)}]
            yield from pa.Table.from_pylist(rows, schema).to_batches()

    def _run_task(self, partition: int, inputs: dict[str, Any]) -> list[tuple[int, bytes]]:
        if self.version != adsegment.__version__:
            raise InputError(
                f"The driver has adsegment {self.version}, and an executor has "
                f"{adsegment.__version__}. Install the same version on every node."
            )
        emitted = _call_core(
            "run_task", partition, {"task": _to_bytes_column([self.task]), **inputs}
        ).columns
        records = emitted["record"].values
        return [
            (int(destination), records.data[begin:end].tobytes())
            for destination, (begin, end) in zip(
                emitted["partition"].values, pairwise(records.starts), strict=True
            )
        ]


def unwrap_records(result: PartitionResult) -> list[bytes]:
    if isinstance(result, str):
        raise InputError(result)
    return result


def merge_shuffle_records(
    shuffle_records: Iterable[tuple[int, bytes | str]],
) -> list[PartitionResult]:
    """Sort `shuffle_records` by source partition, so that sums are independent of arrival order."""
    records = []
    for _, payload in sorted(shuffle_records, key=lambda record: record[0]):
        if isinstance(payload, str):
            return [payload]
        records.append(payload)
    return [records]


def read_partition(table: _wire.Arrays, partition: int, results: list[PartitionResult]) -> pa.Table:
    rows = _from_result(
        _call_core(
            "compute_partition",
            partition,
            {"table": _wire.State(table), **_make_input_arguments(results)},
        )
    )
    return pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata()


def _chunk_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    buffered: list[pa.RecordBatch] = []
    for batch in batches:
        buffered.append(batch)
        if sum(map(len, buffered)) >= _ROWS_PER_CHUNK:
            yield pa.Table.from_batches(buffered)
            buffered = []
    if buffered:
        yield pa.Table.from_batches(buffered)


def _to_bytes_column(records: list[bytes]) -> _wire.Column:
    offsets = np.cumsum([0, *map(len, records)], dtype=np.int64)
    return _wire.Column(_wire.Texts(offsets, np.frombuffer(b"".join(records), np.uint8)), "bytes")


def _make_input_arguments(results: list[PartitionResult]) -> dict[str, Any]:
    return {
        f"input.{i}": _to_bytes_column(unwrap_records(result)) for i, result in enumerate(results)
    }


def _call_core(function: str, partition: int, arguments: dict[str, Any]) -> Any:
    context = TaskContext.get()
    scalar_arguments = {"partition": partition, "threads": context.cpus() if context else 1}
    with closing(Host(function, progress=False)) as host:
        converted = {name: _to_argument(value) for name, value in scalar_arguments.items()}
        return _core.call(function, arguments | converted, host)

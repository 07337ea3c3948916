"""Per-user results of logs that exceed the memory limit."""

from collections.abc import Iterator

import pandas as pd

from adsegment._call import CoreObject, call_core


class PartitionedTable(CoreObject, kind="partitioned_table"):
    """A per-user result of a partitioned log, returned instead of a data frame.

    Iteration yields one data frame per partition. It is accepted wherever a table is.

    Attributes:
        n_partitions: Partition count. All rows of a user are in the same partition.
    """

    n_partitions: int

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return (read_partition(self, i + 1) for i in range(self.n_partitions))


def read_partition(
    table: PartitionedTable, partition: int, *, threads: int | None = None
) -> pd.DataFrame:
    """Compute one partition of a result, such as the segments of a log with a ``memory_limit``.

    Args:
        table: A partitioned table: a per-user result for a log with a ``memory_limit``.
        partition: Partition index, from 1 to ``table.n_partitions``.
        threads: Thread count. Defaults to the available cores. Does not affect results.

    >>> import adsegment, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "impressions.parquet")
    ...     adsegment.simulate_display_log(100).impressions.to_parquet(path)
    ...     log = adsegment.as_impression_log(adsegment.log_file(path, partitions=2))
    >>> caps = adsegment.predict_caps(adsegment.fit_caps(log, method="none"), log)
    >>> sum(read_partition(caps, partition).user.nunique() for partition in (1, 2)) == log.n_users
    True
    """
    return call_core("read_partition", **locals())

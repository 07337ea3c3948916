"""File input. A path is accepted wherever a table is."""

import os
from collections.abc import Sequence
from typing import Literal, cast

from adsegment._call import CoreObject, call_core
from adsegment.audience import Audience

type PathLike = str | os.PathLike[str]


class LogFile(CoreObject, kind="log_file"):
    """File paths and their format options, from `log_file`."""


def log_file(
    path: PathLike | Sequence[PathLike],
    *,
    time_format: str | None = None,
    tz: str | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    memory_limit: float | str | None = None,
    partitions: int | None = None,
) -> LogFile:
    """Specify format options for input files. The result is accepted wherever a table is.

    A plain path is sufficient unless an error message requests one of these options.

    Args:
        path: CSV, TSV or Parquet files, directories, or glob patterns such as "logs/*.csv.gz".
        time_format: The date format, such as "%d/%m/%Y", optionally followed by a time in any
            common format. Or the unit of Unix time ("s", "ms", "us" or "ns"), or "number" for
            unitless values.
        tz: Time zone of timestamps without an offset, such as "Europe/Paris". Defaults to UTC.
        encoding: Text encoding, such as "windows-1252" or "utf-16". Defaults to UTF-8.
        decimal: Decimal separator, "." or ",", for ambiguous numbers such as 1,234.
        memory_limit: Process memory limit, in bytes or as a string such as "4GB". Calls on this
            table and on results derived from it store the data in temporary files and process one
            partition of users at a time. Per-user results are then returned as a
            `PartitionedTable`.
        partitions: Partition count. Defaults to the minimum that satisfies ``memory_limit``.

    >>> import adsegment, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "impressions.csv")
    ...     _ = path.write_text("User;Campaign;Time;Clicked\\n7;spring;01/02/2024 18:30;yes\\n")
    ...     log = adsegment.as_impression_log(log_file(path, time_format="%d/%m/%Y"))
    >>> str(log).splitlines()[1]
    'From 2024-02-01 18:30:00 UTC to 2024-02-01 18:30:00 UTC.'
    """
    return cast(LogFile, call_core("log_file", **locals()))


def read_kdd2012(
    folder: PathLike, *, threads: int | None = None, progress: bool | None = None
) -> Audience:
    """Read the search log of KDD Cup 2012, Track 2, from its original files.

    Each row adds its query's tokens to its user. Rows of user 0 (unknown) are dropped and counted.

    Args:
        folder: Directory that contains training.txt and queryid_tokensid.txt, optionally gzipped.
        threads: Thread count. Defaults to the available cores. Does not affect results.
        progress: Whether to show a progress bar. Defaults to true in interactive sessions.

    >>> import pathlib, tempfile
    >>> row = [1, 2, 99, 20, 3, 1, 1, 0, 4, 5, 6, 7]  # User 7 clicked ad 20 after query 0.
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = pathlib.Path(directory, "training.txt").write_text("\\t".join(map(str, row)))
    ...     _ = pathlib.Path(directory, "queryid_tokensid.txt").write_text("0\\t12|31")
    ...     read_kdd2012(directory).n_tokens
    2
    """
    return cast(Audience, call_core("read_kdd2012", **locals()))

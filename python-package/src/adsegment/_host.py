"""The services that Python provides to the core. adsegment/common/services.hpp specifies them."""

import functools
import logging
import sys
import tempfile
import unicodedata
from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd
lazy import regex
lazy from tqdm import tqdm

from adsegment._columns import from_column, to_column
from adsegment._database import Database, copy_as_utf8
from adsegment._wire import Column
lazy from adsegment.spark._cluster import SparkCluster

logger = logging.getLogger("adsegment")


class Host:
    """Serves one call of `function`. `remote_tables` has its Spark DataFrames by argument name."""

    def __init__(
        self,
        function: str,
        progress: bool | None,
        learners: Any = None,
        remote_tables: Mapping[str, Any] = frozendict(),
    ) -> None:
        self.learners = learners
        self._remote_tables = remote_tables
        self._database: Database | None = None
        if progress is None:
            progress = "ipykernel" in sys.modules or (
                sys.stderr is not None and sys.stderr.isatty()
            )
        self._progress_bar = _make_progress_bar(function) if progress else None

    def report_progress(self, fraction: float) -> None:
        if self._progress_bar is not None:
            self._progress_bar.update(fraction - self._progress_bar.n)

    def show_message(self, message: str) -> None:
        logger.warning("%s", message)

    def find_words(self, texts: Column, pattern: str) -> Column:
        find_all = regex.compile(pattern).findall
        normalize = functools.partial(unicodedata.normalize, "NFKC")
        folded = (normalize(normalize(text).casefold()) for text in from_column(texts).tolist())
        return to_column([" ".join(find_all(text)) for text in folded])

    def parse_times(self, texts: Column) -> Column:
        times = pd.to_datetime(from_column(texts), format="ISO8601", utc=True, errors="coerce")
        return to_column(times)

    def get_utc_offsets(self, times: Column, time_zone: str) -> Column:
        utc_times = from_column(times)
        try:
            local_times = utc_times.tz_convert(ZoneInfo(time_zone))
        except KeyError, OSError, ValueError:
            return to_column([float("nan")] * len(utc_times))
        offsets = local_times.tz_localize(None) - utc_times.tz_localize(None)
        return to_column(offsets.total_seconds())

    def run_query(self, sql: str) -> list[Column] | str:
        self._database = self._database or Database()
        return self._database.run_query(sql)

    copy_as_utf8 = staticmethod(copy_as_utf8)
    get_temporary_directory = staticmethod(tempfile.gettempdir)

    @functools.cached_property
    def cluster(self) -> SparkCluster:
        return SparkCluster(self._remote_tables)

    def close(self) -> None:
        if "cluster" in vars(self):
            self.cluster.close()
        if self._database is not None:
            self._database.close()
        if self._progress_bar is not None:
            self._progress_bar.close()


def _make_progress_bar(label: str) -> Any:
    bar_format = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    return tqdm(desc=label, total=1.0, delay=1.0, leave=False, bar_format=bar_format)

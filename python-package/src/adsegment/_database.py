"""DuckDB queries and text decoding on behalf of the core, which generates the SQL."""

import io
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait

import pyarrow as pa
lazy import duckdb

from adsegment._columns import to_column
from adsegment._wire import Column

# On Windows, a wait without a timeout cannot be interrupted.
_POLL_INTERVAL_SECONDS = 0.05


class Database:
    """A private DuckDB connection that spills to a temporary directory."""

    def __init__(self) -> None:
        self._temp_directory = tempfile.TemporaryDirectory(prefix="adsegment-")
        # The allocator's background thread releases freed memory before the core allocates.
        settings = {
            "temp_directory": self._temp_directory.name,
            "allocator_background_threads": "true",
        }
        self._connection = duckdb.connect(config={**settings})
        self._executor = ThreadPoolExecutor(1)

    def run_query(self, sql: str) -> list[Column] | str:
        """Execute `sql`, and return the result's columns or DuckDB's error message."""
        # DuckDB ignores SIGINT while it exports a result, so the query runs on a worker thread and
        # the calling thread polls for KeyboardInterrupt.
        future = self._executor.submit(self._execute_sql, sql)
        try:
            while wait([future], _POLL_INTERVAL_SECONDS).not_done:
                pass
        finally:
            while not future.done():
                self._connection.interrupt()
                wait([future], _POLL_INTERVAL_SECONDS)
        return future.result()

    def _execute_sql(self, sql: str) -> list[Column] | str:
        try:
            result = self._connection.sql(sql)
            if result is None:
                return []
            return [_to_column(column) for column in result.to_arrow_table().columns]
        except (duckdb.Error, OSError) as error:
            return str(error)

    def close(self) -> None:
        self._executor.shutdown()
        self._connection.close()
        self._temp_directory.cleanup()


def _to_column(chunks: pa.ChunkedArray) -> Column:
    if chunks.num_chunks > 1 and pa.types.is_primitive(chunks.type):
        # Arrow's default memory pool would retain the buffer after the core releases it.
        return to_column(pa.concat_arrays(chunks.chunks, pa.system_memory_pool()))
    return to_column(chunks)


def copy_as_utf8(path: str, encoding: str) -> str:
    descriptor, copy_path = tempfile.mkstemp(prefix="adsegment-", suffix=".csv")
    try:
        with (
            open(descriptor, "w", encoding="utf-8") as destination,
            pa.input_stream(path) as source,
        ):
            shutil.copyfileobj(io.TextIOWrapper(source, encoding), destination)
    except LookupError, OSError, UnicodeError:
        os.remove(copy_path)
        return ""
    return copy_path

"""Writes results to the output directory."""

import codecs
import glob
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

import adsegment
from adsegment._call import CoreObject

type Table = pd.DataFrame | adsegment.PartitionedTable
_TABLE_TYPES = (pd.DataFrame, adsegment.PartitionedTable)
#: Maps file names to results. A table's key has no extension. A string is written verbatim, and a
#: model with `save_model`.
type Results = Mapping[str, Table | str | CoreObject]


def write_results(
    output_directory: Path,
    results: Results,
    table_format: str = "csv",
    input_paths: Iterable[str] = (),
) -> None:
    """Write `results` to a staging directory, then move them to `output_directory`.

    A failed write leaves the existing output files unchanged.
    """
    files = {
        f"{name}.{table_format}" if isinstance(result, _TABLE_TYPES) else name: result
        for name, result in results.items()
    }
    _check_no_input_overwritten([output_directory / name for name in files], input_paths)
    try:
        with tempfile.TemporaryDirectory(
            prefix=".adsegment-", dir=output_directory
        ) as staging_directory:
            for name, result in files.items():
                _write_result(result, Path(staging_directory, name))
            for name in files:
                os.replace(Path(staging_directory, name), output_directory / name)
    except OSError as error:
        raise adsegment.InputError(
            f'Cannot write to "{output_directory}": {error.strerror or error}. '
            "Check the directory's permissions and free disk space."
        ) from error
    print(f"\nWrote {', '.join(files)} to {output_directory}")


def _check_no_input_overwritten(targets: list[Path], input_paths: Iterable[str]) -> None:
    resolved_inputs = {
        Path(path).resolve() for pattern in input_paths for path in [pattern, *glob.glob(pattern)]
    }
    for target in targets:
        if target.exists() and resolved_inputs & {target.resolve(), *target.resolve().parents}:
            raise adsegment.InputError(
                f'"{target}" is an input, and an output would overwrite it. Set a different --out.'
            )


def _write_result(result: Table | str | CoreObject, path: Path) -> None:
    if not isinstance(result, (*_TABLE_TYPES, str)):
        adsegment.save_model(result, path)
        return
    with path.open("wb") as file:
        if isinstance(result, str):
            file.write(result.encode())
        else:
            _write_table(result, file, path.suffix == ".parquet")
        file.flush()
        os.fsync(file.fileno())


def _write_table(table: Table, file: BinaryIO, as_parquet: bool) -> None:
    partitions = (
        _iterate_partitions(table)
        if as_parquet
        else map(_escape_table_formulas, _iterate_partitions(table))
    )
    first_partition = next(partitions)
    if not as_parquet:
        # Without a byte-order mark, Excel decodes non-ASCII text in the system encoding.
        has_strings = any(map(_is_string_column, first_partition.columns))
        is_ascii = all(
            map(_is_ascii, _iterate_partitions(table) if has_strings else [first_partition])
        )
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
    open_writer = pyarrow.parquet.ParquetWriter if as_parquet else pyarrow.csv.CSVWriter
    with open_writer(file, first_partition.schema) as writer:
        for partition in chain([first_partition], partitions):
            writer.write_table(partition.cast(first_partition.schema))


def _iterate_partitions(table: Table) -> Iterator[pa.Table]:
    """Yield the non-empty partitions of `table`, or one empty partition if it has no rows."""
    has_rows = False
    for frame in [table] if isinstance(table, pd.DataFrame) else table:
        partition = pa.Table.from_pandas(frame, preserve_index=False)
        if len(partition) > 0:
            has_rows = True
            yield partition
    if not has_rows:
        yield partition


def _is_string_column(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _is_ascii(table: pa.Table) -> bool:
    strings = [pa.array(table.column_names), *filter(_is_string_column, table.columns)]
    return all(pc.all(pc.string_is_ascii(text), min_count=0).as_py() for text in strings)


def _escape_table_formulas(table: pa.Table) -> pa.Table:
    columns = [
        _escape_formulas(column) if _is_string_column(column) else column
        for column in table.columns
    ]
    return pa.table(columns, names=_escape_formulas(pa.array(table.column_names)).to_pylist())


def _escape_formulas(strings: pa.ChunkedArray) -> pa.ChunkedArray:
    """Prefix an apostrophe to `strings` that a spreadsheet would evaluate as formulas."""
    escaped = pc.replace_substring_regex(
        strings, r"^(\s*[-+=@]|[\t\r])", r"'\1", max_replacements=1
    )
    return pc.if_else(pc.match_substring_regex(strings, r"^-\d+$"), strings, escaped)

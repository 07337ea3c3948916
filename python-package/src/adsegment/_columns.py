"""Column conversion between the core's wire format and NumPy, pandas, Polars and Arrow."""

import datetime as dt
import numbers
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from adsegment._wire import Column, Texts

_UNITS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_UNSUPPORTED_COLUMN = Column(np.empty(0), "other")


def to_column(values: Any) -> Column:
    """Convert a sequence or scalar. Unsupported `values` become a column of type "other"."""
    if isinstance(values, os.PathLike):
        values = os.fspath(values)
    if isinstance(values, np.ndarray) and values.ndim == 0:
        values = values.reshape(1)
    elif isinstance(values, str | bytes) or not isinstance(values, Iterable):
        values = [values]
    try:
        return _from_arrow(_to_arrow(values))
    except pa.ArrowException, TypeError, UnicodeError:
        return _UNSUPPORTED_COLUMN


def _to_arrow(values: Any) -> pa.Array:
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        if not isinstance(values, np.ndarray | pd.Series | pd.Index | pd.Categorical):
            values = list(values)
        try:
            values = pa.array(values, from_pandas=True)
        except pa.ArrowInvalid, pa.ArrowTypeError, OverflowError:
            values = pa.array([_format_id(value) for value in values], pa.large_string())
    if isinstance(values, pa.Array):
        return values
    if pa.types.is_string(values.type):
        values = values.cast(pa.large_string())
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def _format_id(value: Any) -> str | None:
    """Format `value`, a mixed-type or out-of-range id, as a string that denotes the same id."""
    if pd.isna(value) is True:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, str | numbers.Integral | dt.date):
        return str(value)
    raise TypeError(type(value))


def _from_arrow(array: pa.Array) -> Column:
    arrow_type = array.type
    if pa.types.is_dictionary(arrow_type):
        levels = _from_arrow(array.dictionary)
        codes = array.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return Column(levels.values, levels.type, codes, categorical=True)
    if pa.types.is_boolean(arrow_type):
        return Column(_to_integer_array(array, np.int32), "bool")
    if pa.types.is_integer(arrow_type):
        try:
            fits_int32 = arrow_type.bit_width < 32 or arrow_type == pa.int32()
            return Column(
                _to_integer_array(array, np.int32 if fits_int32 else np.int64), str(arrow_type)
            )
        except pa.ArrowInvalid:
            return Column(_to_string_buffers(array), str(arrow_type))
    if pa.types.is_floating(arrow_type) or pa.types.is_null(arrow_type):
        return Column(_to_double_array(array), "float" if arrow_type == pa.float32() else "double")
    if pa.types.is_decimal(arrow_type):
        return _from_arrow(array.cast(pa.int64() if arrow_type.scale == 0 else pa.float64()))
    if pa.types.is_date(arrow_type):
        return _from_arrow(array.cast(pa.timestamp("s")))
    if pa.types.is_timestamp(arrow_type):
        ticks = array.cast(pa.int64()).to_numpy(zero_copy_only=False)
        return Column(ticks / _UNITS_PER_SECOND[arrow_type.unit], "time")
    if isinstance(arrow_type, pa.BaseExtensionType) and arrow_type.extension_name == "arrow.uuid":
        return to_column([None if value is None else str(value) for value in array.to_pylist()])
    return Column(_to_string_buffers(array), "text")


def _to_integer_array(array: pa.Array, dtype: Any) -> Any:
    array = array.cast(pa.from_numpy_dtype(dtype))
    return (array.fill_null(np.iinfo(dtype).min) if array.null_count else array).to_numpy()


def _to_double_array(array: pa.Array) -> Any:
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _to_string_buffers(array: pa.Array) -> Texts:
    array = array.cast(pa.large_string())
    array = array.fill_null("") if array.null_count else array
    _, offsets, data = array.buffers()
    return Texts(
        np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset),
        np.frombuffer(data or b"", np.uint8),
    )


def from_column(column: Column) -> Any:
    """Convert `column` to a writable pandas array, restoring the input type of ids."""
    values = pd.Series(_decode_values(column), copy=False).array
    if column.categorical and column.codes is not None:
        return pd.Categorical.from_codes(column.codes, values)
    if column.codes is None:
        return values.copy()
    if column.codes.min(initial=0) < 0 and values.dtype.kind in "iub":
        values = pd.array(values.to_numpy())
    return values.take(column.codes, allow_fill=True)


def _decode_values(column: Column) -> Any:
    values = column.values
    if isinstance(values, Texts):
        validity_bitmap = np.packbits(np.diff(values.starts) > 0, bitorder="little")
        buffers = [pa.py_buffer(buffer) for buffer in (validity_bitmap, values.starts, values.data)]
        strings = pa.Array.from_buffers(pa.large_string(), len(values.starts) - 1, buffers)
        return (strings.cast(pa.uint64()) if column.type == "uint64" else strings).to_pandas()
    if column.type == "time":
        return pd.to_datetime(values, unit="s", utc=True)
    dtype = np.dtype("float32" if column.type == "float" else column.type or values.dtype.name)
    if values.dtype.kind == "i" and (missing := values == np.iinfo(values.dtype).min).any():
        nullable = pd.array(values.astype(dtype))
        nullable[missing] = pd.NA
        return nullable
    return values.astype(dtype, copy=False)

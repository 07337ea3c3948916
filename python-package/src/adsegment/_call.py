"""The single entry point to the core, and conversion of its arguments and results."""

import copy
import functools
import sys
import weakref
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from types import FunctionType
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from scipy.sparse import csr_array

from adsegment import _core, _wire
from adsegment._columns import from_column, to_column
from adsegment._display import render_html
from adsegment._host import Host

#: A pandas, Polars or Arrow frame, a dictionary of columns, paths, or a `log_file`.
type Frame = Any
#: Maps a column's role to its name in the input, such as {"user": "uid"}.
type Columns = Mapping[str, str]


@dataclass(frozen=True)
class TokenMatrix:
    """A SciPy sparse matrix of users by tokens, with the ids of its rows and columns.

    Without ids, users and tokens are numbered from 1.

    >>> from scipy.sparse import csr_array
    >>> x = TokenMatrix(csr_array([[2, 0], [1, 1]]), users=[7, 8], tokens=["tent", "boots"])
    """

    counts: Any
    users: Any = None
    tokens: Any = None


@dataclass(frozen=True)
class RemoteTable:
    """A distributed table (`rows`), with its schema as `empty_table` and its partition count."""

    rows: Any
    empty_table: pa.Table
    partitions: int


class CoreObject:
    """Base class of results that later calls accept. `_state` is NumPy arrays, so it pickles."""

    _classes: ClassVar[dict[str, type[CoreObject]]] = {}
    #: Maps each dataset name to a capsule that keeps the dataset alive. Pickles omit it.
    _owners: Mapping[str, Any] = frozendict()
    #: Lets the core recognise a large `_state` that it need not validate again. Pickles omit it.
    _snapshot: Any = None

    def __init_subclass__(cls, kind: str) -> None:
        CoreObject._classes[kind] = cls

    def __init__(self, result: _wire.Object) -> None:
        self._state = result.state.arrays
        self._description = result.description
        if result.state.snapshot is not None:
            self._snapshot = result.state.snapshot
        self._retain_datasets(result.state.owners)
        for name, member in result.members.items():
            setattr(self, name, _from_result(member))

    def __getstate__(self) -> dict[str, Any]:
        transient = ("_owners", "_snapshot")
        return {name: value for name, value in vars(self).items() if name not in transient}

    def __copy__(self) -> Self:
        return self._make_copy(self.__getstate__())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._make_copy(copy.deepcopy(self.__getstate__(), memo))

    def _make_copy(self, attributes: dict[str, Any]) -> Self:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(attributes)
        duplicate._retain_datasets(self._owners)
        return duplicate

    def _retain_datasets(self, owners: Mapping[str, Any]) -> None:
        if owners:
            self._owners = dict(owners)
            # Python may not destroy the capsules at exit.
            weakref.finalize(self, self._owners.clear)

    def _get_arrays(self) -> _wire.Arrays:
        """Return the well-typed entries of `_state`. The core reports any other as missing."""
        state = getattr(self, "_state", None)
        return {
            key: array
            for key, array in (state.items() if isinstance(state, dict) else ())
            if isinstance(key, str) and key.isascii()
            if isinstance(array, np.ndarray) and array.dtype == np.uint8
        }

    def _get_dataset_names(self) -> list[str]:
        keys = [key for key in self._state if key.endswith(".dataset:utf8")]
        return [self._state[key].tobytes().decode() for key in keys]

    def __repr__(self) -> str:
        return "\n".join(self._description)

    def _repr_html_(self) -> str:
        return render_html(self._description, self._get_tables())

    def _get_tables(self) -> dict[str, pd.DataFrame]:
        members = vars(self).items()
        return {name: value for name, value in members if isinstance(value, pd.DataFrame)}


def omit_defaults[Function: Callable[..., Any]](function: Function) -> Function:
    """Make each omitted argument None in the body of `function`, so the core applies its default.

    The core can then distinguish an explicit value from a default. `inspect.signature` and `help`
    still show the declared defaults.
    """
    without_defaults = FunctionType(
        function.__code__,
        function.__globals__,
        argdefs=(None,) * len(function.__defaults__ or ()),
        kwdefaults=dict.fromkeys(function.__kwdefaults__ or ()),
    )
    return cast(Function, functools.update_wrapper(without_defaults, function))


def call_core(
    function: str, /, *, progress: bool | None = False, learners: Any = None, **arguments: Any
) -> Any:
    """Call the core's `function` with `arguments`, omitting values that are None."""
    remote_tables = {}
    for name, value in list(arguments.items()):
        if isinstance(value, RemoteTable):
            remote_tables[name] = value.rows
            arguments |= {name: value.empty_table, f"{name}.partitions": value.partitions}
        elif type(value).__module__.startswith("pyspark.sql."):
            raise _core.InputError(
                f"`{name}` is on Spark. Use the functions of adsegment.spark, or collect it first."
            )
    converted = {
        name: _to_argument(value) for name, value in arguments.items() if value is not None
    }
    with closing(Host(function, progress, learners, remote_tables)) as host:
        return _from_result(_core.call(function, converted, host))


def _to_argument(value: Any) -> _wire.Argument:
    if isinstance(value, CoreObject):
        return _wire.State(value._get_arrays(), dict(value._owners), value._snapshot)
    if isinstance(value, TokenMatrix):
        return _to_sparse(value)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value):
        return _to_sparse(TokenMatrix(value))
    if isinstance(value, pd.DataFrame):
        index_names = [name for name in value.index.names if name not in [None, *value.columns]]
        frame = value.reset_index(index_names) if index_names else value
        return _to_frame(frame.columns, lambda i: frame.iloc[:, i])
    if isinstance(value, Mapping):
        return _to_frame(value, list(value.values()).__getitem__)
    if hasattr(value, "to_series") and hasattr(value, "columns"):
        return _to_frame(value.columns, value.to_series)
    if isinstance(value, pa.RecordBatchReader):
        value = value.read_all()
    if isinstance(value, pa.Table | pa.RecordBatch):
        return _to_frame(value.column_names, value.column)
    return to_column(value)


def _to_frame(names: Any, get_column: Any) -> _wire.Frame:
    return _wire.Frame([str(name) for name in names], lambda i: to_column(get_column(i)))


def _to_sparse(matrix: TokenMatrix) -> _wire.SparseMatrix:
    by_row = getattr(matrix.counts, "format", None) != "csc"
    counts = csr_array(matrix.counts) if by_row else matrix.counts
    starts, indices, values = map(to_column, (counts.indptr, counts.indices, counts.data))
    users, tokens = (
        None if ids is None else to_column(ids) for ids in (matrix.users, matrix.tokens)
    )
    row_count, column_count = counts.shape
    return _wire.SparseMatrix(
        row_count, column_count, by_row, starts, indices, values, users, tokens
    )


def _from_result(result: _wire.Result) -> Any:
    match result:
        case _wire.Scalar(column):
            return _from_result(column)[0]
        case _wire.Column():
            return pd.Series(from_column(result)).tolist()
        case _wire.Table(columns):
            arrays = {name: from_column(column) for name, column in columns.items()}
            return pd.DataFrame(arrays, copy=False)
        case _wire.Matrix(row_count, values, names):
            cells = values.reshape((row_count, -1), order="F")
            return pd.DataFrame(
                cells, pd.RangeIndex(1, row_count + 1), from_column(names), copy=True
            )
        case _wire.Object(kind):
            return CoreObject._classes[kind](result)
    return None

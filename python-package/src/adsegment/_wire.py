"""Wire types for arguments and results of the core, mirroring its C++ types."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Arrays = dict[str, NDArray[np.uint8]]


@dataclass
class State:
    """An object's arrays. `owners` and `snapshot` hold capsules, which are never pickled."""

    arrays: Arrays
    owners: dict[str, Any] = field(default_factory=dict)
    snapshot: Any = None


@dataclass
class Texts:
    starts: NDArray[np.int64]
    data: NDArray[np.uint8]


@dataclass
class Column:
    """`values` are int32, int64, float64 or strings. The minimum integer and NaN mean missing."""

    values: NDArray[Any] | Texts
    type: str
    codes: NDArray[np.int32] | None = None
    categorical: bool = False


@dataclass
class Frame:
    names: list[str]
    fetch: Callable[[int], Column]


@dataclass
class SparseMatrix:
    rows: int
    columns: int
    by_row: bool
    starts: Column
    indices: Column
    values: Column
    row_names: Column | None
    column_names: Column | None


@dataclass
class Scalar:
    column: Column


@dataclass
class Table:
    columns: dict[str, Column]


@dataclass
class Matrix:
    rows: int
    values: NDArray[np.float64]
    column_names: Column


@dataclass
class Object:
    kind: str
    state: State
    description: list[str]
    members: dict[str, Scalar | Column | Table]


type Argument = Column | Frame | SparseMatrix | State
type Result = Scalar | Column | Table | Matrix | Object | None

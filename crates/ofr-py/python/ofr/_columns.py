"""Arrays and data frames as plain columns. What their cells mean is decided in Rust, as it is for a file."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d

Floats: TypeAlias = NDArray[np.float64]
Cells: TypeAlias = Floats | list[str]
Table: TypeAlias = nw.DataFrame[Any] | NDArray[Any]
Columns: TypeAlias = list[tuple[str, Cells]]


def as_table(X: Any, min_rows: int = 1) -> Table:
    """A data frame of any library, or else an array of two dimensions."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return frame
    array: NDArray[Any] = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=min_rows)
    return array


def own_names(table: Table) -> list[str] | None:
    names = table.columns if isinstance(table, nw.DataFrame) else []
    return names if names and all(isinstance(name, str) for name in names) else None


def native(table: Table) -> Any:
    return nw.to_native(table, pass_through=True)


def positional_names(count: int) -> list[str]:
    """The names that the columns of a file without a header have."""
    return [f"column_{position + 1}" for position in range(count)]


def unused_name(name: str, taken: Iterable[str]) -> str:
    tidied = {other.strip() for other in taken}
    while name.strip() in tidied:
        name += "_"
    return name


def columns_of(table: Table, names: Sequence[str]) -> Columns:
    # In one piece where possible: taking a series out of a frame costs more than predicting a row.
    if isinstance(table, nw.DataFrame) and all(dtype in (nw.Float64, nw.Int64) for dtype in table.schema.dtypes()):
        table = floats(table.to_numpy())
    cells = map(cells_of, table.iter_columns()) if isinstance(table, nw.DataFrame) else map(_of_array, table.T)
    return list(zip(names, cells, strict=True))


def categorical(table: Table, names: Sequence[str]) -> list[str]:
    """The columns whose type says that they hold categories."""
    types = table.schema.dtypes() if isinstance(table, nw.DataFrame) else []
    return [name for name, dtype in zip(names, types, strict=False) if dtype in (nw.Categorical, nw.Enum)]


def cells_of(values: Any) -> Cells:
    """A series or an array of one column."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    return _of_series(series) if isinstance(series, nw.Series) else _of_array(column_or_1d(values, warn=True))


def target_of(y: Any) -> Cells:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    cells = cells_of(y)
    return floats(y).ravel() if np.asarray(y).dtype == bool else cells


def floats(values: Any) -> Floats:
    """Without a copy where Rust can read them as they lie."""
    return np.require(values, np.float64, ["ALIGNED", "ENSUREARRAY"])


def _of_series(series: nw.Series[Any]) -> Cells:
    if series.dtype == nw.Duration:
        series = series.dt.total_microseconds() / 1e6
    if series.dtype.is_numeric():
        return floats(series.cast(nw.Float64).to_numpy())
    return ["" if is_null else str(cell) for cell, is_null in zip(series.to_list(), series.is_null(), strict=True)]


def _of_array(values: NDArray[Any]) -> Cells:
    if values.dtype.kind in "fiu":
        return floats(values)
    if values.dtype.kind == "S":
        values = values.astype(str)
    return ["" if cell is None else str(cell) for cell in values]

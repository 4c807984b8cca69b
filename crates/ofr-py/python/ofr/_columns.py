"""Arrays and data frames as plain columns. What their cells mean is decided in Rust, as it is for a file."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d

Floats: TypeAlias = NDArray[np.float64]
Cells: TypeAlias = Floats | list[str] | dict[str, list[str]]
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
        array = table.to_numpy()
        # A gap in a nullable column makes an array of objects.
        if array.dtype != object and not _has_huge_values(array):
            table = floats(array)
    cells = map(cells_of, table.iter_columns()) if isinstance(table, nw.DataFrame) else map(_of_array, table.T)
    return list(zip(names, cells, strict=True))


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
    if series.dtype == nw.Duration("ns"):
        series = series.dt.total_nanoseconds() / 1e9
    elif series.dtype == nw.Duration:
        series = series.dt.total_microseconds() / 1e6
    gaps = series.is_null().to_numpy()
    if series.dtype.is_numeric():
        numbers = np.where(gaps, np.nan, floats(series.cast(nw.Float64).fill_null(0.0).to_numpy()))
        if not (series.dtype.is_integer() and _has_huge_values(numbers)):
            return numbers
    texts = ["" if is_gap else str(cell) for cell, is_gap in zip(series.to_list(), gaps, strict=True)]
    return {"categories": texts} if series.dtype in (nw.Categorical, nw.Enum) else texts


def _of_array(values: NDArray[Any]) -> Cells:
    if values.dtype.kind == "m":
        return floats(values / np.timedelta64(1, "s"))
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and not _has_huge_values(values)):
        return floats(values)
    if values.dtype.kind == "S":
        values = values.astype(str)
    return ["" if cell is None else str(cell) for cell in values]


def _has_huge_values(values: NDArray[Any]) -> bool:
    """Whether a float may not tell some of them from their neighbours, as with 64-bit lot numbers."""
    return bool((np.abs(values) >= 2**53).any())

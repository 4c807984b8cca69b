"""A `y` of one column or of several, as named columns."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from . import _columns
from ._columns import Cells, Columns


def named(y: Any, input_names: Sequence[str], has_header: bool) -> Columns:
    """The targets of a fit. Those without a name are `y` or `y_1`, `y_2` and so on, or a file's last columns."""
    names, cells = _parts(y)
    if names is None and not has_header:
        names = _columns.positional_names(len(input_names) + len(cells))[len(input_names) :]
    elif names is None:
        names = ["y"] if len(cells) == 1 else [f"y_{position + 1}" for position in range(len(cells))]
    columns: Columns = []
    for name, values in zip(names, cells, strict=True):
        columns.append((_columns.unused_name(name, [*input_names, *dict(columns)]), values))
    return columns


def matched(y: Any, targets: Sequence[str]) -> Columns:
    """The targets of further rows: by name where `y` has the model's names, and else by position."""
    names, cells = _parts(y)
    if names is not None and set(names) <= set(targets):
        return list(zip(names, cells, strict=True))
    is_misplaced = any(name in targets and name != target for name, target in zip(names or [], targets, strict=False))
    if len(cells) != len(targets) or is_misplaced:
        given = names or f"{len(cells)} without names"
        raise ValueError(f"the model's targets are {list(targets)}, but y has the columns {given}")
    return list(zip(targets, cells, strict=True))


def _parts(y: Any) -> tuple[list[str] | None, list[Cells]]:
    frame = nw.from_native(y, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        names, columns = _columns.own_names(frame), [series.to_native() for series in frame.iter_columns()]
    elif np.asarray(y).ndim == 2:
        names, columns = None, list(np.asarray(y).T)
    else:
        name = getattr(y, "name", None)
        names, columns = [name] if isinstance(name, str) else None, [y]
    if not columns:
        raise ValueError("y has no columns")
    is_named = names is not None and all(name.strip() for name in names)
    return names if is_named else None, [_columns.target_of(column) for column in columns]

"""Goals and spaces as plain values, and their answers as data frames."""

import math
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from numbers import Real
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw

from . import _arguments, _columns, _ofr

Frame: TypeAlias = list[tuple[str, list[float] | list[str]]]
Names: TypeAlias = str | Sequence[str] | bool | None
Bounds: TypeAlias = Mapping[str, tuple[Any, Any]] | None

# The first of these that is installed makes the frames that no argument sets a library for.
_LIBRARIES = ("pandas", "polars", "pyarrow")


def goals(
    minimize: Names = None,
    maximize: Names = None,
    reach: float | Mapping[str, float] | None = None,
    specs: Bounds = None,
) -> dict[str, object]:
    values: list[tuple[str | None, Any]] = [] if reach is None else [(None, reach)]
    if isinstance(reach, Mapping):
        values = list(_items("reach", reach))
    return {
        "minimize": _names(minimize),
        "maximize": _names(maximize),
        "reach": [(name, _value(value)) for name, value in values],
        "specs": _bounds("specs", specs),
    }


def space(
    ranges: Bounds,
    levels: Mapping[str, Iterable[Any]] | None,
    fix: Mapping[str, Any] | None,
    steps: Mapping[str, float] | None,
    limits: str | Sequence[str] | None,
) -> dict[str, object]:
    listed = [
        (name, [values] if isinstance(values, str | Real) else values) for name, values in _items("levels", levels)
    ]
    return {
        "ranges": _bounds("ranges", ranges),
        "levels": [(name, [_value(value) for value in values]) for name, values in listed],
        "fix": [(name, _value(value)) for name, value in _items("fix", fix)],
        "steps": [(name, _value(size)) for name, size in _items("steps", steps)],
        "limits": _arguments.strings(limits),
    }


def suggest(
    model: _ofr.Model, question: Mapping[str, object], count: int | None, level: float, chance: float, seed: int
) -> tuple[Any, list[str]]:
    """A row for each choice, and the notes. A result gives way to an input of the same name."""
    inputs, results, notes = _ofr.suggest(model, question, _arguments.count("count", count), level, chance, seed)
    taken = [name for name, _ in inputs]
    return frame([*inputs, *((_columns.unused_name(name, taken), cells) for name, cells in results)]).to_native(), notes


def frame(columns: Frame, like: nw.DataFrame[Any] | None = None) -> nw.DataFrame[Any]:
    library: Any = like.implementation if like is not None else next(filter(find_spec, _LIBRARIES), None)
    if library is None:
        raise ImportError("the answer is a data frame, so install pandas or polars")
    return nw.from_dict(dict(columns), backend=library)


def _items(argument: str, values: Any) -> list[tuple[str, Any]]:
    if values is not None and not hasattr(values, "items"):
        raise TypeError(f"{argument} must be a dict by column, not a {type(values).__name__}")
    return [] if values is None else [(str(name), value) for name, value in values.items()]


def _names(names: Names) -> Sequence[str | None]:
    """True stands for the only response."""
    return [None] * names if isinstance(names, bool) else _arguments.strings(names)


def _bounds(argument: str, bounds: Bounds) -> list[tuple[str, tuple[float | str | None, float | str | None]]]:
    pairs = []
    for name, ends in _items(argument, bounds):
        if isinstance(ends, str) or not hasattr(ends, "__len__") or len(ends) != 2:
            raise TypeError(f"{argument}[{name!r}] must be a pair (low, high), where None leaves an end open")
        low, high = ends
        pairs.append((name, (_end(low, -math.inf), _end(high, math.inf))))
    return pairs


def _end(value: Any, open_end: float) -> float | str | None:
    return None if value is None or value == open_end else _value(value)


def _value(value: Any) -> float | str:
    """All but numbers are read as the cells of a file are."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else str(value)

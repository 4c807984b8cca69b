"""The first runs of an experiment, and the runs to do next."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw

from . import _arguments, _columns, _ofr, _question
from ._question import Bounds, Names
from ._regressor import _warn


def design(
    runs: int,
    *,
    ranges: Bounds = None,
    levels: Mapping[str, Iterable[Any]] | None = None,
    fix: Mapping[str, Any] | None = None,
    steps: Mapping[str, float] | None = None,
    limits: str | Sequence[str] | None = None,
    random_state: _arguments.Seed = None,
) -> Any:
    """A data frame of runs that fill the space, in random order, as `ofr design` writes them.

    Parameters
    ----------
    runs : int
        How many.
    ranges : dict of (low, high), optional
        The bounds of inputs that move freely.
    levels : dict of lists, optional
        The only numbers or categories that an input may take.
    fix : dict, optional
        The values of inputs that are held.
    steps : dict, optional
        The size of the steps in which an input moves.
    limits : str or list of str, optional
        Linear limits, such as "a + 2*b <= 100" or "a + b + c = 1".
    random_state : int or RandomState, optional
        The seed, which is 0 by default.
    """
    question = _question.goals() | _question.space(ranges, levels, fix, steps, limits)
    columns, notes = _ofr.design(question, _arguments.count("runs", runs) or 0, _arguments.seed(random_state) or 0)
    _warn(notes)
    return _question.frame(columns).to_native()


def next_runs(
    runs: Any,
    *,
    minimize: Names = None,
    maximize: Names = None,
    reach: float | Mapping[str, float] | None = None,
    specs: Bounds = None,
    ranges: Bounds = None,
    levels: Mapping[str, Iterable[Any]] | None = None,
    fix: Mapping[str, Any] | None = None,
    steps: Mapping[str, float] | None = None,
    limits: str | Sequence[str] | None = None,
    candidates: Any = None,
    count: int = 4,
    reasons: bool = False,
    target: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    categories: str | Sequence[str] | None = None,
    missing: Any = None,
    random_state: _arguments.Seed = None,
    n_jobs: int | None = None,
) -> Any:
    """A data frame of the runs to do next, as `ofr next` proposes them.

    Parameters
    ----------
    runs : data frame
        The runs so far, with their responses. A row without any is under way.
    minimize, maximize : str or list of str, optional
        The columns to make low or high.
    reach : dict, optional
        The values to bring responses to.
    specs : dict of (low, high), optional
        The bounds that responses must keep. None leaves an end open.
    ranges, levels, fix, steps, limits
        As for `design`. Other inputs move within what the runs so far have covered.
    candidates : data frame, optional
        The rows to pick from. They come back with all their columns and their index.
    count : int
        How many runs.
    reasons : bool
        Add a column that says why each run was picked.
    target : str or list of str, optional
        Responses. Without a goal or a spec, the runs are those that teach most about them.
    inputs, ignore, categories, missing, random_state, n_jobs
        The only columns that may be inputs, and the rest as for `OFRRegressor`.
    """
    table, offered = _frame("runs", runs), None if candidates is None else _frame("candidates", candidates)
    options = {
        "targets": _arguments.strings(target),
        "inputs": _arguments.strings(inputs),
        "ignore": _arguments.strings(ignore),
        "categories": _arguments.strings(categories),
        "missing": _arguments.strings(missing),
        "count": _arguments.count("count", count),
        "seed": _arguments.seed(random_state) or 0,
        "threads": _arguments.threads(n_jobs),
    }
    proposed = _ofr.next_runs(
        _columns.columns_of(table, _names(table)),
        None if offered is None else _columns.columns_of(offered, _names(offered)),
        _question.goals(minimize, maximize, reach, specs) | _question.space(ranges, levels, fix, steps, limits),
        options,
    )
    _warn(proposed["notes"])
    batch = _question.frame(proposed["runs"], table) if offered is None else offered[list[int](proposed["candidates"])]
    if reasons:
        name = _columns.unused_name("reason", _names(batch))
        batch = batch.with_columns(nw.new_series(name, proposed["reasons"], backend=batch.implementation))
    return batch.to_native()


def _frame(argument: str, table: Any) -> nw.DataFrame[Any]:
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(f"{argument} must be a data frame, not a {type(table).__name__}")
    return frame


def _names(frame: nw.DataFrame[Any]) -> list[str]:
    return [str(name) for name in frame.columns]

"""What newly measured rows say of a model."""

import json
from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw

from . import _ofr, _summary

_FIGURES = ["rmse", "mae", "bias", "coverage"]
_LIMITS = ["rmse", "bias", "coverage"]


class Check:
    """The result of `OFRRegressor.check`. It prints as `ofr check` does, and is true only if the promise holds.

    Attributes
    ----------
    holds : bool or None
        Whether the model's stated error holds for every measured target. It is None if the model states none.
    verdict : str
        The same in a sentence.
    targets : data frame
        A row for each measured target: `holds`, `rows`, `promised_rmse`, the `rmse`, `mae`, `bias` and `coverage` that
        were found, and `rmse_limit`, `bias_limit` and `coverage_limit`, up to which chance explains them.
    periods : data frame
        The same figures `from` one time `to` another. It is empty unless the rows have an order.
    inputs : data frame
        A row for each input: `missing`, `outside_range`, `shift` and `change`.
    """

    def __init__(self, checked: dict[str, Any], library: nw.Implementation) -> None:
        self._figures = json.loads(checked["figures"])
        self._paragraphs: list[list[list[str]]] = checked["paragraphs"]
        self._report: str = checked["report"]
        self._library: Any = library
        self.holds: bool | None = self._figures["holds"]
        self.verdict: str = checked["verdict"]

    @property
    def targets(self) -> Any:
        rows = []
        for target in self._figures["targets"]:
            rows.append(_flat(target) | {"promised_rmse": (target["promised"] or {}).get("rmse")})
        return self._frame(rows, ["target", "holds", "rows"], ["promised_rmse", *_numbers()])

    @property
    def periods(self) -> Any:
        rows = []
        for target in self._figures["targets"]:
            for period in target["periods"]:
                holds = None if period["limits"] is None else not period["breaches"]
                rows.append(_flat(period) | {"target": target["target"], "holds": holds})
        return self._frame(rows, ["target", "from", "to", "holds", "rows"], _numbers())

    @property
    def inputs(self) -> Any:
        rows = [row | {"change": row["change"] or ""} for row in self._figures["inputs"]]
        return self._frame(rows, ["input", "change", "missing", "outside_range"], ["shift"])

    def report(self, path: str | PathLike[str] | None = None) -> str:
        """The check as one HTML page, which is also written to `path` if that is given."""
        if path is not None:
            _ofr.save(path, self._report.encode())
        return self._report

    def __bool__(self) -> bool:
        return self.holds is True

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(_summary.aligned(rows)) for rows in self._paragraphs)

    def _frame(self, rows: list[dict[str, Any]], labels: list[str], numbers: list[str]) -> Any:
        columns = {name: [row[name] for row in rows] for name in labels}
        for name in numbers:
            columns[name] = [float("nan") if row[name] is None else row[name] for row in rows]
        return nw.from_dict(columns, backend=self._library).to_native()


def _numbers() -> list[str]:
    return [*_FIGURES, *(f"{name}_limit" for name in _LIMITS)]


def _flat(errors: dict[str, Any]) -> dict[str, Any]:
    return errors | {f"{name}_limit": (errors["limits"] or {}).get(name) for name in _LIMITS}

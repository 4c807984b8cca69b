"""What a fit found, as Python's values and as text."""

from typing import Any, NamedTuple

# A wide table's other inputs are in `feature_importances_`.
_MOST_INPUTS = 40


class Score(NamedTuple):
    """An error on rows that the search never saw, with 95% ranges."""

    rows: int
    rmse: float
    rmse_range: tuple[float, float]
    r2: float
    r2_range: tuple[float, float]
    mae: float


def score(figures: dict[str, Any] | None) -> Score | None:
    if figures is None:
        return None
    return Score._make(tuple(value) if isinstance(value, list) else value for value in map(figures.get, Score._fields))


def per_target(values: Any) -> Any:
    """An only target's value by itself."""
    return values[0] if len(values) == 1 else values


def as_text(described: dict[str, Any]) -> str:
    """From the JSON of `Model.describe`."""
    names = [column["name"] for column in described["schema"]["inputs"]]
    targets = []
    for target in described["targets"]:
        paragraphs = [target["findings"], _inputs(names, target), target["particulars"]]
        targets.append("\n\n".join("\n".join(lines) for lines in paragraphs))
    return "\n\n\n".join(targets)


def aligned(rows: list[list[str]]) -> list[str]:
    """A line for each row, with its cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _inputs(names: list[str], target: dict[str, Any]) -> list[str]:
    shown = target["inputs_by_importance"][:_MOST_INPUTS]
    rows = [["input", "importance (RMSE added when shuffled)", "multiplier"]]
    for at in shown:
        rise, multiplier = target["importance"][at], target["multipliers"][at]
        rows.append([names[at], "unknown" if rise is None else f"{rise:.3g}", f"{multiplier:.3g}"])
    lines = aligned(rows)
    return lines if len(shown) == len(names) else [*lines, f"and {len(names) - len(shown)} more"]

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._cluster import Cluster

__all__ = [
    "BUILD",
    "VERSION",
    "Model",
    "Worker",
    "check",
    "design",
    "fit",
    "next_runs",
    "rescale",
    "save",
    "search_scaler",
    "suggest",
]

_Floats: TypeAlias = NDArray[np.float64]
_Columns: TypeAlias = Sequence[tuple[str, _Floats | list[str] | dict[str, list[str]]]]
_Frame: TypeAlias = list[tuple[str, list[float] | list[str]]]

BUILD: str
VERSION: str

@final
class Model:
    def __new__(cls, bytes: bytes) -> Model: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Model: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def export(self, path: str | PathLike[str], format: str, level: float | None) -> None: ...
    def describe(self) -> str: ...
    @property
    def targets(self) -> list[str]: ...
    def predict(self, rows: _Columns, threads: int | None) -> tuple[_Floats, list[str]]: ...
    def outside_range(self, rows: _Columns) -> tuple[NDArray[np.bool_], list[str]]: ...
    def bounds(self, rows: _Columns, level: float) -> tuple[_Floats, list[str]]: ...

@final
class Worker:
    def __new__(cls, problem: bytes) -> Worker: ...
    def run(self, task: bytes, batch: int) -> bytes | None: ...
    def cut(self, batch: int | None = None) -> None: ...

def check(model: Model, rows: _Columns, time: str | None, group: str | None, threads: int | None) -> dict[str, Any]: ...
def fit(
    tables: Mapping[str, object],
    options: Mapping[str, object],
    cluster: Cluster | None,
    show: Callable[[str, float, float | None], object],
) -> dict[str, Any]: ...
def save(path: str | PathLike[str], bytes: bytes) -> None: ...
def search_scaler(
    inputs: _Floats,
    target: _Floats,
    groups: Sequence[int] | None,
    regress: Callable[[_Floats, _Floats, _Floats, float], Sequence[float]],
    seed: int,
    evaluations: int | None,
    max_rows: int,
) -> dict[str, Any]: ...
def rescale(rows: _Floats, means: _Floats, deviations: _Floats, multipliers: _Floats) -> _Floats: ...
def design(question: Mapping[str, object], n_runs: int, seed: int) -> tuple[_Frame, list[str]]: ...
def next_runs(
    runs: _Columns, candidates: _Columns | None, question: Mapping[str, object], options: Mapping[str, object]
) -> dict[str, Any]: ...
def suggest(
    model: Model, question: Mapping[str, object], count: int | None, level: float, chance: float, seed: int
) -> tuple[_Frame, _Frame, list[str]]: ...

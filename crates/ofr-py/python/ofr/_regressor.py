"""The whole method as a scikit-learn regressor."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _arguments, _columns, _ofr, _question, _summary, _targets
from ._check import Check
from ._columns import Columns, Floats
from ._progress import Progress, meter
from ._report import Report
from ._summary import Score, per_target

if TYPE_CHECKING:
    from distributed import Client


_Scores: TypeAlias = Score | None | list[Score | None]


class OFRWarning(UserWarning):
    """Something that was skipped or assumed, such as a column that is left out."""


class OFRRegressor(RegressorMixin, BaseEstimator):
    """A small model of one target or of several, with its error on rows that the search never saw.

    It takes arrays and data frames, with text, dates and missing values, and gives the same model as `ofr fit`.

    Parameters
    ----------
    preset : {"quick", "default", "best", "thesis-1", "thesis-2", "thesis-3"}
        The search and its budget.
    config : str or Path, optional
        Settings that replace the preset's: RON text such as "(recipe: (rate: 0.1))", or the Path of a file.
    population, generations, epochs : int, optional
        Candidates in the first generation, generations after it, and the most epochs of a training.
    raw_inputs : bool
        Do not centre and scale the inputs first.
    max_parameters : int, optional
        Make the model one network of at most this many weights and biases.
    time_limit : float, optional
        Cut the work so as to end within this many seconds.
    inputs, ignore : list of str, optional
        The only columns that may be inputs, and columns to leave out.
        An array's columns are called "column_1", "column_2" and so on.
    categories : list of str, optional
        Columns that hold categories though they look like numbers.
    ordered : bool, optional
        Whether the rows are a log, whose error is measured on later rows. By default the rows tell.
    missing : list, optional
        Further markers of a missing value, such as -200.
    random_state : int or RandomState, optional
        The seed. None keeps that of the settings, which is 0, so a fit always repeats.
    n_jobs : int, optional
        Threads; one for each core by default. The model does not depend on them.
    verbose : bool, optional
        Whether to show a progress bar. By default it shows in a terminal or a notebook.

    Attributes
    ----------
    With several targets, each of the first seven has an entry for each target.

    headline_ : str
        How far off the predictions typically are. `summary()` says more.
    held_out_ : Score or None
        The error on rows that the search never saw.
    baseline_ : Score or None
        The error without rescaling.
    feature_importances_ : ndarray of shape (n_features_in_,)
        How much the RMSE rises when a column is shuffled: 0 if it is left out, and NaN if that was not measured.
    multipliers_ : ndarray of shape (n_features_in_,)
        Each column's multiplier, which is 0 if it is left out.
    validation_rmse_ : float
        The error that the search minimized, which flatters the model.
    verdict_ : str
        Whether the model beats the mean and whether rescaling helped.
    target_names_ : list of str
        The targets, in the order of the predictions.
    n_evaluations_ : int
        The candidates that were scored. A loaded model does not have it.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        config: str | PathLike[str] | None = None,
        population: int | None = None,
        generations: int | None = None,
        epochs: int | None = None,
        raw_inputs: bool = False,
        max_parameters: int | None = None,
        time_limit: float | None = None,
        inputs: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        categories: Sequence[str] | None = None,
        ordered: bool | None = None,
        missing: Sequence[str | float] | None = None,
        random_state: _arguments.Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.preset = preset
        self.config = config
        self.population = population
        self.generations = generations
        self.epochs = epochs
        self.raw_inputs = raw_inputs
        self.max_parameters = max_parameters
        self.time_limit = time_limit
        self.inputs = inputs
        self.ignore = ignore
        self.categories = categories
        self.ordered = ordered
        self.missing = missing
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        times: Any = None,
        validation: tuple[Any, Any] | None = None,
        test: tuple[Any, Any] | None = None,
        client: Client | None = None,
        checkpoint: str | PathLike[str] | None = None,
        callback: Callable[[Progress], object] | None = None,
    ) -> OFRRegressor:
        """Learn a model, and measure its error on held-out rows.

        Parameters
        ----------
        X, y : array-like or data frame
            The inputs, and one target or several. Each target learns from the rows that have it.
        groups, times : array-like or the name of a column of X, optional
            Rows of one group stay on one side of every split. With times, tests are on later rows.
        validation, test : (X, y), optional
            Rows that guide the search, and rows that judge the model, in place of parts of X.
        client : distributed.Client, optional
            Runs the trainings on this Dask cluster. The model is the same.
        checkpoint : path, optional
            Keeps a journal in a file whose name begins so. After an interruption the same call goes on from it.
        callback : callable, optional
            Gets a Progress up to ten times a second, on the calling thread. An exception from it ends the fit.
        """
        if times is not None and self.ordered is not None and not self.ordered:
            raise ValueError("times order the rows, but ordered is False; give only one of them")
        options = self._options() | {"checkpoint": checkpoint}
        self.__dict__.pop("_model", None)
        tables = self._tables(X, y, {"group": groups, "time": times}, {"validation": validation, "test": test})
        with ExitStack() as stack:
            cluster = None
            if client is not None:
                from ._cluster import Cluster

                cluster = stack.enter_context(closing(Cluster(client)))
            fitted = _ofr.fit(tables, options, cluster, stack.enter_context(meter(self.verbose, callback)))
        self._adopt(fitted["model"], fitted["positions"])
        self.n_evaluations_: int = fitted["evaluations"]
        self._report: str | None = fitted["report"]
        _warn(fitted["notices"])
        return self

    def predict(self, X: Any) -> Floats:
        """One prediction for each row, or an array of rows by targets. A data frame's columns are matched by name."""
        rows = self._rows(X)
        predictions, notices = self._model.predict(rows, _arguments.threads(self.n_jobs))
        _warn(notices)
        return predictions.reshape(self._shape())

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """A lower and an upper bound for each row, which hold the measured value with probability `level`.

        The shape is (rows, 2), or (rows, targets, 2) with several targets.
        """
        rows = self._rows(X)
        bounds, notices = self._model.bounds(rows, level)
        _warn(notices)
        return bounds.reshape(*self._shape(), 2)

    def outside_range(self, X: Any) -> NDArray[np.bool_]:
        """For each row, whether an input lies outside what the training rows held."""
        rows = self._rows(X)
        flags, notices = self._model.outside_range(rows)
        _warn(notices)
        return flags

    def check(self, X: Any, y: Any = None, *, times: Any = None, groups: Any = None) -> Check:
        """Test on newly measured rows whether the model's stated error still holds.

        Parameters
        ----------
        X, y : array-like or data frame
            Rows that the model has not learnt from, and some or all of their targets. Without `y`, `X` holds them too.
        times, groups : array-like or the name of a column of X, optional
            With times, the error is followed over time. The rows of a group, such as a lot, share their errors.
        """
        check_is_fitted(self)
        columns = self._named(X) if y is None else self._measured(X, y, self._model.targets)
        time, group = _role(columns, "times", times), _role(columns, "groups", groups)
        checked = _ofr.check(self._model, columns, time, group, _arguments.threads(self.n_jobs))
        _warn(checked["notices"])
        table = _columns.as_table(X)
        return Check(checked, table.implementation if isinstance(table, nw.DataFrame) else nw.Implementation.PANDAS)

    def summary(self) -> str:
        """How far off the model typically is, how that was tested and which inputs matter, as `ofr fit` says it."""
        check_is_fitted(self)
        return _summary.as_text(json.loads(self._model.describe()))

    def suggest(
        self,
        *,
        minimize: _question.Names = None,
        maximize: _question.Names = None,
        reach: float | Mapping[str, float] | None = None,
        specs: _question.Bounds = None,
        ranges: _question.Bounds = None,
        levels: Mapping[str, Iterable[Any]] | None = None,
        fix: Mapping[str, Any] | None = None,
        steps: Mapping[str, float] | None = None,
        limits: str | Sequence[str] | None = None,
        count: int | None = None,
        level: float = 0.9,
        chance: float = 0.9,
        random_state: _arguments.Seed = None,
    ) -> Any:
        """A data frame of settings that serve the goals and meet the specs with `chance`, as `ofr suggest` finds them.

        The goals and the space are given as to `next_runs`, and True stands for the only target. Each row has the
        inputs, then each target's prediction and its bounds at `level`, and the chance of meeting all specs.
        """
        check_is_fitted(self)
        question = _question.goals(minimize, maximize, reach, specs) | _question.space(
            ranges, levels, fix, steps, limits
        )
        seed = _arguments.seed(random_state) or 0
        choices, notes = _question.suggest(self._model, question, count, level, chance, seed)
        _warn(notes)
        return choices

    def report(self, path: str | PathLike[str] | None = None) -> str:
        """The fit's report as one HTML page, which a notebook shows. It is also written to any `path`."""
        check_is_fitted(self)
        if self._report is None:
            raise ValueError("a model file does not hold the report; ask for it after a fit")
        if path is not None:
            _ofr.save(path, self._report.encode())
        return Report(self._report)

    def export(
        self,
        path: str | PathLike[str],
        format: Literal["onnx", "c", "js"] | None = None,
        *,
        interval: float | None = None,
    ) -> None:
        """Write the model as ONNX, C or JavaScript. The default format is the file's extension.

        With an `interval` such as 0.9, the export also gives the bounds and the range flag.
        """
        check_is_fitted(self)
        self._model.export(path, format or Path(path).suffix.removeprefix(".").lower(), interval)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that the command line reads."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> OFRRegressor:
        """A fitted estimator from the file of `save` or of `ofr fit`. Its parameters are the defaults."""
        self, model = cls(), _ofr.Model.load(path)
        schema = json.loads(model.describe())["schema"]
        inputs = [column["name"] for column in schema["inputs"]]
        if width := schema["headerless_width"]:
            others = [name for name in _columns.positional_names(width) if name not in model.targets]
            self._names = others[: width - len(model.targets)]
        else:
            self._names = inputs
            self.feature_names_in_ = np.array(inputs, dtype=object)
        self.n_features_in_ = len(self._names)
        self._adopt(model, [self._names.index(name) for name in inputs])
        self._report = None
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of 0.2.0 lacks these parameters.
        super().__setstate__({"inputs": None, "ordered": None} | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.multi_output = True
        return tags

    def _options(self) -> dict[str, object]:
        counts = {name: getattr(self, name) for name in ["population", "epochs", "max_parameters"]}
        return {name: _arguments.count(name, value) for name, value in counts.items()} | {
            "preset": str(self.preset),
            "config": Path(self.config).read_text("utf-8-sig") if isinstance(self.config, PathLike) else self.config,
            "seed": _arguments.seed(self.random_state),
            "ordered": _arguments.flag("ordered", self.ordered),
            "generations": _arguments.count("generations", self.generations, minimum=0),
            "raw_inputs": bool(self.raw_inputs),
            "threads": _arguments.threads(self.n_jobs),
            "time_limit": None if self.time_limit is None else float(self.time_limit),
        }

    def _tables(self, X: Any, y: Any, roles: dict[str, Any], further: dict[str, Any]) -> dict[str, object]:
        """Joins the arguments into tables such as the command line reads."""
        table = _columns.as_table(X, min_rows=2)
        validate_data(self, _columns.native(table), skip_check_array=True, y=y)
        own_names = _columns.own_names(table)
        names = self._names = own_names or _columns.positional_names(table.shape[1])
        targets = _targets.named(y, names, has_header=own_names is not None)
        target_names = [name for name, _ in targets]

        columns = [*_columns.columns_of(table, names), *targets]
        tables: dict[str, object] = {
            "table": columns,
            "targets": target_names,
            "inputs": _arguments.strings(self.inputs),
            "ignore": _arguments.strings(self.ignore),
            "categories": _arguments.strings(self.categories),
            "missing": _arguments.strings(self.missing),
            "headerless_width": None if own_names else len(columns),
        }
        for role, values in roles.items():
            tables[role] = _role(columns, f"{role}s", values)
        for role, pair in further.items():
            if not (pair is None or (isinstance(pair, tuple | list) and len(pair) == 2)):
                raise TypeError(f"{role} must be a pair (X, y), not a {type(pair).__name__}")
            tables[role] = None if pair is None else self._measured(pair[0], pair[1], target_names)
        return tables

    def _shape(self) -> tuple[int, ...]:
        n_targets = len(self._model.targets)
        return (-1,) if n_targets == 1 else (-1, n_targets)

    def _measured(self, X: Any, y: Any, targets: Sequence[str]) -> Columns:
        """Further rows with their targets. Those of `y` take the place of any in `X`."""
        measured = _targets.matched(y, targets)
        return [column for column in self._named(X) if column[0] not in targets] + measured

    def _rows(self, X: Any) -> Columns:
        check_is_fitted(self)
        return self._named(X)

    def _named(self, X: Any) -> Columns:
        """Columns keep their own names if the training columns had names, and else go by position."""
        table = _columns.as_table(X)
        names = _columns.own_names(table)
        if not (names and hasattr(self, "feature_names_in_")):
            validate_data(self, _columns.native(table), reset=False, skip_check_array=True)
            names = self._names
        return _columns.columns_of(table, names)

    def _adopt(self, model: _ofr.Model, positions: list[int]) -> None:
        targets = json.loads(model.describe())["targets"]
        multipliers, importances = np.zeros((2, len(targets), self.n_features_in_))
        multipliers[:, positions] = [target["multipliers"] for target in targets]
        importances[:, positions] = np.array([target["importance"] for target in targets], dtype=float)
        self._model = model
        self.target_names_ = model.targets
        self.multipliers_: Floats = per_target(multipliers)
        self.feature_importances_: Floats = per_target(importances)
        self.headline_: str | list[str] = per_target([target["findings"][0] for target in targets])
        self.verdict_: str | list[str] = per_target([target["verdict_text"] for target in targets])
        self.validation_rmse_: float | list[float] = per_target([target["validation_rmse"] for target in targets])
        self.held_out_: _Scores = per_target([_summary.score(target["held_out"]) for target in targets])
        self.baseline_: _Scores = per_target([_summary.score(target["baseline"]) for target in targets])


def _role(columns: Columns, name: str, values: Any) -> str | None:
    """The column that `values` names. Values for each row first join `columns`."""
    if values is None or isinstance(values, str):
        return values
    name = _columns.unused_name(name, dict(columns))
    columns.append((name, _columns.cells_of(values)))
    return name


def _warn(notices: list[str]) -> None:
    if notices:
        warnings.warn("\n".join(notices), OFRWarning, stacklevel=3)

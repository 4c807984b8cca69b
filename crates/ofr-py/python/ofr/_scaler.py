"""Multipliers for any scikit-learn regressor."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils import Tags, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _arguments, _ofr
from ._columns import Floats, floats
from ._progress import meter


class OFRScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standardizes numeric columns, and multiplies each by the factor with which a regressor predicts best.

    Parameters
    ----------
    estimator : regressor, optional
        The regressor whose out-of-fold RMSE is minimized; KNeighborsRegressor() by default. Only clones are fitted.
    max_evaluations : int, optional
        The most candidates to score. By default 60, and 12 more for each column, up to 500.
    max_rows : int
        In the search, the regressor learns from a sample of at most this many rows.
    random_state : int or RandomState, optional
        The seed of the folds and of the genetic algorithm. None is 0.
    verbose : bool, optional
        Whether to show a progress bar. By default it shows in a terminal or a notebook.

    Attributes
    ----------
    mean_, scale_, multipliers_ : ndarray of shape (n_features_in_,)
        A column becomes (x - mean_) / scale_ * multipliers_. A multiplier of 0 drops it.
    validation_rmse_, baseline_rmse_ : float
        The out-of-fold RMSE that the search minimized, which flatters it, and that of standardization alone.
    n_evaluations_ : int
        The candidates that were scored.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        max_evaluations: int | None = None,
        max_rows: int = 4000,
        random_state: _arguments.Seed = None,
        verbose: bool | None = None,
    ) -> None:
        self.estimator = estimator
        self.max_evaluations = max_evaluations
        self.max_rows = max_rows
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> OFRScaler:
        """Search the multipliers. Rows that agree in `groups` stay on one side of every fold."""
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2, **self._checks())
        if groups is not None:
            check_consistent_length(X, groups)
            groups = np.unique(column_or_1d(groups).astype(str), return_inverse=True)[1].tolist()
        seed = _arguments.seed(self.random_state) or 0
        evaluations = _arguments.count("max_evaluations", self.max_evaluations)
        max_rows = _arguments.count("max_rows", self.max_rows, minimum=2) or len(X)
        regressor = self._regressor()
        with meter(self.verbose) as show:

            def regress(inputs: Floats, target: Floats, queries: Floats, done: float) -> Any:
                show("searching", done, None)
                predictions = clone(regressor).fit(inputs, target).predict(queries)
                return floats(predictions).ravel().tolist()

            found = _ofr.search_scaler(floats(X), floats(y), groups, regress, seed, evaluations, max_rows)
        self.mean_: Floats = floats(found["means"])
        self.scale_: Floats = floats(found["deviations"])
        self.multipliers_: Floats = floats(found["multipliers"])
        self.validation_rmse_: float = found["validation_rmse"]
        self.baseline_rmse_: float = found["baseline_rmse"]
        self.n_evaluations_: int = found["evaluations"]
        return self

    def transform(self, X: Any) -> Floats:
        """The rescaled columns, all of them and in order."""
        check_is_fitted(self, "multipliers_")
        rows = validate_data(self, X, reset=False, **self._checks())
        return _ofr.rescale(floats(rows), self.mean_, self.scale_, self.multipliers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(self._regressor()).input_tags.allow_nan
        return tags

    def _regressor(self) -> Any:
        return KNeighborsRegressor() if self.estimator is None else self.estimator

    def _checks(self) -> dict[str, object]:
        return {"dtype": np.float64, "ensure_all_finite": "allow-nan" if get_tags(self).input_tags.allow_nan else True}

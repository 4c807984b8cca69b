"""Both classes keep scikit-learn's conventions."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from budgets import small
from ofr import OFRRegressor, OFRScaler

TINY = "(folds: 1, budget: 1, networks: 1, recipe: (hidden: [8], length: Steps(steps: 40, checks: 2)))"


@pytest.mark.filterwarnings("ignore::ofr.OFRWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [OFRRegressor("quick", config=TINY, population=1, generations=0, n_jobs=1), OFRScaler(max_evaluations=3)],
    ids=["regressor", "scaler"],
)
def test_every_estimator_check_passes(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert {check["check_name"]: check["exception"] for check in results if check["status"] == "failed"} == {}
    assert sum(check["status"] == "passed" for check in results) > 40
    if isinstance(estimator, OFRRegressor):
        assert "check_regressor_multioutput" in [check["check_name"] for check in results]


def test_a_pipeline_of_both_is_cross_validated(table):
    pipeline = make_pipeline(OFRScaler(max_evaluations=5).set_output(transform="pandas"), small())
    assert cross_val_score(pipeline, *table, cv=2).min() > 0.8


def test_the_scaler_beats_standardization_in_cross_validation(table):
    def rmse(scaler):
        pipeline = make_pipeline(scaler, KNeighborsRegressor())
        return -cross_val_score(pipeline, *table, cv=3, scoring="neg_root_mean_squared_error").mean()

    assert rmse(OFRScaler(max_evaluations=15)) < 0.75 * rmse(StandardScaler())


def test_groups_are_routed_to_the_fit(table):
    with config_context(enable_metadata_routing=True), pytest.raises(ValueError, match="too few groups.*there are 2"):
        model, params = small().set_fit_request(groups=True), {"groups": np.arange(200) % 4}
        cross_val_score(model, *table, cv=GroupKFold(2), params=params, error_score="raise")

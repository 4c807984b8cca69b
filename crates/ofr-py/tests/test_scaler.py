import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from ofr import OFRScaler


def test_a_regressor_that_ignores_scales_gets_standardization(table):
    X, y = table
    scaled = OFRScaler(LinearRegression(), max_evaluations=12).fit_transform(X, y)
    np.testing.assert_allclose(scaled, StandardScaler().fit_transform(X), atol=1e-12)


def test_a_kernel_of_the_wrong_width_is_put_right(table):
    scaler = OFRScaler(SVR(gamma=300), max_evaluations=40).fit(*table)
    assert scaler.validation_rmse_ < 0.2 < 0.8 < scaler.baseline_rmse_
    assert scaler.multipliers_[2] < scaler.multipliers_[1] < 0.2


def test_groups_stay_on_one_side_of_each_fold():
    rng = np.random.default_rng(0)
    lots = np.repeat(np.arange(30), 10)
    X, y = rng.random((30, 2))[lots] + rng.normal(0, 1e-4, (300, 2)), rng.normal(size=30)[lots]
    scaler = OFRScaler(KNeighborsRegressor(1), max_evaluations=1)
    assert scaler.fit(X, y).baseline_rmse_ == 0
    assert scaler.fit(X, y, groups=[f"lot {lot}" for lot in lots]).baseline_rmse_ > 0.5


def test_missing_values_pass_only_for_a_regressor_that_takes_them(table):
    X, y = table
    X.loc[4, "b"] = np.nan
    scaled = OFRScaler(DecisionTreeRegressor(random_state=0), max_evaluations=2).fit_transform(X, y)
    assert np.argwhere(np.isnan(scaled)).tolist() == [[4, 1]]
    with pytest.raises(ValueError, match="NaN"):
        OFRScaler().fit(X, y)


def test_the_regressors_own_exception_arrives(table):
    with pytest.raises(AttributeError, match="predict"):
        OFRScaler(SimpleImputer()).fit(*table)

"""One model of several responses."""

import io

import numpy as np
import pandas as pd
import pytest

from budgets import SMALL, flags, small
from ofr import OFRRegressor

pytestmark = pytest.mark.filterwarnings("ignore::ofr.OFRWarning")


def test_results_have_an_entry_for_each_target(two_targets, command, command_line_bytes, bytes_of):
    X, y = two_targets
    model, alone = small().fit(X, y), small().fit(X, y.z)
    assert bytes_of(model) == command_line_bytes(X, y, *flags(SMALL))
    assert model.target_names_ == ["y", "z"]
    assert (model.headline_[1], model.held_out_[1]) == (alone.headline_, alone.held_out_)
    assert np.array_equal(model.feature_importances_[1], alone.feature_importances_)

    printed = pd.read_csv(io.StringIO(command("predict", "cli.ofr", "table.csv", "--interval", 0.8)))
    assert np.array_equal(model.predict(X), printed[["y_prediction", "z_prediction"]])
    assert np.array_equal(model.predict_interval(X, 0.8)[:, 1], printed[["z_lower", "z_upper"]])


def test_arrays_are_a_file_without_a_header_and_with_the_targets_last(two_targets, tmp_path):
    X, y = (frame.to_numpy() for frame in two_targets)
    model = small().fit(X, y)
    model.save(tmp_path / "model.ofr")
    loaded = OFRRegressor.load(tmp_path / "model.ofr")
    assert (loaded.target_names_, loaded.n_features_in_) == (["column_4", "column_5"], 3)
    assert np.array_equal(loaded.predict(X), model.predict(X))


def test_test_rows_match_their_targets_by_name(two_targets):
    X, y = two_targets
    model = small().fit(X[:150], y[:150], test=(X[150:], y[150:][["z", "y"]]))
    assert [score.rows for score in model.held_out_] == [50, 38]
    assert max(score.rmse for score in model.held_out_) < 2
    with pytest.raises(ValueError, match="targets are .'y', 'z'., but y has the columns .'z', 'w'."):
        small().fit(X, y, test=(X, y.set_axis(["z", "w"], axis=1)))

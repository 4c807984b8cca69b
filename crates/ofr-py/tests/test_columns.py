"""Typed columns keep their types."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from budgets import small
from ofr import _columns


def cells(frame):
    return dict(_columns.columns_of(_columns.as_table(frame), list(frame.columns)))


@pytest.mark.parametrize("dtype", ["double[pyarrow]", "int64[pyarrow]", "Float64", "Int64"])
def test_a_gap_in_a_nullable_column_is_nan(dtype):
    frame = pd.DataFrame({"a": [1, None, 3], "b": [4, 5, 6]}, dtype=dtype)
    np.testing.assert_array_equal(cells(frame)["a"], [1, np.nan, 3])


def test_64_bit_labels_keep_their_digits():
    lots = [2**60, 2**60 + 1]
    assert cells(pd.DataFrame({"lot": lots, "x": [0.5, 1.5]}))["lot"] == list(map(str, lots))
    assert _columns.cells_of(np.array(lots)) == list(map(str, lots))


def test_durations_are_seconds():
    times = np.array([45_000, 1_500], dtype="m8[ms]")
    for values in [times, pd.Series(times), pd.Series(times.astype("m8[ns]")), pa.chunked_array([times])]:
        assert list(_columns.cells_of(values)) == [45, 1.5]


def test_declared_categories_stay_apart():
    X = pd.DataFrame({"kind": pd.Categorical(["worn", "Worn", "NA"] * 20), "x": np.linspace(0, 1, 60)})
    predictions = small().fit(X, np.tile([0.0, 5.0, 10.0], 20) + np.linspace(0, 0.1, 60)).predict(X[:3])
    np.testing.assert_allclose(predictions, [0, 5, 10], atol=1)

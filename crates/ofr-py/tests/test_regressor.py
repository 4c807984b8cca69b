"""What goes in and what comes out."""

import html
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from budgets import SMALL, flags, small
from ofr import OFRRegressor, OFRWarning

pytestmark = pytest.mark.filterwarnings("ignore::ofr.OFRWarning")


def test_every_memory_layout_gives_the_same_predictions(table):
    frame, y = table
    X = np.ascontiguousarray(frame)
    read_only = X.copy()
    read_only.flags.writeable = False
    unaligned = np.zeros(200, dtype=[("flag", "u1"), ("inputs", "f8", 3)])["inputs"]
    unaligned[:] = X
    layouts = [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X[::-1].copy()[::-1], read_only, unaligned]
    layouts += [X.astype(">f8"), X.astype(object), X.tolist(), pd.DataFrame(X)]
    model = small().fit(X, y)
    expected = model.predict(X)
    for layout in layouts:
        assert np.array_equal(model.predict(layout), expected)
    for layout in [*layouts[:2], frame]:
        assert np.array_equal(small().fit(layout, y).predict(layout), expected)
    assert np.array_equal(model.predict(np.tile(X, (10, 1))), np.tile(expected, 10))


def test_a_frame_of_numbers_keeps_its_gaps(table):
    model = small().fit(*table)
    plain = pd.DataFrame({"a": [0.5, np.nan], "b": [np.nan, 1], "c": [0, 1]})
    expected = model.predict(plain.assign(note="text"))
    for frame in [plain, plain.convert_dtypes()]:
        assert np.array_equal(model.predict(frame), expected)


def test_a_messy_frame_gives_the_commands_file_and_figures(messy_table, command, command_line_bytes, bytes_of):
    X, y = messy_table
    with pytest.warns(OFRWarning, match='"id" is left out'):
        model = small(random_state=3).fit(X, y)
    assert bytes_of(model) == command_line_bytes(X, y, *flags(SMALL), "--seed", 3)

    figures = json.loads(command("inspect", "cli.ofr", "--json"))
    assert model.multipliers_.tolist() == [figures["multipliers"].get(name, 0) for name in X]
    assert model.feature_importances_.tolist() == [figures["importance"].get(name, 0) for name in X]
    assert (model.held_out_.r2, model.baseline_.rmse) == (figures["held_out"]["r2"], figures["baseline"]["rmse"])

    printed = command("predict", "cli.ofr", "table.csv", "--interval", 0.8)
    printed = pd.read_csv(io.StringIO(printed))
    assert np.array_equal(model.predict(X), printed.prediction)
    assert np.array_equal(model.predict_interval(X, 0.8), printed[["lower", "upper"]])


def test_roles_and_reading_options_are_the_commands(table, command_line_bytes, bytes_of):
    X, y = table
    X = X.assign(lot=np.arange(200) // 4, hour=np.arange(200), grade=np.arange(200) % 3, b=X.b.mask(X.b < 0.1, -200))
    options = ["--group", "lot", "--time", "hour", "--category", "grade", "--ignore", "c", "--missing", -200]
    expected = command_line_bytes(X, y, *flags(SMALL), *options)
    by_name = small(categories=["grade"], ignore=["c"], missing=[-200]).fit(X, y, groups="lot", times="hour")
    inputs = X[["a", "b", "grade"]].astype({"grade": "category"})
    by_value = small(missing=-200).fit(inputs, y, groups=X.lot, times=X.hour.to_numpy())
    assert bytes_of(by_name) == bytes_of(by_value) == expected


@pytest.mark.parametrize(("ordered", "flag"), [(True, "--ordered"), (False, "--unordered")])
def test_inputs_and_order_are_the_commands(ordered, flag, table, command_line_bytes, bytes_of):
    model = small(inputs=["b", "a"], ordered=ordered).fit(*table)
    assert bytes_of(model) == command_line_bytes(*table, *flags(SMALL), "--inputs", "a,b", flag)
    assert (model.multipliers_ == 0).tolist() == [False, False, True]


def test_the_summary_is_the_commands(table, command, tmp_path):
    model = small().fit(*table)
    model.save(tmp_path / "model.ofr")
    own, printed = model.summary().split("\n\n"), command("inspect", "model.ofr").strip().split("\n\n")
    assert own[0].startswith(model.headline_) and model.headline_.startswith("Predictions of y are typically off by")
    assert (own[0], own[2]) == (printed[0], printed[2])
    assert [line.split()[0] for line in own[1].splitlines()] == ["input", "a", "b", "c"]


def test_a_logs_clock_is_left_out_and_the_other_columns_keep_their_places(table, tmp_path):
    X, y = table
    X.insert(0, "day", pd.date_range("2024-01-01", periods=200))
    with pytest.warns(OFRWarning, match='"day" is no input'):
        model = small(ordered=True).fit(X, y)
    assert (model.multipliers_ == 0).tolist() == [True, False, False, False]
    assert model.feature_importances_.argmax() == 1 and "on later rows" in model.headline_
    assert np.array_equal(model.predict(X), model.predict(X.drop(columns="day")))


def test_a_giveaway_is_warned_of_and_an_unknown_importance_is_nan(table):
    X, y = table
    with pytest.warns(OFRWarning, match=r'inches alone gives y away.*ignore=\["inches"\]'):
        model = small(time_limit=0.001).fit(X.assign(inches=y / 25.4), y)
    assert np.isnan(model.feature_importances_).all() and "unknown" in model.summary()


def test_given_validation_and_test_rows_are_used(table):
    X, y = table
    model = small(preset="thesis-3").fit(X, y, validation=(X[:30], y[:30] + 100), test=(X[30:90], y[30:90] - 50))
    assert model.validation_rmse_ == pytest.approx(100, abs=3)
    assert (model.held_out_.rows, model.held_out_.rmse) == (60, pytest.approx(50, abs=3))


def test_a_model_survives_a_pickle_and_a_file(messy_table, tmp_path):
    X, y = messy_table
    model = small().fit(X, y)
    model.save(tmp_path / "model.ofr")
    for copy in [pickle.loads(pickle.dumps(model)), OFRRegressor.load(tmp_path / "model.ofr")]:
        assert np.array_equal(copy.predict(X), model.predict(X))
        assert copy.held_out_ == model.held_out_


def test_a_pickle_without_the_newer_parameters_takes_their_defaults():
    older = small()
    del older.inputs, older.ordered
    assert pickle.loads(pickle.dumps(older)).get_params() == small().get_params()


def test_exports_are_the_commands(table, command, tmp_path):
    model = small().fit(*table)
    model.save(tmp_path / "model.ofr")
    for format in ["onnx", "c", "js"]:
        command("export", "model.ofr", "--format", format, "--out", "expected")
        model.export(tmp_path / f"model.{format}")
        assert (tmp_path / f"model.{format}").read_bytes() == (tmp_path / "expected").read_bytes()
    command("export", "model.ofr", "--format", "js", "--interval", "0.8", "--out", "expected")
    model.export(tmp_path / "model.js", interval=0.8)
    assert (tmp_path / "model.js").read_bytes() == (tmp_path / "expected").read_bytes()
    with pytest.raises(ValueError, match='must be "onnx", "c" or "js", not "ofr"'):
        model.export(tmp_path / "model.ofr")


def test_the_report_is_kept_by_a_pickle_but_not_by_a_model_file(table, tmp_path):
    model = small().fit(*table)
    page = pickle.loads(pickle.dumps(model)).report(tmp_path / "report.html")
    assert model.headline_ in page and "<svg" in page
    assert (tmp_path / "report.html").read_bytes().decode() == page
    assert html.unescape(page._repr_html_().split('srcdoc="')[1].split('"')[0]) == page
    model.save(tmp_path / "model.ofr")
    with pytest.raises(ValueError, match="does not hold the report"):
        OFRRegressor.load(tmp_path / "model.ofr").report()


def test_an_array_is_a_file_without_a_header(table, command, bytes_of, tmp_path):
    X, y = np.insert(table[0].to_numpy(), 1, 7, axis=1), table[1].to_numpy()
    np.savetxt(tmp_path / "table.csv", np.column_stack([X, y]), delimiter=",")
    command("fit", "table.csv", "--target", 5, "--out", "cli.ofr", *flags(SMALL))
    model, loaded = small().fit(X, y), OFRRegressor.load(tmp_path / "cli.ofr")
    assert bytes_of(model) == bytes_of(loaded)
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert (loaded.multipliers_ == 0).tolist() == [False, True, False, False]


def test_columns_match_by_name_and_strange_rows_are_pointed_out(messy_table):
    X, y = messy_table
    model = small().fit(X, y)
    assert np.array_equal(model.predict(X[X.columns[::-1]].assign(y="?", extra=1)), model.predict(X))
    with pytest.raises(ValueError, match='missing column "b"'):
        model.predict(X.drop(columns="b"))
    with pytest.warns(OFRWarning, match='unknown categories in column "tool", taken as missing: 2'):
        model.predict(X[:2].assign(tool="broken"))
    for predict in [model.predict, model.predict_interval]:
        with pytest.warns(OFRWarning, match="rows outside the training range: 1"):
            predict(X[:2].assign(a=[0.5, 2]))
    assert model.outside_range(X[:2].assign(a=[0.5, 2])).tolist() == [False, True]


def test_an_input_may_have_the_targets_name(table):
    X, y = table
    X = X.rename(columns={"a": "y"})
    assert small().fit(X, y.to_numpy()).score(X, y) > 0.9


@pytest.mark.parametrize(
    ("arguments", "exception", "message"),
    [
        ({"preset": "fast"}, ValueError, 'no preset "fast"; use quick'),
        ({"config": "(recipe: (rat: 1))"}, ValueError, "`config`: line 1.*`rat`"),
        ({"population": 0}, ValueError, "population == 0"),
        ({"population": 10**9}, ValueError, "`population` must be from 1"),
        ({"epochs": 2.5}, TypeError, "epochs"),
        ({"random_state": -1}, ValueError, "random_state"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"time_limit": float("nan")}, ValueError, "`time_limit`"),
        ({"ordered": "no"}, TypeError, "ordered"),
        ({"ignore": ["d"]}, ValueError, 'no column "d"'),
    ],
)
def test_a_wrong_argument_is_named(table, arguments, exception, message):
    with pytest.raises(exception, match=message):
        small(**arguments).fit(*table)


def test_wrong_data_and_files_give_ordinary_exceptions(table, tmp_path):
    X, y = table
    with pytest.raises(ValueError, match="has 199 rows, but the first has 200"):
        small().fit(X, y[1:])
    with pytest.raises(ValueError, match='row 7, column "b".*`missing='):
        small().fit(X.assign(b=X.b.mask(X.index == 6, np.inf)), y)
    with pytest.raises(TypeError, match="validation must be a pair"):
        small().fit(X, y, validation=X)
    with pytest.raises(FileNotFoundError, match="absent.ofr"):
        OFRRegressor.load(tmp_path / "absent.ofr")
    with pytest.raises(ValueError, match="no model file"):
        OFRRegressor.load(__file__)

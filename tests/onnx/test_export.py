"""ONNX Runtime must reproduce `ofr predict`. OFR_BINARY names the program."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

TOLERANCE = 1e-4
NAMES = ["feed */ µm", 'clock "s" ??/', "温度\\", "tool /*", "lot", "constant"]
TOOLS = ["*/ new", "worn ??/", "ölig\\"]
OUTPUTS = ["prediction", "lower", "upper", "outside_range"]
QUICK = ["--preset", "quick"]
THESIS = ["--population", "2", "--generations", "0", "--epochs", "20"]


def ofr(*arguments):
    command = [os.environ["OFR_BINARY"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def table(offset):
    """A skewed target of a step, a power and two categories, with blanks."""
    random, n_rows = np.random.default_rng(0), 400
    feed, clock, heat = random.lognormal(0, 1, n_rows), *random.uniform(0, 1, (2, n_rows))
    tool, lot = random.integers(3, size=n_rows), random.integers(55, size=n_rows)
    columns = [feed, clock + offset, heat - 0.5, np.take(TOOLS, tool), [f"L{n}" for n in lot], 7]
    rows = pd.DataFrame(dict(zip(NAMES, columns, strict=True)))
    rows["y"] = np.sqrt(feed) * np.exp(clock + (heat > 0.6) + 0.3 * tool + lot / 30)
    rows.loc[::17, NAMES[2]] = np.nan
    return rows


def strained(rows):
    """The same rows, some with blanks, unknown categories and values far outside the range."""
    rows = rows.copy()
    for position, name in enumerate(NAMES):
        rows.loc[position::23, name] = np.nan
    rows.loc[7::23, [NAMES[3], NAMES[4]]] = "never seen"
    rows.loc[8::23, NAMES[0]] = -3.0
    rows.loc[9::23, NAMES[0]] = 300.0
    return rows


def fit_and_export(folder, rows, options, config="()"):
    rows.to_csv(folder / "train.csv", index=False)
    (folder / "config.ron").write_text(config)
    model = folder / "model.ofr"
    ofr("fit", folder / "train.csv", "--target", "y", "--out", model, "--config", folder / "config.ron", *options)
    return export(folder)


def export(folder, *options):
    ofr("export", folder / "model.ofr", "--format", "onnx", "--out", folder / "model.onnx", *options)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx")


def columns_of(session):
    return json.loads(session.get_modelmeta().custom_metadata_map["columns"])


def encoded(session, rows):
    """The graph's input, from what the file itself says of its columns."""

    def values(column):
        cells = rows[column["name"]]
        return cells.map({name: code for code, name in enumerate(column["codes"])}) if "codes" in column else cells

    return np.column_stack([values(column) for column in columns_of(session)]).astype(np.float64)


def run(session, inputs):
    return session.run(["prediction"], {"inputs": inputs})[0]


def predicted(folder, rows, *options):
    rows.to_csv(folder / "new.csv", index=False)
    return pd.read_csv(io.StringIO(ofr("predict", folder / "model.ofr", folder / "new.csv", *options)))


def assert_passes_its_own_test(session):
    test = json.loads(session.get_modelmeta().custom_metadata_map["test_rows"])
    outputs = session.run(None, {"inputs": np.array(test["inputs"], dtype=np.float64)})
    for output, values in zip(session.get_outputs(), outputs, strict=True):
        allowed = 0 if output.name == "outside_range" else test["tolerance"]
        assert values.shape == np.shape(test[output.name])
        assert (np.abs(values.astype(float) - test[output.name]) <= allowed).all()


def assert_reproduces(folder, session, rows):
    assert_passes_its_own_test(session)
    expected = predicted(folder, rows)["prediction"]
    inputs, allowed = encoded(session, rows), TOLERANCE * rows["y"].std()
    assert expected.std() > 100 * allowed, "a flat model would prove nothing"
    np.testing.assert_allclose(run(session, inputs), expected, rtol=0, atol=allowed)
    np.testing.assert_allclose(run(session, inputs[:1]), expected[:1], rtol=0, atol=allowed)


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ensemble")
    return folder, fit_and_export(folder, table(1.7e9), QUICK)


def test_an_ensemble_is_reproduced(ensemble):
    assert_reproduces(*ensemble, strained(table(1.7e9)))


def test_one_target_has_bounds_of_the_predictions_shape(ensemble):
    folder, rows = ensemble[0], strained(table(1.7e9))
    session, expected = export(folder, "--interval", 0.8), predicted(folder, rows, "--interval", 0.8)
    for name, values in zip(OUTPUTS, session.run(OUTPUTS, {"inputs": encoded(session, rows)}), strict=True):
        np.testing.assert_allclose(values, expected[name], rtol=0, atol=TOLERANCE * rows["y"].std(), strict=True)


def test_every_part_of_a_model_is_reproduced_for_several_targets(tmp_path):
    subprocess.run([Path(os.environ["OFR_BINARY"]).parent / "examples/every_part", tmp_path / "model.ofr"], check=True)
    rows = strained(table(1.7e9)).set_axis(["feed", "clock", "heat", "tool", "lot", "constant", "y"], axis=1)
    assert [output.name for output in export(tmp_path).get_outputs()] == ["prediction"]
    session, expected = export(tmp_path, "--interval", 0.9), predicted(tmp_path, rows, "--interval", 0.9)
    assert_passes_its_own_test(session)
    *numbers, flags = session.run(OUTPUTS, {"inputs": encoded(session, rows)})
    assert flags.tolist() == expected["outside_range"].tolist() and 0 < flags.mean() < 1
    targets = json.loads(session.get_modelmeta().custom_metadata_map["targets"])
    for name, values in zip(OUTPUTS, numbers, strict=False):
        right = expected[[f"{target}_{name}" for target in targets]].to_numpy()
        assert values.shape == (len(rows), 3)
        assert (np.abs(values - right) < TOLERANCE * right.std(axis=0)).all()
    assert session.run(None, {"inputs": np.empty((0, 5))})[0].shape == (0, 3)


def test_a_narrow_column_loses_only_its_own_rounding_in_32_bits(tmp_path):
    """The graph is narrowed as OpenVINO and TensorRT narrow it."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"diameter": random.uniform(29.999, 30.001, 300), "feed": random.lognormal(0, 1, 300)})
    rows["y"] = 1000 * (rows["diameter"] - 30) + np.log(rows["feed"])
    wide = fit_and_export(tmp_path, rows, QUICK, "(networks: 2, budget: 3.0)")
    model = onnx.load(tmp_path / "model.onnx")
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.DOUBLE:
            values = onnx.numpy_helper.to_array(tensor).clip(-3e38, 3e38).astype(np.float32)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    for cast in (node.attribute[0] for node in model.graph.node if node.op_type == "Cast"):
        cast.i = onnx.TensorProto.FLOAT if cast.i == onnx.TensorProto.DOUBLE else cast.i
    for port in [*model.graph.input, *model.graph.output]:
        port.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    inputs = encoded(wide, rows).astype(np.float32)
    narrow = run(onnxruntime.InferenceSession(model.SerializeToString()), inputs)
    np.testing.assert_allclose(narrow, run(wide, inputs.astype(np.float64)), rtol=0, atol=TOLERANCE * rows["y"].std())


@pytest.mark.parametrize(
    ("offset", "options"),
    [
        (1e6, ["--preset", "thesis-1", *THESIS]),
        (1e6, ["--preset", "thesis-3", *THESIS]),
        (100.0, ["--preset", "thesis-1", "--raw-inputs", *THESIS]),
        (1e6, [*QUICK, "--max-parameters", "1500"]),
    ],
    ids=["thesis-1", "thesis-3", "raw-inputs", "small"],
)
def test_a_single_network_is_reproduced(tmp_path, offset, options):
    rows = table(offset)
    assert_reproduces(tmp_path, fit_and_export(tmp_path, rows, options), strained(rows))


@pytest.mark.parametrize("names", [NAMES[:1], NAMES[3:5]], ids=["one-number", "categories"])
def test_one_kind_of_column_and_an_offset_target_are_reproduced(tmp_path, names):
    rows = table(0.0)[[*names, "y"]].assign(y=lambda rows: rows["y"] - 1e9)
    assert_reproduces(tmp_path, fit_and_export(tmp_path, rows, QUICK, "(networks: 2, budget: 3.0)"), rows)


def test_any_value_that_is_no_code_counts_as_missing(ensemble):
    _, session = ensemble
    inputs = np.repeat(encoded(session, table(1.7e9))[1:2], 8, axis=0)
    inputs[:, 3] = inputs[:, 4] = [np.nan, -1, 0.5, 55, 1e18, np.inf, -np.inf, 1]
    predictions = run(session, inputs)
    np.testing.assert_allclose(predictions[:-1], predictions[0], rtol=1e-5)
    assert predictions[-1] != pytest.approx(predictions[0], rel=1e-3)


def test_infinite_inputs_and_no_rows_are_taken(ensemble):
    _, session = ensemble
    n_columns = len(columns_of(session))
    assert np.isfinite(run(session, np.array([[np.inf] * n_columns, [-np.inf] * n_columns]))).all()
    assert run(session, np.empty((0, n_columns))).shape == (0,)


def test_the_file_documents_its_columns(ensemble):
    _, session = ensemble
    columns = columns_of(session)
    assert [column["name"] for column in columns[:5]] == NAMES[:5]
    assert sorted(columns[3]["codes"]) == sorted(TOOLS)
    assert '[4] "lot": category\n        0 = "L0"' in session.get_modelmeta().description

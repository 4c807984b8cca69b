"""ONNX Runtime must reproduce `ofr predict`. OFR_BINARY names the program."""

import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

TOLERANCE = 1e-4
FIXTURES = Path(__file__).parents[2] / "crates/ofr-model/tests/fixtures"
NAMES = ["feed */ µm", 'clock "s" ??/', "温度\\", "tool /*", "lot", "constant"]
TOOLS = ["*/ new", "worn ??/", "ölig\\"]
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


def export(folder):
    ofr("export", folder / "model.ofr", "--format", "onnx", "--out", folder / "model.onnx")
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


def assert_reproduces(folder, session, rows):
    rows.to_csv(folder / "new.csv", index=False)
    expected = pd.read_csv(io.StringIO(ofr("predict", folder / "model.ofr", folder / "new.csv")))["prediction"]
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


def test_every_transform_is_reproduced(tmp_path):
    """A search may pass over any of them. This model has logarithms, ramps, effects, a bent target and an offset."""
    shutil.copy(FIXTURES / "every-transform.ofr", tmp_path / "model.ofr")
    rows = strained(table(1.7e9)).set_axis(["feed", "clock", "heat", "tool", "lot", "constant", "y"], axis=1)
    assert_reproduces(tmp_path, export(tmp_path), rows)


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

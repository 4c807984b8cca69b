import os
import subprocess

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    """Inputs a, b and c, of which c does not matter, and the target."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((200, 3)), columns=["a", "b", "c"])
    return X, (3 * X.a + np.sin(6 * X.b) + rng.normal(0, 0.05, 200)).rename("y")


@pytest.fixture
def messy_table(table):
    """With text, flags, dates, gaps, a row counter and a constant."""
    X, y = table
    rng = np.random.default_rng(1)
    X = X.assign(
        tool=rng.choice(["new", "worn", "très usé"], 200),
        wet=rng.random(200) < 0.5,
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, 200), unit="h"),
        speed=pd.array(rng.integers(1, 9, 200), dtype="Int64"),
    )
    X.insert(0, "id", range(200))
    X.insert(2, "machine", 7)
    y = y + 2 * (X.tool == "worn")
    X.loc[3, "a"], X.loc[5, "tool"], X.loc[8, "speed"], y[9] = np.nan, None, pd.NA, np.nan
    return X, y.rename("y")


@pytest.fixture
def two_targets(table):
    """With z = 100 + 10c, which every fourth row lacks."""
    X, y = table
    return X, pd.DataFrame({"y": y, "z": (100 + 10 * X.c + np.sin(9 * X.a)).mask(X.index % 4 == 0)})


@pytest.fixture
def command(tmp_path):
    """Runs the real `ofr` in the test's folder, and returns what it prints."""

    def run(*arguments):
        call = [os.environ["OFR_BINARY"], *map(str, arguments)]
        return subprocess.run(call, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def bytes_of(tmp_path):
    def save(model):
        model.save(tmp_path / "python.ofr")
        return (tmp_path / "python.ofr").read_bytes()

    return save


@pytest.fixture
def command_line_bytes(command, tmp_path):
    """The model file of `ofr fit`, which stays as cli.ofr beside table.csv."""

    def fit(X, y, *options):
        y = y if isinstance(y, pd.DataFrame) else y.to_frame("y")
        X.join(y).to_csv(tmp_path / "table.csv", index=False)
        command("fit", "table.csv", "--target", ",".join(y), "--out", "cli.ofr", *options)
        return (tmp_path / "cli.ofr").read_bytes()

    return fit

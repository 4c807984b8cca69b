"""Whether a model's stated error holds on new rows."""

import json

import numpy as np
import pytest

from budgets import small

pytestmark = pytest.mark.filterwarnings("ignore::ofr.OFRWarning")


def test_a_check_gives_the_commands_figures_as_frames(two_targets, command, tmp_path):
    X, y = two_targets
    model = small().fit(X[:120], y[:120])
    new = X.join(y)[120:].assign(hour=np.arange(80))
    check = model.check(new, times="hour")
    assert check and check.holds and check.targets.target.tolist() == ["y", "z"]
    assert check.periods.rows.tolist() == [20] * 7 and check.inputs.change.tolist() == [""] * 3

    model.save(tmp_path / "model.ofr")
    new.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["check", "model.ofr", "new.csv", "--time", "hour"]
    assert f"{check}\n" == command(*arguments)
    figures = json.loads(command(*arguments, "--json"))["targets"]
    assert check.targets.rmse_limit.tolist() == [target["limits"]["rmse"] for target in figures]
    assert check.report(tmp_path / "check.html") == (tmp_path / "check.html").read_text("utf-8")

    biased = model.check(X[120:].assign(c=np.nan), y.y[120:] + 1)
    assert not biased and biased.holds is False and biased.periods.empty
    assert biased.targets.bias.tolist() == [pytest.approx(1, abs=0.1)]
    assert biased.inputs.set_index("input").change["c"] == "missing"


def test_arrays_are_checked_too(table):
    X, y = (frame.to_numpy() for frame in table)
    model = small().fit(X[:120], y[:120])
    assert model.check(X[120:], y[120:], times=np.arange(80)).periods["from"].tolist() == ["0", "20", "40", "60"]
    assert model.check(X[120:], y[120:] + 1).holds is False

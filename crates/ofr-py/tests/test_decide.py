import io

import numpy as np
import pandas as pd
import pytest

import ofr

SPACE = {"ranges": {"a": (0, 1), "b": (0, 2)}, "levels": {"tool": ["new", "worn"]}, "limits": "a + b <= 2.5"}
FLAGS = ["--range", "a=0..1", "--range", "b=0..2", "--levels", "tool=new,worn", "--limit", "a + b <= 2.5"]


def measured(runs):
    return runs.assign(y=(runs.a - 0.3) ** 2 + (runs.b - 1.2) ** 2 + (runs.tool == "worn"))


def assert_same(frame, text):
    pd.testing.assert_frame_equal(frame, pd.read_csv(io.StringIO(text)), check_dtype=False)


def test_a_design_and_the_next_runs_are_those_of_the_command(command, tmp_path):
    runs = ofr.design(12, **SPACE)
    assert_same(runs, command("design", "--runs", 12, *FLAGS))
    measured(runs).to_csv(tmp_path / "runs.csv", index=False)
    batch = ofr.next_runs(measured(runs), minimize="y", **SPACE)
    assert_same(batch.assign(y=np.nan), command("next", "runs.csv", "--minimize", "y", *FLAGS))
    assert measured(batch).y.min() < min(0.05, measured(runs).y.min())


def test_candidates_come_back_with_their_index_and_a_reason():
    runs = measured(ofr.design(12, **SPACE))
    offered = ofr.design(60, random_state=1, **SPACE).assign(price=range(60)).rename(lambda row: f"recipe {row}")
    batch = ofr.next_runs(runs, target="y", minimize=True, candidates=offered, count=3, reasons=True)
    pd.testing.assert_frame_equal(batch.drop(columns="reason"), offered.loc[batch.index])
    assert measured(offered).y.idxmin() in batch.index and batch.reason.str.contains("%").all()


def test_suggestions_keep_their_specs_and_feed_predict(table):
    X, y = table
    model = ofr.OFRRegressor(preset="quick").fit(X, y)
    choices = model.suggest(maximize="a", specs={"y": (-np.inf, 1)}, fix={"c": 0.5}, count=2)
    assert list(choices) == ["a", "b", "c", "prediction", "lower", "upper", "chance"]
    assert 0.55 < choices.a[0] < 2 / 3 and (choices.chance >= 0.9).all() and (choices.c == 0.5).all()
    assert model.predict(choices).tolist() == choices.prediction.tolist()
    with pytest.warns(ofr.OFRWarning, match="cannot be reached"):
        model.suggest(reach=9, count=1)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"minimize": "z"}, ValueError, 'no column "z"'),
        ({"minimize": "y", "ranges": {"a": 1}}, TypeError, "pair"),
        ({"minimize": "y", "fix": [1]}, TypeError, "dict"),
        ({"minimize": "y", "limits": ["a >= 5"]}, ValueError, "no settings"),
        ({}, ValueError, "at least one response"),
    ],
)
def test_mistakes_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        ofr.next_runs(measured(ofr.design(6, **SPACE)), **arguments)

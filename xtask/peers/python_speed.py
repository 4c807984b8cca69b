"""Prints what Python adds to a fit and to a prediction, and what a second Dask worker gains.

    python python_speed.py TABLE.csv OFR

It needs a release build of the ofr package with its dask extra, pandas and ONNX Runtime. `OFR` is a release build of
the command, and the table's target is its last column.
"""

import json
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import onnxruntime
import pandas as pd
from distributed import Client, LocalCluster

from ofr import OFRRegressor

MANY_ROWS, ROWS_PER_BATCH = 1_000_000, 1024


def least_seconds(work, tries=1):
    return min(timeit.repeat(work, number=1, repeat=tries))


def fitting(table, binary, X, y, saved):
    """The fastest of alternating runs. Both sides end with the same saved model."""
    theirs = saved.with_name("command.ofr")
    call = [binary, "fit", table, "--target", y.name, "--out", theirs, "--json"]
    python, command = [], []
    for _ in range(2):
        command.append(json.loads(subprocess.check_output(call))["seconds"])
        python.append(least_seconds(lambda: OFRRegressor(verbose=False).fit(X, y).save(saved)))
    if saved.read_bytes() != theirs.read_bytes():
        raise SystemExit("the two models differ; build the package and the command from the same commit")
    yield "a default fit", f"{min(python):.2f} s", f"the command: {min(command):.2f} s"


def predicting(X, saved):
    model, exported = OFRRegressor.load(saved), saved.with_suffix(".onnx")
    model.export(exported)
    session = onnxruntime.InferenceSession(exported, providers=["CPUExecutionProvider"])

    def in_onnx_runtime(frame):
        rows = frame.to_numpy(float)
        for start in range(0, len(rows), ROWS_PER_BATCH):
            session.run(["prediction"], {"inputs": rows[start : start + ROWS_PER_BATCH]})

    for name, frame, tries, unit, scale in [
        ("one row", X[:1], 500, "µs", 1e6),
        ("a million rows", X.sample(MANY_ROWS, replace=True, random_state=0), 2, "ms", 1e3),
    ]:
        own, peer = (scale * least_seconds(partial(way, frame), tries) for way in [model.predict, in_onnx_runtime])
        yield f"`predict` of {name} in a data frame", f"{own:.0f} {unit}", f"ONNX Runtime: {peer:.0f} {unit}"


def on_workers(X, y):
    model = OFRRegressor("thesis-3", generations=4, n_jobs=1, verbose=False)
    local = least_seconds(partial(model.fit, X, y))
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    seconds = []
    for n_workers in [1, 2]:
        with LocalCluster(n_workers=n_workers, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
            # Workers import the package in their first fit.
            OFRRegressor("thesis-3", generations=0, epochs=1, verbose=False).fit(X, y, client=client)
            seconds.append(least_seconds(partial(model.fit, X, y, client=client)))
    one, two = seconds
    work = f"{model.n_evaluations_} trainings of `thesis-3` on one Dask worker"
    yield work, f"{one:.1f} s", f"one thread without Dask: {local:.1f} s"
    yield "the same on two workers", f"{two:.1f} s", f"{one / two:.2f} times as fast as one"


def main():
    table, binary = sys.argv[1:]
    X = pd.read_csv(table)
    y = X.pop(X.columns[-1])
    print(f"| on `{table}` | time | compared with |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "python.ofr")
        for row in [*fitting(table, binary, X, y, saved), *predicting(X, saved), *on_workers(X, y)]:
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

"""What Python adds to a fit, and what a second Dask worker gains. Run it on a quiet machine.

It needs a release build of the ofr package with its dask extra, pandas, and a release build of the command.
The table's target is its last column.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from distributed import Client, LocalCluster

from ofr import OFRRegressor


def timed(function, *arguments, **keywords):
    began = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - began


def against_the_command(arguments, X, y):
    """The fastest of alternating runs. Both sides end with the same saved model."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "python.ofr"), Path(folder, "command.ofr")
        call = [arguments.binary, "fit", arguments.table, "--target", y.name, "--preset", arguments.preset]
        python, command = [], []
        for _ in range(arguments.repeats):
            command.append(json.loads(subprocess.check_output([*call, "--out", theirs, "--json"]))["seconds"])
            python.append(timed(lambda: OFRRegressor(arguments.preset, verbose=False).fit(X, y).save(ours)))
        if ours.read_bytes() != theirs.read_bytes():
            raise SystemExit("the two models differ; build the package and the command from the same commit")
    print(f"command {min(command):.2f} s, Python {min(python):.2f} s: {min(python) / min(command) - 1:+.1%}")


def on_workers(arguments, X, y):
    model = OFRRegressor("thesis-3", generations=arguments.generations, n_jobs=1, verbose=False)
    local = timed(model.fit, X, y)
    print(f"{model.n_evaluations_} trainings on one thread without Dask: {local:.1f} s")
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
            seconds.append(timed(model.fit, X, y, client=client))
    print(f"one worker {seconds[0]:.1f} s, two workers {seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--binary", default="target/release/ofr", help="the ofr command")
    parser.add_argument("--preset", default="default", help="of the comparison with the command")
    parser.add_argument("--repeats", type=int, default=3, help="of the comparison with the command; 0 skips it")
    parser.add_argument("--generations", type=int, default=4, help="of the thesis-3 search")
    arguments = parser.parse_args()

    X = pd.read_csv(arguments.table)
    y = X.pop(X.columns[-1])
    if arguments.repeats:
        against_the_command(arguments, X, y)
    on_workers(arguments, X, y)


if __name__ == "__main__":
    main()

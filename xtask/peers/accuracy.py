"""Prints the peers' results on a folder of tables, for `cargo xtask accuracy DIR --peers FILE`.

Each peer runs at its defaults on one core. Text becomes indicators, and a missing value the training median.
It needs pandas and the peers: catboost, lightgbm, and pytabkit for RealMLP.
"""

import argparse
import importlib
import json
import os
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)

import pandas as pd

PEERS = {
    "catboost": ("catboost", "CatBoostRegressor", {"thread_count": 1, "verbose": 0, "allow_writing_files": False}),
    "lightgbm": ("lightgbm", "LGBMRegressor", {"n_jobs": 1, "verbose": -1}),
    "realmlp": ("pytabkit", "RealMLP_TD_Regressor", {"n_threads": 1, "device": "cpu", "verbosity": 0}),
}


def trial(peer: str, table: pd.DataFrame, test_rows: list[int]) -> tuple[float, float]:
    """The test RMSE and the CPU seconds of the fit."""
    module, name, options = PEERS[peer]
    model = getattr(importlib.import_module(module), name)(random_state=0, **options)
    inputs, target = pd.get_dummies(table.iloc[:, :-1]).astype(float), table.iloc[:, -1].astype(float)
    inputs = inputs.fillna(inputs.drop(index=test_rows).median())
    start = time.process_time()
    model.fit(inputs.drop(index=test_rows).to_numpy(), target.drop(index=test_rows).to_numpy())
    seconds = time.process_time() - start
    errors = target[test_rows] - model.predict(inputs.loc[test_rows].to_numpy())
    return (errors**2).mean() ** 0.5, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    print("table,peer,split,rmse,seconds")
    for path in sorted(arguments.dir.glob("*.splits.json")):
        name = path.name.removesuffix(".splits.json")
        table = pd.read_csv(path.with_name(f"{name}.csv"))
        for split, test_rows in enumerate(json.loads(path.read_text())[: arguments.splits]):
            for peer in arguments.peers:
                print(name, peer, split, *trial(peer, table, test_rows), sep=",", flush=True)


if __name__ == "__main__":
    main()

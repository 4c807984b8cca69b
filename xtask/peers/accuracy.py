"""Prints the peers' results on a folder of tables, for `cargo xtask accuracy DIR --peers FILE`.

Each peer runs at its defaults on one core. Text becomes indicators, and a missing value the training median.
It needs pandas, scikit-learn and the peers: catboost, lightgbm, pytabkit for RealMLP, and botorch for the process.
"""

import argparse
import importlib
import json
import os
import time
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)

import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

PEERS = ["catboost", "lightgbm", "realmlp", "extratrees", "linear", "quadratic", "gp"]
# Beyond these, an exact process takes minutes, and a quadratic has more terms than anyone would fit.
MOST_GP_ROWS = 1500
MOST_QUADRATIC_COLUMNS = 30


class GaussianProcess:
    """BoTorch's `SingleTaskGP` at its defaults, on columns scaled from 0 to 1."""

    def fit(self, inputs: Any, target: Any) -> None:
        botorch, gpytorch, self.torch = map(importlib.import_module, ["botorch", "gpytorch", "torch"])
        self.scaler = MinMaxScaler().fit(inputs)
        self.process = botorch.models.SingleTaskGP(self.tensor(inputs), self.torch.tensor(target).unsqueeze(1))
        botorch.fit.fit_gpytorch_mll(gpytorch.mlls.ExactMarginalLogLikelihood(self.process.likelihood, self.process))

    def predict(self, inputs: Any) -> Any:
        return self.process.posterior(self.tensor(inputs)).mean.detach().numpy().ravel()

    def tensor(self, inputs: Any) -> Any:
        return self.torch.tensor(self.scaler.transform(inputs))


def model_of(peer: str) -> Any:
    if peer in ("linear", "quadratic"):
        terms = PolynomialFeatures(2 if peer == "quadratic" else 1, include_bias=False)
        return make_pipeline(StandardScaler(), terms, RidgeCV(alphas=[10 ** (step / 4) for step in range(-16, 17)]))
    if peer == "gp":
        return GaussianProcess()
    module, name, options = {
        "catboost": ("catboost", "CatBoostRegressor", {"thread_count": 1, "verbose": 0, "allow_writing_files": False}),
        "lightgbm": ("lightgbm", "LGBMRegressor", {"n_jobs": 1, "verbose": -1}),
        "realmlp": ("pytabkit", "RealMLP_TD_Regressor", {"n_threads": 1, "device": "cpu", "verbosity": 0}),
        "extratrees": ("sklearn.ensemble", "ExtraTreesRegressor", {}),
    }[peer]
    return getattr(importlib.import_module(module), name)(random_state=0, **options)


def suits(peer: str, table: pd.DataFrame) -> bool:
    if peer == "quadratic":
        return pd.get_dummies(table.iloc[:, :-1]).shape[1] <= MOST_QUADRATIC_COLUMNS
    return peer != "gp" or len(table) <= MOST_GP_ROWS


def trial(peer: str, table: pd.DataFrame, test_rows: list[int]) -> tuple[float, float]:
    """The test RMSE and the CPU seconds of the fit."""
    model = model_of(peer)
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
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    print("table,peer,split,rmse,seconds")
    for path in sorted(arguments.dir.glob("*.splits.json")):
        name = path.name.removesuffix(".splits.json")
        table = pd.read_csv(path.with_name(f"{name}.csv"))
        for split, test_rows in enumerate(json.loads(path.read_text())[: arguments.splits]):
            for peer in arguments.peers:
                if suits(peer, table):
                    print(name, peer, split, *trial(peer, table, test_rows), sep=",", flush=True)


if __name__ == "__main__":
    main()

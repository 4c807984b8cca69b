"""Prints how long pandas reads a table and CatBoost fits its column y: `table_speed.py TABLE.csv TEST.csv`."""

import json
import sys
import time

import pandas as pd
from catboost import CatBoostRegressor


def main() -> None:
    start = time.perf_counter()
    table = pd.read_csv(sys.argv[1])
    read = time.perf_counter()
    target = table.pop("y")
    categories = list(table.select_dtypes(exclude="number"))
    model = CatBoostRegressor(verbose=0, allow_writing_files=False, cat_features=categories).fit(table, target)
    fitted = time.perf_counter()
    test = pd.read_csv(sys.argv[2])
    rmse = ((test.pop("y") - model.predict(test)) ** 2).mean() ** 0.5
    print(json.dumps({"read_seconds": read - start, "fit_seconds": fitted - start, "rmse": rmse}))


if __name__ == "__main__":
    main()

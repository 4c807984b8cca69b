"""The test RMSE of k-nearest neighbours after OFRScaler, against that after standardization.

DIR holds NAME.csv, with the target last, and NAME.splits.json, which lists each split's test rows.
Tables with a text column are skipped. It needs the ofr package and pandas.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import geometric_mean

import pandas as pd
from sklearn.metrics import root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ofr import OFRScaler


def rmse_after(scaler, table, test_rows):
    train, test = table.drop(index=test_rows), table.loc[test_rows]
    model = make_pipeline(scaler, KNeighborsRegressor()).fit(train.iloc[:, :-1], train.iloc[:, -1])
    return root_mean_squared_error(test.iloc[:, -1], model.predict(test.iloc[:, :-1]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--split", type=int, default=0)
    arguments = parser.parse_args()

    print("| table | standardized | OFRScaler | ratio | CPU seconds |\n|---|---|---|---|---|")
    ratios = []
    for path in sorted(arguments.folder.glob("*.csv")):
        table = pd.read_csv(path)
        if table.select_dtypes("number").shape != table.shape:
            continue
        test_rows = json.loads(path.with_suffix(".splits.json").read_text())[arguments.split]
        plain = rmse_after(StandardScaler(), table, test_rows)
        began = time.process_time()
        own = rmse_after(OFRScaler(verbose=False), table, test_rows)
        seconds = time.process_time() - began
        ratios.append(own / plain)
        print(f"| {path.stem} | {plain:.4g} | {own:.4g} | {own / plain:.2f} | {seconds:.1f} |", flush=True)
    print(f"| geometric mean | | | {geometric_mean(ratios):.2f} | |")


if __name__ == "__main__":
    main()

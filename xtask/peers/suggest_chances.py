"""Whether `ofr suggest` keeps its word on made-up processes: `suggest_chances.py OFR FOLDER [PROCESSES]`.

Each process has 2 to 6 inputs, 15 to 150 designed runs, and a smooth response with normal noise. Its model is kept in
FOLDER. This prints how often a run at the suggested settings would meet its spec, and fall within its interval.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm, qmc

SIZES = [(2, 15), (3, 20), (4, 30), (3, 40), (5, 40), (4, 60), (6, 80), (5, 150)]


class Process:
    """Slopes, curvature and three waves, scaled to a deviation of 1."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.n_inputs, self.n_runs = SIZES[seed % len(SIZES)]
        weights = self.rng.uniform(0.2, 1, self.n_inputs)
        self.slopes = weights * self.rng.normal(size=self.n_inputs)
        self.products = np.outer(weights, weights) * self.rng.normal(size=(self.n_inputs, self.n_inputs))
        self.waves = 4 * weights * self.rng.normal(size=(3, self.n_inputs))
        self.phases, self.heights = self.rng.uniform(0, 2 * np.pi, 3), self.rng.uniform(0, 0.15, 3)
        self.noise = self.rng.choice([0.05, 0.15, 0.3])
        self.scale = 1.0
        self.scale = self.truth(self.rng.random((2000, self.n_inputs))).std()

    def truth(self, rows: np.ndarray) -> np.ndarray:
        centred = rows - 0.5
        waves = np.sin(centred @ self.waves.T + self.phases) @ self.heights
        return (centred @ self.slopes + ((centred @ self.products) * centred).sum(1) + waves) / self.scale


def trials(ofr: str, folder: Path, seed: int) -> list[dict[str, float]]:
    process, model = Process(seed), folder / f"{seed}.ofr"
    rows = qmc.LatinHypercube(process.n_inputs, rng=process.rng).random(process.n_runs)
    measured = process.truth(rows) + process.noise * process.rng.normal(size=process.n_runs)
    if not model.exists():
        table = pd.DataFrame(rows).add_prefix("x").assign(y=measured).to_csv(index=False)
        fit = [ofr, "fit", "-", "--target", "y", "--threads", "1", "--out", str(model)]
        subprocess.run(fit, input=table, text=True, check=True, capture_output=True)

    low, high = np.quantile(measured, [0.3, 0.7])
    questions = [("--maximize=x0", -np.inf, low), ("--minimize=x0", -np.inf, low), ("--maximize=x1", high, np.inf)]
    questions += [("--minimize=x1", high, np.inf), ("--maximize=x0", low, high)]
    questions += [("--maximize=y", -np.inf, np.inf), ("--minimize=y", -np.inf, np.inf)]
    results = []
    for goal, low, high in questions:
        ends = "..".join(f"{end:f}" if np.isfinite(end) else "" for end in (low, high))
        call = [ofr, "suggest", str(model), goal, "--count=2", "--json"] + [f"--spec=y={ends}"] * (ends != "..")
        for choice in json.loads(subprocess.run(call, check=True, capture_output=True).stdout)["choices"]:
            run = norm(process.truth(np.array([list(choice["inputs"].values())]))[0], process.noise)
            covered = np.nan if choice["lower"] is None else run.cdf(choice["upper"]) - run.cdf(choice["lower"])
            met = run.cdf(high) - run.cdf(low)
            results.append({"runs": process.n_runs, "stated": choice["chance"], "met": met, "covered": covered})
    return results


def main() -> None:
    ofr, folder, n_processes = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 32
    folder.mkdir(exist_ok=True)
    results = pd.DataFrame([trial for seed in range(n_processes) for trial in trials(ofr, folder, seed)], dtype=float)
    for low, high in [(0, 0.9), (0.9, 0.92), (0.92, 1.01)]:
        own = results[results.stated.between(low, high, inclusive="left")]
        print(f"{len(own)} choices given {own.stated.mean():.1%} meet their spec {own.met.mean():.1%} of the time")
    print("by runs, of those given 90 to 92%:", results[results.stated.between(0.9, 0.92)].groupby("runs").met.mean())
    best = results[results.stated.isna()]
    print(f"90% intervals cover {results.covered.mean():.1%}, and at the extremes {best.covered.mean():.1%}")


if __name__ == "__main__":
    main()

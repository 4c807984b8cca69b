"""How near the optimum 40 runs get, chosen by `ofr next` or by BoTorch: `next_runs.py OFR ofr|botorch [PROBLEM..]`.

Both start from the same 8 random runs, and then choose 8 batches of 4. For each problem this prints the best value of
each seed less the optimum, their median, and the CPU seconds of a batch. The grinding problem's optimum counts as 0.
"""

import argparse
import io
import os
import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pandas as pd

START, BATCHES, BATCH = 8, 8, 4
PART = {
    "revolutions": 20,
    "work_length": 80,
    "work_diameter": 30,
    "grinding_wheel_diameter": 400,
    "control_wheel_diameter": 280,
    "specific_energy": 25000,
    "edge_force": 2,
    "grit_stiffness": 400,
}
HARTMANN_HEIGHTS = np.array([1.0, 1.2, 3.0, 3.2])
HARTMANN_WIDTHS = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


@dataclass
class Problem:
    """`measure` adds `y`, which is to be low, and perhaps `spec`, which must not be above 0."""

    ranges: dict[str, tuple[float, float]]
    optimum: float
    measure: Callable[[pd.DataFrame, str], pd.DataFrame]


def branin(runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    valley = runs.b - 5.1 / (4 * np.pi**2) * runs.a**2 + 5 / np.pi * runs.a - 6
    return runs.assign(y=valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(runs.a) + 10)


def hartmann(runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    distances = (HARTMANN_WIDTHS * (runs.to_numpy()[:, None] - HARTMANN_CENTRES) ** 2).sum(2)
    return runs.assign(y=-np.exp(-distances) @ HARTMANN_HEIGHTS)


def gramacy(runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    wave = 0.5 * np.sin(2 * np.pi * (runs.a**2 - 2 * runs.b))
    return runs.assign(y=runs.a + runs.b, spec=1.5 - runs.a - 2 * runs.b - wave)


def grinding(runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    simulated = table_from([ofr, "grinding", "simulate", "-"], runs.assign(**PART))
    return runs.assign(y=simulated.hf_roundness.to_numpy())


PROBLEMS = {
    "branin": Problem({"a": (-5, 10), "b": (0, 15)}, 0.397887, branin),
    "hartmann": Problem(dict.fromkeys("abcdef", (0, 1)), -3.32237, hartmann),
    "gramacy": Problem(dict.fromkeys("ab", (0, 1)), 0.599788, gramacy),
    "grinding": Problem(
        {
            "work_height": (-5, 20),
            "blade_angle": (20, 40),
            "feed_velocity": (0.002, 0.025),
            "control_wheel_speed": (10, 30),
        },
        0,
        grinding,
    ),
}


def table_from(command: list[str], table: pd.DataFrame) -> pd.DataFrame:
    done = subprocess.run(command, input=table.to_csv(index=False), capture_output=True, text=True, check=True)
    return pd.read_csv(io.StringIO(done.stdout))


def by_ofr(problem: Problem, runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    command = [ofr, "next", "-", "--minimize", "y", "--count", str(BATCH), "--threads", "1"]
    command += [f"--range={name}={low}..{high}" for name, (low, high) in problem.ranges.items()]
    return table_from(command + ["--spec=spec=..0"] * ("spec" in runs), runs)[list(problem.ranges)].astype(float)


def by_botorch(problem: Problem, runs: pd.DataFrame, ofr: str) -> pd.DataFrame:
    import torch
    from botorch.acquisition import qLogNoisyExpectedImprovement
    from botorch.acquisition.objective import GenericMCObjective
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from botorch.sampling import SobolQMCNormalSampler
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(len(runs))
    low, high = np.array(list(problem.ranges.values()), float).T
    seen = torch.tensor((runs[list(problem.ranges)].to_numpy() - low) / (high - low))
    model = SingleTaskGP(seen, torch.tensor(runs.drop(columns=list(problem.ranges)).to_numpy()))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    gain = qLogNoisyExpectedImprovement(
        model,
        seen,
        sampler=SobolQMCNormalSampler(torch.Size([128])),
        objective=GenericMCObjective(lambda draws, X: -draws[..., 0]),
        constraints=[lambda draws: draws[..., 1]] if "spec" in runs else None,
    )
    cube = torch.tensor([[0.0] * len(low), [1.0] * len(low)], dtype=torch.double)
    chosen, _ = optimize_acqf(gain, cube, q=BATCH, num_restarts=6, raw_samples=256, options={"maxiter": 100})
    return pd.DataFrame(low + chosen.numpy() * (high - low), columns=list(problem.ranges))


def campaign(problem: Problem, chooser: str, ofr: str, seed: int) -> float:
    rng = np.random.default_rng(seed)
    runs = problem.measure(
        pd.DataFrame({name: rng.uniform(*ends, START) for name, ends in problem.ranges.items()}), ofr
    )
    for _ in range(BATCHES):
        batch = {"ofr": by_ofr, "botorch": by_botorch}[chooser](problem, runs, ofr)
        runs = pd.concat([runs, problem.measure(batch, ofr)], ignore_index=True)
    return float((runs[runs.spec <= 0] if "spec" in runs else runs).y.min()) - problem.optimum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ofr")
    parser.add_argument("chooser", choices=["ofr", "botorch"])
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS))
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.problems:
        seeds, began = range(arguments.first_seed, arguments.first_seed + 10), sum(os.times()[:4])
        gaps = [campaign(PROBLEMS[name], arguments.chooser, arguments.ofr, seed) for seed in seeds]
        seconds = (sum(os.times()[:4]) - began) / (len(seeds) * BATCHES)
        listed = " ".join(f"{gap:.3g}" for gap in sorted(gaps))
        print(f"{name}: median {np.median(gaps):.3g} of {listed}; {seconds:.2f} s a batch", flush=True)


if __name__ == "__main__":
    main()

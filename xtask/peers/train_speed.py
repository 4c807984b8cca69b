"""Prints the network-epochs per second of JAX and scikit-learn on one core: `train_speed.py 13,100 32`.

The work is the thesis's: 2867 rows of 13 inputs, ReLU, absolute loss, Adam, and the loss on 615 further rows after each
epoch. Every doubt goes to the peers: compiling is not timed, JAX drops the short last batch and counts its best of 1
and 20 networks at once, scikit-learn does not validate, and the fastest of several stretches counts.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)

import jax
import numpy as np
import optax
from sklearn.neural_network import MLPRegressor

N_TRAINING, N_VALIDATION, N_INPUTS = 2867, 615, 13
STRETCHES, STRETCH_SECONDS = 3, 0.7

random = np.random.default_rng(1)
inputs = random.normal(size=(N_TRAINING + N_VALIDATION, N_INPUTS)).astype(np.float32)
targets = 8 + inputs[:, 0] * np.abs(inputs[:, 1]) + np.square(inputs[:, 2])


def calls_per_second(work: Callable[[], object]) -> float:
    work()
    rates = []
    for _ in range(STRETCHES):
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < STRETCH_SECONDS:
            work()
            calls += 1
        rates.append(calls / seconds)
    return max(rates)


def jax_speed(hidden: list[int], batch: int, n_networks: int) -> float:
    optimizer = optax.adam(1e-3, eps=1e-7)
    x, y = jax.device_put((inputs, targets))

    def error(layers: Any, rows: Any) -> Any:
        values = x[rows]
        for depth, (weights, biases) in enumerate(layers):
            values = (jax.nn.relu(values) if depth else values) @ weights + biases
        return abs(values[:, 0] - y[rows]).mean()

    def learn(carry: Any, rows: Any) -> Any:
        change, moments = optimizer.update(jax.grad(error)(carry[0], rows), carry[1])
        return (optax.apply_updates(carry[0], change), moments), None

    def epoch(carry: Any, order: Any) -> Any:
        carry = jax.lax.scan(learn, carry, order)[0]
        return carry, error(carry[0], slice(N_TRAINING, None))

    def new_network() -> Any:
        shapes = pairwise([N_INPUTS, *hidden, 1])
        layers = [(random.normal(0, 0.05, shape).astype("f4"), np.zeros(shape[1], "f4")) for shape in shapes]
        return layers, optimizer.init(layers)

    carry, run = new_network(), epoch
    if n_networks > 1:
        carry = jax.tree.map(lambda *leaves: np.stack(leaves), *(new_network() for _ in range(n_networks)))
        run = jax.vmap(epoch, in_axes=(0, None))
    carry, run = jax.device_put(carry), jax.jit(run, donate_argnums=0)

    def work() -> None:
        nonlocal carry
        carry, loss = run(carry, random.permutation(N_TRAINING)[N_TRAINING % batch :].reshape(-1, batch))
        loss.block_until_ready()

    return n_networks * calls_per_second(work)


def sklearn_speed(hidden: list[int], batch: int) -> float:
    warnings.simplefilter("ignore")
    model = MLPRegressor(hidden_layer_sizes=hidden, batch_size=batch, max_iter=3)
    return model.max_iter * calls_per_second(lambda: model.fit(inputs[:N_TRAINING], targets[:N_TRAINING]))


def main() -> None:
    hidden, batch = [int(width) for width in sys.argv[1].split(",")], int(sys.argv[2])
    best = max(jax_speed(hidden, batch, n_networks) for n_networks in (1, 20))
    print(json.dumps({"jax": best, "sklearn": sklearn_speed(hidden, batch)}))


if __name__ == "__main__":
    main()

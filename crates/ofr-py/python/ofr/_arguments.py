"""scikit-learn's conventions for arguments, as plain values."""

from numbers import Integral
from typing import Any, TypeAlias

import joblib
import numpy as np
from sklearn.utils import check_scalar

Seed: TypeAlias = int | np.random.RandomState | None


def count(name: str, value: Any, minimum: int = 1) -> int | None:
    """A whole number in range, or None."""
    return None if value is None else int(check_scalar(value, name, Integral, min_val=minimum, max_val=2**64 - 1))


def flag(name: str, value: Any) -> bool | None:
    """True, False or None. Text such as "no" would pass for true."""
    return None if value is None else bool(check_scalar(value, name, (bool, np.bool_)))


def seed(random_state: Seed) -> int | None:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return count("random_state", random_state, minimum=0)


def threads(n_jobs: int | None) -> int | None:
    """None stands for one thread on each core."""
    if isinstance(n_jobs, Integral) and n_jobs < 0:
        return max(1, int(joblib.cpu_count()) + 1 + int(n_jobs))
    return count("n_jobs", n_jobs)


def strings(values: Any) -> list[str]:
    """One value or several, or none."""
    return [] if values is None else [str(value) for value in ([values] if np.isscalar(values) else values)]

"""Optimal Feature Rescaling for scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._ofr import VERSION

__all__ = ["Check", "OFRRegressor", "OFRScaler", "OFRWarning", "Progress", "Score", "design", "next_runs"]
__version__ = VERSION

if TYPE_CHECKING:
    from ._check import Check
    from ._progress import Progress
    from ._regressor import OFRRegressor, OFRWarning
    from ._runs import design, next_runs
    from ._scaler import OFRScaler
    from ._summary import Score
else:
    # On first use, since scikit-learn takes seconds to import and a cluster's workers do without it.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ofr' has no attribute {name!r}")
        module = {"OFRScaler": "._scaler", "design": "._runs", "next_runs": "._runs"}.get(name, "._regressor")
        return getattr(import_module(module, __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

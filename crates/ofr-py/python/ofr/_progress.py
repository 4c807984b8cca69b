"""The progress of a search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Progress(NamedTuple):
    """How far a fit has come."""

    phase: str
    """What it is doing, such as "searching"."""
    done: float
    """An estimate of the share of the work that is done."""
    best_rmse: float | None
    """The lowest validation RMSE so far."""


@contextmanager
def meter(
    verbose: bool | None, callback: Callable[[Progress], object] | None = None
) -> Iterator[Callable[[str, float, float | None], None]]:
    """A function that moves a bar and tells `callback`."""
    # Not imported before it is needed, since it may warn about a notebook's widgets.
    from tqdm.auto import tqdm

    class Bar(tqdm):
        # No thread of tqdm's stays behind to trouble a later fork.
        monitor_interval = 0

    style = "{percentage:3.0f}% {bar} {remaining} left, {desc}"
    disable, delay = (None, 1) if verbose is None else (not verbose, 0)
    with Bar(total=1, desc="starting", bar_format=style, disable=disable, delay=delay, leave=False, miniters=0) as bar:

        def show(phase: str, done: float, best_rmse: float | None) -> None:
            best = "" if best_rmse is None else f", best validation RMSE {best_rmse:.4g}"
            bar.set_description_str(phase + best, refresh=False)
            bar.update(min(done, 1) - bar.n)
            if callback is not None:
                callback(Progress(phase, done, best_rmse))

        yield show

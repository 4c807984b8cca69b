"""Progress, Ctrl-C, forks and checkpoints."""

import multiprocessing
import os
import signal
import threading
import time

import pytest

from budgets import ENDLESS, small
from ofr import OFRRegressor, OFRScaler

needs_posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


class Enough(Exception):
    pass


def stop(progress):
    raise Enough


@needs_posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fit_works_again_after_a_fork(table, bytes_of, tmp_path):
    expected = bytes_of(small(n_jobs=2).fit(*table))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: small(n_jobs=2).fit(*table).save(tmp_path / "child.ofr"), daemon=True
    )
    child.start()
    child.join(60)
    assert (tmp_path / "child.ofr").read_bytes() == expected


def test_the_callback_runs_on_the_callers_thread_and_the_bar_shows(table, capsys):
    seen = []
    small(verbose=True, n_jobs=2).fit(*table, callback=lambda now: seen.append((threading.current_thread(), now.done)))
    threads, shares = zip(*seen, strict=True)
    assert set(threads) == {threading.current_thread()}
    assert 0.5 < shares[-1] <= 1
    assert "%" in capsys.readouterr().err


@needs_posix
@pytest.mark.parametrize("estimator", [OFRRegressor(**ENDLESS), OFRScaler(max_evaluations=10**6)], ids=["fit", "scale"])
def test_ctrl_c_is_answered_within_a_second(table, estimator):
    # The timer is a thread of Python's, so it fires only if the fit releases the GIL.
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(*table)
    assert time.monotonic() - began < 2
    spent = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - spent < 0.1, "the training goes on"


def test_an_interrupted_fit_goes_on_from_its_checkpoint(table, bytes_of, tmp_path):
    model = small(preset="thesis-3", generations=60, epochs=400, n_jobs=1)
    with pytest.raises(Enough):
        model.fit(*table, checkpoint=tmp_path / "search", callback=stop)
    [journal] = tmp_path.glob("search.*.checkpoint")
    assert journal.stat().st_size > 0
    assert bytes_of(model.fit(*table, checkpoint=tmp_path / "search")) == bytes_of(model.fit(*table))
    assert not journal.exists()

"""Carries a fit's trainings to the workers of a Dask cluster. Dask schedules them, and reruns those that are lost."""

import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from distributed import Client, Future, WorkerPlugin, get_worker

from . import _ofr

_SECONDS_BETWEEN_LOOKS = 0.1
# Trainings that the time limit cuts have this long to send their weights so far.
_SECONDS_OF_GRACE = 1.0


class Cluster:
    """The client's side of one fit. For each target Rust calls `share`, then `submit` and `collect` for each batch."""

    def __init__(self, client: Client) -> None:
        if not isinstance(client, Client) or client.asynchronous:
            raise TypeError(f"client must be a synchronous distributed.Client, not {client!r}")

        # A nested function travels by value, so a worker without the package can answer too.
        def installed_build() -> str:
            try:
                from ofr._ofr import BUILD
            except ImportError:
                return "no ofr"
            return f"ofr {BUILD}"

        _check_builds(client.run(installed_build), f"ofr {_ofr.BUILD}")
        self._client = client
        self._name = ""
        self._batch = 0
        self._pending: dict[Future, int] = {}
        self._finished: SimpleQueue[Future] = SimpleQueue()
        self._give_up_at: float | None = None

    def share(self, problem: bytes) -> None:
        self.close()
        # A name of its own, so that no late task of the last target meets these rows.
        self._name = f"ofr-{uuid4().hex}"
        self._client.register_plugin(_Rows(problem), name=self._name)

    def submit(self, tasks: list[bytes]) -> None:
        self._batch += 1
        # Dask starts independent tasks in the order of their keys, and the longest ones come first.
        keys = [(self._name, self._batch, f"{position:06}") for position in range(len(tasks))]
        futures = self._client.map(_train, tasks, key=keys, name=self._name, batch=self._batch)
        self._pending = {future: position for position, future in enumerate(futures)}
        self._finished, self._give_up_at = SimpleQueue(), None
        for future in futures:
            future.add_done_callback(self._finished.put)

    def collect(self, should_stop: bool) -> list[tuple[int, bytes]] | None:
        """The positions and outcomes of the tasks that end within a moment, or None once the batch is over."""
        if should_stop and self._give_up_at is None:
            self._client.run(_cut, self._name, self._batch, on_error="ignore")
            self._give_up_at = time.monotonic() + _SECONDS_OF_GRACE
        if not self._pending or (self._give_up_at is not None and time.monotonic() > self._give_up_at):
            self._cancel()
            return None
        futures = []
        with suppress(Empty):
            futures.append(self._finished.get(timeout=_SECONDS_BETWEEN_LOOKS))
            while True:
                futures.append(self._finished.get_nowait())
        outcomes = self._client.gather(futures) if futures else []
        positions = [self._pending.pop(future) for future in futures]
        return [pair for pair in zip(positions, outcomes, strict=True) if pair[1] is not None]

    def close(self) -> None:
        """Ends the trainings on the shared rows, and frees those."""
        # A lost connection must not hide the fit's own result.
        with suppress(Exception):
            if self._name and self._client.status == "running":
                self._cancel()
                self._client.unregister_worker_plugin(self._name)

    def _cancel(self) -> None:
        if self._pending:
            self._client.cancel(list(self._pending))


class _Rows(WorkerPlugin):
    """Dask gives a plugin once to each worker, also to one that joins or restarts later."""

    def __init__(self, problem: bytes) -> None:
        self.problem, self.build = problem, _ofr.BUILD
        self.trainer: _ofr.Worker | None = None

    def setup(self, worker: Any) -> None:
        _check_builds({worker.address: f"ofr {_ofr.BUILD}"}, f"ofr {self.build}")
        self.trainer, self.problem = _ofr.Worker(self.problem), b""

    def teardown(self, worker: Any) -> None:
        if self.trainer is not None:
            self.trainer.cut()


def _train(task: bytes, name: str, batch: int) -> bytes | None:
    trainer: _ofr.Worker = get_worker().plugins[name].trainer
    return trainer.run(task, batch)


def _cut(name: str, batch: int, dask_worker: Any) -> None:
    dask_worker.plugins[name].trainer.cut(batch)


def _check_builds(builds: dict[str, str], own: str) -> None:
    if others := [f"{address} has {build}" for address, build in builds.items() if build != own]:
        raise RuntimeError(f"the client has {own}, but {', '.join(others[:5])}; install the same wheel on all of them")

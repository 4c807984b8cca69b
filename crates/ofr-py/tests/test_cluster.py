"""Fits on a real cluster of worker processes."""

import os
import signal

import dask
import pytest
from distributed import Client, LocalCluster

from budgets import ENDLESS, SMALL, flags, small
from ofr import OFRRegressor, OFRWarning, _ofr


@pytest.fixture(scope="module")
def cluster_client():
    addresses = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        # Dask may try to reach a killed worker for this long.
        dask.config.set({"distributed.comm.timeouts.connect": "8s"}),
        LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def client(cluster_client):
    cluster_client.wait_for_workers(2, timeout=60)
    yield cluster_client
    plugins = cluster_client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in plugins.values() for name in names if name.startswith("ofr")], "rows stayed behind"


def tasks_run(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.filterwarnings("ignore::ofr.OFRWarning")
@pytest.mark.parametrize(
    "changes",
    [{}, {"preset": "thesis-1", "epochs": 2}, {"preset": "thesis-3", "population": 6}],
    ids=str,
)
def test_the_command_python_and_a_cluster_give_the_same_bytes(
    changes, client, messy_table, command_line_bytes, bytes_of
):
    before = tasks_run(client)
    model = small(**changes).fit(*messy_table, client=client)
    assert sum(tasks_run(client).values()) - sum(before.values()) >= model.n_evaluations_
    expected = command_line_bytes(*messy_table, *flags(SMALL | changes))
    assert bytes_of(model) == bytes_of(small(**changes).fit(*messy_table)) == expected


@pytest.mark.filterwarnings("ignore::ofr.OFRWarning")
def test_several_targets_give_the_same_bytes_too(client, two_targets, command_line_bytes, bytes_of):
    model = small().fit(*two_targets, client=client)
    assert bytes_of(model) == bytes_of(small().fit(*two_targets)) == command_line_bytes(*two_targets, *flags(SMALL))


def test_a_worker_of_another_build_is_refused(client, table):
    def pretend(build):
        from ofr import _ofr

        _ofr.BUILD = build

    [address, _] = client.nthreads()
    client.run(pretend, "0.0.9+0", workers=[address])
    try:
        with pytest.raises(RuntimeError, match=f"{address} has ofr 0.0.9"):
            small().fit(*table, client=client)
    finally:
        client.run(pretend, _ofr.BUILD, workers=[address])


def test_a_time_limit_cuts_the_workers_trainings_and_keeps_their_weights(client, table):
    with pytest.warns(OFRWarning, match="time limit"):
        model = OFRRegressor(**ENDLESS, time_limit=2, config="(rescale: false)").fit(*table, client=client)
    assert model.held_out_.r2 > 0.5


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_ctrl_c_frees_the_workers(client, table):
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(1)
    with pytest.raises(KeyboardInterrupt):
        OFRRegressor(**ENDLESS).fit(*table, client=client)
    signal.signal(signal.SIGALRM, handler)
    for address in client.nthreads():
        assert client.submit(abs, -1, workers=[address], pure=False).result(timeout=10) == 1


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
@pytest.mark.parametrize("n_killed", [1, 2])
def test_killed_workers_change_no_byte(n_killed, client, table, command_line_bytes, bytes_of):
    """With both killed, the search ends on restarted workers, which must be given the rows."""
    search = {"preset": "thesis-3", "population": 10, "generations": 7, "epochs": 200}
    victims = list(client.run(os.getpid).values())[:n_killed]

    def kill(progress):
        while victims and 0.1 < progress.done < 0.8:
            os.kill(victims.pop(), signal.SIGKILL)

    model = OFRRegressor(**search).fit(*table, client=client, callback=kill)
    assert not victims
    assert bytes_of(model) == command_line_bytes(*table, *flags(search))

"""A LocalCluster of two worker processes, on loopback."""

import socket

import pytest

from nnengine import iris
from nnengine.sweeps.executors import dask_executor
from nnengine.sweeps.experiment import Experiment
from tests.server import ok

distributed = pytest.importorskip("distributed")

SWEEP = {"vary": {"activation": ["tanh", "z*sigmoid(z)"], "l2": [0, 100]}, "seeds": 6, "epochs": 1000}


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "silence_logs": 50}
    with distributed.LocalCluster(**options, dashboard_address="127.0.0.1:0") as running:
        yield running


@pytest.fixture(scope="module")
def local():
    return Experiment(**SWEEP).run()


def test_a_server_with_a_cluster_gives_the_local_results(cluster, own_server, local):
    with own_server("--dask", cluster.scheduler_address).client() as client:
        progress = ok(client.post("/sweeps", json=SWEEP))
        while progress["status"] == "running":
            progress = ok(client.get(f"/sweeps/{progress['id']}?wait=30"))
        assert client.get(f"/sweeps/{progress['id']}/results.csv").text == local.csv()
    assert sum(case["diverged"] for case in progress["cases"]) == 12
    assert cluster.scheduler.n_tasks >= 24


def test_a_table_travels_with_its_trials(cluster):
    sweep = {"config": {"data": {"table": iris()}}, "vary": {"width": [2, 4]}, "seeds": 2, "epochs": 20}
    with dask_executor(cluster.scheduler_address) as executor:
        assert Experiment(**sweep).run(executor).outcomes == Experiment(**sweep).run().outcomes


def test_results_are_the_same_when_a_worker_is_stopped(cluster, local):
    experiment, busy = Experiment(**SWEEP), []

    def stop_a_worker(_):
        if not busy:
            name, worker = next(iter(cluster.workers.items()))
            busy.append(sum(len(each.processing) for each in list(cluster.scheduler.workers.values())))
            del cluster.worker_spec[name]
            cluster.sync(worker.close)

    with dask_executor(cluster.scheduler_address) as executor:
        experiment.run(executor, stop_a_worker)
    assert busy[0] > 0
    assert len(cluster.scheduler.workers) == 1
    assert experiment.outcomes == local.outcomes


def test_a_missing_scheduler_fails_the_experiment_and_says_so(own_server):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with own_server("--dask", f"tcp://127.0.0.1:{held.getsockname()[1]}").client() as client:
            progress = ok(client.post("/sweeps?wait=30", json={"seeds": 1}))
    assert (progress["status"], progress["done"]) == ("failed", 0)
    assert "No Dask scheduler answers" in progress["message"]

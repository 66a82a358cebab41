"""A minimal study with real training, here and on Ray, with processes killed midway."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from verirl.cli import main
from verirl.runs import Run
from verirl.study import Analysis

STUDY = """
seeds = [1, 2]
samples = 32
grid.task.gamma = [0, 1]
endpoints.greedy = { per_problem = "correct", cap = 2, primary = true }
endpoints.sampled = { measure = "correct" }
endpoints.knee = { measure = "correct", policy = "knee" }
endpoints.share = { metric = "washout/process_share" }
confirmation = { seeds = [3, 4], arm = "gamma=1" }
"""


def trapped_worker(trap):
    """The id of the next worker to reach step 4, which then waits."""
    (trap / "armed").touch()
    deadline = time.monotonic() + 300
    while not (caught := list(trap.glob("*.pid"))):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    caught[0].unlink()
    return int(caught[0].stem)


def run_and_kill_a_worker(trap, *arguments):
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(lambda: os.kill(trapped_worker(trap), signal.SIGKILL))
        assert main(["study", *map(str, arguments)]) == 0
        killing.result()


def failures(analysis):
    return [reason for cell in analysis.states for reason in analysis.folder.failures(cell)]


@pytest.fixture(scope="module")
def trap(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECHO_TRAP", str(folder := tmp_path_factory.mktemp("trap")))
        yield folder


@pytest.fixture(scope="module")
def local(trap, write_study):
    """First the whole command is killed, and in its second run a worker."""
    options = [write_study(trap, STUDY), "--out", trap / "local", "--workers", "1", "--cpus", "1"]
    with subprocess.Popen([sys.executable, "-m", "verirl", "study", *options]) as command:
        try:
            trapped_worker(trap)
        finally:
            command.kill()
    for lock in (trap / "local").glob("runs/*/*/.lock"):
        with FileLock(lock, timeout=30):  # Its worker must not outlive it.
            pass
    run_and_kill_a_worker(trap, *options)
    return Analysis(trap / "local")


def test_a_study_outlives_its_processes_and_reaches_a_verdict(local):
    assert list(local.states.values()) == ["finished"] * 14
    assert failures(local) == ["Its process died, as one does without memory."]
    logs = "".join(log.read_text() for log in local.folder.path.glob("logs/*/*.log"))
    assert logs.count("Going on from") == 2
    assert local.value("gamma=1", 1, "greedy").shape == (10,)
    assert local.value("gamma=0", 1, "share") == 0 < local.value("gamma=1", 1, "share")
    assert local.value("gamma=1", 1, "knee") is None
    [found] = local.confirmations.values()
    assert len(found.content.by_seed) == 2
    assert found.sentence in (local.folder.path / "report.html").read_text()


@pytest.fixture
def cluster(trap, monkeypatch):
    """Two nodes that talk to nothing but the loopback address."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Else it seeks a public route.
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    from ray.cluster_utils import Cluster

    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)  # If read already.
    # Even with the dashboard and usage statistics off, this server asks for cloud metadata.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "resources": {"TPU": 0}}
    head = node | {"include_dashboard": False, "no_monitor": True}
    nodes = Cluster(initialize_head=True, head_node_args=head)
    try:
        nodes.add_node(**node)
        yield nodes
    finally:
        nodes.shutdown()


def test_two_ray_nodes_lose_a_worker_and_give_the_same_results(local, trap, write_study, cluster):
    file = write_study(trap, STUDY.replace(', arm = "gamma=1"', ""))
    run_and_kill_a_worker(trap, file, "--out", trap / "ray", "--ray", cluster.address)
    remote = Analysis(trap / "ray")
    assert list(remote.states.values()) == ["finished"] * 6
    [failure] = failures(remote)
    assert failure.startswith("WorkerCrashedError")
    logs = "".join(log.read_text() for log in remote.folder.path.glob("logs/*/*.log"))
    assert len(set(re.findall(r"On node (\w+)", logs))) == 2
    for cell in remote.states:
        here, there = (Run(one.folder.run_path(cell)) for one in (local, remote))
        assert list(here.rows("rollouts")) == list(there.rows("rollouts"))
        assert local.value(*cell, "sampled") == remote.value(*cell, "sampled")

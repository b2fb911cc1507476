import json
import socket

import psutil
import pytest

from core.errors import UserError
from core.runs.cluster import _connect
from tests.colour_classifier import add_tinted
from tests.runs.watching import eventually


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    """Two nodes that can reach neither the model hub nor this machine's copy of the weights."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps Ray on loopback
    from ray.cluster_utils import Cluster

    settings = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path),
    }
    node = {"num_cpus": 1, "object_store_memory": 200e6, "node_ip_address": "127.0.0.1"}
    with monkeypatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        patch.chdir(tmp_path)  # nor the code
        made = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        made.second = made.add_node(**node)
    yield made
    made.shutdown()


def test_a_search_runs_on_two_nodes_and_outlives_one(cluster, workspace, lesionlab):
    options = "--backbone mobilenetv3-small --size 32 --set epochs=100 --trials 8 --json"
    add_tinted(workspace, 30)
    command = lesionlab.start("search", "tints", "--ray", cluster.address, *options.split())
    eventually(
        lambda: command.poll() or (workspace.runs.all() and len(workspace.runs.steps(1)) > 1)
    )
    assert workspace.runs.get(1).facts.get("width") == 2, workspace.runs.log(1)

    raylet = psutil.Process(cluster.second.all_processes["raylet"][0].process.pid)
    eventually(lambda: any("_remote_trial" in " ".join(p.cmdline()) for p in raylet.children(True)))
    for process in [*raylet.children(True), raylet]:
        process.kill()
    output, errors = command.communicate()
    assert command.returncode == 0, errors
    trials = workspace.runs.steps(1)
    assert [trial["trial"] for trial in trials if "score" in trial] == list(range(1, 9))
    assert json.loads(output)["test"]["accuracy"] > 0.7


def test_an_address_with_no_cluster_is_refused(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="Could not reach the Ray cluster"):
            _connect("{}:{}".format(*closed.getsockname()))

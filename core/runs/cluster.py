"""A search's trials across a Ray cluster. Code, images and weights all travel through Ray."""

import os
import socket
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..classification.training import Task, Trainer
from ..classification.trials import OUT_OF_MEMORY, Finished, Order, run_trial
from ..errors import UserError
from ..networks.backbones import BACKBONES, pretrained, weights_file
from ..paths import ROOT
from ..progress import Progress

TRIALS_PER_PROCESS = 20
"""Then Ray starts a new one, which frees what TensorFlow has traced."""
RETRIES = 3
_trainers: dict[str, Trainer] = {}


def _remote_trial(search: str, task: Task, weights: tuple[str, bytes], order: Order) -> Finished:
    if search not in _trainers:
        _trainers.clear()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"weights{weights[0]}")).write_bytes(weights[1])
            build = partial(pretrained, task.backbone, weights=path)
            _trainers[search] = Trainer(task, Path(tempfile.gettempdir()), build)
    return run_trial(_trainers[search], order)


def _connect(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise UserError("--ray needs Ray. Install LesionLab with its `cluster` extra.") from error
    settings = {"py_modules": [str(ROOT / "core")], "env_vars": {"TF_ENABLE_ONEDNN_OPTS": "1"}}
    try:
        if (where := urlsplit(f"//{address.rpartition('//')[2]}")).port:
            # Ray itself would keep trying for a quarter of an hour.
            socket.create_connection((where.hostname, where.port), timeout=10).close()
        ray.init(address, runtime_env=settings, log_to_driver=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Could not reach the Ray cluster at {address}: {error}") from error
    return ray


class Cluster:
    """A trial takes one GPU, or with none a node's CPUs. One whose node dies starts again."""

    def __init__(self, address: str, task: Task, folder: Path) -> None:
        self._ray = ray = _connect(address)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cpus = [node["CPU"] for node in nodes if node.get("CPU")]
        if not cpus:
            raise UserError(f"The Ray cluster at {address} has no node that takes work.")
        gpus = int(sum(node.get("GPU", 0) for node in nodes))
        self.width = gpus or int(sum(count // min(cpus) for count in cpus))
        needs = {"num_gpus": 1} if gpus else {"num_cpus": min(cpus)}
        options = {"max_retries": RETRIES, "max_calls": TRIALS_PER_PROCESS, **needs}
        self._trial = ray.remote(**options)(_remote_trial)
        weights = BACKBONES[task.backbone].source.suffix, weights_file(task.backbone).read_bytes()
        self._shared = uuid.uuid4().hex, ray.put(task), ray.put(weights)

    def __call__(self, orders: Sequence[Order], progress: Progress) -> Iterator[Finished]:
        errors = self._ray.exceptions
        pending = {self._trial.remote(*self._shared, order): order for order in orders}
        while pending:
            progress(0, f"{len(pending)} training on the cluster")
            for done in self._ray.wait(list(pending), timeout=1)[0]:
                order = pending.pop(done)
                try:
                    yield self._ray.get(done)
                except (errors.OutOfMemoryError, errors.WorkerCrashedError) as error:
                    crashed = isinstance(error, errors.WorkerCrashedError)
                    reason = "Its process kept dying." if crashed else OUT_OF_MEMORY
                    yield order.failed(reason), None

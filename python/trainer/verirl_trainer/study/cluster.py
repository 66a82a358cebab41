"""Workers on a Ray cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from verirl_trainer.console import say
from verirl_trainer.study.jobs import work
from verirl_trainer.study.local import Submit


@contextmanager
def ray_workers(address: str, cpus: int, gpus: float) -> Iterator[Submit]:
    if find_spec("ray") is None:
        raise ValueError("--ray needs Ray. Install it with: pip install './python/trainer[ray]'")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    ray.init(address, log_to_driver=False, logging_level="warning")
    try:
        offers = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        if not any(one.get("CPU", 0) >= cpus and one.get("GPU", 0) >= gpus for one in offers):
            say(f"No node has {cpus} CPUs and {gpus} GPUs. Cells wait until one joins.", "bold red")
        # The study retries by itself, so that each failure goes on its record.
        remote = ray.remote(num_cpus=cpus, num_gpus=gpus, max_retries=0)(work)
        yield lambda job: remote.remote(job, cpus).future()
    finally:
        ray.shutdown()

"""Two real processes under torchrun, broken off once and going on from their checkpoint."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from verirl.runs import Run
from verirl_trainer.policy import Policy
from verirl_trainer.seeds import derive

RANK = Path(__file__).with_name("rank.py")
# Three groups a step, so that one of them spans both ranks.
OVERRIDES = [
    f"task.name={RANK}:WithProcess",
    "grpo.groups=3",
    "grpo.group_size=16",
    "grpo.updates=1",
    "grpo.epochs=2",
    "grpo.beta=0.05",
    "grpo.shuffle_process=true",
    "grpo.checkpoint_every=2",
    "snapshots.samples=16",
]


def column(run, log, name):
    return [row[name] for row in Run(run).rows(log) if name in row]


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *place]
    subprocess.run([*launch, RANK, *arguments], check=True, timeout=400)


@pytest.mark.parametrize("fsdp", ["false", "true"], ids=["ddp", "fsdp"])
def test_two_processes_make_the_update_that_one_makes_of_their_rollouts(
    root, warm_start, run_smoke, tmp_path, monkeypatch, weights, fsdp
):
    two, recipe = tmp_path / "two", root / "recipes/smoke.toml"
    torchrun("train", recipe, "--out", two, *warm_start, *OVERRIDES, f"model.fsdp={fsdp}")
    sample, seeds = Policy.sample, {derive(0, "rollouts", step, 0, 0): step for step in (0, 2)}

    def as_two_ranks(policy, prompts, *, seed, **options):
        if seed not in seeds:
            return sample(policy, prompts, seed=seed, **options)
        halves = (derive(0, "rollouts", seeds[seed], 0, rank) for rank in (0, 1))
        return [
            one for half in halves for one in sample(policy, prompts[:24], seed=half, **options)
        ]

    monkeypatch.setattr(Policy, "sample", as_two_ranks)
    one = run_smoke(*OVERRIDES)
    assert column(two, "rollouts", "completion") == column(one, "rollouts", "completion")
    assert column(two, "snapshots", "samples") == column(one, "snapshots", "samples")
    for log, name in [
        ("rollouts", "advantage"),
        ("metrics", "grad_norm"),
        ("metrics", "sokoban/hit"),
    ]:
        assert column(two, log, name) == pytest.approx(column(one, log, name), rel=1e-3, abs=1e-5)
    start = weights(warm_start[1].removeprefix("model.name="))
    moved = [
        torch.cat([(weight - start[name]).flatten() for name, weight in weights(run).items()])
        for run in (one / "model", two / "model")
    ]
    assert (moved[0] - moved[1]).norm() < 0.05 * moved[0].norm()


def test_fsdp_in_one_process_is_refused(run_smoke):
    with pytest.raises(ValueError, match="torchrun"):
        run_smoke("model.fsdp=true")

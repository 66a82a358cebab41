"""A whole run: warm-up, then GRPO, from wherever it last stopped."""

import gc
import os
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from verirl_trainer import seeds
from verirl_trainer.console import say
from verirl_trainer.libraries import load_libraries
from verirl_trainer.recipe import Recipe
from verirl_trainer.record import Record
from verirl_trainer.stopping import explaining_a_full_disk


def train(recipe: Recipe, out: str | Path) -> Path:
    """Run a recipe into the folder `out`, or go on with it there. Returns the folder."""
    record = Record(out, recipe, writer=os.environ.get("RANK", "0") == "0")
    record.refuse_foreign_folder()
    if record.progress.stage == "finished":
        say(f"{record.folder} is finished already.")
        return record.folder
    if recipe.grpo and recipe.grpo.steps_per_round == 1:
        say("With updates = 1 and epochs = 1 every step is on-policy, so no clip or mask can act.")
    _refuse_missing_means(recipe)
    examples = _read_data(recipe)
    load_libraries()
    with explaining_a_full_disk(record.folder):
        _run_stages(record, examples)
    return record.folder


def _refuse_missing_means(recipe: Recipe) -> None:
    for package in [*recipe.report_to, *(["vllm"] if recipe.decoding.vllm else [])]:
        if not find_spec(package):
            pin = "'vllm>=0.23,<0.36'" if package == "vllm" else package
            raise ValueError(f"The recipe needs {package}. Install it with: pip install {pin}")
    if recipe.model.fsdp and "WORLD_SIZE" not in os.environ:
        raise ValueError(
            "model.fsdp needs several processes. Start them with "
            "torchrun --nproc-per-node N -m verirl train ..."
        )


def _read_data(recipe: Recipe) -> list[tuple[str, str]]:
    """Before any model loads, so that a fault in the data shows at once."""
    task = recipe.task
    if not task.training_problems or not task.held_out_problems:
        raise ValueError(f"The task {task.name!r} has no problems. Check its data.")
    if not recipe.warmup:
        return []
    count = recipe.warmup.steps * recipe.warmup.batch_size
    examples = task.warmup_examples(count, seeds.derive(recipe.seed, "examples"))
    if not examples:
        raise ValueError(f"The task {task.name!r} has no warm-up examples. Check its data.")
    return examples


def _run_stages(record: Record, examples: Sequence[tuple[str, str]]) -> None:
    from accelerate import PartialState

    from verirl_trainer.grpo import run_grpo
    from verirl_trainer.policy import Policy
    from verirl_trainer.snapshots import Snapshots
    from verirl_trainer.warmup import warm_up

    recipe, final = record.recipe, record.folder / "model"
    warmed = record.folder / "warmup"
    policy = Policy.start(recipe, examples)  # First, so that a wrong name leaves no folder behind.
    policy.require_room(recipe.decoding.max_tokens + 1, "grpo.max_tokens after the shortest prompt")
    with record.opened():
        PartialState().wait_for_everyone()
        if record.progress.checkpoint:
            say(f"Going on from {record.progress.checkpoint}.")
        if recipe.warmup and record.progress.stage == "warmup":
            warm_up(policy, recipe.warmup, examples, record)
            if recipe.grpo and record.writer:
                policy.save(warmed)
                record.commit("grpo")
            PartialState().wait_for_everyone()
        stand_in = None
        if recipe.grpo:
            if recipe.warmup:
                del policy
                gc.collect()  # The warm-up's trainer is full of cycles, and holds the weights.
                # From disk, as a resumed run does; TRL finds the KL reference there too.
                policy = Policy.load(warmed, recipe)
            stand_in = run_grpo(policy, recipe.grpo, record)
        else:
            Snapshots(policy, record).take(0)
        if record.writer:
            if stand_in:
                shutil.rmtree(final, ignore_errors=True)
                shutil.copytree(stand_in, final)
            else:
                policy.save(final)
            _finish(record)
        PartialState().wait_for_everyone()


def _finish(record: Record) -> None:
    steps = (row["step"] for row in record.rows("metrics") if row["phase"] == "grpo")
    record.announce_once(max(steps, default=0), "finished", "Finished. The policy is in model/.")
    checkpoint = record.progress.checkpoint
    record.commit("finished", record.folder / checkpoint if checkpoint else None)
    shutil.rmtree(record.checkpoints / "front", ignore_errors=True)

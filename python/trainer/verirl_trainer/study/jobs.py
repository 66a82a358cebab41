"""The work of one cell, as a worker does it: train or go on training, then measure."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verirl.runs import Run
from verirl.study.folder import MANIFEST, RESULTS, StudyFolder, write_json
from verirl.study.plan import Cell, Endpoint
from verirl_trainer.journal import finite
from verirl_trainer.libraries import load_libraries
from verirl_trainer.recipe_file import Table, check_recipe, merged
from verirl_trainer.trained import TrainedRun
from verirl_trainer.training import train


@dataclass(frozen=True)
class Job:
    """Plain data, so that it can travel to another machine."""

    study: Path
    cell: Cell
    recipe: Table
    after: Cell | None
    """The warm-up that must finish first."""
    max_tokens: int
    """For measuring. A warm-up takes it from its arms."""

    @property
    def log(self) -> Path:
        return self.study / "logs" / f"{self.cell}.log"


def job_for(folder: StudyFolder, cell: Cell) -> Job:
    plan = folder.plan
    shuffles = {one.shuffled_arm: one.arm for one in folder.tried}
    arm = plan.arms[shuffles.get(cell.arm, cell.arm)]
    recipe = arm.recipe | {"seed": cell.seed}
    if cell.arm in shuffles:
        recipe = merged(recipe, {"grpo": {"shuffle_process": True}})
    after = plan.cell(arm.warmup, cell.seed) if arm.warmup else None
    if after:
        recipe = merged(recipe, {"warmup": None, "model": {"name": str(folder.run_path(after))}})
    user = next((one for one in plan.arms.values() if one.warmup == cell.arm), arm)
    return Job(folder.path, cell, recipe, after, user.recipe["grpo"]["max_tokens"])


def work(job: Job, threads: int) -> str | None:
    """Finish the cell. Returns why that failed, if it did; its log has the traceback."""
    if not (job.study / MANIFEST).is_file():
        return f"This machine cannot see {job.study}. Put --out on storage that all nodes share."
    with _output_to(job.log):
        try:
            load_libraries()
            import torch

            torch.set_num_threads(threads)
            _train_and_measure(job)
        except Exception as error:
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
        finally:
            gc.collect()  # A trainer is full of cycles, and the next cell needs its memory.
    return None


def _train_and_measure(job: Job) -> None:
    folder = StudyFolder(job.study)
    run = folder.run_path(job.cell)
    if not (run / RESULTS).is_dir():
        train(check_recipe(job.recipe, str(job.cell)), run)
        (run / RESULTS).mkdir()
    decoding = ["grpo.steps=1", "grpo.learning_rate=1", f"grpo.max_tokens={job.max_tokens}"]
    missing = {
        name: endpoint
        for name, endpoint in folder.plan.results.items()
        if not folder.result_path(job.cell, name).exists()
    }
    for policy in dict.fromkeys(endpoint.policy for endpoint in missing.values()):
        wanted = {name: one for name, one in missing.items() if one.policy == policy}
        results: dict[str, Any] = {name: {} for name in wanted}  # A run need not have a knee.
        if (run / policy).is_dir():
            trained = TrainedRun(run, policy, () if Run(run).recipe["grpo"] else decoding)
            results = _measure(trained, wanted, folder.plan.samples, folder.plan.problems)
        for name, result in results.items():
            write_json(folder.result_path(job.cell, name), result)


def _measure(
    trained: TrainedRun, wanted: dict[str, Endpoint], samples: int, problems: int
) -> dict[str, Any]:
    own_cap = trained.recipe.decoding.max_tokens
    caps = {name: one.cap or own_cap for name, one in wanted.items() if one.per_problem}
    rows = trained.evaluate(list(caps.values()), problems) if caps else []
    results: dict[str, Any] = {
        name: {column: [row[column] for row in rows if row["cap"] == cap] for column in rows[0]}
        for name, cap in caps.items()
    }
    for name in wanted.keys() - caps.keys():
        found = trained.measure(samples, seed=trained.recipe.seed)
        results[name] = finite({"reward": found.reward, "variety": found.variety} | found.measures)
    return results


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """By descriptor, so that what native code prints as it dies is kept too."""
    log.parent.mkdir(parents=True, exist_ok=True)
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with log.open("ab") as file:
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)

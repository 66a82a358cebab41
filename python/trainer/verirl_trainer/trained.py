"""Using a trained run's policy."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verirl.runs import Run
from verirl_trainer import seeds
from verirl_trainer.libraries import load_libraries
from verirl_trainer.recipe_file import check_recipe
from verirl_trainer.tasks import Measured

if TYPE_CHECKING:
    from verirl_trainer.policy import Policy


class TrainedRun:
    """One of a run's policies: `model` (the final one), `warmup` or `knee`."""

    def __init__(
        self, folder: str | Path, policy: str = "model", overrides: Sequence[str] = ()
    ) -> None:
        run = Run(folder)
        self.path = run.folder / policy
        if not self.path.is_dir():
            kept = [name for name in ("model", "warmup", "knee") if (run.folder / name).is_dir()]
            raise ValueError(
                f"{folder} has no policy {policy!r}; it has {', '.join(kept) or 'none yet'}. "
                "If the run was broken off, its `verirl train` command goes on with it."
            )
        self.recipe = check_recipe(run.recipe, run.folder, overrides)

    @cached_property
    def policy(self) -> Policy:
        load_libraries()
        from verirl_trainer.policy import Policy

        return Policy.load(self.path, self.recipe)

    def sample(
        self, count: int, *, seed: int = 0, temperature: float = 1.0
    ) -> list[dict[str, str]]:
        """Rows of `prompt` and `completion`, with nothing filtered, retried or changed."""
        if count < 1 or seed < 0 or not temperature >= 0:
            raise ValueError(
                f"count={count}, seed={seed}, temperature={temperature}: the count must be 1 or "
                "more, and the others 0 or more."
            )
        problems = self.recipe.task.sample_problems(count)
        own_seed = seeds.derive(seed, "sample")
        tokens = self.policy.complete(problems, seed=own_seed, temperature=temperature)
        pairs = zip(problems, self.policy.decode(tokens), strict=True)
        return [{"prompt": problem["prompt"], "completion": text} for problem, text in pairs]

    def measure(self, count: int = 1024, *, seed: int = 0) -> Measured:
        """The task's measures on fresh samples at temperature 1."""
        texts = [row["completion"] for row in self.sample(count, seed=seed)]
        return self.recipe.task.measure(self.recipe.task.sample_problems(count), texts)

    def evaluate(self, caps: Sequence[int] = (), count: int | None = None) -> list[dict[str, Any]]:
        """Greedy results: a row for each token cap and each of the first held-out problems.

        A greedy completion under a lower cap is the start of that under a higher one, so each
        problem is decoded once.
        """
        caps = sorted(set(caps)) or [self.recipe.decoding.max_tokens]
        if caps[0] < 1 or (count is not None and count < 1):
            raise ValueError(f"caps={caps}, count={count}: each must be 1 or more.")
        task, rows = self.recipe.task, []
        problems = task.held_out_problems[:count]
        tokens = self.policy.complete(problems, seed=0, max_tokens=caps[-1], temperature=0)
        for cap in caps:
            texts = self.policy.decode([row[:cap] for row in tokens])
            results = task.evaluate(problems, texts)
            for index, (problem, text) in enumerate(zip(problems, texts, strict=True)):
                own = {name: values[index] for name, values in results.items()}
                row = {"problem": index, "cap": cap, **own}
                rows.append(row | {"prompt": problem["prompt"], "completion": text})
        return rows

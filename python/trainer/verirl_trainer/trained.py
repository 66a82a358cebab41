"""Using a trained run's policy."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from verirl.runs import Run
from verirl_trainer import seeds
from verirl_trainer.libraries import load_libraries
from verirl_trainer.recipe_file import check_recipe

if TYPE_CHECKING:
    from verirl_trainer.policy import Policy


class TrainedRun:
    """One of a run's policies: `model` (the final one), `warmup` or `knee`."""

    def __init__(self, folder: str | Path, policy: str = "model") -> None:
        run = Run(folder)
        self.recipe = check_recipe(run.recipe, run.folder)
        self.path = run.folder / policy
        if not self.path.is_dir():
            kept = [name for name in ("model", "warmup", "knee") if (run.folder / name).is_dir()]
            raise ValueError(
                f"{folder} has no policy {policy!r}; it has {', '.join(kept) or 'none yet'}. "
                "If the run was broken off, its `verirl train` command goes on with it."
            )

    @cached_property
    def policy(self) -> "Policy":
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

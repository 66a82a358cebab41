"""The trainer's subcommands of `verirl`."""

from pathlib import Path
from typing import Literal

from tyro.conf import Positional

from verirl.cli.output import print_json_lines, printable
from verirl_trainer import training
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.trained import TrainedRun


def train(
    recipe: Positional[Path], overrides: Positional[tuple[str, ...]] = (), *, out: Path
) -> None:
    """Warm up a model and train it with GRPO. The same command goes on with a broken-off run.

    Args:
        recipe: A TOML recipe.
        overrides: Settings that replace the recipe's, such as seed=1 grpo.steps=100.
        out: The run's folder.
    """
    training.train(load_recipe(recipe, overrides), out)


def sample(
    run: Positional[Path],
    count: int = 4,
    seed: int = 0,
    temperature: float = 1.0,
    policy: Literal["model", "warmup", "knee"] = "model",
    json: bool = False,
) -> None:
    """Print fresh completions of a run's policy, just as it wrote them.

    Args:
        run: A run's folder.
        count: How many.
        seed: The same seed gives the same completions.
        temperature: 0 is greedy.
        policy: The final policy, the one after warm-up, or the knee's.
        json: Print JSON Lines with `prompt` and `completion`.
    """
    rows = TrainedRun(run, policy).sample(count, seed=seed, temperature=temperature)
    if json:
        print_json_lines(rows)
    else:
        texts = ("\n".join(filter(None, [row["prompt"], row["completion"]])) for row in rows)
        print(printable("\n\n".join(texts)))

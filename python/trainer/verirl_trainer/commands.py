"""The trainer's subcommands of `verirl`."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Literal

from tyro.conf import Positional

from verirl.cli.output import print_json_lines, print_table, printable
from verirl_trainer import training
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.tasks import placing_faults_in_task_files
from verirl_trainer.trained import TrainedRun

PolicyName = Literal["model", "warmup", "knee"]


@placing_faults_in_task_files()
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


@placing_faults_in_task_files()
def sample(
    run: Positional[Path],
    count: int = 4,
    seed: int = 0,
    temperature: float = 1.0,
    policy: PolicyName = "model",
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


@placing_faults_in_task_files()
def eval(
    run: Positional[Path],
    overrides: Positional[tuple[str, ...]] = (),
    caps: tuple[int, ...] = (),
    count: int | None = None,
    policy: PolicyName = "model",
    json: bool = False,
) -> None:
    """Evaluate a run's policy greedily on its task's held-out problems.

    Args:
        run: A run's folder.
        overrides: Settings that replace the run's, such as task.held_out_data=math500.jsonl.
        caps: Limits on a completion's tokens. The default is the run's grpo.max_tokens.
        count: Take only this many problems.
        policy: The final policy, the one after warm-up, or the knee's.
        json: Print a JSON line for each problem and cap, as paired statistics need them.
    """
    rows = TrainedRun(run, policy, overrides).evaluate(caps, count)
    if json:
        print_json_lines(rows)
        return
    names = [name for name, value in rows[0].items() if isinstance(value, bool)]
    by_cap = {cap: list(group) for cap, group in groupby(rows, itemgetter("cap"))}
    print_table(
        ["cap", "problems", *names],
        (
            [cap, len(group), *(f"{fmean(row[name] for row in group):.1%}" for name in names)]
            for cap, group in by_cap.items()
        ),
    )

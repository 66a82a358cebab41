from dataclasses import replace
from pathlib import Path

import pytest

from verirl_trainer.study.preparing import check_against_tasks
from verirl_trainer.study.study_file import load_plan

RECIPES = Path(__file__).parents[2] / "recipes"
# The model, the data, and what must follow a model's size.
MAY_DIFFER = {
    "task": {"data", "held_out_data", "solvable_credit"},
    "grpo": {"steps", "learning_rate", "groups", "max_tokens"}
    | {"micro_batch_size", "sampling_batch_size"},
    "snapshots": {"every"},
}


def method(arm):
    recipe = {key: value for key, value in arm.recipe.items() if key not in ("model", "warmup")}
    for table, keys in MAY_DIFFER.items():
        recipe[table] = {key: x for key, x in (recipe[table] or {}).items() if key not in keys}
    return replace(arm, recipe=recipe)


@pytest.mark.parametrize("name", ["variety.toml", "process-reward.toml"])
def test_a_twin_keeps_its_papers_method(name):
    paper, twin = (load_plan(RECIPES / folder / name) for folder in ("papers", "twins"))
    for arm in (arm for arm in paper.arms if not arm.endswith("-3b")):
        assert method(twin.arms[arm]) == method(paper.arms[arm])
    assert twin.predictions.items() <= paper.predictions.items()
    assert (twin.seeds, twin.confirmation) == (paper.seeds, paper.confirmation)
    check_against_tasks(twin)

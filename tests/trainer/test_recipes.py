import subprocess
import sys

import pytest

from verirl_trainer.recipe_file import check_recipe, load_recipe


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("grpo.learnig_rate=1e-3", "Did you mean 'learning_rate'"),
        ("GRPO.steps=3", "Did you mean 'grpo'"),
        ("task.level=a.txt", "Did you mean 'levels'"),
        ("task.rules.hight=7", "task.rules: .*Did you mean 'height'"),
        ("task.rules.min_pushes=40", "above max_pushes"),
        ("task.name=chess", "'chess' is no task"),
        ("task.name=nowhere.py:Mine", "does not exist"),
        ("grpo.group_size=1", "leaves no samples to compare"),
        ("grpo.updates=3", "multiple of updates"),
        ("grpo.steps=-1", "grpo.steps.*greater than 0; got -1"),
        ("grpo.learning_rate=nan", "finite"),
        ("grpo.objective=trpo", "'ppo', 'dapo', 'dppo'"),
        ("grpo.shuffle_process=true", "need a process reward"),
        ("model.lora.rank=4", "Set model.name"),
        ("model.scratch.heads=5", "multiple of heads"),
        ("warmup=false", "Add a .warmup. table"),
        ("grpo.steps", "is not KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(root, override, message):
    with pytest.raises(ValueError, match=message):
        load_recipe(root / "recipes/smoke.toml", [override])


@pytest.mark.parametrize("override", ["grpo.group_size=1", "task.levels=missing.xsb"])
def test_a_bad_recipe_is_refused_before_torch_loads(root, tmp_path, override):
    script = "import sys, verirl.cli; print(verirl.cli.main(), 'torch' in sys.modules)"
    arguments = ["train", root / "recipes/smoke.toml", "--out", tmp_path / "run", override]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.stdout.split() == ["2", "False"], done.stderr
    assert not (tmp_path / "run").exists()


def test_overrides_and_extends_merge_key_by_key(root):
    overrides = ["seed=7", "grpo.objective=dppo", "grpo.objective.divergence=kl", "variety.keep=1"]
    recipe = load_recipe(root / "recipes/sokoban/diverse.toml", overrides)
    assert (recipe.seed, recipe.grpo.objective.limit) == (7, 0.05)
    assert (recipe.variety.name, recipe.variety.keep) == ("diverse", 1)
    assert recipe.warmup == load_recipe(root / "recipes/sokoban/warmup.toml").warmup


def test_a_recipe_saved_on_windows_reads_the_same(root, tmp_path):
    clean = root / "recipes/smoke.toml"
    (tmp_path / "r.toml").write_text(clean.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(tmp_path / "r.toml") == load_recipe(clean)


def test_a_loop_of_extends_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text('extends = "b.toml"')
    (tmp_path / "b.toml").write_text('extends = "a.toml"')
    with pytest.raises(ValueError, match="extends itself"):
        load_recipe(tmp_path / "a.toml")


def test_only_generation_tasks_pay_for_variety_by_default(root):
    assert load_recipe(root / "recipes/smoke.toml").variety.name == "diverse"
    assert load_recipe(root / "recipes/math/tiny.toml").variety.name == "none"


def test_shipped_recipes_go_off_policy_and_survive_being_stored(root):
    paths = [*root.glob("recipes/sokoban/*.toml"), *root.glob("recipes/math/*.toml")]
    assert len(paths) >= 4
    for recipe in map(load_recipe, paths):
        assert recipe.grpo is None or recipe.grpo.steps_per_round > 1
        assert check_recipe(recipe.model_dump(mode="json"), "stored") == recipe

import multiprocessing
import runpy
import signal
from pathlib import Path

import pytest
import torch

from verirl.cli import main
from verirl.runs import LOGS, Run
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.record import Record
from verirl_trainer.training import train


def logs(run):
    """Without their timings."""
    return {
        log: [
            {k: v for k, v in row.items() if not k.startswith("seconds/")}
            for row in Run(run).rows(log)
        ]
        for log in LOGS
    }


@pytest.fixture
def command(root, tmp_path):
    return ["train", str(root / "recipes/smoke.toml"), "--out", str(tmp_path / "run")]


@pytest.fixture
def suffer(command, tmp_path):
    """The command's exit status after one of mishaps.py. What it said is in said.txt."""
    # A fork of this process would inherit the threads of earlier tests, and a new one is slow.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["verirl_trainer.grpo"])

    def run(*mishap):
        script = str(Path(__file__).with_name("mishaps.py"))
        job = {"job": (command, tmp_path / "said.txt", *mishap)}
        child = context.Process(target=runpy.run_path, args=(script, job, "__main__"))
        child.start()
        child.join(300)
        return child.exitcode

    return run


def test_a_run_killed_again_and_again_ends_bit_for_bit_as_an_unbroken_one(
    root, smoke_run, tmp_path, weights, suffer
):
    recipe, out, stages = load_recipe(root / "recipes/smoke.toml"), tmp_path / "run", []
    for commits in (3, 3, 2, 2):
        assert suffer("killed", commits) == -signal.SIGKILL
        stages.append(Record(out, recipe).progress.checkpoint)
    assert [stage and stage.partition("/")[2] for stage in stages] == [
        "warmup/checkpoint-50",
        None,
        "grpo/checkpoint-8",
        "grpo/checkpoint-16",
    ]
    train(recipe, out)
    torch.testing.assert_close(weights(out / "model"), weights(smoke_run / "model"), rtol=0, atol=0)
    assert logs(out) == logs(smoke_run)


def test_sigterm_and_a_full_disk_leave_a_run_that_ends_as_an_unbroken_one(
    root, smoke_run, tmp_path, weights, command, suffer
):
    out = tmp_path / "run"
    record = Record(out, load_recipe(root / "recipes/smoke.toml"))

    assert suffer("terminated", "warmup", 110) == 143
    assert record.progress.checkpoint == "checkpoints/warmup/checkpoint-120"
    assert suffer("terminated", "grpo", 3) == 143
    assert record.progress.checkpoint == "checkpoints/grpo/checkpoint-4"
    model, rollouts = out / "warmup/model.safetensors", out / "rollouts.jsonl"
    # The disk fills up in a log, in the weights, and in the optimiser's state.
    for size in (rollouts.stat().st_size + 99, model.stat().st_size - 9, model.stat().st_size + 9):
        assert suffer("full_disk", size) == 2
        assert "goes on from the last whole checkpoint" in (tmp_path / "said.txt").read_text()
        assert record.progress.checkpoint == "checkpoints/grpo/checkpoint-4"
    assert main(command) == 0
    torch.testing.assert_close(weights(out / "model"), weights(smoke_run / "model"), rtol=0, atol=0)
    assert logs(out) == logs(smoke_run)


def test_a_finished_run_is_left_as_it_is(root, smoke_run):
    before = {path: path.stat().st_mtime_ns for path in smoke_run.rglob("*")}
    train(load_recipe(root / "recipes/smoke.toml"), smoke_run)
    with pytest.raises(ValueError, match="seed was 0 and is now 1"):
        train(load_recipe(root / "recipes/smoke.toml", ["seed=1"]), smoke_run)
    assert {path: path.stat().st_mtime_ns for path in smoke_run.rglob("*")} == before


def test_a_folder_of_other_files_is_refused(root, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="is not empty and is no run"):
        train(load_recipe(root / "recipes/smoke.toml"), tmp_path)


def test_a_run_whose_checkpoints_were_deleted_is_not_started_over(run_smoke):
    run = run_smoke()
    (run / "checkpoints/progress.json").unlink()
    with pytest.raises(ValueError, match="checkpoints/ is gone"):
        run_smoke()
    assert len(list(Run(run).rows("metrics"))) == 4


def test_two_trainers_cannot_share_a_folder(root, warm_start, run_smoke, tmp_path):
    first = Record(tmp_path / "run", load_recipe(root / "recipes/smoke.toml", warm_start))
    with first.opened(), pytest.raises(ValueError, match="Another trainer"):
        run_smoke()


def test_a_model_that_cannot_be_loaded_leaves_no_folder(run_smoke, tmp_path):
    with pytest.raises(ValueError, match="could not be loaded"):
        run_smoke(f"model.name={tmp_path / 'nowhere'}")
    assert not (tmp_path / "run").exists()

"""`RunCallback` on the real, stock `GRPOTrainer`."""

import numpy as np
import pytest
import torch

from verirl import advantages, sokoban
from verirl.audit import read_rollouts
from verirl.report import render_runs
from verirl.rewards import AnswerReward, ProcessReward, SokobanReward
from verirl.runs import Run
from verirl_trainer.callback import RunCallback

RULES = sokoban.Rules(height=6, width=6, boxes=1, min_pushes=2, max_pushes=8)


def walls(completions, **_):
    return [str(text).count("#") / 36 for text in completions]


def recorded(trainer, folder, resume=None, **options):
    trainer.add_callback(RunCallback(trainer, folder, **options))
    trainer.train(resume)
    return Run(folder)


def column(run, log, name):
    return [row[name] for row in run.rows(log) if name in row]


@pytest.mark.parametrize("prompt", ["<s>", [{"role": "user", "content": ""}]])
def test_the_folder_holds_what_trl_trained_on(stock, tmp_path, prompt):
    options = {"reward_weights": [0.3, 1], "max_steps": 4, "logging_steps": 2}
    trainer = stock([walls, SokobanReward(RULES)], prompt, **options)
    run = recorded(trainer, tmp_path / "run", process="walls", snapshot_every=2)
    assert column(run, "metrics", "step") == [1, 2, 3, 4]
    assert len(column(run, "metrics", "loss")) == 2
    assert min(column(run, "metrics", "washout/process_share")) > 0
    assert column(run, "snapshots", "step") == [0, 2, 4]
    assert min(column(run, "snapshots", "variety")) > 0

    scored = read_rollouts(run.folder)
    assert (scored.outcome.shape, scored.gamma, scored.scale) == ((16, 8), 0.3, "group")
    replayed = advantages.group_advantages(scored.outcome + 0.3 * scored.process)
    assert replayed.ravel() == pytest.approx(column(run, "rollouts", "advantage"), abs=1e-3)
    grades = sokoban.grade_many(column(run, "rollouts", "completion"), RULES)
    assert [grade.status == "hit" for grade in grades] == list(scored.outcome.ravel())
    assert column(run, "metrics", "reward") == pytest.approx(scored.outcome.reshape(4, -1).mean(1))
    assert "Washout" in render_runs([run.folder])


def test_training_is_what_it_would_have_been(stock, tmp_path):
    plain = stock(SokobanReward(RULES), max_steps=2)
    plain.train()
    watched = stock(SokobanReward(RULES), max_steps=2)
    recorded(watched, tmp_path / "run")
    torch.testing.assert_close(watched.model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)


def test_several_rounds_in_one_step_keep_their_groups_apart(stock, tmp_path):
    trainer = stock(SokobanReward(RULES), gradient_accumulation_steps=2, steps_per_generation=1)
    run = recorded(trainer, tmp_path / "run")
    assert np.bincount(column(run, "rollouts", "group")).tolist() == [8] * 8


def test_alarms_go_off(stock, tmp_path):
    trainer = stock([AnswerReward(), ProcessReward()], max_steps=10, max_completion_length=2)
    run = recorded(trainer, tmp_path / "silent")
    assert column(run, "events", "kind") == ["no_reward", "finished"]
    assert column(run, "metrics", "drift/equation_lines") == [0] * 10

    trainer = stock(SokobanReward(RULES), max_steps=80, learning_rate=2e-3)
    assert "collapse" in column(recorded(trainer, tmp_path / "narrow"), "events", "kind")


def test_a_run_goes_on_from_a_checkpoint_and_is_never_overwritten(stock, tmp_path):
    def trainer():
        return stock(SokobanReward(RULES), max_steps=4, save_strategy="steps", save_steps=2)

    recorded(trainer(), tmp_path / "run")
    with pytest.raises(ValueError, match="holds a run already"):
        recorded(trainer(), tmp_path / "run")
    run = recorded(trainer(), tmp_path / "run", str(tmp_path / "stock/checkpoint-2"))
    assert column(run, "metrics", "step") == [1, 2, 3, 4]
    assert np.bincount(column(run, "rollouts", "step")).tolist() == [0, 32, 32, 32, 32]
    assert column(run, "events", "kind") == ["finished"]


@pytest.mark.parametrize("options", [{"outcome": "right"}, {"process": "steps"}])
def test_an_unknown_reward_name_is_refused(stock, tmp_path, options):
    with pytest.raises(ValueError, match=r"named \['answer', 'process'\]"):
        RunCallback(stock([AnswerReward(), ProcessReward()]), tmp_path / "run", **options)

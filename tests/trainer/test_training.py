import json

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from verirl import diversity, sokoban
from verirl.cli import main
from verirl.runs import Run
from verirl_trainer.alarms import RoundAlarms
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.record import Record
from verirl_trainer.trained import TrainedRun
from verirl_trainer.training import train

RULES = sokoban.Rules(height=6, width=6, boxes=1, min_pushes=2, max_pushes=8)
COLLAPSING = ["variety=none", "grpo.steps=160", "grpo.learning_rate=2e-3", "grpo.groups=16"]
COLLAPSING += [
    "snapshots.samples=256",
    "snapshots.every=8",
    "snapshots.floor=0.7",
    "grpo.ramp_steps=0",
]


def column(run, log, name):
    return [row[name] for row in Run(run).rows(log) if name in row]


def events(run):
    return {row["kind"]: row for row in Run(run).rows("events")}


def test_the_smoke_recipe_leaves_a_whole_run(smoke_run):
    metrics = list(Run(smoke_run).rows("metrics"))
    losses = [row["loss"] for row in metrics if row["phase"] == "warmup"]
    assert losses[-1] < losses[0] / 2
    assert [row["step"] for row in metrics if row["phase"] == "grpo"] == list(range(1, 21))
    assert column(smoke_run, "snapshots", "step") == [0, 10, 20]
    assert list(smoke_run.glob("checkpoints/grpo/*/model.safetensors"))
    rollouts = list(Run(smoke_run).rows("rollouts"))
    assert len(rollouts) == 10 * 64
    for row in rollouts:
        hit = sokoban.grade(row["completion"], RULES).status == "hit"
        assert row["rewards"]["outcome"] == hit
        assert hit or not any(row["rewards"].values())


def test_sample_prints_seeded_completions(smoke_run, capsys):
    def sample(seed):
        assert main(["sample", str(smoke_run), "--count", "40", "--seed", seed, "--json"]) == 0
        return [json.loads(line)["completion"] for line in capsys.readouterr().out.splitlines()]

    first = sample("1")
    assert len(first) == 40
    assert first == sample("1") != sample("2")
    assert any(grade.board for grade in sokoban.grade_many(first, RULES))


def test_a_trained_policy_loads_with_plain_transformers(smoke_run):
    tokenizer = AutoTokenizer.from_pretrained(smoke_run / "model")
    model = AutoModelForCausalLM.from_pretrained(smoke_run / "model")
    tokens = model.generate(**tokenizer("<s>", return_tensors="pt"), max_new_tokens=20)
    [ours] = TrainedRun(smoke_run).sample(1, temperature=0)
    assert tokenizer.decode(tokens[0], skip_special_tokens=True) == ours["completion"]


@pytest.mark.parametrize(
    "objective",
    [
        "ppo",
        "dapo",
        "{name='dppo',threshold=0.02}",
        "{name='dppo',divergence='kl',threshold=0.002}",
    ],
)
def test_objectives_block_tokens_off_policy_only(run_smoke, objective):
    run = run_smoke(f"grpo.objective={objective}", "grpo.learning_rate=3e-3", "grpo.ramp_steps=0")
    shares = column(run, "metrics", "clipped_share")
    assert shares[::2] == [0, 0]
    assert max(shares[1::2]) > 0


@pytest.mark.parametrize(
    "change", ["snapshots={samples=32,every=1}", "grpo.micro_batch_size=4", "grpo.shortcuts=false"]
)
def test_snapshots_accumulation_and_shortcuts_leave_training_alone(run_smoke, change):
    plain, changed = run_smoke(), run_smoke(change, name="changed")
    assert column(plain, "rollouts", "completion") == column(changed, "rollouts", "completion")
    norms = column(plain, "metrics", "grad_norm")
    assert column(changed, "metrics", "grad_norm") == pytest.approx(norms, rel=1e-3)
    assert sum(norm > 0 for norm in norms) >= 2


def test_plain_grpo_collapses_and_can_stop_at_the_knee(run_smoke, weights):
    run = run_smoke(*COLLAPSING, "snapshots.stop=knee")
    steps, rewards, varieties = (column(run, "snapshots", x) for x in ("step", "reward", "variety"))
    assert max(rewards) > rewards[0] + 0.4
    assert varieties[-1] < 0.7 * varieties[0] <= min(varieties[:-1])
    assert events(run)["collapse"]["step"] == steps[-1] < 160
    knee = diversity.knee(rewards, varieties)
    assert f"step {steps[knee]}'s, the knee" in events(run)["stopped"]["message"]
    torch.testing.assert_close(weights(run / "model"), weights(run / "knee"))
    until_knee = run_smoke(*COLLAPSING, f"grpo.steps={steps[knee]}", name="short")
    torch.testing.assert_close(weights(run / "knee"), weights(until_knee / "model"))


def test_stopping_at_the_floor_ends_with_the_best_policy_above_it(run_smoke):
    run = run_smoke(*COLLAPSING, "snapshots.stop=floor")
    rows = list(Run(run).rows("snapshots"))
    best = max(rows[:-1], key=lambda row: (row["reward"], row["variety"]))
    assert f"step {best['step']}'s, the best above" in events(run)["stopped"]["message"]


def test_the_variety_method_keeps_what_plain_grpo_loses(run_smoke):
    run = run_smoke(*COLLAPSING, "variety=diverse", "grpo.steps=80", "snapshots.every=80")
    before, after = column(run, "snapshots", "measures")
    assert after["hamming"] > 0.85 * before["hamming"]
    assert after["hit_rate"] > before["hit_rate"] + 0.2


@pytest.mark.parametrize(
    ("override", "reason"),
    [
        ("grpo.max_tokens=5", "100% cut off at grpo.max_tokens=5"),
        ("task.rules.height=7", "off_format ("),
    ],
)
def test_a_run_without_reward_says_so_and_why(run_smoke, capsys, override, reason):
    run = run_smoke(override, "grpo.steps=22", "grpo.groups=2")
    assert reason in events(run)["no_reward"]["message"]
    assert reason in capsys.readouterr().err


@pytest.mark.parametrize(
    ("lines", "accuracy", "alarm"), [(6, 0.3, True), (6, 0.6, False), (3, 0.3, False)]
)
def test_drift_is_an_alarm_only_while_accuracy_falls(root, tmp_path, lines, accuracy, alarm):
    record = Record(tmp_path, load_recipe(root / "recipes/math/tiny.toml"))
    with record.opened():
        alarms = RoundAlarms(record)
        for row in [(0.5, 3)] * 25 + [(accuracy, lines)] * 25:
            alarms.observe(1, {"reward": row[0], "drift/equation_lines": row[1]}, list)
    assert ("drift" in events(tmp_path)) == alarm


def test_a_users_level_file_serves_as_warm_up(root, tmp_path, capsys):
    boards = [*sokoban.generate(1, rules=RULES, in_range=True), "#####\n#@$.#\n#####"]
    (tmp_path / "mine.xsb").write_text("\n\n".join(boards))
    overrides = [
        f"task.levels={tmp_path / 'mine.xsb'}",
        "grpo=false",
        "warmup.steps=60",
        "snapshots.samples=8",
    ]
    run = train(load_recipe(root / "recipes/smoke.toml", overrides), tmp_path / "run")
    assert "1 of the 2 levels" in capsys.readouterr().err
    assert TrainedRun(run).sample(1, temperature=0)[0]["completion"] == boards[0]


def test_boxoban_serves_as_warm_up(root, shared, tmp_path):
    overrides = [f"task.levels={shared('data/sokoban/boxoban_train.txt')}", "warmup.steps=40"]
    overrides += ["grpo.steps=4", "grpo.groups=4", "snapshots.samples=8"]
    run = train(load_recipe(root / "recipes/sokoban/plain.toml", overrides), tmp_path / "run")
    losses = column(run, "metrics", "loss")
    assert len(losses) == 4 + 4
    assert losses[3] < losses[0]


def test_a_users_own_task_trains(root, tmp_path, monkeypatch):
    monkeypatch.chdir(root)
    overrides = ["warmup.steps=250", "grpo.steps=4", "snapshots.samples=64"]
    run = train(load_recipe("examples/countdown.toml", overrides), tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    assert 0 < column(run, "metrics", "reward")[-1] < 1
    assert len(TrainedRun(run).evaluate(count=5)) == 5


@pytest.mark.parametrize("service", ["tensorboard", "wandb"])
def test_metrics_reach_other_services(run_smoke, tmp_path, monkeypatch, service):
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_DIR", str(tmp_path))
    run = run_smoke(f'report_to=["{service}"]')
    if service == "wandb":
        import wandb

        logged = wandb.run.summary["train/sokoban/hit"]
        wandb.finish()
    else:
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

        [file] = run.rglob("events.out.tfevents.*")
        logged = EventAccumulator(str(file)).Reload().Scalars("train/sokoban/hit")[-1].value
    assert logged == pytest.approx(column(run, "metrics", "sokoban/hit")[-1])

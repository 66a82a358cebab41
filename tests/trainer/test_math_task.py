import csv
import json
from itertools import islice

import pyarrow.parquet
import pytest

from verirl import answers, trace
from verirl.cli import main
from verirl.runs import Run
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.tasks import build_task
from verirl_trainer.tasks.arithmetic import Arithmetic
from verirl_trainer.training import train

ROWS = [
    {
        "Text": f"Ann has {n} bags of 3, and eats one. How many are left?",
        "Gold": 3 * n - 1,
        "solution": f"She has {n}*3=<<{n}*3={3 * n}>>{3 * n}.\n"
        f"Then <<{3 * n}-1={3 * n - 1}>>{3 * n - 1}.\n#### {3 * n - 1}",
    }
    for n in range(2, 22)
]


def math_task(**settings):
    return build_task({"name": "math", **settings})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(ROWS[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(ROWS)
    (tmp_path / "dataset").mkdir()
    for name in ("a.parquet", "dataset/train.parquet"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet", "dataset"])
def test_every_source_gives_the_same_split_and_traces(folder, name):
    task = math_task(data=str(folder / name), question_column="text", answer_column="gold")
    prompts = [problem["prompt"] for problem in task.problems() + task.held_out()]
    assert sorted(prompts) == sorted(row["Text"] for row in ROWS)
    examples = dict(task.warmup_examples(100, 0))
    assert list(examples) == prompts[:18]
    assert examples[ROWS[0]["Text"]] == "EQ: 2*3 = 6\nEQ: 6-1 = 5\nANS: 5"


def test_prose_warm_up_has_no_annotations(folder):
    task = math_task(
        data=str(folder / "a.jsonl"), question_column="Text", answer_column="Gold", style="prose"
    )
    assert task.warmup_examples(1, 0)[0][1] == "She has 2*3=6.\nThen 5.\nThe answer is \\boxed{5}."


def test_a_wrong_column_is_named_with_those_that_exist(folder):
    with pytest.raises(ValueError, match=r"line 1 has no column 'question'.*'Text', 'Gold'"):
        math_task(data=str(folder / "a.jsonl")).problems()


def test_most_of_gsm8k_becomes_valid_traces(shared):
    task = math_task(data=str(shared("data/math/gsm8k_train.jsonl")))
    assert len(task.warmup_examples(10_000, 0)) > 0.9 * len(task.problems())


def test_the_prompts_own_example_is_a_valid_trace():
    assert trace.lint(math_task().instructions().partition("write:\n")[2]).valid


def test_generated_traces_verify_and_never_meet_a_held_out_question():
    unseen = {problem["prompt"] for problem in math_task().held_out()}
    for worked in islice(Arithmetic().stream(seed=5), 2000):
        assert trace.lint(worked.trace).valid
        assert answers.check(worked.trace, worked.answer)
        assert worked.question not in unseen


def test_a_math_run_logs_washout_and_can_be_audited_and_evaluated(root, tmp_path, capsys):
    small = ["task.arithmetic={max_steps=2,largest=10}", "warmup.steps=250", "snapshots.samples=16"]
    small += ["grpo.steps=2", "grpo.token_credit.weight=0.5", "grpo.shuffle_process=true"]
    run = train(load_recipe(root / "recipes/math/tiny.toml", small), tmp_path / "run")
    [first] = [row for row in Run(run).rows("metrics") if "reward" in row]
    assert 0 < first["washout/mixed_share"] < 1
    assert first["drift/equation_lines"] == pytest.approx(2, abs=0.2)
    assert main(["audit", str(run)]) == 0
    assert "gamma" in capsys.readouterr().out

    assert main(["eval", str(run), "--caps", "5", "64", "--count", "60", "--json"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    short, full = rows[:60], rows[60:]
    assert [row["problem"] for row in full] == list(range(60))
    assert all(
        b["completion"].startswith(a["completion"]) for a, b in zip(short, full, strict=True)
    )
    assert sum(row["correct"] for row in short) == 0 < sum(row["correct"] for row in full)
    assert all(row["verified"] == (row["correct"] and row["valid"]) for row in rows)

    # Token advantages must survive being split among forward passes.
    again = [*small, "warmup=false", f"model.name={run / 'warmup'}", "grpo.micro_batch_size=8"]
    split = train(load_recipe(root / "recipes/math/tiny.toml", again), tmp_path / "split")
    norms = [[row["grad_norm"] for row in Run(x).rows("metrics")][-2:] for x in (run, split)]
    assert norms[1] == pytest.approx(norms[0], rel=1e-3)

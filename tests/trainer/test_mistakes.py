"""A user's mistake on the command line gets a message that names it, never a traceback."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from verirl.cli import main

FILES = {
    "binary.jsonl": bytes(range(256)),
    "cut.parquet": b"PAR1",
    "other.jsonl": b'{"a": 1}\n',
    "odd.jsonl": b'{"completion": [1], "answer": [], "board": 3, "correct": "x", "arm": null}\n',
    "numbers.json": b"[1, 2]",
    "base.toml": b"warmup = {steps = 10, learning_rate = 1e-3}\nsnapshots.samples = 2",
    "syntax.py": b"def (:",
    "tasks.py": b"""from verirl_trainer.tasks import Task
class NoPrompt(Task):
    def problems(self): return [{"question": "a"}]
class Wordy(Task):
    def problems(self): return [{"prompt": "a"}]
    def warmup_examples(self, count, seed): return [("a", "b")]
    def verify(self, problem, completion): return "yes"
class Broken(Wordy):
    def verify(self, problem, completion): return problem["answer"]
""",
}
READERS = ["solve", "grade", "lint", "check", "diversity", "audit", "compare --control a"]
TRAIN = "train base.toml --out run"


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)

    def run(command):
        assert main(shlex.split(command)) == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("command", [*READERS, "report", "sample", "eval", "study"])
@pytest.mark.parametrize("file", ["missing.jsonl", *list(FILES)[:5]])
def test_a_file_that_cannot_be_used_is_named(refusal, command, file):
    assert file in refusal(f"{command} {file}")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("task=sokoban model.name=./nowhere", "'./nowhere' could not be loaded"),
        ("task=sokoban report_to='[\"swanlab\"]'", "pip install swanlab"),
        ("task=sokoban report_to='[\"tensorbord\"]'", "'tensorboard'"),
        ("task=sokoban task.rules.hight=3", "Did you mean 'height'?"),
        ("task=math task.data=other.jsonl", "no column 'question'"),
        ("task=syntax.py:T", "syntax.py, line 1: SyntaxError"),
        ("task=tasks.py:NoPrompt", "a text under 'prompt'"),
        ("task=tasks.py:Wordy", "returned 'yes'"),
        ("task=tasks.py:Broken", "tasks.py, line 9: KeyError: 'answer'"),
    ],
)
def test_a_fault_in_a_recipe_or_task_is_named(refusal, overrides, message):
    assert message in refusal(f"{TRAIN} {overrides}")


def test_damaged_weights_are_named(refusal, smoke_run, tmp_path):
    shutil.copytree(smoke_run, tmp_path / "cut")
    (tmp_path / "cut/model/model.safetensors").write_bytes(b"12")
    assert "could not be loaded" in refusal("sample cut")


@pytest.mark.parametrize(
    ("package", "command"),
    [("pyarrow.parquet", "check cut.parquet"), ("verirl_trainer", TRAIN)],
)
def test_a_missing_extra_comes_with_its_install_line(refusal, monkeypatch, package, command):
    monkeypatch.setitem(sys.modules, package, None)
    assert "pip install" in refusal(command)


@pytest.mark.parametrize("command", ["generate --count 99999", "check rows.jsonl --json"])
def test_a_closed_pipe_ends_a_command_in_silence(tmp_path, command):
    row = json.dumps({"completion": "#### 1", "gold": 1})
    (tmp_path / "rows.jsonl").write_text(f"{row}\n" * 20_000)
    line = f"{sys.executable} -m verirl {command} | head -1"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")

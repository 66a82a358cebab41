"""Runs every example of the manual, page by page, in a folder with the files that they name.

Recipes are cut down to a few steps. What needs hours or a cluster is run as a dry run.
"""

import csv
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from verirl import sokoban
from verirl.cli import main
from verirl.runs import Run

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHRUNK = {"steps": 4, "max_tokens": 40, "groups": 4, "samples": 8}


def write_users_files(smoke_run):
    for folder in ("recipes", "examples"):
        shutil.copytree(ROOT / folder, folder)
    for path in Path().rglob("*.toml"):
        text = path.read_text()
        for name, value in SHRUNK.items():
            text = re.sub(rf"^{name} = \d+$", f"{name} = {value}", text, flags=re.MULTILINE)
        path.write_text(text)
    for name in ("warmup", "plain", "diverse"):
        shutil.copytree(smoke_run, f"runs/demo/{name}")
    boards = sokoban.generate(8, in_range=True)
    Path("levels.sok").write_text("\n\n".join(boards))
    Path("reply.txt").write_text("The answer is 0.5.")
    rollouts = [
        {"prompt": f"{n} + 2?", "completion": f"{n} + 2 = {got}\n#### {got}", "answer": n + 2}
        for n in range(3)
        for got in range(8)
    ]
    dumps = [
        {"input": r["prompt"], "output": r["completion"], "gts": r["answer"]} for r in rollouts
    ]
    Path("rollout_dumps").mkdir()
    for name, rows in {
        "rollouts.jsonl": rollouts,
        "problems.jsonl": rollouts[::8],
        "rollout_dumps/1.jsonl": dumps,
        "samples.jsonl": [{"completion": board} for board in boards],
    }.items():
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    marks = np.random.default_rng(0).integers(0, 2, (2, 3, 20))
    with open("results.csv", "w", newline="") as file:
        rows = ([["baseline", "new"][a], s, p, x] for (a, s, p), x in np.ndenumerate(marks))
        csv.writer(file).writerows([["arm", "seed", "problem", "correct"], *rows])
    return {"treated": marks[1], "control": marks[0]}


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[0] == "make":
        subprocess.run(["make", "--dry-run", *words[1:]], cwd=ROOT, check=True)
    elif words[:2] == ["pip", "install"]:  # tests/test_install.py really installs.
        assert all((ROOT / path / "pyproject.toml").is_file() for path in words[2:])
    elif words[0] == "verirl" and not {"|", ">"} & set(words):
        too_large = any(word.startswith(("recipes/papers", "recipes/twins")) for word in words)
        assert main([*words[1:], *["--dry-run"] * too_large]) == 0, line
    else:
        subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, smoke_run, stock):
    names, script = write_users_files(smoke_run), stock(lambda completions, **_: [0] * 32)
    names |= {"model": script.model, "config": script.args, "data": script.train_dataset}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.splitlines():
                run_line(line)
        elif language == "console":
            command, _, shown = code.removeprefix("$ ").partition("\n")
            assert subprocess.check_output(command, shell=True, text=True) == shown
        elif language == "toml":  # Its first line names it, for the commands that follow.
            Path(code.split()[1]).write_text(code)
        else:
            assert language == "text"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], anchor


@pytest.mark.usefixtures("folder")
def test_the_trl_example_trains_with_the_real_trainer(smoke_run, monkeypatch):
    monkeypatch.setenv("CI", "true")  # A stock trainer sends telemetry otherwise.
    monkeypatch.setattr(sys, "argv", ["trl_script.py", str(smoke_run / "warmup")])
    runpy.run_path(str(ROOT / "examples/trl_script.py"))
    rows = list(Run("runs/trl").rows("metrics"))
    assert [row["washout/all_wrong_share"] for row in rows] == [1, 1]

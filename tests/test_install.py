"""`make test-install`: each way to install, into a clean environment, and then the main jobs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(sys.executable).parent
LIBRARY = """
import importlib.resources, importlib.util
from verirl import answers, rewards, trace
assert not importlib.util.find_spec("torch")
assert rewards.AnswerReward()(completions=["#### 1/2"], answer=[0.5]) == [1]
assert answers.check(r"\\boxed{\\ln 4}", r"2\\ln 2") and trace.grammar()
files = importlib.resources.files("verirl")
assert all((files / name).is_file() for name in ("py.typed", "_core/sokoban.pyi"))
"""


def built(command, folder):
    subprocess.run([TOOLS / "maturin", *command.split(), "--out", folder], cwd=ROOT, check=True)
    [file] = folder.iterdir()
    return str(file)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_an_install_elsewhere_does_the_main_jobs(tmp_path, source):
    def run(*command, path=f"{tmp_path}/env/bin"):
        kept = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
        options = {"env": kept | {"PATH": path, "VIRTUAL_ENV": f"{tmp_path}/env"}, "cwd": tmp_path}
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options)

    if source == "git":
        wanted = [f"git+{ROOT.as_uri()}"]
    else:
        wanted = [built("sdist" if source == "sdist" else "build --release", tmp_path / "dist")]
    run(TOOLS / "uv", "venv", "--python", sys.executable, "env")
    # The wheel must do without Rust, so it gets no search path.
    install = [TOOLS / "uv", "pip", "install"]
    run(*install, *wanted, path="" if source == "wheel" else os.environ["PATH"])

    run("python", "-c", LIBRARY)
    (tmp_path / "levels.txt").write_text(run("verirl", "generate", "--count", "3").stdout)
    assert run("verirl", "solve", "levels.txt").stdout.endswith("3 solved\n")
    rows = [
        {"prompt": n // 2, "completion": f"2 * 3 = {n}\n#### {n}", "answer": 9} for n in range(8)
    ]
    (tmp_path / "rollouts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "8 rollouts in 4 groups of 2" in run("verirl", "audit", "rollouts.jsonl").stdout

    if source == "git":
        run(*install, f"{wanted[0]}#subdirectory=python/trainer", path=os.environ["PATH"])
        run("verirl", "train", ROOT / "recipes/smoke.toml", "--out", "run")
        run("verirl", "report", "run")
        assert "The trade-off" in (tmp_path / "report.html").read_text("utf-8")

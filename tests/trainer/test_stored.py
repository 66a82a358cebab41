"""What a release wrote must keep opening. Add an archive for a new format; never remake one.

Each holds a recipe with its run, stopped at GRPO step 2 of 6, and a study file with its study.
"""

import tarfile
from pathlib import Path

import pytest

from verirl.cli import main
from verirl.runs import Run
from verirl.study import Analysis
from verirl_trainer.trained import TrainedRun

STORED = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(autouse=True, params=STORED, ids=lambda path: path.name)
def _unpacked(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def test_a_stopped_run_goes_on_from_its_checkpoint():
    before = list(Run("stopped").rows("metrics"))
    assert main(["train", "recipe.toml", "--out", "stopped"]) == 0
    after = list(Run("stopped").rows("metrics"))
    assert after[: len(before)] == before
    assert [row["step"] for row in after[len(before) :]] == [3, 4, 5, 6]
    assert len(TrainedRun("stopped").evaluate()) == 8
    assert main(["audit", "stopped"]) == main(["report", "stopped"]) == 0


def test_a_finished_study_keeps_its_cells_and_its_plan(capsys):
    assert main(["study", "study.toml", "--out", "study"]) == 0
    assert "5 of 5 cells are finished" in capsys.readouterr().err
    analysis = Analysis("study")
    assert not analysis.folder.deviations
    assert [one.endpoint for one in analysis.comparisons if one.effect] == ["accuracy", "entropy"]

import json
from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest

from verirl.cli import main
from verirl.study import Analysis, StudyFolder
from verirl_trainer.recipe_file import check_recipe
from verirl_trainer.record import Record

BASE = f"""
task = {{ name = '{Path(__file__).with_name("echo_task.py")}:Echo' }}
model.scratch = {{ width = 16, layers = 1 }}
warmup = {{ steps = 20, learning_rate = 1e-2 }}
grpo = {{ steps = 6, learning_rate = 1e-2, groups = 4, max_tokens = 3, checkpoint_every = 2 }}
snapshots.samples = 0
"""


@pytest.fixture(scope="session")
def write_study():
    def write(folder, text):
        (folder / "base.toml").write_text(BASE)
        (folder / "study.toml").write_text(f'recipe = "base.toml"\n{text}')
        return folder / "study.toml"

    return write


class Pretence:
    """Runs the `study` command with workers that make up their results, and so need no torch."""

    def __init__(self, folder, write_study):
        self.folder, self.out, self.write_study = folder, folder / "out", write_study
        self.started = []
        self.accuracy = lambda recipe: 0.5
        self.failure = lambda cell: None

    def run(self, text, *options):
        self.started.clear()
        file = self.write_study(self.folder, text)
        try:
            return main(["study", str(file), "--out", str(self.out), *options])
        except SystemExit as stop:
            return stop.code

    @property
    def analysis(self):
        return Analysis(self.out)

    def submit(self, job):
        self.started.append(str(job.cell))
        future, failure = Future(), self.failure(str(job.cell))
        if not failure:
            self._finish(job)
        future.set_result(failure)
        return future

    def _finish(self, job):
        study, recipe = StudyFolder(job.study), check_recipe(job.recipe, "")
        assert job.after is None or study.state(job.after) == "finished"
        record = Record(study.run_path(job.cell), recipe)
        rng = np.random.default_rng(crc32(str(job.cell).encode()))
        if not (record.folder / "results").exists():
            with record.opened():
                shares = [None, 0, 2 * (1 + recipe.task.gamma) * recipe.seed]
                record.append("metrics", [{"phase": "grpo", "share": x} for x in shares])
                points = [(0.2, 1.0), (0.8, 0.4)]
                rows = [{"reward": x, "variety": y, "measures": {}} for x, y in points]
                record.append("snapshots", rows)
                record.announce_once(40, "collapse", "")
            (record.folder / "results").mkdir()
        for name, endpoint in study.plan.results.items():
            right = rng.random(study.plan.problems) < self.accuracy(recipe)
            result = {"correct": right.tolist() if endpoint.per_problem else right.mean()}
            study.result_path(job.cell, name).write_text(json.dumps(result))


@pytest.fixture
def pretence(tmp_path, write_study, monkeypatch):
    made = Pretence(tmp_path, write_study)
    workers = "verirl_trainer.study.command.local_workers"
    monkeypatch.setattr(workers, lambda *_: nullcontext(made.submit))
    return made

"""The speed gate of a study's analysis, in processor time, which a busy machine inflates least."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np

from verirl.runs import FORMAT_VERSION, MANIFEST, log_path
from verirl.study import Analysis, StudyFolder
from verirl_trainer.study.study_file import load_plan

STUDY = Path(__file__).parents[1] / "recipes/papers/process-reward.toml"


def fill(folder):
    """Random results, in files as large as those of the study at full scale."""
    plan, rng = folder.plan, np.random.default_rng(0)
    metrics = [one.metric for one in plan.endpoints.values() if one.metric]
    metrics += [f"other/{number}" for number in range(20)]
    for cell in plan.cells:
        run = folder.run_path(cell)
        (run / "results").mkdir(parents=True)
        (run / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION}))
        steps = rng.random((1500, len(metrics))).tolist()
        rows = ({"phase": "grpo", **dict(zip(metrics, step, strict=True))} for step in steps)
        log_path(run, "metrics").write_text("".join(json.dumps(row) + "\n" for row in rows))
        for name in plan.results:
            marks = (rng.random((3, plan.problems)) < 0.4).tolist()
            result = dict(zip(["correct", "valid", "verified"], marks, strict=True))
            result["completion"] = ["EQ: 1+1 = 2\n" * 80] * plan.problems
            folder.result_path(cell, name).write_text(json.dumps(result))


def test_thirty_runs_of_500_problems_are_analysed_in_under_five_seconds(tmp_path, slack):
    folder = StudyFolder(tmp_path)
    folder.register(load_plan(STUDY))
    fill(folder)
    analysis = Analysis(tmp_path)
    assert len(analysis.states) >= 30
    assert all(one.effect for one in analysis.comparisons)

    def seconds():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "verirl", "study", tmp_path]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    best = min(seconds(), seconds())
    print(f"\n{len(analysis.states)} runs, from start-up to the written report: {best:.1f} s")
    assert best < 5 * slack

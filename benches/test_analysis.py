"""Speed gates of the analysis side, in processor time, which a busy machine inflates least."""

import json
import os
import subprocess
import sys
import time
import timeit

import numpy as np
import pytest

from verirl import diversity, sokoban, washout
from verirl.runs import FORMAT_VERSION, MANIFEST, log_path


def best_seconds(job, number=1):
    return min(timeit.repeat(job, timer=time.process_time, number=number, repeat=3)) / number


@pytest.fixture(scope="module")
def hits():
    return sokoban.generate(10_000, seed=1, in_range=True)


@pytest.mark.parametrize(("symmetric", "limit"), [(False, 1), (True, 2)])
def test_ten_thousand_different_hits_are_graded_and_measured_in_time(hits, symmetric, limit):
    assert diversity.measure(hits).usable > 0.5
    seconds = best_seconds(lambda: diversity.measure(hits, symmetric=symmetric))
    print(f"\nmeasure, 10,000 hits, {symmetric=}: {seconds:.2f} s")
    assert seconds < limit


def test_diagnostics_of_a_training_batch_take_under_a_millisecond():
    outcome, process = np.random.default_rng(0).random((2, 32, 8))
    seconds = best_seconds(lambda: washout.diagnose(outcome > 0.8, process, 0.5, "apart"), 100)
    print(f"\ndiagnose, 32 groups of 8: {seconds * 1000:.2f} ms")
    assert seconds < 0.001


def audit_cost(folder):
    """The command's seconds and peak megabytes."""
    command = [sys.executable, "-m", "verirl", "audit", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert "1,000,000 rollouts in 125,000 groups of 8" in child.stdout.read()
        _, _, usage = os.wait4(child.pid, 0)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def test_a_million_rollouts_are_audited_in_ten_seconds_and_a_gigabyte(tmp_path, slack):
    (tmp_path / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION, "recipe": {}}))
    outcomes, processes = np.random.default_rng(0).random((2, 1_000_000)).tolist()
    text = json.dumps("EQ[add]: total = 12 + 30 = 42\n" * 8)
    rollouts = log_path(tmp_path, "rollouts")
    with rollouts.open("w") as file:
        file.writelines(
            f'{{"step": {row // 256}, "group": {row // 8 % 32}, "prompt": "Problem {row // 8}", '
            f'"completion": {text}, "rewards": {{"outcome": {outcome > 0.8:.1f}, '
            f'"process": {process:.4f}}}, "advantage": 0.0}}\n'
            for row, (outcome, process) in enumerate(zip(outcomes, processes, strict=True))
        )
    seconds, megabytes = audit_cost(tmp_path)
    if seconds >= 10:  # A busy neighbour can slow one try.
        seconds, megabytes = audit_cost(tmp_path)
    rollouts.unlink()
    print(f"\naudit, 1,000,000 rollouts: {seconds:.1f} s, {megabytes:.0f} MB")
    assert seconds < 10 * slack
    assert megabytes < 1000

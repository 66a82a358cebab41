import json
from math import nan

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

from verirl.audit import Columns, Rollouts, audit, read_rollouts
from verirl.cli import main
from verirl.washout import diagnose

STEPS, GROUPS, SIZE = 3, 10, 4
_RNG = np.random.default_rng(0)
OUTCOME = 1.0 * (_RNG.random((STEPS * GROUPS, SIZE)) < _RNG.choice([0, 0.5], (STEPS * GROUPS, 1)))
PROCESS = _RNG.integers(6, 9, OUTCOME.shape) / 8
ROWS = [
    (group // GROUPS, group % GROUPS, OUTCOME[group, at].item(), PROCESS[group, at].item())
    for group, at in np.ndindex(OUTCOME.shape)
]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def assert_is_the_sample(rollouts):
    assert_array_equal(rollouts.outcome, OUTCOME)
    assert_array_equal(rollouts.process, PROCESS)
    assert_array_equal(rollouts.batches, np.repeat(range(STEPS), GROUPS))


@pytest.fixture
def run(write_run):
    rollouts = [
        {"step": step, "group": group, "prompt": "same", "rewards": {"outcome": o, "process": p}}
        for step, group, o, p in ROWS
    ]
    return write_run("run", {"task": {"gamma": 0.3}, "grpo": {"scale": "none"}}, rollouts=rollouts)


def test_a_run_folder_brings_its_own_gamma_and_scale(run):
    rollouts = read_rollouts(run)
    assert_is_the_sample(rollouts)
    assert_is_the_sample(read_rollouts(run / "rollouts.jsonl"))
    result = audit(rollouts)
    assert result.scale == "none"
    assert result.figures["none", 0.3] == diagnose(OUTCOME, PROCESS, 0.3, "none")


def test_trl_groups_stay_apart_when_a_prompt_is_drawn_twice(tmp_path):
    (tmp_path / "completions").mkdir()
    for step in range(STEPS):
        rows = [
            {
                "step": step,
                "prompt": [{"role": "user", "content": f"problem {max(group, 1)}"}],
                "completion": "",
                "answer": o,
                "steps_reward": p,
                "advantage": 0.0,
            }
            for at, group, o, p in ROWS
            if at == step
        ]
        path = tmp_path / "completions" / f"completions_{step:05}.parquet"
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    assert_is_the_sample(read_rollouts(tmp_path, Columns(process="steps_reward")))


def test_verl_groups_are_found_among_reordered_rows(tmp_path):
    interleaved = [row for at in range(SIZE) for row in ROWS[at::SIZE]]
    for step in range(STEPS):
        rows = (
            {"input": f"q{group}", "score": o + p, "step": step, "acc": bool(o), "process": p}
            for at, group, o, p in interleaved
            if at == step
        )
        write_lines(tmp_path / f"{step}.jsonl", rows)
    assert_is_the_sample(read_rollouts(tmp_path))


def test_a_spreadsheet_with_uneven_groups_and_empty_cells(tmp_path):
    path = tmp_path / "rollouts.csv"
    path.write_text("Question;Correct;Process\na;TRUE;0.5\nb;0;1\na;false;\nb;1;0\na;1;1\nc;1;1\n")
    rollouts = read_rollouts(path)
    assert_array_equal(rollouts.outcome, [[1, 0, 1], [0, 1, nan], [1, nan, nan]])
    assert_array_equal(rollouts.process, [[0.5, nan, 1], [1, 0, nan], [1, nan, nan]])
    assert rollouts.notes[0] == (
        "6 rollouts in 3 groups of 1 to 3, by Question. Left out for being alone in their group: 1."
    )


def test_scores_that_are_not_stored_come_from_the_verifiers(tmp_path):
    texts = ["2 + 3 = 5, so \\boxed{5}", "2 + 3 = 6, so \\boxed{6}", "Hm."]
    rows = [{"completion": text, "gold": 5, "outcome": 0} for text in texts] * 700
    path = write_lines(tmp_path / "texts.jsonl", rows)
    assert not read_rollouts(path, group_size=3).outcome.any()
    rollouts = read_rollouts(path, group_size=3, rescore=True)
    assert_array_equal(rollouts.outcome, [[1, 0, 0]] * 700)
    assert "700 without an answer" in rollouts.notes[1]
    assert (rollouts.process[:, 0] > rollouts.process[:, 1]).all()


@pytest.mark.parametrize(
    ("process", "scale", "kind", "advice"),
    [
        (PROCESS, "group", "switch", 'Use scale "none"'),
        (PROCESS, "none", "dial", "within-group shuffle"),
        (PROCESS / 100, "none", "faint", 'Use scale "apart"'),
        (PROCESS[:, :1] + 0 * PROCESS, "apart", "inert", "No sweep can change anything"),
    ],
)
def test_the_verdict_says_what_a_sweep_can_do(process, scale, kind, advice):
    result = audit(Rollouts(OUTCOME, process), [0.1, 1], scale)
    assert result.sweeps[scale].kind == kind
    assert advice in result.verdict


def test_the_command_prints_a_table_or_json(run, capsys):
    assert main(["audit", str(run), "--scale", "group", "--gammas", "0.2", "2", "--json"]) == 0
    *rows, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert rows[2] == {"scale": "group", "gamma": 2, **diagnose(OUTCOME, PROCESS, 2, "group")}
    assert (len(rows), last["kind"]) == (12, "switch")
    assert main(["audit", str(run)]) == 0
    assert "120 rollouts in 30 groups of 4, by step and group." in capsys.readouterr().out


ROW = {"prompt": "a", "outcome": 1, "process": 1}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], [], "holds no rollouts"),
        ([{"prompt": "a", "score": 1}], [], "no outcome. Its columns are: 'prompt', 'score'"),
        ([{"prompt": "a", "outcome": 1}], [], "no process score"),
        ([{"outcome": 1, "process": 1}], [], "no group or prompt"),
        ([ROW], ["--process", "steps"], "no column 'steps'"),
        ([ROW, {"prompt": "a", "outcome": 1}], [], "line 2 has no 'process'"),
        ([ROW, ROW | {"process": "0,5"}], [], "line 2: process is '0,5', which is no score"),
        ([ROW], ["--rescore"], "no text to rescore"),
        ([{"prompt": "a", "output": "1", "gts": None}], [], "line 1: The gold answer None"),
        ([ROW, ROW], [], "the same prompt"),
        ([ROW, ROW | {"prompt": "b"}], [], "Every group holds one rollout"),
        ([ROW] * 3, ["--group-size", "2"], "3 rollouts does not split into groups of 2"),
        ([ROW] * 2, ["--group-size", "2", "--gammas", "0", "1"], "is no sweep"),
        ([{"outcome": None, "process": None}] * 2, ["--group-size", "2"], "No group has two"),
        ([{"outcome": 1, "completion": 3}], ["--group-size", "2"], "is 3, which is no completion"),
    ],
)
def test_mistakes_are_named(tmp_path, capsys, rows, options, message):
    assert main(["audit", str(write_lines(tmp_path / "rows.jsonl", rows)), *options]) == 2
    assert message in capsys.readouterr().err

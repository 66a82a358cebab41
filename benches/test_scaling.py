"""Each feature through each interface: on one item, on a usual job, and on ten times that.

The inputs are generated from a seed that nothing was tuned on. Times are processor time.
"""

import json
import os
import random
import subprocess
import sys
import time
from itertools import islice

import pytest

from verirl import answers, diversity, rewards, sokoban, trace
from verirl_trainer.tasks.arithmetic import Arithmetic

USUAL = 10_000
SEED = 20270105
FILLER = "so we now take the rest of them and then look at what is left over"


@pytest.fixture(scope="module")
def rows():
    rng, count = random.Random(SEED), 10 * USUAL
    problems = islice(Arithmetic(max_steps=6, largest=9999).stream(SEED), count)
    made = []
    for number, (problem, board) in enumerate(
        zip(problems, sokoban.generate(count, seed=SEED), strict=True)
    ):
        steps = [line.partition(": ")[2] for line in problem.trace.splitlines()[:-1]]
        prose = "".join(f"{FILLER[rng.randrange(20) :]}: ${step}$.\n" for step in steps)
        boxed = rf"\boxed{{\frac{{{2 * problem.answer + rng.randrange(2)}}}{{2}}}}"
        row = {"board": board, "trace": problem.trace, "completion": prose + boxed}
        made.append(row | {"answer": problem.answer, "group": number // 8})
    return made


def column(rows, name):
    return [row[name] for row in rows]


def one_by_one(call):
    return lambda rows: [call(row) for row in rows]


def as_in_trl(reward, name):
    return lambda rows: reward(completions=column(rows, name), answer=column(rows, "answer"))


VERL = rewards.VerlReward(rewards.AnswerReward())
OPENRLHF = rewards.OpenRlhfReward(rewards.AnswerReward())
CALLS = {
    "solve": one_by_one(lambda row: sokoban.solve(row["board"])),
    "solve_many": lambda rows: sokoban.solve_many(column(rows, "board")),
    "SokobanReward": as_in_trl(rewards.SokobanReward(), "board"),
    "check": one_by_one(lambda row: answers.check(row["completion"], row["answer"])),
    "AnswerReward": as_in_trl(rewards.AnswerReward(), "completion"),
    "VerlReward": one_by_one(lambda row: VERL("", row["completion"], row["answer"])),
    "OpenRlhfReward": one_by_one(
        lambda row: OPENRLHF([f"Q: {row['completion']}</s>"], ["Q: "], [row["answer"]])
    ),
    "lint": one_by_one(lambda row: trace.lint(row["trace"])),
    "lint_prose": one_by_one(lambda row: trace.lint_prose(row["completion"])),
    "ProcessReward": as_in_trl(rewards.ProcessReward(), "completion"),
    "diversity.measure": lambda rows: diversity.measure(column(rows, "board")),
}
COMMANDS = ["solve", "grade --column board", "check", "lint", "audit", "diversity --column board"]


def seconds_of(job, inputs, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job(inputs)
        times.append(time.process_time() - start)
    return min(times)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_takes_time_in_proportion(rows, name):
    """A usual call is a training batch or a snapshot: 1,024 items."""
    one, usual, large = (
        seconds_of(CALLS[name], rows[:count], repeats)
        for count, repeats in ((1, 20), (1024, 5), (10_240, 3))
    )
    print(f"\n| `{name}` | {one * 1e6:.0f} µs | {usual * 1e3:.1f} ms | {large * 1e3:.0f} ms |")
    assert large < 20 * usual


@pytest.fixture(scope="module")
def files(rows, tmp_path_factory):
    paths = []
    for count in (8, USUAL, 10 * USUAL):
        paths.append(tmp_path_factory.mktemp("rows") / "rows.jsonl")
        paths[-1].write_text("".join(json.dumps(row) + "\n" for row in rows[:count]))
    return paths


# A child's peak counts its parent's memory at the fork, so a small parent stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.check_call([sys.executable, "-m", "verirl", *sys.argv[1:]], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 2**20 if sys.platform == "darwin" else 2**10
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)
"""


def cost(*arguments):
    """Seconds and peak megabytes."""
    command = [sys.executable, "-c", MEASURE, *map(os.fspath, arguments)]
    return tuple(map(float, subprocess.check_output(command).split()))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_streams_its_file(files, command):
    name, *options = command.split()
    small, usual, large = (cost(name, file, *options) for file in files)
    cells = (f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in (small, usual, large))
    print(f"\n| `verirl {name}` | {' | '.join(cells)} |")
    assert large[0] < 15 * usual[0]
    # Variety is a property of all hits together, so that command has to hold them.
    assert large[1] < (10 if name == "diversity" else 2) * usual[1]


@pytest.mark.parametrize("code", ["import verirl", "import verirl.cli as c; c.main(['--help'])"])
def test_start_up_takes_under_a_fifth_of_a_second(code, slack):
    def start(_):
        before = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - before

    seconds = min(map(start, range(5)))
    print(f"\n{code}: {seconds:.2f} s")
    assert seconds < 0.2 * slack

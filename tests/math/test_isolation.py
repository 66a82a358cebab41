"""Verdicts come from any thread or process, whatever the text and whatever happens to a worker."""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verirl import answers, trace
from verirl.symbolic import pool, session

HOSTILE = runpy.run_path(str(Path(__file__).with_name("hostile.py")))
EXPECTED = ["right", "wrong", "pass", "fail"]
ENDLESS = "GIVEN: x^2 = 10^18\nCHECK: x! > 2^x + x^x^x"


def verdicts():
    """Each of these needs a worker."""
    report = trace.lint("GIVEN: 2^x = 8\nCHECK: x = 3\nCHECK: x = 4")
    results = answers.check_many([r"#### \sin(\pi/6)", r"#### \cos(10^{-30})"], ["1/2", "1"])
    return [result.status for result in results] + [line.verdict for line in report.lines[1:]]


def worker_ids():
    return {worker.process.pid for worker in pool._pool.workers}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_hostile_text_gets_a_verdict_and_no_reward_on_a_small_stack():
    outcomes = {}

    def run():
        outcomes.update((name, call(*arguments)) for name, call, arguments in HOSTILE["calls"]())

    usual = threading.stack_size(512 << 10)
    thread = threading.Thread(target=run)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert len(outcomes) == 4 * len(HOSTILE["EXPRESSIONS"]) + 3 * len(HOSTILE["TEXTS"])
    assert [name for name, found in outcomes.items() if getattr(found, "valid", found)] == []


PIECES = r"""
    1 0 2.5 , . x e i é 😀 ^ _ { } ( ) [ ] | $ \ \frac \sqrt \boxed{ \text{ \begin{pmatrix} & \\
    \end{pmatrix} \pm = < ≈ - * / ! % : or \cup \in \overline{3} … ² #### ANS: EQ: GIVEN:
    <answer> </think> << >> answer is \( \) ~ cm
""".split()  # noqa: SIM905


@settings(max_examples=800)
@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\ud800"]), max_size=14).map("".join))
def test_no_text_crashes_a_verifier_and_spans_lie_inside_it(text):
    for completion, gold in [(text, "1"), (f"\\boxed{{{text}}}", "1"), ("#### 1", text)]:
        assert answers.check(completion, gold).status in list(answers.Status)
    for report in (trace.lint(f"EQ:{text}"), trace.lint_prose(f"1+1{text}")):
        assert all(0 <= line.span[0] < line.span[1] <= len(text) + 3 for line in report.lines)


def test_threads_get_the_same_verdicts():
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(lambda _: verdicts(), range(6))) == [EXPECTED] * 6


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_daemon_gets_the_same_verdicts_from_workers_of_its_own():
    assert verdicts() == EXPECTED
    context, ours = multiprocessing.get_context("fork"), worker_ids()
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put((verdicts(), worker_ids())), daemon=True)
    child.start()
    found, theirs = queue.get(timeout=120)
    child.join()
    assert found == EXPECTED
    assert theirs.isdisjoint(ours)
    assert verdicts() == EXPECTED
    assert ours <= worker_ids()


def test_a_killed_worker_is_replaced():
    assert verdicts() == EXPECTED
    killed = worker_ids()
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    assert verdicts() == EXPECTED
    assert worker_ids() - killed


def test_work_is_counted_so_a_small_budget_leaves_a_claim_undecided(monkeypatch):
    monkeypatch.setattr(session, "QUESTION_CALLS", 50)
    assert answers.check(r"#### \sin(\pi/6)", "1/2").status == "undecided"


@pytest.mark.parametrize("last_text", ["NOTE: idle", ENDLESS], ids=["idle", "busy"])
def test_no_worker_outlives_its_parent(last_text):
    code = (
        "import sys; from verirl import trace; from verirl.symbolic import pool;"
        "trace.lint('GIVEN: 2^x = 8');"
        "print(*(worker.process.pid for worker in pool._pool.workers), flush=True);"
        f"trace.lint({last_text!r}); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        worker = int(parent.stdout.readline())
        time.sleep(0.1)
        assert is_running(worker)
        parent.kill()
    deadline = time.monotonic() + 60
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(worker)

"""Gates for the math verifiers. `pytest benches/test_math.py -s` prints every figure in their docs.

Times are the best of several rounds, so that a busy machine does not fail a gate.
"""

import json
import random
import re
import runpy
import statistics
import subprocess
import sys
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from verirl import answers, trace

HERE = Path(__file__).parent
made = SimpleNamespace(**runpy.run_path(str(HERE / "math_traces.py")))
ANNOTATION = re.compile(r"<<.*?>>")


def show(figure):
    print(f"\n{figure}", end=" ")


def is_flagged(report):
    return any(line.is_fault for line in report.lines)


@pytest.mark.parametrize(("kind", "count"), [("NUMERIC", 900), ("SYMBOLIC", 180)])
def test_injected_errors_are_caught_and_clean_traces_are_not(kind, count):
    rng, clean = random.Random(1), made.traces(getattr(made, kind), count)
    assert all(made.holds(s, v) for t in clean for s in t.steps for v in t.values)
    alarms = sum(not report.valid for report in trace.lint_many(t.text for t in clean))
    injected = [(error, made.inject(t, error, rng)) for t in clean for error in made.ERRORS]
    injected = [(error, *found) for error, found in injected if found]
    reports = trace.lint_many(wrong.text for _, wrong, _ in injected)
    missed = [
        wrong.text
        for (_, wrong, line), report in zip(injected, reports, strict=True)
        if report.lines[line].verdict != "fail"
    ]
    show(
        f"{kind.lower()} errors caught on their line: {len(injected) - len(missed)} of "
        f"{len(injected)} {dict(Counter(error for error, *_ in injected))}; "
        f"false alarms: {alarms} of {len(clean)}"
    )
    assert len(missed) <= len(injected) / 1000, missed[:3]
    assert alarms == 0


def with_one_result_changed(solution, rng):
    results = list(re.finditer(r">>(-?[\d,]*\.?\d+)", solution))
    if not results:
        return None
    found = rng.choice(results)
    changed = Decimal(found[1].replace(",", "")) + rng.choice([-1, 1, 2, 3, 10])
    return ANNOTATION.sub("", f"{solution[: found.start(1)]}{changed}{solution[found.end(1) :]}")


def test_prose_errors_are_caught_and_right_solutions_are_left_alone(shared_rows):
    gsm8k = [row["answer"] for row in shared_rows("data/math/gsm8k_test.jsonl")]
    rng = random.Random(0)
    changed = list(filter(None, (with_one_result_changed(text, rng) for text in gsm8k)))
    caught = sum(map(is_flagged, trace.lint_prose_many(changed)))
    show(f"GSM8K test, one result changed: {caught} of {len(changed)} caught")
    assert caught >= 0.8 * len(changed)
    untouched = {
        "GSM8K test": [ANNOTATION.sub("", text) for text in gsm8k],
        "MATH-500": [row["solution"] for row in shared_rows("data/math/math500.jsonl")],
    }
    for name, texts in untouched.items():
        flagged = sum(map(is_flagged, trace.lint_prose_many(texts)))
        show(f"{name}, untouched: {flagged} of {len(texts)} flagged")
        assert flagged <= 0.02 * len(texts)


def test_the_first_error_agrees_with_human_labels(shared_rows):
    rows = shared_rows("data/math/arithmetic_step_labels.jsonl")
    agreed = 0
    for row in rows:
        flagged = map(is_flagged, trace.lint_prose_many(row["steps"], threads=1))
        first = next((index for index, is_wrong in enumerate(flagged) if is_wrong), None)
        agreed += first == row["mistake_index"]
    show(f"BIG-Bench Mistake, first wrong step: {agreed} of {len(rows)} agree")
    assert agreed >= 0.8 * len(rows)


def median_seconds(call, items, rounds):
    def timed(item):
        start = time.perf_counter()
        call(item)
        return time.perf_counter() - start

    return statistics.median(
        map(min, zip(*(list(map(timed, items)) for _ in range(rounds)), strict=True))
    )


@pytest.mark.parametrize(
    ("kind", "count", "rounds", "limit"), [("NUMERIC", 300, 60, 20e-6), ("SYMBOLIC", 100, 8, 1e-3)]
)
def test_a_trace_is_linted_in_time(kind, count, rounds, limit, slack):
    texts = [made_trace.text for made_trace in made.traces(getattr(made, kind), count)]
    seconds = median_seconds(trace.lint, texts, rounds)
    show(f"median {kind.lower()} trace: {seconds * 1e6:.1f} us")
    assert seconds <= limit * slack


def test_prose_is_linted_in_time(shared_rows):
    texts = [row["completion"] for row in shared_rows("data/math/math_completions.jsonl")]
    seconds = median_seconds(trace.lint_prose, texts[::4], 2)
    show(f"median MATH completion as prose: {seconds * 1e6:.0f} us")
    assert seconds <= 1e-3


def test_answers_are_checked_faster_than_by_other_checkers(shared_rows):
    import math_verify
    from mathruler.grader import extract_boxed_content, grade_answer

    def by_math_verify(completion, gold):
        expected = math_verify.parse(f"\\boxed{{{gold}}}")
        return math_verify.verify(expected, math_verify.parse(completion))

    def by_mathruler(completion, gold):
        return grade_answer(extract_boxed_content(completion), gold)

    rows = shared_rows("data/math/math_completions.jsonl")
    cases = shared_rows("data/math/answer_cases.jsonl")
    checkers = {"verirl": answers.check, "mathruler": by_mathruler, "math-verify": by_math_verify}
    rates = dict.fromkeys(checkers, 0.0)
    for name in [*checkers, *checkers, *["verirl", "mathruler"] * 3]:
        start = time.process_time()
        for row in rows:
            checkers[name](row["completion"], row["gold"])
        rates[name] = max(rates[name], len(rows) / (time.process_time() - start))
    for name, check in checkers.items():
        verdicts = [(bool(check(c["completion"], c["gold"])), c["equivalent"]) for c in cases]
        show(
            f"{name}: {rates[name]:,.0f} answers a second (verirl is "
            f"{rates['verirl'] / rates[name]:.1f}x); {sum(a == b for a, b in verdicts)} of "
            f"{len(cases)} hard cases right, {verdicts.count((True, False))} false accepts"
        )
    assert rates["verirl"] >= 2 * rates["mathruler"]
    assert rates["verirl"] >= 50 * rates["math-verify"]


def test_hostile_text_gets_a_verdict_within_two_seconds_and_two_gigabytes():
    script = HERE.parent / "tests" / "math" / "hostile.py"
    printed = subprocess.run([sys.executable, script], capture_output=True, check=True).stdout
    seconds = json.loads(printed)
    slowest = max(seconds, key=seconds.get)
    show(f"slowest of {len(seconds)} hostile calls: {slowest}, {seconds[slowest]:.2f} s of CPU")
    assert seconds[slowest] <= 2

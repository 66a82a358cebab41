import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verirl import trace


def verdicts(text):
    return [line.verdict for line in trace.lint(text).lines]


def test_traces_are_judged_as_labelled(traces_case):
    *lines, validity = traces_case.split(" | ")
    report = trace.lint("\n".join(line[:-2] for line in lines))
    assert [(line.verdict or "-")[0].upper() for line in report.lines] == [s[-1] for s in lines]
    assert report.valid == (validity == "valid")


def test_the_reference_cases(shared_rows):
    rows = shared_rows("data/math/trace_cases.jsonl")
    reports = trace.lint_many(row["trace"] for row in rows)
    assert [([line.verdict for line in r.lines], r.valid) for r in reports] == [
        (row["verdicts"], row["valid"]) for row in rows
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_and_spanned_in_python_indices(end):
    text = end.join(["\ufeffNOTE: é 😀 \ud800", "", "  eq : 2 × 3 = 6 = 7 ", "ANS: 7", ""])
    report = trace.lint(text)
    assert [(line.number, line.kind) for line in report.lines] == [
        (1, "note"),
        (3, "eq"),
        (4, "ans"),
    ]
    assert text[slice(*report.lines[1].span)] == "eq : 2 × 3 = 6 = 7"
    assert text[slice(*report.lines[1].bad_span)] == "6 = 7"
    assert report.answer == "7"
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("EQ: 3*4 = 13", "the left side comes to 12 and the right side to 13"),
        ("GIVEN: x = 1/3\nEQ: 2x = 0.5", "the left side comes to 2/3 and the right side to 0.5"),
        ("EQ: sqrt(2) = 2", "the left side comes to about 1.41421"),
        ("EQ: (x+1)^2 = x^2+1", "at x = 17/7, the left side comes to 576/49"),
        ("EQ: 1/0 = 1", "divides by zero"),
    ],
)
def test_a_failure_says_what_the_sides_come_to(text, reason):
    assert reason in trace.lint(text).lines[-1].reason


def _combine(parts):
    (left, a), sign, (right, b) = parts
    if a is None or b is None or (sign == "/" and b == 0):
        return f"({left}{sign}{right})", None
    value = a + b if sign == "+" else a - b if sign == "-" else a * b if sign == "*" else a / b
    return f"({left}{sign}{right})", value


calculations = st.recursive(
    st.decimals(-1000, 1000, places=2).map(lambda number: (f"({number:f})", Fraction(number))),
    lambda inner: st.tuples(inner, st.sampled_from("+-*/"), inner).map(_combine),
    max_leaves=8,
)


@given(calculations)
def test_arithmetic_agrees_with_pythons_fractions(calculation):
    text, value = calculation
    if value is None:
        assert verdicts(f"EQ: {text} = 1") == ["fail"]
    else:
        assert verdicts(f"EQ: {text} = {value}\nEQ: 0 + {text} = {value} + 1/10^40") == [
            "pass",
            "fail",
        ]


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=4), st.integers(-9, 9))
def test_a_value_follows_from_a_polynomial_as_its_roots_say(roots, value):
    fact = "*".join(f"(x - {root})" for root in roots)
    expected = "fail" if value not in roots else "pass" if len(set(roots)) == 1 else "uncheckable"
    assert verdicts(f"GIVEN: {fact} = 0\nEQ: x = {value}") == [None, expected]


@given(st.lists(st.integers(1, 50), min_size=2, max_size=8), st.data())
def test_one_slip_is_one_failure(addends, data):
    slip, total, lines = data.draw(st.integers(0, len(addends) - 1)), 0, ["GIVEN: t0 = 0"]
    for index, addend in enumerate(addends):
        total += addend + (index == slip)
        lines.append(f"EQ: t{index + 1} = t{index} + {addend} = {total}")
    assert verdicts("\n".join(lines))[1:] == [
        "fail" if i == slip else "pass" for i in range(len(addends))
    ]


def test_the_limits_sit_well_above_real_output():
    nested = "(" * 90 + "1 + 1" + ")" * 90
    steps = "".join(f"EQ: x{n + 1} = x{n} + 1 = {n + 1}\n" for n in range(2_000))
    lines = ["GIVEN: x0 = 0", f"EQ: {nested} = 2", "EQ: 5000! = 5000*4999!", steps, "ANS: 2"]
    report = trace.lint("\n".join(lines))
    assert report.valid
    assert all(line.verdict == "pass" for line in report.lines[1:-1])


@pytest.mark.parametrize(
    "costly",
    ["EQ: 7^40000/3^70000 = 7^40000/3^70000\n" * 200, "NOTE:\n" * 6_000],
    ids=["work", "lines"],
)
def test_a_mistake_cannot_hide_behind_a_spent_budget(costly):
    report = trace.lint(f"EQ: 6*7 = 42\n{costly}EQ: 2 + 2 = 5\nANS: 42")
    assert (report.complete, report.valid) == (False, False)
    assert not any(line.credited for line in report.lines)

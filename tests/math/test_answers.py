import pickle
import re
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verirl import answers


def boxed(text):
    return f"\\boxed{{{text}}}"


def test_answers_are_judged_as_labelled(answers_case):
    gold, *rest = re.split(" (==|!=) ", answers_case)
    expected = {answer: sign == "==" for sign, answer in zip(rest[::2], rest[1::2], strict=True)}
    assert {answer: bool(answers.check(boxed(answer), gold)) for answer in expected} == expected


def test_the_final_answer_is_found_as_labelled(completions_case):
    result = answers.check(completions_case[2:], "15")
    assert result.status == ("right" if completions_case[0] == "+" else "wrong")


def test_a_typographic_space_is_a_space(completions_case):
    for space in "\u00a0\u2009\u202f\u3000":
        spaced = answers.check(completions_case[2:].replace(" ", space), "15")
        assert spaced.status == answers.check(completions_case[2:], "15").status


def test_the_reference_cases(shared_rows):
    rows = shared_rows("data/math/answer_cases.jsonl")
    results = answers.check_many([r["completion"] for r in rows], [r["gold"] for r in rows])
    assert [r.status for r in results] == ["right" if r["equivalent"] else "wrong" for r in rows]


@pytest.mark.parametrize("name", ["math_completions", "math500_boxed_answers"])
def test_real_completions_agree_with_their_labels(shared_rows, name):
    rows = shared_rows(f"data/math/{name}.jsonl")
    differing = [
        row
        for row in rows
        if bool(result := answers.check(row["completion"], row["gold"])) != row["model_label"]
        and (result or "\\boxed" in row["completion"])
    ]
    assert differing == []


def perturbed(gold):
    """Copies with the first digit changed, the last digit changed, and something added."""
    digits = [found.start() for found in re.finditer(r"\d", gold)]
    for at in digits[:1] + digits[-1:]:
        yield f"{gold[:at]}{int(gold[at]) % 9 + 1}{gold[at + 1 :]}"
    yield f"{gold}+1"
    yield f"{gold} \\text{{ or }} 987"


@pytest.mark.parametrize("name", ["math500", "math_train", "gsm8k_train", "gsm8k_test"])
def test_every_gold_matches_itself_and_no_perturbed_copy(shared_rows, name):
    golds = {row["answer"].rpartition("####")[2] for row in shared_rows(f"data/math/{name}.jsonl")}
    assert [gold for gold in golds if not answers.check(boxed(gold), gold)] == []
    assert [(g, p) for g in golds for p in perturbed(g) if answers.check(boxed(p), g)] == []


@given(st.fractions(max_denominator=10**6), st.fractions(max_denominator=10**6), st.integers(1, 99))
def test_fractions_are_right_just_when_equal(a, b, k):
    written = boxed(rf"\frac{{{a.numerator * k}}}{{{a.denominator * k}}}")
    assert answers.check(written, a)
    assert bool(answers.check(written, b)) == (a == b)


@given(st.sampled_from(["\\foo", "+", "}{", "\\sqrt", "@", "\\frac{1}", "^", "_", "\\pmod 3", "?"]))
def test_a_part_that_cannot_be_read_is_never_dropped(part):
    assert not answers.check(f"ANS: 5 {part}", "5")


@pytest.mark.parametrize("gold", ["", " ", "???", r"\frac{1}{", r"\frac{1}{0}", "1 +", r"\foo{3}"])
@pytest.mark.parametrize("completion", [r"\boxed{3}", r"\boxed{}", "", r"\boxed{???}", "#### 1/0"])
def test_an_unreadable_gold_is_undecided(gold, completion):
    result = answers.check(completion, gold)
    assert (result.status, bool(result)) == ("undecided", False)
    assert "gold" in result.reason


def test_an_answer_past_the_budget_is_undecided_not_wrong():
    assert answers.check(boxed("9^9^9^9"), "7").status == "undecided"


def test_an_answer_is_kept_before_long_closing_prose():
    assert answers.check(boxed(5) + " So that is it, in 3 steps." * 20_000, "5").answer == "5"


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (18, "18"),
        (0.1, "1/10"),
        (1e-9, "10^{-9}"),
        (np.int64(-3), "-3"),
        (np.float32(0.1), "0.1"),
        (Fraction(1, 3), r"\frac13"),
        (Decimal("1.50"), "1.5"),
        pytest.param(10**5000, "10^{5000}", id="huge"),
        ("3 * 6 = <<3*6=18>>18\n#### 1,018", "1018"),
        (r"So it is $\boxed{\frac12}$.", "0.5"),
    ],
)
def test_a_gold_may_be_a_number_or_a_worked_solution(gold, answer):
    assert answers.check(boxed(answer), gold)


@pytest.mark.parametrize("gold", [None, float("nan"), True, ["5"], b"5"])
def test_a_gold_that_is_no_answer_is_an_error(gold):
    with pytest.raises(ValueError, match="neither text nor a number"):
        answers.check(boxed(5), gold)


def test_a_batch_refuses_arguments_that_do_not_pair_up():
    with pytest.raises(ValueError, match="2 completions but 1 gold"):
        answers.check_many(["a", "b"], ["1"])
    with pytest.raises(ValueError, match="one answer"):
        answers.check_many(["a", "b"], "12")
    with pytest.raises(ValueError, match="one text"):
        answers.check_many("ab", ["1", "2"])
    with pytest.raises(ValueError, match="not text"):
        answers.check_many([None], ["1"])
    with pytest.raises(ValueError, match="threads=0"):
        answers.check_many(["a"], ["1"], threads=0)


def test_a_batch_keeps_order_and_its_results_pickle():
    completions = [boxed(f"\\sqrt{{{n}}}") for n in range(40)]
    results = answers.check_many(completions, [r"2\sqrt{3}"] * 40, threads=3)
    assert [n for n, result in enumerate(results) if result] == [12]
    assert pickle.loads(pickle.dumps(results)) == results


def test_arithmetic_does_not_import_sympy():
    code = (
        "import sys; from verirl import answers, trace;"
        "answers.check('#### 1/2', '0.5'); answers.check('#### 1.41', 'sqrt(2)');"
        "trace.lint('GIVEN: 2x = 4\\nEQ: x = 2'); sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

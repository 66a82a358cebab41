"""The published grammar and the Rust parser accept the same traces."""

import random

import lark
import pytest

from verirl import trace
from verirl.symbolic import Session

ATOMS = r"""
    2 17 0.5 .5 1,200 1{,}200 1e3 0.\overline{3} x y total x_1 a_{n+1} pi \pi π \theta
    \text{cost} \frac12 ½ min f
""".split()  # noqa: SIM905
FORMS = r"""
    @+@ @-@ @−@ @*@ @×@ @/@ @÷@ @\cdot~@ @^@ @**@ -@ (@) [@] {@} |@| 2(@) (@)(@) 3x (@)! (@)%
    (@)² (@)^\circ \frac{@}{@} \frac1{@} \binom{@}{@} sqrt(@) \sqrt{@} \sqrt[@]{@} √(@) sin(@)
    \sin^2~@ \log_2(@) log2(@) gcd(@,~@) \left(@\right) \lfloor~@\rfloor 2~1/2 2\frac{1}{2} $@
""".split()  # noqa: SIM905
PIECES = [*"+-*/^()[]{}|=<>!%,.:_≈≠ \n2xe$\\", "EQ:", "ANS:", "GOAL:", "sin", r"\frac", "!=", "ab "]


@pytest.fixture(scope="module")
def parser():
    return lark.Lark(trace.grammar(), parser="lalr")


def expression(rng, depth=3):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(ATOMS)
    first, *rest = rng.choice(FORMS).replace("~", " ").split("@")
    return first + "".join(expression(rng, depth - 1) + part for part in rest)


def generated(rng):
    def chain(signs):
        return f" {rng.choice(signs)} ".join(expression(rng) for _ in range(rng.randint(2, 3)))

    head = ["GIVEN: some words", "NOTE: a note", "goal : what is asked"]
    steps = [
        f"{rng.choice(['EQ', 'eq[tag]'])}: {chain(['=', '≈', '~='])}",
        f"CHECK: {chain(['=', '<', '>=', '!=', '≤'])}",
        "NOTE: more",
    ]
    return "\n".join([*rng.sample(head, rng.randint(0, 3)), *rng.sample(steps, 2), "ANS: 1"])


def mutated(text, rng):
    if rng.random() < 0.15:
        lines = text.split("\n")
        lines.insert(rng.randrange(len(lines) + 1), rng.choice(lines))
        return "\n".join(lines)
    at = rng.randrange(len(text))
    return text[:at] + rng.choice([*PIECES, *[""] * 8]) + text[at + rng.randint(0, 2) :]


def lark_accepts(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


def rust_accepts(text):
    report = trace.lint(text)
    kinds = {line.kind for line in report.lines}
    return "ans" in kinds and all(line.verdict != "malformed" for line in report.lines)


def test_both_accept_the_same_generated_and_mutated_traces(parser, monkeypatch):
    # Only the syntax matters here, and solving random equations would take minutes.
    monkeypatch.setattr(Session, "ask", lambda *_: "unknown")
    rng = random.Random(0)
    texts = [generated(rng) for _ in range(300)]
    texts += [mutated(text, rng) for text in texts for _ in range(6)]
    by_lark = {text: lark_accepts(parser, text) for text in texts}
    assert [text for text in texts if rust_accepts(text) != by_lark[text]] == []
    assert 0.25 < sum(by_lark.values()) / len(by_lark) < 0.75


def test_the_reference_cases_parse_unless_they_are_malformed(parser, shared_rows):
    for row in shared_rows("data/math/trace_cases.jsonl"):
        expected = "malformed" not in row["verdicts"] and "ans:" in row["trace"].lower()
        assert lark_accepts(parser, row["trace"]) == expected, row

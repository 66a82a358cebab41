"""The questions that the Rust core asks, as plain data that can cross to a worker."""

from typing import Literal, NamedTuple

# (operator, number of the name or function, arguments)
type Atom = tuple[str, int, tuple[Value, ...]]
# A sum of (numerator, denominator, atom) terms. The constant term has no atom.
type Value = tuple[tuple[int, int, Atom | None], ...]
# How a value compares with zero.
type Test = Literal["=", "!=", ">", ">="]
type Condition = tuple[Value, Test]

type Ask = Literal["follows", "admits", "fixes"]
type Reply = Literal["yes", "no", "picks", "undefined", "unknown", "exhausted"]


class Question(NamedTuple):
    """Over the real values that meet `facts` and `domain`:

    - follows: does `claim` hold for all? "picks" if it holds for some of finitely many.
    - admits: does it hold for any?
    - fixes: has its value just one value?
    """

    ask: Ask
    facts: list[Condition]
    domain: list[Condition]
    is_defined: bool
    claim: Condition


class UndecidedError(Exception):
    """No method at hand settles the question."""


def reply_from_solutions(outcomes: list[bool]) -> Reply:
    """Whether a claim follows, given whether it holds at each of finitely many solutions."""
    if not outcomes:
        return "undefined"
    if all(outcomes):
        return "yes"
    return "picks" if any(outcomes) else "no"

"""Check a completion's final answer against a gold answer. See docs/answers.md."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

from verirl._core import math as _core
from verirl.symbolic import Session
from verirl.trace.texts import as_text, as_texts

__all__ = ["Gold", "Result", "Status", "check", "check_many", "gold_text"]

Gold = str | int | float | Fraction | Decimal


class Status(StrEnum):
    WRONG = "wrong"
    UNDECIDED = "undecided"
    RIGHT = "right"


_STATUSES = tuple(Status)


@dataclass(frozen=True, slots=True)
class Result:
    """True in an `if` only when right. `answer` is the final answer as written, if there is one."""

    status: Status
    reason: str
    answer: str | None

    def __bool__(self) -> bool:
        return self.status is Status.RIGHT


def gold_text(gold: object) -> str:
    """A gold answer as text, with a number written out exactly."""
    if isinstance(gold, str):
        return gold
    if isinstance(gold, numbers.Rational) and not isinstance(gold, bool):
        # Decimal, unlike int, will write out any number of digits.
        return f"{Decimal(int(gold.numerator))}/{Decimal(int(gold.denominator))}".removesuffix("/1")
    if isinstance(gold, numbers.Real | Decimal) and not isinstance(gold, bool) and gold == gold:
        return str(gold)
    raise ValueError(
        f"The gold answer {gold!r:.80} is neither text nor a number. "
        "Give one answer as a string, or drop the rows that have none."
    )


def check(completion: str, gold: Gold) -> Result:
    """Judge the final answer of `completion`. The gold may be bare, boxed or end in `#### 18`."""
    status, reason, answer = _core.check(as_text(completion), gold_text(gold), Session)
    return Result(_STATUSES[status], reason, answer)


def check_many(
    completions: Iterable[str], golds: Iterable[Gold], *, threads: int | None = None
) -> list[Result]:
    """`check` for each pair, in order, on `threads` threads (default: one for each core)."""
    if isinstance(golds, str) or not isinstance(golds, Iterable):
        raise ValueError(f"golds={golds!r:.80} is one answer. Pass a list with one per completion.")
    texts, gold_texts = as_texts(completions), [gold_text(gold) for gold in golds]
    if len(texts) != len(gold_texts):
        raise ValueError(
            f"There are {len(texts)} completions but {len(gold_texts)} gold answers. "
            "Pass one gold answer for each completion."
        )
    rows = _core.check_many(list(zip(texts, gold_texts, strict=True)), Session, threads)
    return [Result(_STATUSES[status], reason, answer) for status, reason, answer in rows]

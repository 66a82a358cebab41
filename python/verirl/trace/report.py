"""What the linters return."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from verirl._core.math import _LineRow


class Verdict(StrEnum):
    PASS = "pass"
    UNCHECKABLE = "uncheckable"
    FAIL = "fail"
    MALFORMED = "malformed"


class Kind(StrEnum):
    GIVEN = "given"
    GOAL = "goal"
    EQ = "eq"
    CHECK = "check"
    NOTE = "note"
    ANS = "ans"


# The core numbers both in this order.
_VERDICTS: dict[int | None, Verdict] = dict(enumerate(Verdict))
_KINDS: dict[int | None, Kind] = dict(enumerate(Kind))
_FAULTS = (Verdict.FAIL, Verdict.MALFORMED)


class Line(NamedTuple):
    """A line of a trace, or an equation found in prose. Spans are indices into the text."""

    number: int
    """The line of the text on which it starts, from 1."""
    kind: Kind | None
    """Its keyword, `None` if it has none. In prose it is always "eq"."""
    verdict: Verdict | None
    reason: str
    span: tuple[int, int]
    bad_span: tuple[int, int] | None
    """The part that fails or does not parse."""
    credited: bool
    """It passes, is neither trivial nor a repeat, and the answer depends on it."""

    @property
    def is_fault(self) -> bool:
        return self.verdict in _FAULTS


class Report:
    """The verdicts on one text.

    `complete` is false if the text as a whole ran past a limit; it is then not `valid`.
    `answer` is the final answer as written.
    """

    __slots__ = ("_lines", "_rows", "answer", "complete", "valid")

    def __init__(
        self, valid: bool, complete: bool, answer: str | None, rows: list[_LineRow]
    ) -> None:
        self.valid, self.complete, self.answer, self._rows = valid, complete, answer, rows
        self._lines: list[Line] | None = None

    @property
    def lines(self) -> list[Line]:
        # Made on first use: that costs a good part of what judging them does.
        if self._lines is None:
            self._lines = [
                Line(
                    number,
                    _KINDS.get(kind),
                    _VERDICTS.get(verdict),
                    reason,
                    span,
                    bad_span,
                    credited,
                )
                for number, kind, verdict, reason, span, bad_span, credited in self._rows
            ]
        return self._lines

    @property
    def faults(self) -> int:
        """How many lines fail or are malformed."""
        return sum([_VERDICTS.get(row[2]) in _FAULTS for row in self._rows])

    @property
    def is_credited(self) -> bool:
        """Whether any line is."""
        return any(row[6] for row in self._rows)

    def count(self, kind: Kind) -> int:
        return [_KINDS.get(row[1]) for row in self._rows].count(kind)

    def _fields(self) -> tuple[object, ...]:
        return self.valid, self.complete, self.answer, self.lines

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and self._fields() == other._fields()

    def __repr__(self) -> str:
        return "Report(valid={!r}, complete={!r}, answer={!r}, lines={!r})".format(*self._fields())

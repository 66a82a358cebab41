"""Verdicts on completions that should hold one puzzle."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from verirl._core import sokoban as core
from verirl.sokoban.rules import DEFAULT_RULES, Rules, as_list
from verirl.sokoban.solving import STATUS_BY_CODE, SolveStatus


class GradeStatus(StrEnum):
    HIT = "hit"
    OUT_OF_RANGE = "out_of_range"
    UNSOLVABLE = "unsolvable"
    UNDECIDED = "undecided"
    OFF_FORMAT = "off_format"


class Grade(NamedTuple):
    status: GradeStatus
    pushes: int | None
    """The fewest pushes; None unless the board was solved."""
    reason: str
    board: str | None
    """The board without the text around it; None if off format."""


def grade(completion: str, rules: Rules = DEFAULT_RULES) -> Grade:
    """Grade one completion. Any text gets a verdict."""
    return grade_many([completion], rules)[0]


def grade_many(
    completions: Iterable[str], rules: Rules = DEFAULT_RULES, *, threads: int | None = None
) -> list[Grade]:
    """Grade completions on `threads` threads (all cores by default), in order."""
    rows = core.grade_many(as_list("completions", completions), rules, threads)
    # A batch has few different outcomes, so each is put into words once.
    outcomes = {(code, pushes) for code, pushes, _ in rows if code is not None}
    verdicts = {
        (code, pushes): _verdict(STATUS_BY_CODE[code], pushes, rules) for code, pushes in outcomes
    }
    return [
        Grade(GradeStatus.OFF_FORMAT, None, text, None)
        if code is None
        else Grade._make((*verdicts[code, pushes], text))
        for code, pushes, text in rows
    ]


def _verdict(
    status: SolveStatus, pushes: int | None, rules: Rules
) -> tuple[GradeStatus, int | None, str]:
    if status is SolveStatus.UNDECIDED:
        return GradeStatus.UNDECIDED, None, f"the search passed max_states={rules.max_states}"
    if pushes is None:
        return GradeStatus.UNSOLVABLE, None, "no sequence of pushes solves the board"
    wanted = f"{rules.min_pushes}..{rules.max_pushes}"
    if rules.min_pushes <= pushes <= rules.max_pushes:
        return GradeStatus.HIT, pushes, f"the fewest pushes are {pushes}, within {wanted}"
    return GradeStatus.OUT_OF_RANGE, pushes, f"the fewest pushes are {pushes}, outside {wanted}"

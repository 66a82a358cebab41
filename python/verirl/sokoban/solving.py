"""The push-optimal solver."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from verirl._core import sokoban as core
from verirl.sokoban.rules import as_list, check_whole


class SolveStatus(StrEnum):
    """A larger `max_states` may resolve `undecided`; it never changes the other two."""

    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    UNDECIDED = "undecided"


STATUS_BY_CODE = tuple(SolveStatus)


class Solution(NamedTuple):
    status: SolveStatus
    pushes: int | None
    """The fewest pushes; None unless solved."""
    moves: str | None
    """The player's steps in LURD, where capitals push; None unless solved."""


def solve(board: str, *, max_states: int | None = None) -> Solution:
    """Solve one board. Raises ValueError if the text is no level."""
    return solve_many([board], max_states=max_states)[0]


def solve_many(
    boards: Iterable[str], *, max_states: int | None = None, threads: int | None = None
) -> list[Solution]:
    """Solve boards on `threads` threads (all cores by default), in order.

    `max_states` is by default 1,000,000 for a board of up to 10x10, and twice that for others.
    """
    if max_states is not None:
        check_whole("max_states", max_states, 1)
    rows = core.solve_many(as_list("boards", boards), max_states, threads)
    # Twice as fast as calling the class, in the one part that threads cannot share.
    new = tuple.__new__
    return [new(Solution, (STATUS_BY_CODE[code], pushes, moves)) for code, pushes, moves in rows]

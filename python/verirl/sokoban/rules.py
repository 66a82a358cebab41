"""What counts as a good puzzle, and checks on callers' arguments."""

from collections.abc import Iterable
from dataclasses import dataclass

from verirl._core import sokoban as core

_LARGEST_COUNT = 2**31 - 1


def check_whole(name: str, value: int, low: int, high: int = _LARGEST_COUNT) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise ValueError(f"{name}={value!r} is not allowed. Give a whole number, {low} to {high}.")


def as_list(name: str, texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise ValueError(f"{name} is one string, not a list of them. Pass [text].")
    return list(texts)


@dataclass(frozen=True)
class Rules:
    """The puzzles that count as hits."""

    height: int = 10
    """Rows, the wall border included."""
    width: int = 10
    """Columns, the wall border included."""
    boxes: int = 4
    """Boxes, and so goals."""
    min_pushes: int = 12
    """The fewest pushes that the shortest solution may have."""
    max_pushes: int = 30
    """The most pushes that the shortest solution may have."""
    max_states: int = 1_000_000
    """Positions that the solver may hold before a board counts as undecided."""

    def __post_init__(self) -> None:
        check_whole("height", self.height, 3, core.MAX_SIDE)
        check_whole("width", self.width, 3, core.MAX_SIDE)
        check_whole("boxes", self.boxes, 1)
        check_whole("min_pushes", self.min_pushes, 0)
        check_whole("max_pushes", self.max_pushes, 0)
        check_whole("max_states", self.max_states, 1)
        if self.min_pushes > self.max_pushes:
            raise ValueError(
                f"min_pushes={self.min_pushes} is above max_pushes={self.max_pushes}, so no board "
                "could be a hit. Lower the one or raise the other."
            )
        if self.boxes >= (self.height - 2) * (self.width - 2):
            raise ValueError(
                f"boxes={self.boxes} and a player do not fit inside the walls of a "
                f"{self.height}x{self.width} board. Use fewer boxes or a larger board."
            )


DEFAULT_RULES = Rules()

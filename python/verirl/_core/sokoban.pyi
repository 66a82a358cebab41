from collections.abc import Sequence

from verirl.sokoban import Rules

MAX_SIDE: int

def solve_many(
    boards: Sequence[str], max_states: int | None, threads: int | None
) -> list[tuple[int, int | None, str | None]]: ...
def grade_many(
    completions: Sequence[str], rules: Rules, threads: int | None
) -> list[tuple[int | None, int | None, str]]: ...
def fault(board: str) -> tuple[str, int | None] | None: ...
def generate(
    indices: Sequence[int], seed: int, rules: Rules, in_range: bool, threads: int | None
) -> list[str] | None: ...

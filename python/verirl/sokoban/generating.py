"""The seeded level generator."""

from verirl._core import sokoban as core
from verirl.sokoban.rules import DEFAULT_RULES, Rules, check_whole


def generate(
    count: int,
    *,
    seed: int = 0,
    rules: Rules = DEFAULT_RULES,
    in_range: bool = False,
    start: int = 0,
    threads: int | None = None,
) -> list[str]:
    """Solvable boards of the size that `rules` give; with `in_range`, only hits.

    They are items `start` onwards of an endless list that `rules`, `seed` and `in_range` fix.
    """
    check_whole("count", count, 0)
    check_whole("seed", seed, 0, 2**64 - 1)
    check_whole("start", start, 0, 2**62)
    boards = core.generate(range(start, start + count), seed, rules, in_range, threads)
    if boards is None:
        wanted = f"{rules.height}x{rules.width} level with {rules.boxes} boxes"
        fix = "Use fewer boxes or a larger board"
        if in_range:
            wanted += f" and {rules.min_pushes}..{rules.max_pushes} pushes"
            fix += ", or widen the range of pushes"
        raise ValueError(f"Many tries gave no {wanted}. {fix}.")
    return boards

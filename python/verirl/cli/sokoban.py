"""`verirl solve`, `generate` and `grade`. They work through a file in batches, as it is read."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import tyro

from verirl import sokoban
from verirl.cells import row_text
from verirl.cli.output import BATCH, batches, print_json_lines, print_table
from verirl.files import read_rows, read_text
from verirl.sokoban.rules import DEFAULT_RULES, check_whole

_RuleOptions = Annotated[sokoban.Rules, tyro.conf.arg(name="")]


def solve(
    file: str,
    /,
    *,
    max_states: int | None = None,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Solve Sokoban levels in the fewest pushes.

    Args:
        file: A level collection (text or SLC), a table with a `board` column, or - for stdin.
        max_states: Positions that the solver may hold before a level counts as undecided.
            By default a million up to 10x10, and two million beyond.
        threads: All cores by default.
        json: Print JSON Lines in place of a table.
    """

    def rows() -> Iterator[dict[str, Any]]:
        for levels in batches(sokoban.iter_levels(file)):
            boards = [level.board for level in levels]
            found = sokoban.solve_many(boards, max_states=max_states, threads=threads)
            for level, (status, pushes, moves) in zip(levels, found, strict=True):
                yield {"title": level.title, "status": status, "pushes": pushes, "moves": moves}

    _print(rows(), ["title", "status", "pushes", "moves"], json=json)


def generate(
    *,
    count: int = 10,
    seed: int = 0,
    in_range: bool = False,
    rules: _RuleOptions = DEFAULT_RULES,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Generate solvable Sokoban levels from a seed.

    Args:
        count: How many levels.
        seed: The same seed and rules give the same levels.
        in_range: Only levels within the range of pushes.
        threads: All cores by default.
        json: Print JSON Lines in place of a level collection.
    """
    check_whole("count", count, 0)
    for start in range(0, count, BATCH):
        size = min(BATCH, count - start)
        boards = sokoban.generate(
            size, seed=seed, rules=rules, in_range=in_range, start=start, threads=threads
        )
        levels = enumerate(boards, start + 1)
        if json:
            print_json_lines({"title": str(number), "board": board} for number, board in levels)
        else:
            sys.stdout.writelines(f"; {number}\n{board}\n\n" for number, board in levels)


def grade(
    file: str,
    /,
    *,
    column: str | None = None,
    text: bool = False,
    rules: _RuleOptions = DEFAULT_RULES,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Grade completions as Sokoban puzzles.

    Args:
        file: JSON Lines, CSV or Parquet with a completion per row, or - for JSON Lines on stdin.
        column: Where the completions are; by default `completion`, or else `board`.
        text: Take the whole file as one completion. This is the default for .txt and .md.
        threads: All cores by default.
        json: Print JSON Lines in place of a table.
    """
    names = ["completion", "board"] if column is None else [column]
    completions: Iterable[tuple[int, str]]
    if text or Path(file).suffix.lower() in (".txt", ".md"):
        completions = [(1, read_text(file))]
    else:
        completions = ((row.line, row_text(row, *names)) for row in read_rows(file))

    def rows() -> Iterator[dict[str, Any]]:
        for batch in batches(completions):
            grades = sokoban.grade_many([written for _, written in batch], rules, threads=threads)
            for (line, _), verdict in zip(batch, grades, strict=True):
                yield {"line": line, **verdict._asdict()}

    _print(rows(), ["line", "status", "pushes", "reason"], json=json)


def _print(rows: Iterable[dict[str, Any]], columns: Sequence[str], *, json: bool) -> None:
    if json:
        print_json_lines(rows)
        return
    counts: Counter[str] = Counter()

    def cells(row: dict[str, Any]) -> list[Any]:
        counts[row["status"]] += 1
        return [row[name] for name in columns]

    print_table(columns, map(cells, rows))
    print("\n" + ", ".join(f"{count} {status}" for status, count in counts.most_common()))

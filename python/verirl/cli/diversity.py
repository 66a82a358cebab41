"""`verirl diversity`."""

from pathlib import Path
from typing import Any

from tyro.conf import OmitArgPrefixes, Positional

from verirl import sokoban
from verirl.cells import row_text
from verirl.cli.output import print_json_lines, print_table
from verirl.diversity import BoardVariety, TextVariety, measure, measure_text
from verirl.files import is_table, read_rows
from verirl.sokoban.rules import DEFAULT_RULES


def diversity(
    file: Positional[Path],
    column: str | None = None,
    text: bool = False,
    symmetric: bool = False,
    intervals: bool = False,
    seed: int = 0,
    json: bool = False,
    rules: OmitArgPrefixes[sokoban.Rules] = DEFAULT_RULES,
) -> None:
    """Measure the variety of Sokoban completions, or of any text.

    Args:
        file: JSON Lines (or - for standard input), CSV, Parquet, or a file of levels.
        column: The column to measure; by default `completion` or `board`.
        text: Measure as text, by n-grams, instead of grading as Sokoban boards.
        symmetric: Count a turned or mirrored board as the same board.
        intervals: Add 95% bootstrap intervals.
        seed: The seed of the bootstrap.
        json: Print one JSON object.
        rules: What makes a board a hit.
    """
    if text and symmetric:
        raise ValueError("--symmetric turns boards, so it cannot go with --text. Drop one.")
    completions = _read(file, column)
    counts: dict[str, Any] = {"samples": len(completions)}
    variety: BoardVariety | TextVariety
    if text:
        variety = measure_text(completions, intervals=intervals, seed=seed)
    else:
        variety = measure(completions, rules, symmetric=symmetric, intervals=intervals, seed=seed)
        counts |= variety.statuses
    if json:
        margins = {"intervals": variety.intervals} if intervals else {}
        print_json_lines([{**variety.as_dict(), **margins, "counts": counts}])
        return
    header = ["measure", "value", *(["low", "high"] if intervals else [])]
    rows = []
    for name, value in variety.as_dict().items():
        numbers = [value, *variety.intervals.get(name, (None, None))][: len(header) - 1]
        rows.append([name, *(None if number is None else f"{number:.3f}" for number in numbers)])
    print_table(header, rows)
    print("\n" + ", ".join(f"{name} {count:,}" for name, count in counts.items()))


def _read(file: Path, column: str | None) -> list[str]:
    if not (column or str(file) == "-" or is_table(file)):
        return [level.board for level in sokoban.iter_levels(file)]
    names = [column] if column else ["completion", "board"]
    completions = [row_text(row, *names) for row in read_rows(file)]
    if not completions:
        raise ValueError(f"{file} holds no rows. Give one completion a row.")
    return completions

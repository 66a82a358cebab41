"""`verirl lint` and `verirl check`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tyro.conf import Positional

from verirl import answers, trace
from verirl.cells import row_gold, row_text
from verirl.cli.output import batches, print_json_lines, print_table, printable
from verirl.files import Row, is_table, read_rows, read_text

TEXT_COLUMNS = ("completion", "trace", "solution", "response", "output", "text")
GOLD_COLUMNS = ("gold", "answer", "ground_truth")
# Characters of a line that are shown on each side of the start of its bad part.
EXCERPT = 70


def _texts(
    files: Iterable[str], column: str | None, all_tables: bool
) -> Iterator[tuple[str, str, Row | None]]:
    """Each text with its place, and its row if it is from a table."""
    for path in files:
        if all_tables or column or is_table(path):
            names = [column] if column else TEXT_COLUMNS
            yield from ((row.place, row_text(row, *names), row) for row in read_rows(path))
        else:
            yield path, read_text(path), None


def _excerpt(text: str, start: int, end: int) -> Iterator[str]:
    """The line on which `text[start:end]` starts, and carets under that part."""
    before = text[max(0, start - EXCERPT) : start].rpartition("\n")[2]
    after = text[start : start + EXCERPT].partition("\n")[0]
    yield (before + after).replace("\t", " ")
    yield " " * len(before) + "^" * max(1, min(end - start, len(after)))


def _describe(place: str, text: str, report: trace.Report, every_line: bool) -> Iterator[str]:
    for line in report.lines:
        if line.is_fault or (every_line and line.verdict):
            yield f"{place}:{line.number}: {line.verdict}: {line.reason}".removesuffix(": ")
            yield from (f"    {part}" for part in _excerpt(text, *(line.bad_span or line.span)))
    counts = Counter(line.verdict for line in report.lines)
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in trace.Verdict if counts[kind])
    if report.valid:
        state = "valid"
    elif not report.complete:
        state = "undecided, as it is past the limits"
    elif any(line.is_fault for line in report.lines):
        state = "not valid"
    elif report.answer is None and trace.is_trace(text):
        state = "not valid, as it has no ANS"
    else:
        state = "not valid, as no step passes that is more than trivial or repeated"
    yield f"{place}: {state} ({tally or 'nothing to judge'})"


def _as_json(place: str, report: trace.Report) -> dict[str, Any]:
    return {
        "source": place,
        "valid": report.valid,
        "complete": report.complete,
        "answer": report.answer,
        "lines": [line._asdict() for line in report.lines],
    }


def lint(
    files: Positional[tuple[str, ...]] = ("-",),
    style: trace.Style = "auto",
    column: str | None = None,
    every_line: bool = False,
    strict: bool = False,
    json: bool = False,
    threads: int | None = None,
) -> None:
    """Check the steps of a trace or of ordinary reasoning.

    Args:
        files: Each is one text, or a JSON Lines, CSV or Parquet table; - is standard input.
        style: How to read a text. auto reads it as a trace if it looks like one, else as prose.
        column: The column with the texts. With it, every file is read as a table.
        every_line: Also show the lines that pass or are uncheckable.
        strict: Exit with status 1 if any text is not valid.
        json: Print one JSON object for each text.
        threads: How many threads to use; by default one for each core.
    """
    valid = total = 0
    for batch in batches(_texts(files, column, all_tables=False)):
        places, texts, _ = zip(*batch, strict=True)
        reports = trace.lint_many(texts, style=style, threads=threads)
        valid, total = valid + sum(report.valid for report in reports), total + len(reports)
        if json:
            print_json_lines(map(_as_json, places, reports, strict=True))
            continue
        for place, text, report in zip(places, texts, reports, strict=True):
            print(*map(printable, _describe(place, text, report, every_line)), sep="\n")
    if not json and total != 1:
        print(f"{valid} of {total} valid")
    if strict and valid < total:
        sys.exit(1)


def _cell(text: str | None) -> str | None:
    flat = " ".join((text or "")[:200].split())
    return (flat if len(flat) <= 32 else flat[:31] + "…") or None


def check(
    files: Positional[tuple[str, ...]] = ("-",),
    gold: str | None = None,
    column: str | None = None,
    gold_column: str | None = None,
    strict: bool = False,
    json: bool = False,
    threads: int | None = None,
) -> None:
    """Check final answers against gold answers.

    Args:
        files: JSON Lines, CSV or Parquet tables of completions and golds; - is standard input.
        gold: One gold answer for all. With it, a file that is no table is one completion.
        column: The column with the completions; by default completion, solution or the like.
        gold_column: The column with the gold answers; by default gold, answer or ground_truth.
        strict: Exit with status 1 if any answer is not right.
        json: Print one JSON object for each completion.
        threads: How many threads to use; by default one for each core.
    """
    names = [gold_column] if gold_column else GOLD_COLUMNS
    counts: Counter[answers.Status] = Counter()

    def checked() -> Iterator[tuple[str, answers.Result, str]]:
        for batch in batches(_texts(files, column, all_tables=gold is None)):
            places, texts, rows = zip(*batch, strict=True)
            golds = [row_gold(row, *names) if gold is None else gold for row in rows]
            results = answers.check_many(texts, golds, threads=threads)
            counts.update(result.status for result in results)
            yield from zip(places, results, golds, strict=True)

    if json:
        print_json_lines(
            {"source": p, "status": r.status, "reason": r.reason, "answer": r.answer, "gold": g}
            for p, r, g in checked()
        )
    else:
        print_table(
            ["source", "status", "answer", "gold", "reason"],
            ([p, r.status, _cell(r.answer), _cell(g), r.reason] for p, r, g in checked()),
        )
        print(", ".join(f"{counts[status]} {status}" for status in reversed(answers.Status)))
    if strict and counts[answers.Status.RIGHT] < counts.total():
        sys.exit(1)

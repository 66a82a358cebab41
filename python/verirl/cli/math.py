"""`verirl lint` and `verirl check`."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from verirl import answers, trace
from verirl.cli.output import print_json_lines, print_table, printable
from verirl.files import Row, read_rows, read_text
from verirl.rewards.base import completion_text

TABLE_ENDINGS = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
TEXT_COLUMNS = ("completion", "trace", "solution", "response", "output", "text")
GOLD_COLUMNS = ("gold", "answer", "ground_truth")
# Characters of a line that are shown on each side of the start of its bad part.
EXCERPT = 70


def _is_table(path: str) -> bool:
    return Path(path).suffix.lower() in TABLE_ENDINGS


def _completion(row: Row, column: str | None) -> str:
    value = row.value(*([column] if column else TEXT_COLUMNS))
    is_chat = isinstance(value, list) and all(isinstance(message, dict) for message in value)
    if not isinstance(value, str) and not is_chat:
        raise ValueError(
            f"{row.place}: the completion is {value!r:.60}. Give text, or a list of chat messages."
        )
    return completion_text(value)


def _gold(row: Row, column: str | None) -> str:
    value = row.value(*([column] if column else GOLD_COLUMNS))
    try:
        return answers.gold_text(value)
    except ValueError as error:
        raise ValueError(f"{row.place}: {error}") from None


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
    places, texts = [], []
    for path in files:
        if column or _is_table(path):
            for row in read_rows(path):
                places.append(row.place)
                texts.append(_completion(row, column))
        else:
            places.append(path)
            texts.append(read_text(path))
    reports = trace.lint_many(texts, style=style, threads=threads)
    if json:
        print_json_lines(map(_as_json, places, reports))
    else:
        for place, text, report in zip(places, texts, reports, strict=True):
            print(*map(printable, _describe(place, text, report, every_line)), sep="\n")
        if len(reports) != 1:
            print(f"{sum(report.valid for report in reports)} of {len(reports)} valid")
    if strict and not all(report.valid for report in reports):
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
    places, texts, golds = [], [], []
    for path in files:
        if gold is not None and not column and not _is_table(path):
            places.append(path)
            texts.append(read_text(path))
            golds.append(gold)
            continue
        for row in read_rows(path):
            places.append(row.place)
            texts.append(_completion(row, column))
            golds.append(_gold(row, gold_column) if gold is None else gold)
    results = answers.check_many(texts, golds, threads=threads)
    rows = zip(places, results, golds, strict=True)
    if json:
        print_json_lines({"source": p, **asdict(result), "gold": g} for p, result, g in rows)
    else:
        print_table(
            ["source", "status", "answer", "gold", "reason"],
            ([p, r.status, _cell(r.answer), _cell(g), r.reason] for p, r, g in rows),
        )
        counts = Counter(result.status for result in results)
        print(", ".join(f"{counts[status]} {status}" for status in reversed(answers.Status)))
    if strict and not all(results):
        sys.exit(1)

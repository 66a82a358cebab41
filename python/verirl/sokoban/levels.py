"""Reads level collections as people save them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple
from xml.parsers import expat

from verirl._core import sokoban as core
from verirl.files import is_table, open_text, read_rows

# Symbols and run lengths with a wall among them; `#1` is a title.
_ROW = re.compile(r"(?=[^#]*#)[-#$.*@+_ \t0-9|()]*(?<![0-9])")
_PLAIN = re.compile(r"[#$.*@+ \n]*")
_RUN = re.compile(r"([0-9]{1,4})([^0-9()])|([0-9]{0,4})\(([^0-9()]*)\)")
_FIELD = re.compile(r"([A-Za-z][\w -]{0,30}):\s*(.*)")
_FLOORS = str.maketrans("-_", "  ")


class Level(NamedTuple):
    title: str
    """The file's name for the level, or else its number from 1."""
    board: str


@dataclass(slots=True)
class _Draft:
    """A level as it is spelled in the file."""

    rows: list[tuple[int, str]] = field(default_factory=list)
    """Each with its line number."""
    title: str | None = None


def read_levels(path: str | Path) -> list[Level]:
    """The levels of a text or SLC collection, or of a table's `board` column. `-` is stdin."""
    return list(iter_levels(path))


def iter_levels(path: str | Path) -> Iterator[Level]:
    """Like `read_levels`, one level at a time."""
    number = 0
    for number, draft in enumerate(_drafts(path), 1):
        yield _checked(draft, draft.title or str(number), path)
    if number == 0:
        raise ValueError(f"{path} has no levels. Draw each with # $ . * @ + and space.")


def _drafts(path: str | Path) -> Iterator[_Draft]:
    if is_table(path):
        yield from _table_drafts(path)
        return
    with open_text(path) as file:
        filled = ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
        start, first = next(filled, (1, ""))
        if first.lstrip().startswith(("<?xml", "<!", "<SokobanLevels")):
            yield from _slc_drafts(chain([first.lstrip()], file), start, path)
        else:
            yield from _text_drafts(enumerate(chain([first], file), start))


def _checked(draft: _Draft, title: str, path: str | Path) -> Level:
    rows = draft.rows
    board = "\n".join([row for _, row in rows])
    if not _PLAIN.fullmatch(board):
        rows = [(line, row) for line, text in rows for row in _spelled_out(text)]
        board = "\n".join([row for _, row in rows])
    if not board.startswith("#") or " \n" in board or board.endswith(" "):
        board = dedent("\n".join([row.rstrip() for _, row in rows]))
    if fault := core.fault(board):
        cause, row = fault
        line = rows[(row or 1) - 1][0]
        raise ValueError(f"{path}, line {line}: level {title!r} is no level: {cause}.")
    return Level(title, board.strip("\n"))


def _spelled_out(text: str) -> list[str]:
    """The rows of a line that may have run lengths, `|` between rows, and `-` or `_` as floor."""
    runs = 1
    # Past the largest board the rest stays unexpanded, and the level is refused.
    while runs and len(text) <= core.MAX_SIDE * (core.MAX_SIDE + 1):
        text, runs = _RUN.subn(_repeated, text, count=core.MAX_SIDE)
    return text.translate(_FLOORS).rstrip().removesuffix("|").split("|")


def _repeated(run: re.Match[str]) -> str:
    return (run[2] or run[4]) * min(int(run[1] or run[3] or 1), core.MAX_SIDE + 1)


def _table_drafts(path: str | Path) -> Iterator[_Draft]:
    for row in read_rows(path):
        name = row.find("title", "id")
        title = None if name is None or row.values[name] is None else str(row.values[name])
        yield _Draft([(row.line, text) for text in str(row.value("board")).split("\n")], title)


def _slc_drafts(lines: Iterable[str], start: int, path: str | Path) -> Iterator[_Draft]:
    parser = expat.ParserCreate()
    done: list[_Draft] = []
    draft, opened = _Draft(), start
    text: list[str] = []

    def begin(tag: str, attributes: dict[str, str]) -> None:
        nonlocal draft, opened
        text.clear()
        if tag == "Level":
            draft, opened = _Draft(title=attributes.get("Id")), parser.CurrentLineNumber + start - 1

    def end(tag: str) -> None:
        if tag == "L":
            draft.rows.append((parser.CurrentLineNumber + start - 1, "".join(text)))
        elif tag == "Level":
            done.append(_Draft(draft.rows or [(opened, "")], draft.title))

    parser.StartElementHandler, parser.EndElementHandler = begin, end
    parser.CharacterDataHandler = text.append
    try:
        for line in chain(lines, [""]):
            parser.Parse(line, not line)
            yield from done
            done.clear()
    except expat.ExpatError as error:
        raise ValueError(
            f"{path}, line {error.lineno + start - 1} is not well-formed XML "
            f"({expat.ErrorString(error.code)}). Mend it, or export the collection again."
        ) from None


def _text_drafts(lines: Iterable[tuple[int, str]]) -> Iterator[_Draft]:
    """Give each board the title that stands above or below it."""
    draft: _Draft | None = None
    above: list[str] = []
    headed = is_first = True
    for notes, rows in _notes_and_boards(lines):
        paragraphs = _paragraphs(notes)
        touches_next = bool(rows and notes and notes[-1])
        if draft is None:
            headed = touches_next
        else:
            # Notes that touch two boards go the way of the file's first.
            shared = touches_next and headed and all(notes)
            below = paragraphs.pop(0) if notes and notes[0] and not shared else []
            # What stands loose above the first board may be the collection's header.
            places = [below, above] if is_first and not headed else [above, below]
            draft.title = _title(places)
            is_first = False
            yield draft
        draft, above = _Draft(rows), paragraphs[-1] if paragraphs else []


def _notes_and_boards(
    lines: Iterable[tuple[int, str]],
) -> Iterator[tuple[list[str], list[tuple[int, str]]]]:
    """Each board's rows with the lines before them, and last the lines after the final board."""
    notes: list[str] = []
    rows: list[tuple[int, str]] = []
    in_comment = False
    for number, line in lines:
        line = line.rstrip()
        if not in_comment and _is_row(line, after_row=bool(rows)):
            rows.append((number, line))
            # Rows joined by `|` make a whole board, unless a last `|` promises more.
            if "|" in line and not line.endswith("|"):
                yield notes, rows
                notes, rows = [], []
            continue
        if rows:
            yield notes, rows
            notes, rows = [], []
        marker = line.strip().lower()
        if in_comment or marker == "comment:":
            in_comment = not marker.startswith(("comment-end", "comment_end"))
        else:
            notes.append(line.strip())
    if rows:
        yield notes, rows
        notes = []
    yield notes, []


def _is_row(line: str, *, after_row: bool) -> bool:
    """A walled line under a row is a row even with a typo, so that the typo is reported."""
    return bool(_ROW.fullmatch(line)) or (
        after_row and line.endswith("#") and line.lstrip(" -_").startswith("#")
    )


def _paragraphs(notes: list[str]) -> list[list[str]]:
    return [text.strip("\n").split("\n") for text in "\n".join(notes).split("\n\n") if text.strip()]


def _title(places: list[list[str]]) -> str | None:
    """A `Title:` field, or else the first place's last `;` comment or first plain line."""
    for line in chain(*places):
        named = _FIELD.fullmatch(line.lstrip("; "))
        if named and named[1].lower() == "title":
            return named[2]
    for notes in places:
        comments = [line for line in reversed(notes) if line.startswith(";")]
        for line in chain(comments, notes):
            if (text := line.lstrip("; ")) and not _FIELD.fullmatch(text):
                return text
    return None

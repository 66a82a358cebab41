"""How commands print: JSON Lines for programs, tables for people."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# Control characters could move the cursor or retitle the terminal; surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Model text made safe for a terminal, one character for one."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def print_json_lines(rows: Iterable[Mapping[str, Any]]) -> None:
    sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Plain padding, since a file may hold a million rows."""
    cells = [list(header)]
    cells += (["-" if cell is None else printable(str(cell)) for cell in row] for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sys.stdout.writelines("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)

"""How commands print: JSON Lines for programs, tables for people."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain
from typing import Any

# Control characters could move the cursor or retitle the terminal; surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
BATCH = 8192


def batches[Item](items: Iterable[Item]) -> Iterator[tuple[Item, ...]]:
    """Commands work through a file in batches, and print as they go."""
    return batched(items, BATCH, strict=False)


def printable(text: str) -> str:
    """Model text made safe for a terminal, one character for one."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def print_json_lines(rows: Iterable[Mapping[str, Any]]) -> None:
    sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns aligned within each batch. Plain padding, since a file may hold a million rows."""
    widths = [0] * len(header)
    texts = (["-" if cell is None else printable(str(cell)) for cell in row] for row in rows)
    for cells in batches(chain([list(header)], texts)):
        columns = zip(widths, *cells, strict=True)
        widths = [max(width, *map(len, column)) for width, *column in columns]
        sys.stdout.writelines(
            "  ".join(map(str.ljust, x, widths, strict=True)).rstrip() + "\n" for x in cells
        )

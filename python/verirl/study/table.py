"""A table of results, and its forms as CSV and Markdown."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

Value = str | int | float | None

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKUP = re.compile(r"[\\|<>*`\[\]&]")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]

    def csv(self) -> str:
        """Numbers in full. Text that a spreadsheet would run as a formula gets an apostrophe."""
        text = io.StringIO()
        csv.writer(text).writerows(
            [f"'{x}" if isinstance(x, str) and _FORMULA.match(x) else x for x in row]
            for row in [self.header, *self.rows]
        )
        return text.getvalue()

    def markdown(self) -> str:
        def line(row: Sequence[Value]) -> str:
            cells = (_MARKUP.sub(r"\\\g<0>", " ".join(shown(x).split())) for x in row)
            return f"| {' | '.join(cells)} |\n"

        return "".join([line(self.header), "|---" * len(self.header), "|\n", *map(line, self.rows)])


def shown(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "–" if value is None else str(value)

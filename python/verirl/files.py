"""Reading users' files: text, and tables of named columns."""

import csv
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

csv.field_size_limit(2**31 - 1)  # A completion may be longer than the default 128 KiB.

_JSON_FORMS = "Give one object a line, or one list of objects."
_TABLE_ENDINGS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, or standard input for `-`, with any line ends and byte-order mark."""
    piped = str(path) == "-"
    try:
        with open(
            sys.stdin.fileno() if piped else path, encoding="utf-8-sig", closefd=not piped
        ) as file:
            yield file
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None


def read_text(path: str | Path) -> str:
    with open_text(path) as file:
        return file.read()


@dataclass(slots=True)
class Row:
    """One record of a table, which knows where it stands so that errors can say so."""

    values: Mapping[str, Any]
    path: str | Path
    line: int
    unit: str = "line"
    decimal_commas: bool = False
    """It is from a file with semicolons, as spreadsheets save them where 0,5 is a half."""

    @property
    def place(self) -> str:
        return f"{self.path}, {self.unit} {self.line}"

    def find(self, *names: str) -> str | None:
        """The row's own spelling of the first of `names` that it has, in any letter case."""
        for name in names:
            if name in self.values:
                return name
            for column in self.values:
                if column.strip().casefold() == name.casefold():
                    return column
        return None

    def value(self, *names: str) -> Any:
        """The value under the first of `names` that the row has."""
        column = self.find(*names)
        if column is None:
            raise ValueError(
                f"{self.place} has no column {' or '.join(map(repr, names))}. "
                f"Its columns are: {', '.join(map(repr, self.values))}."
            )
        return self.values[column]


def is_table(path: str | Path) -> bool:
    return Path(path).suffix.lower() in _TABLE_ENDINGS


def read_rows(path: str | Path) -> Iterator[Row]:
    """Stream a Parquet, CSV or TSV file, known by its ending, or else JSON Lines or a list."""
    suffix = Path(path).suffix.lower()
    if suffix == ".parquet":
        yield from _parquet_rows(path)
        return
    with open_text(path) as file:
        yield from (_csv_rows if suffix in (".csv", ".tsv") else _json_rows)(file, path)


def _json_rows(file: TextIO, path: str | Path) -> Iterator[Row]:
    is_first = True
    for line, text in enumerate(file, 1):
        if text.isspace():
            continue
        if is_first and text.lstrip().startswith("["):
            items = enumerate(_parsed(text + file.read(), path, line), 1)
            yield from (_record(Row(values, path, number, "item")) for number, values in items)
            return
        is_first = False
        yield _record(Row(_parsed(text, path, line), path, line))


def _parsed(text: str, path: str | Path, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += text.rstrip().count("\n", 0, getattr(error, "pos", 0))
        raise ValueError(
            f"{path}, line {line} is not JSON ({getattr(error, 'msg', error)}). {_JSON_FORMS}"
        ) from None


def _record(row: Row) -> Row:
    if not isinstance(row.values, dict):
        raise ValueError(f"{row.place} is not a JSON object. {_JSON_FORMS}")
    return row


def _csv_rows(file: TextIO, path: str | Path) -> Iterator[Row]:
    filled = ((number, text) for number, text in enumerate(file) if text.strip(" ,;\t\n"))
    skipped, first = next(filled, (0, ""))
    delimiter = max(",;\t", key=first.count)
    if first.rstrip(" \n") == f"sep={delimiter}":  # A hint for Excel.
        skipped, first = next(filled, (0, ""))
    reader = csv.reader(chain([first], file), delimiter=delimiter, strict=True)
    try:
        header = next(reader, [])
        for cells in reader:
            if not any(map(str.strip, cells)):
                continue
            if len(cells) < len(header) or any(cells[len(header) :]):
                raise csv.Error(f"{len(cells)} cells under a header of {len(header)}")
            values = dict(zip(header, cells, strict=False))
            yield Row(values, path, skipped + reader.line_num, decimal_commas=delimiter == ";")
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {skipped + reader.line_num}: {error}. The first row must name the "
            "columns, and a cell that holds a separator or a quote must be quoted."
        ) from None


def _parquet_rows(path: str | Path) -> Iterator[Row]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise ValueError(f"Reading {path} needs pyarrow: pip install pyarrow") from None
    try:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(batch_size=4096)
        for number, values in enumerate(chain.from_iterable(x.to_pylist() for x in batches), 1):
            yield Row(values, path, number, "row")
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path} is not a whole Parquet file ({error}).") from None

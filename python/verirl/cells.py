"""A table's cells as completions and as gold answers."""

import re

from verirl.answers import gold_text
from verirl.files import Row
from verirl.rewards.base import completion_text

_MISSING = ("NaN", "nan", "N/A", "#N/A")
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+")


def row_text(row: Row, *names: str) -> str:
    """The text of a table's cell that holds a completion, plain or as chat messages.

    A table saves an empty completion as a missing value.
    """
    value = row.value(*names)
    try:
        return completion_text("" if value is None else value)
    except TypeError, AttributeError:
        raise ValueError(
            f"{row.place}: {row.find(*names)} is {value!r:.60}, which is no completion. "
            "Give a string or a list of chat messages."
        ) from None


def row_gold(row: Row, *names: str) -> str:
    try:
        gold = gold_text(row.value(*names))
    except ValueError as error:
        raise ValueError(f"{row.place}: {error}" if row.find(*names) else error) from None
    if gold.strip() in _MISSING:
        raise ValueError(f"{row.place}: the gold answer is {gold!r}. Fill it in, or drop the row.")
    if row.decimal_commas and _COMMA_NUMBER.fullmatch(gold.strip()):
        raise ValueError(
            f"{row.place}: in a file with semicolons, the gold answer {gold!r} may be a decimal, "
            "a list or thousands. Write it like 1.5, like '1, 5' or like 1500."
        )
    return gold

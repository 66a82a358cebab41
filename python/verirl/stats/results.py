"""Per-problem results from any trainer, as the paired arrays that the statistics take."""

import math
from itertools import product
from pathlib import Path

import numpy as np

from verirl.files import Row, read_rows
from verirl.stats.variance import Floats

_WORDS = {"true": 1.0, "false": 0.0}


def read_results(
    path: str | Path,
    value: str = "correct",
    *,
    arm: str = "arm",
    seed: str = "seed",
    problem: str = "problem",
) -> dict[str, Floats]:
    """Each arm's (seeds, problems) array, from a table with a row per arm, seed and problem.

    The arguments name the columns. Rows pair by seed and problem, whatever their order.
    """
    found: dict[tuple[str, ...], float] = {}
    for row in read_rows(path):
        key = tuple(_label(row, column) for column in (arm, seed, problem))
        if key in found:
            raise ValueError(
                f"{row.place} repeats {_describe(key)}. Keep one row for each, such as that of "
                "one token cap."
            )
        found[key] = _number(row, value)
    if not found:
        raise ValueError(f"{path} holds no rows. Give one for each arm, seed and problem.")
    arms, seeds, problems = (list(dict.fromkeys(labels)) for labels in zip(*found, strict=True))
    try:
        values = np.array([found[key] for key in product(arms, seeds, problems)])
    except KeyError as missing:
        raise ValueError(
            f"{path} has no row for {_describe(missing.args[0])}. Pairing needs the same seeds "
            "and problems in every arm: add the row, or drop that seed or problem."
        ) from None
    return dict(zip(arms, values.reshape(len(arms), len(seeds), -1), strict=True))


def _describe(key: tuple[str, ...]) -> str:
    return "arm {!r}, seed {!r}, problem {!r}".format(*key)


def _label(row: Row, column: str) -> str:
    cell = row.value(column)
    if cell is None or not (label := str(cell).strip()):
        raise ValueError(f"{row.place} has nothing under {column!r}. Fill it in.")
    return label


def _number(row: Row, column: str) -> float:
    cell = row.value(column)
    try:
        number = float(_WORDS.get(str(cell).strip().lower(), cell))
    except TypeError, ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(
            f"{row.place} has {cell!r} under {column!r}. Give true, false or a number such as 0.5."
        )
    return number

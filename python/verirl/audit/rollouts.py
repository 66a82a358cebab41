"""Reads logged rollouts into groups of scores. Texts are scored in passing and never kept."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verirl.advantages import Floats, PartScale
from verirl.audit.columns import Columns, is_from_trl, lacking
from verirl.audit.scores import Scores
from verirl.files import Row, read_rows
from verirl.runs import MANIFEST, Run, log_path
from verirl.trace import Style

Indices = NDArray[np.int64]

# What a folder may hold: TRL's output folder, TRL's completions folder, or verl's dumps.
_DUMPS = ("completions/*.parquet", "*.parquet", "*.jsonl")


@dataclass(frozen=True)
class Rollouts:
    outcome: Floats
    """(groups, size); NaN for a missing score, and after the end of a smaller group."""
    process: Floats
    batches: Indices | None = None
    """Each group's batch, numbered from 0. None makes them all one batch."""
    notes: tuple[str, ...] = ()
    """How the source was understood, for its owner to check."""
    gamma: float | None = None
    """What the run trained with, if it says."""
    scale: PartScale | None = None


def read_rollouts(
    path: str | Path,
    columns: Columns | None = None,
    *,
    group_size: int | None = None,
    style: Style = "auto",
    rescore: bool = False,
) -> Rollouts:
    """Read a run folder, a folder of TRL's or verl's dumps, or one table of rollouts.

    Scores that are not stored, or all with `rescore`, are computed from the text. `group_size`
    makes groups of consecutive rows.
    """
    path = Path(path)
    if group_size is not None and group_size < 2:
        raise ValueError(f"group_size={group_size} leaves nothing to compare. Give 2 or more.")
    run = Run(path) if (path / MANIFEST).is_file() else None
    rows = _run_rows(run) if run else _table_rows(path)
    first = next(rows, None)
    if first is None:
        raise ValueError(f"{path} holds no rollouts. Give a run folder, dumps or a table of them.")
    found = (columns or Columns()).found_in(first)
    scores = Scores(found, first, style, rescore)
    label_column, step_column = (None if group_size else found.group or found.prompt), found.step
    if not (label_column or group_size):
        raise lacking(first, "no group or prompt", "Name one with --group, or give --group-size.")

    batch_numbers: dict[tuple[object, str], int] = {}
    batches, labels = array("q"), array("q")
    for row in chain([first], rows):
        try:
            scores.add(row)
            batch = row.path, str(row.values[step_column]) if step_column else ""
            labels.append(hash(str(row.values[label_column])) if label_column else 0)
        except KeyError as error:
            raise lacking(row, f"no {error}", "Give every rollout the same columns.") from None
        batches.append(batch_numbers.setdefault(batch, len(batch_numbers)))

    groups, how = _groups(np.array(batches), np.array(labels), found, first, group_size)
    sizes = np.bincount(groups)
    group_batches = np.zeros(len(sizes), np.int64)
    group_batches[groups] = batches
    recipe = run.recipe if run else {}
    return Rollouts(
        *_side_by_side(groups, sizes, *scores.finish()),
        batches=group_batches,
        notes=(_count(sizes, how), scores.note),
        gamma=recipe.get("task", {}).get("gamma"),
        scale=recipe.get("grpo", {}).get("scale"),
    )


def _run_rows(run: Run) -> Iterator[Row]:
    path = log_path(run.folder, "rollouts")
    for line, values in enumerate(run.rows("rollouts"), 1):
        values.update(values.pop("rewards", {}))
        yield Row(values, path, line)


def _table_rows(path: Path) -> Iterator[Row]:
    files = [path]
    if path.is_dir():
        files = next(filter(None, (sorted(path.glob(pattern)) for pattern in _DUMPS)), [])
    for row in chain.from_iterable(map(read_rows, files)):
        if isinstance(parts := row.values.get("rewards"), dict):
            row.values = {**row.values, **parts}
        yield row


def _groups(
    batches: Indices, labels: Indices, found: Columns, first: Row, size: int | None
) -> tuple[Indices, str]:
    """Number each row's group, and say how the groups were made."""
    if size is None and not found.group:
        if not np.any(labels != labels[0]):
            raise ValueError(
                f"Every rollout in {first.path} has the same {found.prompt}, so that does not "
                "show the groups. Give --group-size."
            )
        # TRL keeps a group's rows together, and may draw one prompt twice in a batch.
        if is_from_trl(first):
            size = int(np.gcd.reduce(_stretches(batches, labels)))
    if size is not None:
        if (uneven := _stretches(batches) % size).any():
            raise ValueError(
                f"A batch of {_stretches(batches)[uneven.argmax()]} rollouts does not split into "
                f"groups of {size}. Check --group-size, or name a column with --group."
            )
        return np.arange(len(batches)) // size, "by position"
    order = np.lexsort((labels, batches))
    sizes = _stretches(batches[order], labels[order])
    groups = np.empty_like(order)
    groups[order] = np.repeat(np.arange(len(sizes)), sizes)
    # Labels are salted hashes; numbering by first row keeps the result the same in every process.
    first_rows = order[sizes.cumsum() - sizes]
    shared = " and ".join(filter(None, (found.step, found.group or found.prompt)))
    return first_rows.argsort().argsort()[groups], f"by {shared}"


def _count(sizes: Indices, how: str) -> str:
    size = f"{sizes.min()} to {sizes.max()}" if np.ptp(sizes) else sizes.max()
    note = f"{sizes.sum():,} rollouts in {len(sizes):,} groups of {size}, {how}."
    alone = np.count_nonzero(sizes == 1)
    return f"{note} Left out for being alone in their group: {alone:,}." if alone else note


def _stretches(*columns: Indices) -> Indices:
    """The lengths of the stretches over which no column changes."""
    changes = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.diff(np.flatnonzero(np.r_[True, changes, True]))


def _side_by_side(
    groups: Indices, sizes: Indices, outcome: Floats, process: Floats
) -> tuple[Floats, Floats]:
    """Lay the rows' scores out as (groups, size)."""
    if sizes.max() < 2:
        raise ValueError(
            "Every group holds one rollout, which leaves nothing to compare. "
            "Name the column that a group shares with --group, or give --group-size."
        )
    if len(sizes) * sizes.max() > 4 * len(groups) + 1_000_000:
        raise ValueError(
            f"One group holds {sizes.max():,} rollouts and most hold {np.median(sizes):.0f}, so "
            "groups were merged. Name the column that a group shares with --group."
        )
    order = np.argsort(groups, kind="stable")
    table = np.full((2, len(sizes), sizes.max()), np.nan)
    table[:, np.arange(sizes.max()) < sizes[:, None]] = outcome[order], process[order]
    return table[0], table[1]

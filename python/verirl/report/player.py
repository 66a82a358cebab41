"""The frames that the player scrubs through: a snapshot's first samples, as they were drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verirl import sokoban
from verirl.diversity.squares import BOXES, GOALS, board_grids, holds
from verirl.report.history import History
from verirl.report.page import figure
from verirl.rewards.base import completion_text

FRAMES = 60
BOARDS = 12
TEXTS = 4
CHARACTERS = 1500


def reel(run: History) -> dict[str, Any]:
    """Evenly spaced snapshots of a run, always with its first, its last and its knee."""
    count = len(run.snapshots)
    shown = set(np.linspace(0, count - 1, min(count, FRAMES)).round().astype(int).tolist())
    rules = _rules(run)
    frames = []
    # A run that is still going may have written more rows since its history was read.
    for index, (snapshot, row) in enumerate(
        zip(run.snapshots, run.rows("snapshots"), strict=False)
    ):
        if index not in shown and snapshot is not run.knee:
            continue
        samples = list(map(completion_text, row.get("samples") or []))
        measures = snapshot.measures or {"reward": snapshot.reward}
        frames.append(
            {
                "step": snapshot.step,
                "knee": snapshot is run.knee,
                "measures": [[name, figure(value)] for name, value in measures.items()],
                **(_texts(samples) if rules is None else _boards(samples, rules)),
            }
        )
    series = run.series
    return {"number": series.number, "name": series.name, "colour": series.colour, "frames": frames}


def _rules(run: History) -> sokoban.Rules | None:
    task = run.run.recipe.get("task", {})
    if task.get("name") != "sokoban":
        return None
    try:
        return sokoban.Rules(**task.get("rules", {}))
    except TypeError as error:
        raise ValueError(
            f"{run.run.folder} has Sokoban rules that this verirl does not know ({error}). "
            "Report with the version that trained it."
        ) from None


def _cut(text: str) -> str:
    left_out = len(text) - CHARACTERS
    return text if left_out <= 0 else f"{text[:CHARACTERS]}… ({left_out:,} more characters)"


def _texts(samples: Sequence[str]) -> dict[str, Any]:
    return {"texts": list(map(_cut, samples[:TEXTS]))}


def _boards(samples: Sequence[str], rules: sokoban.Rules) -> dict[str, Any]:
    grades = sokoban.grade_many(samples, rules)
    hits = board_grids([grade.board or "" for grade in grades if grade.status == "hit"])
    return {
        "boards": [
            {
                "status": str(grade.status),
                "pushes": grade.pushes,
                **({"rows": grade.board.splitlines()} if grade.board else {"text": _cut(sample)}),
            }
            for sample, grade in zip(samples[:BOARDS], grades, strict=False)
        ],
        "hits": len(hits),
        "heat": {
            piece: holds(hits, tiles).sum(axis=0).tolist()
            for piece, tiles in (("box", BOXES), ("goal", GOALS))
        },
    }

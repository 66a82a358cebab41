"""Puts the report of runs together."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonpath
from pathlib import Path
from typing import Any

from verirl.report import curves
from verirl.report.charts import Series
from verirl.report.history import History
from verirl.report.page import render_page
from verirl.report.player import reel
from verirl.runs import Run

_MOST_IN_TITLE = 4


def render_runs(folders: Sequence[str | Path], *, title: str | None = None) -> str:
    """The HTML of one report on the run folders, which may still be training."""
    if isinstance(folders, str) or not folders:
        raise ValueError(f"folders={folders!r} is no list of runs. Give one run folder or more.")
    opened = [Run(folder) for folder in dict.fromkeys(Path(each).resolve() for each in folders)]
    names = _names(opened)
    runs = [History(run, Series(number, names[number])) for number, run in enumerate(opened)]
    recipes = [dict(_flatten(run.manifest)) for run in opened]
    settings = {
        key: [recipe.get(key, "–") for recipe in recipes]
        for key in dict.fromkeys(key for recipe in recipes for key in recipe)
    }
    return render_page(
        "runs.html",
        scripts=["player.js"],
        title=title
        or (" · ".join(names) if len(names) <= _MOST_IN_TITLE else f"{len(names)} runs"),
        runs=runs,
        measures=curves.measure_names(runs),
        headline=curves.headline(runs),
        sections=curves.sections(runs),
        alarms=curves.ALARMS,
        reels=[reel(run) for run in runs if run.snapshots],
        settings=settings,
        differing={key: values for key, values in settings.items() if len(set(values)) > 1},
    )


def _names(runs: Sequence[Run]) -> list[str]:
    """Folder names, with as much of the path as tells equal ones apart."""
    counts = Counter(run.name for run in runs)
    root = commonpath([run.folder for run in runs])
    return [
        run.name if counts[run.name] == 1 else run.folder.relative_to(root).as_posix()
        for run in runs
    ]


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.".removeprefix("recipe."))
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value)

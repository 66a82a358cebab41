"""A study's folder: every version of its plan, its candidates, and a run folder for each cell."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from verirl.study.plan import Candidate, Cell, Plan, digest

FORMAT_VERSION = 1
MANIFEST = "study.json"
RESULTS = "results"

State = Literal["finished", "failed", "waiting"]


@dataclass(frozen=True)
class Deviation:
    time: str
    setting: str
    before: Any
    after: Any
    finished_cells: int
    """How many results could have been seen when the change was made."""


class StudyFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).resolve()
        self._manifest: dict[str, Any] = {"plans": [], "candidates": [], "failures": {}}
        if (file := self.path / MANIFEST).is_file():
            self._manifest = _read_manifest(file)

    @property
    def is_frozen(self) -> bool:
        return bool(self._manifest["plans"])

    @cached_property
    def plan(self) -> Plan:
        """The plan as it stands now."""
        if not self.is_frozen:
            raise ValueError(
                f"{self.path} is not a study: it has no {MANIFEST}. "
                "Give the folder that `verirl study --out` wrote."
            )
        return Plan.from_json(self._manifest["plans"][-1]["plan"])

    @property
    def frozen(self) -> tuple[str, str]:
        """The hash of the first plan, and its time."""
        first = self._manifest["plans"][0]
        return first["hash"], first["time"]

    def register(self, plan: Plan) -> None:
        """Freeze the plan, or record it as an edit of the frozen one."""
        plans = self._manifest["plans"]
        if plans and plans[-1]["hash"] == plan.hash:
            return
        finished = len(list(self.path.glob(f"*/*/*/{RESULTS}")))
        now = datetime.now(UTC).isoformat(timespec="seconds")
        plans.append({"hash": plan.hash, "time": now, "finished": finished, "plan": asdict(plan)})
        self.plan = plan
        self._save()

    @property
    def deviations(self) -> list[Deviation]:
        return [
            Deviation(new["time"], *change, new["finished"])
            for old, new in pairwise(self._manifest["plans"])
            for change in _changes(old["plan"], new["plan"])
        ]

    @property
    def tried(self) -> list[Candidate]:
        """Every candidate that was ever put to confirmation."""
        return [Candidate(**fields) for fields in self._manifest["candidates"]]

    @property
    def candidates(self) -> list[Candidate]:
        """Those that the present plan can still judge."""
        known = self.plan.comparisons if self.plan.confirmation else []
        return [one for one in self.tried if (one.arm, one.endpoint) in known]

    def add_candidate(self, candidate: Candidate) -> None:
        """Record it, in place of an earlier record of the same arm and endpoint."""
        by_key = {(one.arm, one.endpoint): asdict(one) for one in [*self.tried, candidate]}
        self._manifest["candidates"] = list(by_key.values())
        self._save()

    @property
    def cells(self) -> list[Cell]:
        later = (cell for one in self.candidates for cell in self.plan.confirmation_cells(one))
        return list(dict.fromkeys([*self.plan.cells, *later]))

    def run_path(self, cell: Cell) -> Path:
        return self.path / "runs" / str(cell)

    def result_path(self, cell: Cell, name: str) -> Path:
        return self.run_path(cell) / RESULTS / name

    def state(self, cell: Cell) -> State:
        # The folder of results is made once training has ended, even if no file is asked for.
        if all(self.result_path(cell, name).exists() for name in [".", *self.plan.results]):
            return "finished"
        return "failed" if self.failures(cell) else "waiting"

    def failures(self, cell: Cell) -> list[str]:
        """Why each failed attempt at the cell failed."""
        return list(self._manifest["failures"].get(str(cell), ()))

    def add_failure(self, cell: Cell, reason: str) -> None:
        self._manifest["failures"][str(cell)] = [*self.failures(cell), reason]
        self._save()

    def _save(self) -> None:
        write_json(self.path / MANIFEST, self._manifest | {"format": FORMAT_VERSION})


def write_json(path: Path, value: Any) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        json.dump(value, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _read_manifest(file: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(file.read_bytes())
        if (version := int(manifest["format"])) <= FORMAT_VERSION:
            for entry in manifest["plans"]:
                if digest(entry["plan"]) != entry["hash"]:
                    raise ValueError("a plan does not match its hash")
            return manifest
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{file} is damaged or was edited: {error!r}. Restore it, and edit the study file."
        ) from None
    raise ValueError(
        f"{file.parent} has format {version}, and this verirl reads up to {FORMAT_VERSION}. "
        "Upgrade verirl."
    )


def _changes(old: Any, new: Any, place: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), f"{place}.{key}".lstrip("."))
    elif old != new:
        yield place, old, new

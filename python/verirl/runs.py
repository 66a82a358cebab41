"""A run's folder: the one record that reports, audits and statistics read.

It opens without torch, and while the run is still going. docs/runs.md describes the files.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

FORMAT_VERSION = 1
MANIFEST = "run.json"

Log = Literal["metrics", "rollouts", "snapshots", "events"]
LOGS: tuple[Log, ...] = get_args(Log)


def log_path(folder: Path, log: Log) -> Path:
    return folder / f"{log}.jsonl"


class Run:
    """Reads a run folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        manifest = self.folder / MANIFEST
        if not manifest.is_file():
            raise ValueError(
                f"{folder} is not a run: it has no {MANIFEST}. "
                "Give the folder that `verirl train --out` wrote."
            )
        try:
            self.manifest: dict[str, Any] = json.loads(manifest.read_bytes())
            version = int(self.manifest["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{manifest} is damaged: {error!r}.") from None
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{folder} has format {version}, and this verirl reads up to {FORMAT_VERSION}. "
                "Upgrade verirl."
            )

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def recipe(self) -> dict[str, Any]:
        recipe: dict[str, Any] = self.manifest.get("recipe", {})
        return recipe

    def rows(self, log: Log) -> Iterator[dict[str, Any]]:
        """Stream a log. A last line without its line end is still being written, and is left."""
        path = log_path(self.folder, log)
        if not path.exists():
            return
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    return
                try:
                    yield json.loads(line)
                except ValueError as error:
                    raise ValueError(f"{path}, line {number} is damaged: {error}.") from None

import json

import pytest

from verirl import sokoban
from verirl.runs import FORMAT_VERSION, MANIFEST, log_path


@pytest.fixture(scope="session")
def generated():
    """Boards that are all hits."""
    return sokoban.generate(24, seed=5, in_range=True)


@pytest.fixture
def write_run(tmp_path):
    """Write a run folder from its recipe and the rows of its logs."""

    def write(name, recipe, **logs):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        manifest = {"format": FORMAT_VERSION, "recipe": recipe, "versions": {"verirl": "0"}}
        (folder / MANIFEST).write_text(json.dumps(manifest))
        for log, rows in logs.items():
            log_path(folder, log).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return folder

    return write

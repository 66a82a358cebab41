"""Fixtures for tests/ and benches/."""

import json
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parent.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Find a file of the optional reference data beside the checkout, or skip and say so."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"needs ../shared/{name}")
        return SHARED / name

    return find


@pytest.fixture(scope="session")
def slack():
    """How far a gate on absolute time lies above its target: machines differ, and are shared."""
    return 1.5


@pytest.fixture(scope="session")
def shared_rows(shared):
    def read(name):
        with shared(name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    return read

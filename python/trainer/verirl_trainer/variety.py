"""The variety methods that a recipe can name. Each turns a round's hits into weighted bonuses."""

from collections.abc import Sequence
from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat

from verirl.advantages import Floats
from verirl.rewards import variety
from verirl_trainer.settings import Settings
from verirl_trainer.tasks import Task

Memory = dict[str, float]
"""What a method keeps between rounds. It is saved with each checkpoint."""

# The starting policy's mean distance is taken over about this many of the first hits.
CALIBRATION_HITS = 200


class NoBonus(Settings):
    name: Literal["none"] = "none"

    def bonuses(
        self, task: Task, hits: Sequence[str], surprise: Floats, memory: Memory
    ) -> dict[str, Floats]:
        return {}


class CountBonus(Settings):
    name: Literal["count"] = "count"
    weight: NonNegativeFloat = 0.3

    def bonuses(
        self, task: Task, hits: Sequence[str], surprise: Floats, memory: Memory
    ) -> dict[str, Floats]:
        return {"count": self.weight * variety.count_bonus(task.identities(hits))}


class Diverse(Settings):
    """Holds on to the variety that the policy started with. docs/variety.md explains each term."""

    name: Literal["diverse"] = "diverse"
    keep: PositiveFloat = 0.95
    """The mean distance to steer toward, as a share of the starting policy's."""
    clearance: PositiveFloat = 0.56
    """A nearest neighbour beyond this share of the starting mean distance costs nothing."""
    distance: NonNegativeFloat = 1.5
    nearest: NonNegativeFloat = 1.5
    rarity: NonNegativeFloat = 0.3
    entropy: NonNegativeFloat = 0.2

    def bonuses(
        self, task: Task, hits: Sequence[str], surprise: Floats, memory: Memory
    ) -> dict[str, Floats]:
        if len(hits) < 2:
            return {}
        found = {"entropy": self.entropy * variety.entropy_bonus(surprise)}
        for name, features in task.features(hits).items():
            found[f"{name}_rarity"] = self.rarity * variety.rarity_bonus(features)
        distances = task.distances(hits)
        if memory.get("hits", 0) < CALIBRATION_HITS:
            total = float(variety.mean_distances(distances).sum())
            memory["hits"] = memory.get("hits", 0) + len(hits)
            memory["distance"] = memory.get("distance", 0) + total
        if start := memory["distance"] / memory["hits"]:
            found["distance"] = self.distance * variety.distance_bonus(distances, self.keep * start)
            found["nearest"] = self.nearest * variety.nearest_bonus(
                distances, self.clearance * start
            )
        return found


VarietyMethod = NoBonus | CountBonus | Diverse

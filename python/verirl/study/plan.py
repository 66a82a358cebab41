"""What a study sets out to do, with every default and recipe resolved. This is what is frozen."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any, Literal, NamedTuple, Self

from verirl.stats.bands import BandRule

SOURCES = ("per_problem", "measure", "metric", "matched", "event")


def digest(table: dict[str, Any]) -> str:
    return sha256(json.dumps(table, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Endpoint:
    """A result of each cell. Exactly one of the first five fields says where it comes from."""

    per_problem: str | None = None
    """A yes-or-no result of greedy evaluation on each held-out problem."""
    measure: str | None = None
    """One of the task's measures on fresh samples."""
    metric: str | None = None
    """The mean of a training metric."""
    matched: str | None = None
    """A snapshot measure at the moment when the reward first reached `reward`."""
    event: str | None = None
    """The step of an event, such as the collapse."""
    primary: bool = False
    policy: Literal["model", "knee"] = "model"
    cap: int | None = None
    reward: float | None = None
    last: float = 1.0
    """The share of the run, from its end, over which a metric is averaged."""
    seed_sd: float | None = None
    """For the dry run: how much the paired difference is expected to vary between seeds."""
    disagreement: float = 0.15
    """For the dry run: the share of problems on which two policies are expected to differ."""

    def __post_init__(self) -> None:
        if sum(getattr(self, source) is not None for source in SOURCES) != 1:
            raise ValueError(f"give exactly one of {', '.join(SOURCES)}.")
        if (self.matched is None) != (self.reward is None):
            raise ValueError("matched and reward go together, as in matched='hamming', reward=0.6.")
        if self.cap is not None and (self.cap < 1 or not self.per_problem):
            raise ValueError(f"cap={self.cap} must be 1 or more, and goes with per_problem only.")
        if not 0 < self.last <= 1 or (self.last < 1 and not self.metric):
            raise ValueError(f"last={self.last} must be in (0, 1], and goes with metric only.")
        if self.policy != "model" and not (self.per_problem or self.measure):
            raise ValueError(f"policy={self.policy!r} goes with per_problem or measure only.")
        if (self.seed_sd or 0) < 0 or not 0 <= self.disagreement <= 1:
            raise ValueError("seed_sd must be 0 or more, and disagreement between 0 and 1.")


@dataclass(frozen=True)
class Prediction:
    """A band for an arm's endpoint, or for its difference from or ratio to another arm's."""

    endpoint: str
    arms: list[str]
    minus: str | None = None
    over: str | None = None
    low: float | None = None
    high: float | None = None
    by: BandRule = "interval"

    def __post_init__(self) -> None:
        if self.minus and self.over:
            raise ValueError("give minus for a difference or over for a ratio, not both.")
        if not self.arms or (self.low is None and self.high is None):
            raise ValueError("give one arm or more, and a band: low, high or both.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(f"low={self.low} is above high={self.high}. Swap them.")


@dataclass(frozen=True)
class Protocol:
    """How a candidate is to be confirmed."""

    seeds: list[int]
    arm: str | None = None
    """The candidate, or "best". Without it, confirmation waits for --confirm."""
    endpoint: str | None = None
    effect: float | None = None
    """The effect to replicate, with its sign; by default the one seen on the study's seeds."""


@dataclass(frozen=True)
class Arm:
    recipe: dict[str, Any]
    """Without the seed."""
    warmup: str | None = None
    """The arm whose policy this one starts from."""
    control: str | None = None
    exploratory: bool = False

    @property
    def is_warmup(self) -> bool:
        return not self.recipe.get("grpo")


@dataclass(frozen=True)
class Candidate:
    arm: str
    endpoint: str
    claimed: float
    options: int
    """The number of comparisons that it was picked from."""
    shuffled: bool

    @property
    def shuffled_arm(self) -> str:
        return f"{self.arm}+shuffle"


class Cell(NamedTuple):
    arm: str
    seed: int

    def __str__(self) -> str:
        return f"{self.arm}/seed-{self.seed}"


@dataclass(frozen=True)
class Plan:
    title: str
    seeds: list[int]
    warmup_seed: int | None
    samples: int
    problems: int
    arms: dict[str, Arm]
    """The warm-ups come first."""
    endpoints: dict[str, Endpoint]
    predictions: dict[str, Prediction]
    confirmation: Protocol | None

    @classmethod
    def from_json(cls, table: dict[str, Any]) -> Self:
        kinds: dict[str, Any] = {"arms": Arm, "endpoints": Endpoint, "predictions": Prediction}
        parts: dict[str, Any] = {
            key: {name: kind(**fields) for name, fields in table[key].items()}
            for key, kind in kinds.items()
        }
        parts["confirmation"] = table["confirmation"] and Protocol(**table["confirmation"])
        return cls(**table | parts)

    @property
    def hash(self) -> str:
        return digest(asdict(self))

    @property
    def comparisons(self) -> list[tuple[str, str]]:
        """Every arm that has a control, with every endpoint."""
        compared = [name for name, arm in self.arms.items() if arm.control]
        return [(arm, endpoint) for endpoint in self.endpoints for arm in compared]

    @property
    def family(self) -> list[tuple[str, str]]:
        """The primary comparisons, over which errors are controlled."""
        return [
            (arm, endpoint)
            for arm, endpoint in self.comparisons
            if self.endpoints[endpoint].primary and not self.arms[arm].exploratory
        ]

    def cell(self, arm: str, seed: int) -> Cell:
        """The cell that holds an arm's result for a seed."""
        one_for_all = arm in self.arms and self.arms[arm].is_warmup
        return Cell(arm, self.warmup_seed if one_for_all and self.warmup_seed is not None else seed)

    @property
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(self.cell(arm, seed) for arm in self.arms for seed in self.seeds))

    def confirmation_arms(self, candidate: Candidate) -> list[str]:
        """The candidate, its control and, if it has one, its shuffle."""
        shuffle = [candidate.shuffled_arm] if candidate.shuffled else []
        return [candidate.arm, str(self.arms[candidate.arm].control), *shuffle]

    def confirmation_cells(self, candidate: Candidate) -> list[Cell]:
        arms = self.confirmation_arms(candidate)
        warmups = [warmup for arm in arms[:2] if (warmup := self.arms[arm].warmup)]
        seeds = self.confirmation.seeds if self.confirmation else []
        return list(dict.fromkeys(self.cell(arm, seed) for arm in warmups + arms for seed in seeds))

    def result_name(self, endpoint: Endpoint) -> str | None:
        """The file of a cell that an endpoint needs, beyond the logs of its training."""
        if endpoint.per_problem:
            return f"{endpoint.policy}-problems-{self.problems}-cap-{endpoint.cap or 'own'}.json"
        return f"{endpoint.policy}-samples-{self.samples}.json" if endpoint.measure else None

    @property
    def results(self) -> dict[str, Endpoint]:
        """Each such file, with an endpoint that reads it."""
        return {name: one for one in self.endpoints.values() if (name := self.result_name(one))}

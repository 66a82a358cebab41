"""What the training loop asks of a task."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, islice
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from verirl import diversity
from verirl.advantages import RIGHT_ABOVE, Floats
from verirl.diversity.text import ngram_distances
from verirl_trainer.settings import Settings

Problem = dict[str, Any]
"""A `prompt`, and any columns that the rewards read."""

LineVerdict = tuple[tuple[int, int], float]


@dataclass(frozen=True)
class RewardPart:
    """A reward function in TRL's calling form, and its weight."""

    function: Callable[..., Sequence[float | None]]
    weight: float = 1.0


@dataclass(frozen=True)
class Measured:
    """A snapshot's figures: the two axes of the Pareto front, and all the others."""

    reward: float
    variety: float | None = None
    measures: dict[str, float | None] = field(default_factory=dict)


class Task(Settings):
    """Prompts, rewards and measures. A subclass's fields are the recipe's [task] settings.

    It needs `problems` and `verify`; the rest has defaults.
    """

    name: str

    wants_variety: ClassVar[bool] = False
    """True when many different answers to one prompt are wanted."""

    def token_pattern(self) -> str:
        """A regular expression for what a model from scratch takes as one token."""
        return r"[\s\S]"

    def instructions(self) -> str:
        """Stands before each prompt of a pretrained model. One from scratch learns by example."""
        return ""

    def problems(self) -> list[Problem]:
        raise ValueError(f"the task {self.name!r} must define problems().")

    def held_out(self) -> list[Problem]:
        """The problems of snapshots, samples and evaluation."""
        return self.training_problems

    @cached_property
    def training_problems(self) -> list[Problem]:
        return self._checked(self.problems())

    @cached_property
    def held_out_problems(self) -> list[Problem]:
        return self._checked(self.held_out())

    def _checked(self, problems: Iterable[Problem]) -> list[Problem]:
        listed = list(problems)
        for problem in listed:
            has_prompt = isinstance(problem, dict) and isinstance(problem.get("prompt"), str)
            if not has_prompt or problem.keys() != listed[0].keys():
                raise ValueError(
                    f"the task {self.name!r} has the problem {problem!r:.80}. Each must be a "
                    "dictionary with a text under 'prompt', and all must have the same keys."
                )
        return listed

    def sample_problems(self, count: int) -> list[Problem]:
        """The first held-out problems, over again if there are too few."""
        return list(islice(cycle(self.held_out_problems), count))

    def warmup_examples(self, count: int, seed: int) -> list[tuple[str, str]]:
        """Pairs of prompt and completion. Warm-up takes `count`, and repeats them if too few."""
        raise ValueError(f"the task {self.name!r} has no warm-up examples. Remove [warmup].")

    def verify(self, problem: Problem, completion: str) -> float | None:
        """1 for a right completion, 0 for a wrong one, and None to leave it out of training."""
        raise ValueError(f"the task {self.name!r} must define verify() or rewards().")

    def rewards(self) -> dict[str, RewardPart]:
        """`outcome` says right or wrong. A part named `process` gets the washout diagnostics."""

        def outcome(completions: list[str], problem: list[Problem], **_: Any) -> list[float | None]:
            scores = list(map(self.verify, problem, completions, strict=True))
            for score in scores:
                if not isinstance(score, Real | np.bool_ | None):
                    raise ValueError(
                        f"verify() of the task {self.name!r} returned {score!r:.60}. "
                        "Return a number, or None to leave the completion out."
                    )
            return scores

        return {"outcome": RewardPart(outcome)}

    def evaluate(self, problems: Sequence[Problem], texts: Sequence[str]) -> dict[str, list[bool]]:
        """Yes-or-no results for each problem. `correct` is always among them."""
        scores = self.rewards()["outcome"].function(completions=texts, **reward_columns(problems))
        return {"correct": [(score or 0) > RIGHT_ABOVE for score in scores]}

    def measure(self, problems: Sequence[Problem], texts: Sequence[str]) -> Measured:
        results = self.evaluate(problems, texts)
        rates: dict[str, Any] = {name: float(np.mean(got)) for name, got in results.items()}
        if not self.wants_variety:
            return Measured(rates["correct"], None, rates)
        hits = [text for text, right in zip(texts, results["correct"], strict=True) if right]
        found = diversity.measure_text(hits)
        return Measured(rates["correct"], found.ngram_distance, rates | found.as_dict())

    def explain(self, problem: Problem, completion: str) -> str:
        """Why a completion earned nothing."""
        return "the verifier rejects it"

    def identities(self, hits: Sequence[str]) -> Sequence[Hashable]:
        """Equal for right completions that count as the same answer."""
        return [hit.strip() for hit in hits]

    def distances(self, hits: Sequence[str]) -> Floats:
        """(hits, hits): how different each two right completions are, in any unit."""
        return ngram_distances(hits)

    def features(self, hits: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
        """Named (hits, features) tables. The variety method spreads hits over their columns."""
        return {}

    def line_verdicts(self, texts: Sequence[str]) -> list[list[LineVerdict]]:
        """For token credit: each judged line's span, with 1 for a pass and -1 for a failure."""
        raise ValueError(f"the task {self.name!r} must define line_verdicts() for token credit.")


def reward_columns(problems: Sequence[Problem]) -> dict[str, list[Any]]:
    """Each column of the problems by name, as TRL passes them, and whole as `problem`."""
    columns = {name: [problem[name] for problem in problems] for name in problems[0]}
    return {"prompts": columns.pop("prompt"), **columns, "problem": list(problems)}

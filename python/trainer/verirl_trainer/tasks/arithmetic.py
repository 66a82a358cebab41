"""Seeded multi-step problems with their traces, small enough for a tiny policy to learn in part."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from zlib import crc32

from pydantic import Field

from verirl_trainer.settings import Settings

# sign: (words, function, operands, sign of the inverse)
OPERATIONS = {
    "+": ("add", operator.add, range(1, 10), "-"),
    "-": ("subtract", operator.sub, range(1, 10), "+"),
    "*": ("multiply by", operator.mul, range(2, 4), "/"),
    "/": ("divide by", operator.truediv, range(2, 4), "*"),
}
CHECKED_SHARE = 0.2  # Of the steps, so that a policy can learn to write more checks, or fewer.
HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Worked:
    question: str
    trace: str
    answer: int


class Arithmetic(Settings):
    """Problems like "Start with 7, add 5, divide by 2." Every value is whole and in range."""

    max_steps: int = Field(default=4, ge=2)
    largest: int = Field(default=12, ge=10)
    """A tiny policy learns sums by heart. With 30 they are too many for GRPO to teach."""
    training_problems: int = Field(default=20_000, ge=1)
    held_out_problems: int = Field(default=500, ge=1)

    def stream(self, seed: int, *, held_out: bool = False) -> Iterator[Worked]:
        """A question's own hash puts it on one side of the split, whatever the seed."""
        for index in count():
            worked = self._problem(Random(f"{seed} {index}"))
            if (crc32(worked.question.encode()) % HELD_OUT_ONE_IN == 0) == held_out:
                yield worked

    def _problem(self, rng: Random) -> Worked:
        value = rng.randint(1, self.largest)
        words, lines = [f"Start with {value}"], []
        for _ in range(rng.randint(2, self.max_steps)):
            sign, operand, result = self._step(value, rng)
            phrase, _, _, inverse = OPERATIONS[sign]
            words.append(f"{phrase} {operand}")
            lines.append(f"EQ: {value}{sign}{operand} = {result}")
            if rng.random() < CHECKED_SHARE:
                lines.append(f"CHECK: {result}{inverse}{operand} = {value}")
            value = result
        return Worked(", ".join(words) + ".", "\n".join([*lines, f"ANS: {value}"]), value)

    def _step(self, value: int, rng: Random) -> tuple[str, int, int]:
        while True:
            sign = rng.choice(list(OPERATIONS))
            _, function, operands, _ = OPERATIONS[sign]
            operand = rng.choice(operands)
            result = function(value, operand)
            if result == int(result) and 1 <= result <= self.largest:
                return sign, operand, int(result)

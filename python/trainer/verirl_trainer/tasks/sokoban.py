"""Writing Sokoban puzzles."""

from collections.abc import Hashable, Sequence
from dataclasses import fields
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, PositiveInt

from verirl import diversity, sokoban
from verirl.advantages import RIGHT_ABOVE, Floats
from verirl.diversity.squares import BOXES, GOALS, board_distances, holds
from verirl.rewards import SokobanReward
from verirl_trainer.console import say
from verirl_trainer.settings import FilePath, with_known_keys
from verirl_trainer.tasks.base import Measured, Problem, RewardPart, Task


def _known_rules(values: Any) -> Any:
    return with_known_keys(values, [field.name for field in fields(sokoban.Rules)])


class SokobanTask(Task):
    rules: Annotated[sokoban.Rules, BeforeValidator(_known_rules)] = sokoban.Rules()
    levels: FilePath | None = None
    """A level file to warm up on, in place of generated levels."""
    solvable_credit: Annotated[float, Field(ge=0, le=RIGHT_ABOVE)] = 0.0
    fade_steps: PositiveInt = 50

    wants_variety = True

    def token_pattern(self) -> str:
        """The top wall, the bottom wall, or two squares with any border after them.

        A board is then a third as long as with a token a character, and as easy to learn.
        """
        return r"\A#+\n#|#+\z|.{1,2}#\n#|.."

    def instructions(self) -> str:
        rules = self.rules
        return (
            f"Write a new, solvable Sokoban puzzle of {rules.height} rows and {rules.width} "
            f"columns, with a full wall border, {rules.boxes} boxes, {rules.boxes} goals and one "
            f"player. Its shortest solution must take {rules.min_pushes} to {rules.max_pushes} "
            "pushes. Use # for wall, a space for floor, $ for a box, . for a goal and @ for the "
            "player. Write only the board."
        )

    def problems(self) -> list[Problem]:
        return [{"prompt": ""}]

    def warmup_examples(self, count: int, seed: int) -> list[tuple[str, str]]:
        if self.levels is None:
            return [("", board) for board in sokoban.generate(count, seed=seed, rules=self.rules)]
        levels = sokoban.read_levels(self.levels)
        grades = sokoban.grade_many([level.board for level in levels], self.rules)
        examples = [("", grade.board) for grade in grades if grade.board and grade.pushes]
        if len(examples) < len(levels):
            title, why = next(
                (x.title, g.reason) for x, g in zip(levels, grades, strict=True) if not g.pushes
            )
            fault = (
                f"{len(levels) - len(examples)} of the {len(levels)} levels in {self.levels} are "
                f"not solvable puzzles that fit task.rules (level {title!r}: {why})."
            )
            if not examples:
                raise ValueError(f"{fault} Change task.rules, or give another file.")
            say(f"{fault} They are left out.")
        return examples

    def rewards(self) -> dict[str, RewardPart]:
        credit: dict[str, Any] = {
            "solvable_credit": self.solvable_credit,
            "fade_steps": self.fade_steps,
        }
        return {"outcome": RewardPart(SokobanReward(self.rules, **credit))}

    def measure(self, problems: Sequence[Problem], texts: Sequence[str]) -> Measured:
        found = diversity.measure(texts, self.rules)
        return Measured(found.hit_rate, found.hamming, found.as_dict())

    def explain(self, problem: Problem, completion: str) -> str:
        grade = sokoban.grade(completion, self.rules)
        return f"{grade.status} ({grade.reason})"

    def _boards(self, hits: Sequence[str]) -> list[str]:
        return [grade.board or "" for grade in sokoban.grade_many(hits, self.rules)]

    def identities(self, hits: Sequence[str]) -> Sequence[Hashable]:
        return self._boards(hits)

    def distances(self, hits: Sequence[str]) -> Floats:
        return board_distances(self._boards(hits))

    def features(self, hits: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
        squares = diversity.board_squares(self._boards(hits))
        return {"box": holds(squares, BOXES), "goal": holds(squares, GOALS)}

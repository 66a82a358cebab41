"""The reward for writing a Sokoban puzzle."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from verirl.rewards.base import Completion, LogMetric, completion_text, listed, log_shares
from verirl.sokoban import Grade, GradeStatus, Rules, grade_many
from verirl.sokoban.rules import DEFAULT_RULES, check_whole


@dataclass
class SokobanReward:
    """1 for a completion that `rules` call a hit, else 0."""

    rules: Rules = DEFAULT_RULES
    _: KW_ONLY
    solvable_credit: float = 0.0
    """Paid at step 0 for a solvable board outside the range, unless it starts solved."""
    fade_steps: int = 50
    """The credit falls in a straight line, to nothing at this step."""
    threads: int | None = None

    def __post_init__(self) -> None:
        self.__name__ = "sokoban"
        check_whole("fade_steps", self.fade_steps, 1)
        if not 0 <= self.solvable_credit < 1:
            raise ValueError(
                f"solvable_credit={self.solvable_credit} must pay less than a hit. "
                "Give at least 0 and under 1."
            )

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Completion] | None = None,
        *,
        trainer_state: Any = None,
        log_metric: LogMetric | None = None,
        **columns: object,
    ) -> list[float]:
        texts = map(completion_text, listed(completions))
        grades = grade_many(texts, self.rules, threads=self.threads)
        log_shares(log_metric, "sokoban", GradeStatus, [grade.status for grade in grades])
        return self.score(grades, step=0 if trainer_state is None else trainer_state.global_step)

    def score(self, grades: Sequence[Grade], *, step: int = 0) -> list[float]:
        """The rewards of graded completions at a training step."""
        credit = self.solvable_credit * max(0.0, 1 - step / self.fade_steps)
        hit = GradeStatus.HIT
        return [1.0 if grade.status is hit else credit if grade.pushes else 0.0 for grade in grades]

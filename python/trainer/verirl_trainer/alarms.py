"""Alarms on the rounds of a run: no reward at all, and a style that drifts while accuracy falls."""

from collections import Counter, deque
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from transformers import TrainerCallback

from verirl.runs import Run
from verirl_trainer.record import Record
from verirl_trainer.rounds import Group, rollout_rows

SILENT_ROUNDS = 10
DRIFT_ROUNDS = 20
DRIFT_SHARE = 0.3
ACCURACY_FALL = 0.05


class RoundWatcher(TrainerCallback):  # type: ignore[misc]
    """Records rollouts and watches the rounds' metrics, including those before a restart."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.groups: list[Group] = []
        self.recent: deque[Mapping[str, Any]] = deque(maxlen=DRIFT_ROUNDS)
        self.best: dict[str, float] = {}
        self.silent_rounds = 0
        for row in Run(record.folder).rows("metrics") if record.writer else ():
            self._remember(row)

    def on_round(self, groups: list[Group], step: int) -> None:
        self.groups, settings = groups, self.record.recipe.decoding
        if (step - 1) // settings.steps_per_round % settings.keep_rollouts_every == 0:
            self.record.append("rollouts", rollout_rows(groups, step))

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if not self._remember(logs):
            return
        if self.silent_rounds == SILENT_ROUNDS:
            self.record.announce_once(state.global_step, "no_reward", self._explain_silence())
        if drift := self._explain_drift():
            self.record.announce_once(state.global_step, "drift", drift)

    def _remember(self, row: Mapping[str, Any]) -> bool:
        if "reward" not in row:
            return False
        self.silent_rounds = 0 if row["reward"] else self.silent_rounds + 1
        self.recent.append(row)
        means = self._means()
        if means and means["reward"] >= self.best.get("reward", 0):
            self.best = means
        return True

    def _means(self) -> dict[str, float]:
        if len(self.recent) < DRIFT_ROUNDS:
            return {}
        names = [name for name in self.recent[-1] if name == "reward" or name.startswith("drift/")]
        return {name: fmean(row.get(name) or 0 for row in self.recent) for name in names}

    def _explain_silence(self) -> str:
        task, limit = self.record.recipe.task, self.record.recipe.decoding.max_tokens
        rollouts = [rollout for group in self.groups for rollout in group]
        reasons = Counter(
            f"cut off at grpo.max_tokens={limit}"
            if one.truncated
            else task.explain(one.problem, one.text)
            for one in rollouts
        )
        listed = "; ".join(f"{n / len(rollouts):.0%} {why}" for why, n in reasons.most_common(3))
        return (
            f"No completion has earned a reward in {SILENT_ROUNDS} rounds, so there is nothing to "
            f"learn from. In the last round: {listed}. Warm up for longer or make the task easier; "
            "if rewards were there before, lower the learning rate."
        )

    def _explain_drift(self) -> str | None:
        now, best = self._means(), self.best
        if not now or best.get("reward", 0) - now["reward"] < ACCURACY_FALL:
            return None
        moved = [
            f"{name.removeprefix('drift/')} went from {before:.1f} to {now[name]:.1f}"
            for name, before in best.items()
            if name != "reward" and abs(now[name] - before) > DRIFT_SHARE * max(before, 1)
        ]
        if not moved:
            return None
        return (
            f"Accuracy has fallen from {best['reward']:.2f} to {now['reward']:.2f}, while "
            f"{' and '.join(moved)} per completion. The policy may be paid for its style: lower "
            "the weight of the process reward or of token credit."
        )

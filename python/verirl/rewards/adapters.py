"""Our rewards in the calling forms of verl and OpenRLHF, which score one sample at a time."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

Reward = Callable[..., Sequence[float | None]]

_SPECIAL_TOKEN = re.compile(
    r"<[|｜][^<>\n]{1,40}[|｜]>|</?s>|<(?:eos|pad|end_of_turn)>|\[(?:PAD|/INST)\]"
)
_PROMPT_TAIL = 64


class _WeightedSum:
    """The first reward is the outcome. `weights` are 1 by default."""

    def __init__(self, *rewards: Reward, weights: Sequence[float] | None = None) -> None:
        self.rewards, self.weights = rewards, [1.0] * len(rewards) if weights is None else weights
        if not rewards or len(self.weights) != len(rewards) or not all(map(callable, rewards)):
            raise ValueError(
                f"There are the rewards {rewards!r:.200} and the weights {self.weights}. Give one "
                "reward or more, each as an argument of its own, and one weight for each."
            )
        if any(getattr(reward, "solvable_credit", 0) for reward in rewards):
            raise ValueError(
                "solvable_credit would never fade, as this trainer does not tell a reward the "
                "step. Leave it at 0."
            )
        self.__name__ = type(self).__name__

    def _score(self, text: str, gold: object) -> dict[str, float]:
        """The sum as `score`, the outcome as `acc`, and the other parts and verdicts by name."""
        figures = {"score": 0.0}
        for index, (reward, weight) in enumerate(zip(self.rewards, self.weights, strict=True)):
            inputs = {"completions": [text], getattr(reward, "column", "answer"): [gold]}
            [score] = reward(**inputs, log_metric=figures.__setitem__)
            name = getattr(reward, "__name__", f"reward_{index}") if index else "acc"
            figures[name] = float(score or 0)
            figures["score"] += weight * figures[name]
        return figures


class VerlReward(_WeightedSum):
    """`compute_score = VerlReward(AnswerReward())`, in the file that verl is pointed to."""

    def __call__(
        self,
        data_source: object,
        solution_str: str,
        ground_truth: object,
        extra_info: object = None,
        **_: object,
    ) -> dict[str, float]:
        return self._score(solution_str, ground_truth)


class OpenRlhfReward(_WeightedSum):
    """`reward_func = OpenRlhfReward(AnswerReward())`, in the file that OpenRLHF is pointed to."""

    def __call__(
        self, queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object], **_: object
    ) -> dict[str, Any]:
        """OpenRLHF sends one query and expects numbers. Several queries get lists."""
        rows = [
            self._score(_SPECIAL_TOKEN.sub("", _after_prompt(query, prompt)), label)
            for query, prompt, label in zip(queries, prompts, labels, strict=True)
        ]
        totals, outcomes = [row.pop("score") for row in rows], [row["acc"] for row in rows]
        logs = {name: fmean(row[name] for row in rows) for name in (rows[0] if rows else ())}
        if len(rows) == 1:
            return {"rewards": totals[0], "scores": outcomes[0], "extra_logs": logs}
        return {"rewards": totals, "scores": outcomes, "extra_logs": logs}


def _after_prompt(query: str, prompt: str) -> str:
    """A query is decoded from tokens, so its prompt may be respaced or have lost its start."""
    if (start := query.find(prompt)) >= 0:
        return query[start + len(prompt) :]
    signs = "".join(unicodedata.normalize("NFC", prompt).split())
    for part in (signs, signs[-_PROMPT_TAIL:]):
        if found := re.search(r"\s*".join(map(re.escape, part)), query):
            return query[found.end() :]
    raise ValueError(
        f"The query {query!r:.80} does not hold its prompt {prompt!r:.80}, so the completion "
        "cannot be told from it. Pass each query as its prompt followed by the completion."
    )

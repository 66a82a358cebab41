"""Rewards for math: the final answer, and the steps that lead to it."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from verirl import answers, trace
from verirl.rewards.base import Completion, LogMetric, completion_text, listed, log_shares
from verirl.trace.texts import as_texts

# Where TRL puts the reasoning that a response template parses out of `content`.
_REASONING_FIELDS = ("reasoning_content", "thinking")
_TAG = re.compile(r"</?think>")
_NOT_LINE_END = re.compile(r"[^\r\n]")


class AnswerReward:
    """1 for a right final answer and 0 for any other. The gold is in the data set's `column`."""

    def __init__(self, column: str = "answer", *, threads: int | None = None) -> None:
        self.column, self.threads = column, threads
        self.__name__ = "answer"

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Completion] | None = None,
        *,
        log_metric: LogMetric | None = None,
        **columns: Any,
    ) -> list[float]:
        if self.column not in columns:
            raise ValueError(
                f"The data set has no column {self.column!r} with the gold answers; the reward got "
                f"{', '.join(map(repr, columns)) or 'none'}. Name it with AnswerReward(column=...)."
            )
        texts = map(completion_text, listed(completions))
        results = answers.check_many(texts, columns[self.column], threads=self.threads)
        log_shares(log_metric, self.__name__, answers.Status, [result.status for result in results])
        return [float(bool(result)) for result in results]


def _with_reasoning(completion: Completion) -> str:
    messages = () if isinstance(completion, str) else completion
    thoughts = [m[field] for m in messages for field in _REASONING_FIELDS if m.get(field)]
    return "".join(f"<think>\n{text}\n</think>\n" for text in thoughts) + completion_text(
        completion
    )


def _trace_alone(text: str) -> str:
    """Blank out the thinking around a trace, or the tags around one, keeping every index."""
    thinking, tag, rest = text.rpartition("</think>")
    if tag and trace.is_trace(rest):
        return _NOT_LINE_END.sub(" ", thinking + tag) + rest
    if tag and trace.is_trace(untagged := _TAG.sub(lambda found: " " * len(found[0]), thinking)):
        return untagged
    return text


class ProcessReward:
    """Validity + `line_weight` x line credit, for traces and for prose.

    Both terms are 0 unless some line is `credited`. Line credit is 1 / (1 + faulty lines): unlike
    a share of passing lines, it cannot be raised by adding more of them.
    """

    def __init__(
        self, line_weight: float = 0.5, style: trace.Style = "auto", *, threads: int | None = None
    ) -> None:
        if not 0 <= line_weight < math.inf:
            raise ValueError(
                f"line_weight={line_weight} would not reward fewer faults. "
                "Use a finite weight of 0 or more."
            )
        trace.check_style(style)
        self.line_weight, self.style, self.threads = line_weight, style, threads
        self.__name__ = "process"

    def reports(self, texts: Iterable[str]) -> list[trace.Report]:
        """The linter's report on each text. Spans are indices into that text."""
        if self.style != "prose":
            texts = map(_trace_alone, as_texts(texts))
        return trace.lint_many(texts, style=self.style, threads=self.threads)

    def score(self, report: trace.Report) -> float:
        if not report.is_credited:
            return 0.0
        return report.valid + self.line_weight / (1 + report.faults)

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Completion] | None = None,
        *,
        log_metric: LogMetric | None = None,
        **columns: Any,
    ) -> list[float]:
        texts = list(map(_with_reasoning, listed(completions)))
        reports = self.reports(texts)
        states = ["valid" if r.valid else "invalid" if r.complete else "undecided" for r in reports]
        log_shares(log_metric, self.__name__, ("valid", "invalid", "undecided"), states)
        if log_metric and texts:
            log_metric("drift/characters", sum(map(len, texts)) / len(texts))
            for name, kind in (("equation", trace.Kind.EQ), ("check", trace.Kind.CHECK)):
                log_metric(f"drift/{name}_lines", sum(r.count(kind) for r in reports) / len(texts))
        return [self.score(report) for report in reports]

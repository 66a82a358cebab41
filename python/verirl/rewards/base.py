"""What every reward shares: TRL's calling form, chat completions and counted verdicts."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

Completion = str | Sequence[Mapping[str, Any]]
LogMetric = Callable[[str, float], None]


def completion_text(completion: Completion) -> str:
    """The text that the model wrote, from a plain completion or a list of chat messages."""
    if isinstance(completion, str):
        return completion
    written = (
        m.get("content") or "" for m in completion if m.get("role", "assistant") == "assistant"
    )
    return "\n".join(
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        for content in written
    )


def listed(completions: Sequence[Completion] | None) -> Sequence[Completion]:
    if completions is None or isinstance(completions, str):
        raise ValueError("There is no list of completions. Call reward(completions=[...]).")
    return completions


def log_shares(
    log_metric: LogMetric | None, prefix: str, kinds: Iterable[str], seen: Sequence[str]
) -> None:
    """Log each kind's share of `seen`, absent kinds too: every rank must log the same names."""
    if log_metric is None or not seen:
        return
    counts = Counter(seen)
    for kind in kinds:
        log_metric(f"{prefix}/{kind}", counts[kind] / len(seen))

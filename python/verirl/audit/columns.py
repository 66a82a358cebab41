"""Where each trainer keeps what an audit needs."""

import math
from dataclasses import dataclass, fields

from verirl.files import Row

# verl's `score` is missing on purpose: it is the total reward, which may hold a process term.
_USUAL_NAMES = {
    "outcome": ("outcome", "accuracy_reward", "acc", "is_correct", "correct"),
    "process": ("process", "process_reward"),
    "completion": ("completion", "output", "response", "solution"),
    "gold": ("gold", "gts", "ground_truth", "answer"),
    "group": ("group", "uid"),
    "prompt": ("prompt", "input", "question", "problem"),
    "step": ("step",),
}
# TRL names a column after each reward, so there `answer` is AnswerReward's score and no gold.
_TRL_NAMES = _USUAL_NAMES | {
    "outcome": (*_USUAL_NAMES["outcome"], "answer"),
    "gold": tuple(name for name in _USUAL_NAMES["gold"] if name != "answer"),
}
_WORDS = {"true": 1.0, "false": 0.0, "": math.nan}


@dataclass(frozen=True)
class Columns:
    """The names of the columns, where they are not the usual ones."""

    outcome: str | None = None
    """The stored outcome: 1 or true for right."""
    process: str | None = None
    """The stored process score, unweighted."""
    completion: str | None = None
    """The text, to compute scores that are not stored."""
    gold: str | None = None
    """The gold answer, to compute the outcome."""
    group: str | None = None
    """What the rollouts of one group share within a step."""
    prompt: str | None = None
    """The prompt, which makes the groups where nothing else does."""
    step: str | None = None
    """What the rollouts of one batch share."""

    def found_in(self, row: Row) -> Columns:
        """The row's own spelling of each column, or None where it has no such column."""
        found = {}
        usual = _TRL_NAMES if is_from_trl(row) else _USUAL_NAMES
        for role in (field.name for field in fields(self)):
            if named := getattr(self, role):
                row.value(named)
            found[role] = row.find(named) if named else row.find(*usual[role])
        if self.prompt and not self.group:
            found["group"] = None
        return Columns(**found)


def is_from_trl(row: Row) -> bool:
    return str(row.path).endswith(".parquet") and "advantage" in row.values


def lacking(row: Row, what: str, fix: str) -> ValueError:
    return ValueError(
        f"{row.place} has {what}. Its columns are: {', '.join(map(repr, row.values))}. {fix}"
    )


def stored_score(row: Row, column: str) -> float:
    """A number, a truth value or their text; NaN for an empty cell."""
    value = row.values[column]
    try:
        if row.decimal_commas:
            value = value.replace(",", ".")
        score = math.nan if value is None else float(value)
    except TypeError, ValueError, OverflowError:
        score = _WORDS.get(str(value).strip().casefold(), math.inf)
    if math.isinf(score):
        raise ValueError(
            f"{row.place}: {column} is {row.values[column]!r:.60}, which is no score. "
            "Give a number such as 0.5, true or false, or leave it empty."
        )
    return score

"""Each rollout's outcome and process score: stored in its row, or computed from its text."""

from array import array

import numpy as np

from verirl import answers, rewards, trace
from verirl.advantages import Floats
from verirl.audit.columns import Columns, lacking, stored_score
from verirl.cells import row_gold, row_text
from verirl.files import Row

_CHUNK = 2048  # Texts held at a time.


class Scores:
    """Takes rows one by one. `rescore` prefers the text wherever a score can come from it."""

    def __init__(self, found: Columns, first: Row, style: trace.Style, rescore: bool) -> None:
        checkable = found.completion and found.gold
        if not (found.outcome or checkable):
            fix = "Name a stored one with --outcome, or its sources with --completion and --gold."
            raise lacking(first, "no outcome", fix)
        if not (found.completion or (found.process and not rescore)):
            fix = "Name a stored one with --process, or the text to lint with --completion."
            raise lacking(first, "no text to rescore" if rescore else "no process score", fix)
        self._outcome_column = None if rescore and checkable else found.outcome
        self._process_column = None if rescore else found.process
        stored = self._outcome_column and self._process_column
        self._text_column = None if stored else found.completion
        self._gold_column = None if self._outcome_column else found.gold
        self._process_reward = rewards.ProcessReward(style=style)
        self._outcome, self._process = array("d"), array("d")
        self._texts: list[str] = []
        self._golds: list[str] = []
        self._undecided = self._unanswered = 0

    def add(self, row: Row) -> None:
        if self._outcome_column:
            self._outcome.append(stored_score(row, self._outcome_column))
        if self._process_column:
            self._process.append(stored_score(row, self._process_column))
        if self._gold_column:
            self._golds.append(row_gold(row, self._gold_column))
        if self._text_column:
            self._texts.append(row_text(row, self._text_column))
            if len(self._texts) == _CHUNK:
                self._verify()

    def finish(self) -> tuple[Floats, Floats]:
        """The outcome and the process score of every row added."""
        self._verify()
        return np.array(self._outcome), np.array(self._process)

    @property
    def note(self) -> str:
        outcome = self._outcome_column or (
            f"{self._text_column} checked against {self._gold_column} "
            f"({self._undecided:,} undecided and {self._unanswered:,} without an answer "
            "count as wrong)"
        )
        linted = f"{self._text_column} linted in style {self._process_reward.style}"
        return f"Outcome: {outcome}. Process: {self._process_column or linted}."

    def _verify(self) -> None:
        if self._gold_column:
            checks = answers.check_many(self._texts, self._golds)
            self._outcome.extend(map(bool, checks))
            self._undecided += sum(check.status == "undecided" for check in checks)
            self._unanswered += sum(check.answer is None for check in checks)
        if not self._process_column:
            self._process.extend(self._process_reward(completions=self._texts))
        self._texts, self._golds = [], []

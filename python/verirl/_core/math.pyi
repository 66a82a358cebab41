from collections.abc import Callable, Sequence
from typing import TypeAlias

from verirl.symbolic import Session

_Span: TypeAlias = tuple[int, int]
# number, kind, verdict, reason, span, bad span, credited
_LineRow: TypeAlias = tuple[int, int | None, int | None, str, _Span, _Span | None, bool]
# valid, complete, answer, lines
_ReportRow: TypeAlias = tuple[bool, bool, str | None, list[_LineRow]]
# status, reason, answer
_OutcomeRow: TypeAlias = tuple[int, str, str | None]

def lint(text: str, prose: bool, session: Callable[[], Session]) -> _ReportRow: ...
def lint_many(
    texts: Sequence[tuple[str, bool]], session: Callable[[], Session], threads: int | None
) -> list[_ReportRow]: ...
def is_trace(text: str) -> bool: ...
def check(completion: str, gold: str, session: Callable[[], Session]) -> _OutcomeRow: ...
def check_many(
    pairs: Sequence[tuple[str, str]], session: Callable[[], Session], threads: int | None
) -> list[_OutcomeRow]: ...

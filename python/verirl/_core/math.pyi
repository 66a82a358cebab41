from collections.abc import Callable, Sequence

from verirl.symbolic import Session

type _Span = tuple[int, int]
# number, kind, verdict, reason, span, bad span, credited
type _LineRow = tuple[int, int | None, int | None, str, _Span, _Span | None, bool]
# valid, complete, answer, lines
type _ReportRow = tuple[bool, bool, str | None, list[_LineRow]]
# status, reason, answer
type _OutcomeRow = tuple[int, str, str | None]

def lint(text: str, prose: bool, session: Callable[[], Session]) -> _ReportRow: ...
def lint_many(
    texts: Sequence[tuple[str, bool]], session: Callable[[], Session], threads: int | None
) -> list[_ReportRow]: ...
def is_trace(text: str) -> bool: ...
def check(completion: str, gold: str, session: Callable[[], Session]) -> _OutcomeRow: ...
def check_many(
    pairs: Sequence[tuple[str, str]], session: Callable[[], Session], threads: int | None
) -> list[_OutcomeRow]: ...

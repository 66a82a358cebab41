"""Check the steps of a derivation, in the trace language or in prose. See docs/traces.md."""

from collections.abc import Iterable
from typing import Literal, get_args

from verirl._core import math as _core
from verirl.symbolic import Session
from verirl.trace.report import Kind, Line, Report, Verdict
from verirl.trace.texts import as_text, as_texts

__all__ = [
    "Kind",
    "Line",
    "Report",
    "Style",
    "Verdict",
    "check_style",
    "grammar",
    "is_trace",
    "lint",
    "lint_many",
    "lint_prose",
    "lint_prose_many",
]

Style = Literal["auto", "trace", "prose"]


def lint(text: str) -> Report:
    """Judge each non-blank line of a trace."""
    return Report(*_core.lint(as_text(text), False, Session))


def lint_prose(text: str) -> Report:
    """Find the equations in ordinary reasoning, and judge those that are clearly claims."""
    return Report(*_core.lint(as_text(text), True, Session))


def is_trace(text: str) -> bool:
    """Whether a text is meant as a trace: it has an EQ line, or ANS with GIVEN, GOAL or CHECK."""
    return _core.is_trace(as_text(text))


def check_style(style: Style) -> None:
    if style not in get_args(Style):
        raise ValueError(f"style={style!r} is unknown. Use one of {', '.join(get_args(Style))}.")


def lint_many(
    texts: Iterable[str], *, style: Style = "trace", threads: int | None = None
) -> list[Report]:
    """Lint each text, in order. With style "auto", those that are not traces are read as prose."""
    check_style(style)
    jobs = [
        (text, style == "prose" or (style == "auto" and not is_trace(text)))
        for text in as_texts(texts)
    ]
    return [Report(*row) for row in _core.lint_many(jobs, Session, threads)]


def lint_prose_many(texts: Iterable[str], *, threads: int | None = None) -> list[Report]:
    return lint_many(texts, style="prose", threads=threads)


def grammar() -> str:
    """The trace language as a Lark grammar."""
    from importlib.resources import files

    return files(__name__).joinpath("trace.lark").read_text(encoding="utf-8")

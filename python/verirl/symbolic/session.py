"""The questions about one text, which share one budget."""

import os
import threading
from collections.abc import Callable
from functools import cache

from verirl.symbolic.question import Ask, Condition, Question, Reply

# Work in this process, in products of two small terms.
QUESTION_PRODUCTS = 60_000
TEXT_PRODUCTS = 200_000
# Work in a worker, in Python function calls.
QUESTION_CALLS = 400_000
TEXT_CALLS = 900_000
# The last resort, for work that makes few calls, such as one huge multiplication.
TEXT_SECONDS = 1.0

# A child forked while another thread imports SymPy would wait for that import for ever.
_importing = threading.RLock()
os.register_at_fork(
    before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
)

Decide = Callable[[Question, int], tuple[Reply | None, int]]
Consult = Callable[[Question, int, float], tuple[Reply | None, int, float]]


@cache
def _deciders() -> tuple[Decide, Consult]:
    with _importing:
        from verirl.symbolic import polynomials, pool

    return polynomials.decide, pool.consult


class Session:
    """Answers the core's questions about one text."""

    __slots__ = ("_calls", "_products", "_seconds")

    def __init__(self) -> None:
        self._products, self._calls, self._seconds = TEXT_PRODUCTS, TEXT_CALLS, TEXT_SECONDS

    def ask(
        self,
        ask: Ask,
        facts: list[Condition],
        domain: list[Condition],
        is_defined: bool,
        claim: Condition,
    ) -> Reply:
        """A question gets its whole budget or none, so its reply never depends on the others."""
        question = Question(ask, facts, domain, is_defined, claim)
        decide, consult = _deciders()
        if self._products < QUESTION_PRODUCTS:
            return "exhausted"
        reply, products = decide(question, QUESTION_PRODUCTS)
        self._products -= products
        if reply is not None:
            return reply
        if self._calls < QUESTION_CALLS or self._seconds <= 0:
            return "exhausted"
        reply, calls, seconds = consult(question, QUESTION_CALLS, self._seconds)
        self._calls -= calls
        self._seconds -= seconds
        if reply is None:
            return "unknown" if self._calls + calls == TEXT_CALLS else "exhausted"
        return reply

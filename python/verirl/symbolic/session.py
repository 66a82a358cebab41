"""The questions about one text, which share one budget."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache

from verirl.symbolic.question import Ask, Condition, Question, Reply

# Work in this process, in products of two small terms.
QUESTION_PRODUCTS = 60_000
TEXT_PRODUCTS = 120_000
# Work in a worker, in Python function calls.
QUESTION_CALLS = 400_000
TEXT_CALLS = 700_000
ROUND_TRIP_CALLS = 1_000
# The last resort, in CPU time, for work that makes few calls, such as one huge multiplication.
TEXT_SECONDS = 0.9

# A child forked while another thread imports SymPy would wait for that import for ever.
_importing = threading.RLock()
if sys.platform != "win32":
    os.register_at_fork(
        before=_importing.acquire,
        after_in_parent=_importing.release,
        after_in_child=_importing.release,
    )

Decide = Callable[[Question, int], tuple[Reply | None, int]]
Consult = Callable[[Question, int, float], tuple[Reply, int, float]]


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
        """The reply is "exhausted" if earlier questions left too little for this one."""
        question = Question(ask, facts, domain, is_defined, claim)
        decide, consult = _deciders()
        if self._products <= 0:
            return "exhausted"
        reply, products = decide(question, QUESTION_PRODUCTS)
        self._products -= products
        if reply is not None:
            return reply
        if self._calls <= 0 or self._seconds <= 0:
            return "exhausted"
        allowed, is_first = min(QUESTION_CALLS, self._calls), self._calls == TEXT_CALLS
        reply, calls, seconds = consult(question, allowed, self._seconds)
        self._calls -= calls + ROUND_TRIP_CALLS
        self._seconds -= seconds
        was_cut_short = self._seconds <= 0 or allowed < min(calls, QUESTION_CALLS)
        return "exhausted" if was_cut_short and not is_first else reply

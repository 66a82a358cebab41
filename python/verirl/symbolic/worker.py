"""A process that answers questions until its parent goes. Started by `pool`."""

import faulthandler
import os
import resource
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from types import FrameType

from sympy.core.cache import clear_cache
from sympy.core.random import seed

from verirl.symbolic import solver
from verirl.symbolic.question import Question, Reply

MAX_MEMORY = 1 << 30
PARENT_POLL_SECONDS = 0.2


class _OutOfCalls(BaseException):
    """Not an Exception, so that no handler inside SymPy catches it."""


def answer(question: Question, budget: int) -> tuple[Reply, int]:
    """The reply, and how many Python calls it took."""
    calls = 0

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        if calls > budget:
            raise _OutOfCalls

    # What earlier questions left behind would change the count.
    clear_cache()
    seed(0)
    sys.settrace(count)
    try:
        reply = solver.decide(question)
    except (_OutOfCalls, Exception):  # SymPy gives up by raising errors of every kind.
        reply = "unknown"
    finally:
        sys.settrace(None)
    return reply, calls


def serve(descriptor: int, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ValueError, OSError):  # A lower limit is already in force.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    with Connection(descriptor) as pipe, open(os.devnull, "w") as nowhere:
        pipe.send("ready")
        while os.getppid() == parent:
            if pipe.poll(PARENT_POLL_SECONDS):
                question, budget, seconds = pipe.recv()
                # This watchdog needs no GIL, so it also ends an orphan that is stuck in C code.
                faulthandler.dump_traceback_later(seconds + 0.2, exit=True, file=nowhere)
                pipe.send(answer(question, budget))
                faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(*map(int, sys.argv[1:]))
    os._exit(0)

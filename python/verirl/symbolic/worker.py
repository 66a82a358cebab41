"""A process that answers questions until its parent goes. Started by `pool`."""

import gc
import os
import signal
import sys
import time
from contextlib import suppress
from multiprocessing import connection
from types import FrameType

from sympy.core.cache import clear_cache
from sympy.core.random import seed

from verirl.symbolic import solver
from verirl.symbolic.question import Question, Reply

MAX_MEMORY = 1 << 30
POLL_SECONDS = 0.05
KILL_GRACE_SECONDS = 0.2
# Windows has none. There the budget of calls holds, and the pool kills a worker that stalls.
HAS_TIMERS = sys.platform != "win32"


class _OutOfBudget(BaseException):
    """Not an Exception, so that no handler inside SymPy catches it."""


def _set_timer(kind: str, seconds: float, interval: float = 0) -> None:
    if HAS_TIMERS:
        signal.setitimer(getattr(signal, kind), seconds, interval)


def answer(
    question: Question, budget: int, seconds: float, parent: int
) -> tuple[Reply, int, float]:
    """The reply, with the Python calls and the CPU seconds that it took."""
    calls = 0

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        if calls > budget:
            raise _OutOfBudget

    def look_up(*_: object) -> None:
        if os.getppid() != parent or time.thread_time() - start >= seconds:
            raise _OutOfBudget

    # What earlier questions left behind would change the count.
    clear_cache()
    seed(0)
    # Python drops an error raised in a finalizer, and stops counting; this starts it again.
    sys.unraisablehook = lambda _: sys.settrace(count)
    start = time.thread_time()
    if HAS_TIMERS:
        signal.signal(signal.SIGVTALRM, look_up)
    # If Python cannot give up in time, the kernel ends the process, even an orphaned one.
    _set_timer("ITIMER_PROF", seconds + KILL_GRACE_SECONDS)
    reply: Reply = "unknown"
    with suppress(_OutOfBudget, Exception):  # SymPy gives up by raising errors of every kind.
        try:
            _set_timer("ITIMER_VIRTUAL", POLL_SECONDS, POLL_SECONDS)
            sys.settrace(count)
            reply = solver.decide(question)
        finally:
            sys.settrace(None)
            _set_timer("ITIMER_VIRTUAL", 0)
    _set_timer("ITIMER_PROF", 0)
    return reply, calls, time.thread_time() - start


def _limit_this_process() -> None:
    import resource

    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGVTALRM, signal.SIGPROF])
    with suppress(ValueError, OSError):  # A lower limit is already in force.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def serve(parent: int) -> None:
    """Standard input is a two-way pipe to the parent."""
    # These signals are this process's own. The caller's process is sent none.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        import msvcrt

        pipe = connection.PipeConnection(msvcrt.get_osfhandle(0))
        parent = os.getppid()  # A launcher may stand between. The pipe breaks if the parent goes.
    else:
        pipe = connection.Connection(0)
        _limit_this_process()
    solver.warm_up()
    gc.freeze()
    with pipe:
        pipe.send(True)
        while os.getppid() == parent:
            if pipe.poll(10 * POLL_SECONDS):
                question, budget, seconds = pipe.recv()
                pipe.send(answer(question, budget, seconds, parent))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(int(sys.argv[1]))
    os._exit(0)

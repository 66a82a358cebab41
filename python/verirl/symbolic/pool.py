"""Worker processes, started on demand.

They are plain subprocesses: `multiprocessing` refuses children to a daemon process, and forking a
trainer would copy its threads' locks and its GPU state.
"""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe

from verirl.symbolic.question import Question, Reply

MAX_WORKERS = 8
START_SECONDS = 60.0
# A worker that is silent for this long has been stopped, or starved of CPU time.
STALL_SECONDS = 10.0

# The reply, with the calls and the CPU seconds that it took.
Outcome = tuple[Reply, int, float]


@contextmanager
def _as_descriptor(end: int) -> Iterator[int]:
    """A pipe's end in the form that can become a child's standard input."""
    if sys.platform == "win32":
        from msvcrt import open_osfhandle
        from multiprocessing.reduction import duplicate

        with open(open_osfhandle(duplicate(end), 0), "rb", buffering=0) as file:
            yield file.fileno()
    else:
        yield end


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs, _as_descriptor(theirs.fileno()) as descriptor:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(os.getpid())],
                stdin=descriptor,
                stdout=subprocess.DEVNULL,
                # A fixed hash seed fixes the order of SymPy's sets, and so the work it counts.
                env=os.environ
                | {
                    "PYTHONHASHSEED": "0",
                    "PYTHONWARNINGS": "ignore",
                    "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
                },
            )
        self.is_ready = False

    def ask(self, question: Question, calls: int, seconds: float) -> Outcome | None:
        """`None` if it does not reply."""
        with suppress(EOFError, OSError):
            if not self.is_ready and self.pipe.poll(START_SECONDS):
                self.is_ready = self.pipe.recv()
            self.pipe.send((question, calls, seconds))
            if self.is_ready and self.pipe.poll(STALL_SECONDS):
                outcome: Outcome = self.pipe.recv()
                return outcome
        return None

    def is_too_slow(self) -> bool:
        """Whether it ended for want of time, so that another would too."""
        if sys.platform == "win32":
            return bool(self.is_ready)
        return self.process.returncode == -signal.SIGPROF

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.idle: list[_Worker] = []
        self.workers: set[_Worker] = set()
        self.turns = threading.Semaphore(min(MAX_WORKERS, os.process_cpu_count() or 1))

    def take(self) -> _Worker:
        try:
            return self.idle.pop()
        except IndexError:
            worker = _Worker()
            self.workers.add(worker)
            return worker

    def discard(self, worker: _Worker) -> None:
        self.workers.discard(worker)
        worker.stop()


_pool = _Pool()


@atexit.register
def _stop_workers() -> None:
    for worker in list(_pool.workers):
        worker.process.kill()
        worker.process.wait()


def _disown_workers() -> None:
    """A forked child must not talk to its parent's workers, nor keep their pipes open."""
    global _pool
    inherited, _pool = _pool, _Pool()
    for worker in inherited.workers:
        worker.pipe.close()
        worker.process.returncode = 0  # It is not this process's to wait for.


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_workers)


def consult(question: Question, calls: int, seconds: float) -> Outcome:
    """Ask a worker, which may make this many calls and use this many seconds of CPU time."""
    pool = _pool
    with pool.turns:
        # A worker may have been killed from outside, as may all that are idle.
        for _ in range(len(pool.idle) + 2):
            worker, outcome = pool.take(), None
            try:
                outcome = worker.ask(question, calls, seconds)
            finally:
                if outcome is None:
                    pool.discard(worker)
            if outcome is not None:
                pool.idle.append(worker)
                return outcome
            if worker.is_too_slow():
                break
    if not worker.is_ready:
        raise RuntimeError(
            f"A SymPy worker did not start (exit status {worker.process.returncode}). "
            f'Check that `{sys.executable} -c "import sympy, verirl"` runs.'
        )
    return "unknown", calls, seconds

"""Worker processes, started on demand.

They are plain subprocesses: `multiprocessing` refuses children to a daemon process, and forking a
trainer would copy its threads' locks and its GPU state.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from multiprocessing import Pipe

from verirl.symbolic.question import Question, Reply

MAX_WORKERS = 8
START_SECONDS = 60.0


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    f"{__package__}.worker",
                    str(theirs.fileno()),
                    str(os.getpid()),
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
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

    def ask(
        self, question: Question, calls: int, seconds: float
    ) -> tuple[Reply | None, int, float]:
        """The reply is `None` if time ran out. Raises EOFError or OSError if the process died."""
        if not self.is_ready:
            if not self.pipe.poll(START_SECONDS):
                raise EOFError
            self.pipe.recv()
            self.is_ready = True
        start = time.monotonic()
        self.pipe.send((question, calls, seconds))
        reply, used = self.pipe.recv() if self.pipe.poll(seconds) else (None, calls)
        return reply, used, time.monotonic() - start

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.idle: list[_Worker] = []
        self.workers: set[_Worker] = set()
        self.turns = threading.Semaphore(min(MAX_WORKERS, os.cpu_count() or 1))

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


os.register_at_fork(after_in_child=_disown_workers)


def consult(question: Question, calls: int, seconds: float) -> tuple[Reply | None, int, float]:
    """The reply, with the calls and seconds that it took. It is `None` if the worker was killed."""
    pool, deaths = _pool, 0
    with pool.turns:
        while deaths < 2:
            worker, reply = pool.take(), None
            if worker.process.poll() is not None and worker.is_ready:
                pool.discard(worker)
                continue
            start = time.monotonic()
            try:
                reply, used, taken = worker.ask(question, calls, seconds)
                return reply, used, taken
            except (EOFError, OSError):
                # Someone may have killed it, so another gets the time that is left.
                deaths += 1
                if worker.is_ready and time.monotonic() - start >= seconds:
                    return None, calls, seconds
            finally:
                if reply is None:
                    pool.discard(worker)
                else:
                    pool.idle.append(worker)
    if not worker.is_ready:
        raise RuntimeError(
            f"A SymPy worker did not start (exit status {worker.process.returncode}). "
            f'Check that `{sys.executable} -c "import sympy, verirl"` runs.'
        )
    return None, calls, seconds

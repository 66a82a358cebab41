"""Workers on this machine. Each is kept for many cells, as importing torch takes seconds."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from queue import LifoQueue

from verirl_trainer.study.jobs import Job, work

Submit = Callable[[Job], Future[str | None]]


class _Worker:
    """A pool of one process, since a death in a shared pool would end every running cell."""

    def __init__(self, lifeline: Connection, threads: int, device: str | None) -> None:
        self._start = lifeline, threads, device
        self._threads = threads
        self._pool: ProcessPoolExecutor | None = None

    def run(self, job: Job) -> str | None:
        self._pool = self._pool or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _prepare, self._start
        )
        done = self._pool.submit(work, job, self._threads)
        if done.exception() or done.result():
            self.stop()  # A failure may leave the process unsound, as a CUDA error does.
        return (
            "Its process died, as one does without memory." if done.exception() else done.result()
        )

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None


def _prepare(lifeline: Connection, threads: int, device: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if device is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = device

    def end_with_the_study() -> None:
        lifeline.poll(None)  # Returns when the study closes its end, or is killed.
        os._exit(1)

    threading.Thread(target=end_with_the_study, daemon=True).start()


def cores() -> int:
    return os.process_cpu_count() or 1


def devices(workers: int, gpus: float) -> list[str | None]:
    """The GPU of each worker, when each takes the share `gpus` of one."""
    if not gpus:
        return [None] * workers
    places = [number // int(1 / gpus) for number in range(workers)]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return [str(place) for place in places]
    names = [name for name in visible.split(",") if name]
    if places[-1] >= len(names):
        raise ValueError(
            f"{workers} workers with --gpus {gpus} need {places[-1] + 1} GPUs, and "
            f"CUDA_VISIBLE_DEVICES is {visible!r}. Lower --workers."
        )
    return [names[place] for place in places]


@contextmanager
def local_workers(count: int, threads: int, gpus: float = 0) -> Iterator[Submit]:
    lifeline, held = multiprocessing.Pipe(duplex=False)
    workers = [_Worker(lifeline, threads, device) for device in devices(count, gpus)]
    idle: LifoQueue[_Worker] = LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> str | None:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    waiting = ThreadPoolExecutor(count)
    try:
        yield lambda job: waiting.submit(run, job)
    finally:
        waiting.shutdown(wait=False, cancel_futures=True)
        held.close()
        waiting.shutdown()
        for worker in workers:
            worker.stop()

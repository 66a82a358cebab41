"""Stops from outside, a scheduler's SIGTERM or a full disk, which leave a run able to go on."""

import errno
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from verirl_trainer.console import say

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_GO_ON = "The same command goes on from the last whole checkpoint."


class StopRequest:
    """The first SIGTERM asks for a checkpoint and then the end. A second one ends the process."""

    def __init__(self) -> None:
        self.received = False

    def _receive(self, *_: object) -> None:
        self.received = True
        signal.signal(signal.SIGTERM, signal.SIG_DFL)

    @contextmanager
    def listening(self) -> Iterator[None]:
        ours = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
        if not ours or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGTERM, self._receive)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self.received:
            signal.raise_signal(signal.SIGTERM)

    def is_made(self) -> bool:
        """Of any process. All must ask together."""
        from accelerate.utils import gather_object

        return any(gather_object([self.received]))

    def leave(self, place: str) -> NoReturn:
        say(f"Stopped by SIGTERM, with a checkpoint at {place}. The same command goes on from it.")
        raise SystemExit(128 + signal.SIGTERM)


@contextmanager
def saving(folder: str | Path) -> Iterator[None]:
    """torch, safetensors and tokenizers each have an exception of their own for a failed write."""
    try:
        yield
    except Exception as error:
        raise OSError(f"Saving to {folder} failed ({error}). Is the disk full? {_GO_ON}") from error


@contextmanager
def explaining_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OSError(f"The disk of {folder} is full ({error.strerror}). {_GO_ON}") from error

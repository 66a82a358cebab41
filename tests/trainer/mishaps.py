"""Runs a command into a mishap, in a process of its own. See `suffer` in test_recovery.py."""

import os
import resource
import signal
import sys
from contextlib import redirect_stderr

import torch

from verirl.cli import main
from verirl_trainer.record import Record


def killed(commits):
    """Dies between writing a checkpoint and committing it, with half a row in a log."""
    commit = Record.commit

    def dying(record, *arguments):
        nonlocal commits
        commits -= 1
        if not commits:
            with (record.folder / "metrics.jsonl").open("a") as file:
                file.write('{"phase": "gr')
            os.kill(os.getpid(), signal.SIGKILL)
        commit(record, *arguments)

    Record.commit = dying


def terminated(phase, step):
    append = Record.append

    def signalling(self, log, rows):
        if log == "metrics" and (rows[0]["phase"], rows[0]["step"]) == (phase, step):
            os.kill(os.getpid(), signal.SIGTERM)
        append(self, log, rows)

    Record.append = signalling


def full_disk(size):
    """Past this size a write fails in the middle, as it does on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def run(command, messages, mishap, *arguments):
    torch.set_num_threads(1)
    globals()[mishap](*arguments)
    with open(messages, "w") as file, redirect_stderr(file):
        sys.exit(main(command))


if __name__ == "__main__":
    run(*globals()["job"])

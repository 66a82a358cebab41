"""One process of a torchrun test, and the task that it trains."""

import sys

from verirl_trainer.tasks import RewardPart
from verirl_trainer.tasks.sokoban import SokobanTask


class WithProcess(SokobanTask):
    def rewards(self):
        def process(completions, **_):
            return [text.count("#") / 36 for text in completions]

        return super().rewards() | {"process": RewardPart(process, 0.5)}


def allow_fsdp_without_gpus():
    """torch shards on a CPU as well, but accelerate asks it to only on GPUs."""
    from accelerate import DistributedType
    from accelerate.state import AcceleratorState, PartialState

    start = AcceleratorState.__init__

    def sharded(state, *args, fsdp_plugin=None, **options):
        start(state, *args, fsdp_plugin=fsdp_plugin, **options)
        if fsdp_plugin:
            state.distributed_type, state.fsdp_plugin = DistributedType.FSDP, fsdp_plugin
            PartialState._shared_state["distributed_type"] = DistributedType.FSDP

    AcceleratorState.__init__ = sharded


def stop_once_after_a_checkpoint():
    from verirl_trainer.record import Record

    commit = Record.commit

    def stopping(record, stage, checkpoint=None):
        commit(record, stage, checkpoint)
        if checkpoint:
            Record.commit = commit
            raise KeyboardInterrupt

    Record.commit = stopping


if __name__ == "__main__":
    from accelerate import PartialState

    from verirl.cli import main

    allow_fsdp_without_gpus()
    stop_once_after_a_checkpoint()
    assert main(sys.argv[1:]) == 130
    PartialState().wait_for_everyone()
    sys.exit(main(sys.argv[1:]))

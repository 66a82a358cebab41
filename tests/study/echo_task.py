"""The smallest task with a process reward: repeat a digit."""

import os
import sys
import time
from pathlib import Path

from verirl_trainer.tasks import RewardPart, Task


class Echo(Task):
    gamma: float = 0.0
    size: int = 10

    def problems(self):
        return [{"prompt": f"{number}="} for number in range(self.size)]

    def warmup_examples(self, count, seed):
        if (ray := sys.modules.get("ray")) and ray.is_initialized():
            print("On node", ray.get_runtime_context().get_node_id())
        return [(f"{number}=", str(number)) for number in range(self.size)]

    def verify(self, problem, completion):
        return float(completion == problem["prompt"][:-1])

    def rewards(self):
        def process(completions, trainer_state, **_):
            if trainer_state.global_step == 4:
                wait_if_asked()
            return [1 / (1 + len(text)) for text in completions]

        return super().rewards() | {"process": RewardPart(process, self.gamma)}


def wait_if_asked():
    """The one worker that takes the test's file writes its id beside it, and waits to be killed."""
    asked = Path(os.environ.get("ECHO_TRAP", "")) / "armed"
    try:
        asked.rename(asked.with_name(f"{os.getpid()}.pid"))
    except FileNotFoundError:
        return
    time.sleep(120)

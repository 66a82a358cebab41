"""Loads torch and TRL, which takes seconds, once a command is known to need them."""

import atexit
import gc
import logging
from functools import cache


@cache
def load_libraries() -> None:
    # TRL imports bitsandbytes if it is there, which then warns of a kernel that we do not need.
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    # The imports make millions of lasting objects. Collecting among them is wasted, now and later.
    gc.disable()
    try:
        import torch
        import transformers
        from accelerate import PartialState

        import verirl_trainer.policy  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()
    atexit.register(gc.unfreeze)  # Extension modules report frozen objects as leaks.
    transformers.logging.disable_progress_bar()
    PartialState(cpu=not torch.accelerator.is_available())

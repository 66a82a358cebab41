"""Loads torch and TRL, which takes seconds, once a command is known to need them."""

import atexit
import ctypes
import gc
import logging
import os
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _reuse_freed_memory() -> None:
    """glibc would hand each freed tensor back to the kernel, and fault the next one in anew."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 256 << 20)


@cache
def load_libraries() -> None:
    # TRL imports bitsandbytes if it is there, which then warns of a kernel that we do not need.
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    # oneDNN and torch each keep a kernel for every shape. The default of 1,024 costs 160 MB.
    for capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(capacity, "128")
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
    _reuse_freed_memory()
    # cuDNN plans its attention anew for each shape, and few batches of rollouts share one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    transformers.logging.disable_progress_bar()
    PartialState(cpu=not torch.accelerator.is_available())

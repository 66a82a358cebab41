"""CUDA graphs: a decoding step is recorded once, and replayed without Python."""

from collections.abc import Callable

import torch
from torch import Tensor

from verirl_trainer.console import say

_faults: list[str] = []


def can_record(device: torch.device) -> bool:
    return device.type == "cuda" and not _faults


def record(step: Callable[[], Tensor]) -> Callable[[], Tensor] | None:
    """A replay of `step`, which must be repeatable and read only tensors that stay in place.

    None, from then on, if the model cannot be recorded.
    """
    try:
        expected = _run_without_waiting(step)
        graph = torch.cuda.CUDAGraph()
        # Other threads, such as NCCL's watchdog, may go on calling CUDA.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            logits = step()
        graph.replay()
        if not torch.allclose(logits, expected, rtol=0.05, atol=0.05, equal_nan=True):
            raise RuntimeError("a replay gave other logits")
    except RuntimeError as error:
        _faults.append(str(error).partition("\n")[0])
        say(f"Sampling goes on without CUDA graphs: {_faults[0]}")
        return None

    def replay() -> Tensor:
        graph.replay()
        return logits

    return replay


def _run_without_waiting(step: Callable[[], Tensor]) -> Tensor:
    """Warms the kernels up. A model that reads values back fails here, not in mid-recording."""
    mode = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode("error")
    try:
        return step()
    finally:
        torch.cuda.set_sync_debug_mode(mode)

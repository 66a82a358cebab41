"""CUDA graphs: a decoding step is recorded once, and replayed without Python."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

from verirl_trainer.console import say

_faults: list[str] = []
# Each recording takes over the memory of the one before, which must be alive until then.
_latest: list[torch.cuda.CUDAGraph] = []


def can_record(device: torch.device) -> bool:
    return device.type == "cuda" and not _faults


def record(step: Callable[[], Tensor]) -> Callable[[], Tensor] | None:
    """A replay of `step`, which must be repeatable and read only tensors that stay in place.

    It ends the use of earlier replays. None, from then on, if the model cannot be recorded.
    """
    try:
        expected = _run_without_waiting(step)
        graph, logits = _capture(step)
        graph.replay()
        if not torch.allclose(logits, expected, rtol=0.05, atol=0.05, equal_nan=True):
            raise RuntimeError("a replay gave other logits")
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        _faults.append(str(error).partition("\n")[0])
        say(f"Sampling goes on without CUDA graphs: {_faults[0]}")
        return None

    def replay() -> Tensor:
        graph.replay()
        return logits

    return replay


@cache
def _stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def _capture(step: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
    """`torch.cuda.graph` would free all cached memory, for the update to allocate it anew."""
    graph, pool = torch.cuda.CUDAGraph(), _latest[0].pool() if _latest else None
    torch.cuda.synchronize()
    with torch.cuda.stream(_stream()):
        # Other threads, such as NCCL's watchdog, may go on calling CUDA.
        graph.capture_begin(pool, capture_error_mode="thread_local")
        try:
            logits = step()
        finally:
            graph.capture_end()
    _latest[:] = [graph]
    return graph, logits


def _run_without_waiting(step: Callable[[], Tensor]) -> Tensor:
    """Warms the kernels up. A model that reads values back fails here, not in mid-recording."""
    mode = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode("error")
    try:
        return step()
    finally:
        torch.cuda.set_sync_debug_mode(mode)

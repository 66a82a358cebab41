"""Fused kernels for a decoding step, in which a GPU spends most of its time starting small ones.

Only a layer is compiled, and all layers share the result: the whole model would take minutes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_layers import GradientCheckpointingLayer

from verirl_trainer import packing
from verirl_trainer.console import say

# A shallower model would not win back the seconds that compiling takes.
MIN_LAYERS = 12

_faults: list[str] = []


@dataclass
class _OwnCache:
    """Ignores the layer's index, on which compiled code would otherwise depend."""

    layer: Any

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> Any:
        return self.layer.update(keys, values)


def _run_layer(layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    return type(layer).forward(layer, *args, **kwargs)


@cache
def _compiled() -> Callable[..., Any]:
    return torch.compile(_run_layer, fullgraph=True)


def _forward(layer: Any, whole: Any, own: _OwnCache, /, *args: Any, **kwargs: Any) -> Any:
    named = {name: own if value is whole else value for name, value in kwargs.items()}
    return _compiled()(layer, *(own if value is whole else value for value in args), **named)


def _layers(model: Any) -> list[Any]:
    return [module for module in model.modules() if isinstance(module, GradientCheckpointingLayer)]


def fuse(step: Callable[[], Tensor], model: Any, cache: Any) -> Callable[[], Tensor]:
    """`step`, which must be repeatable, on compiled layers; or as it is, if they do not fit."""
    if _faults or not len(_layers(model)) == len(cache.layers) >= MIN_LAYERS:
        return step
    if model.config._attn_implementation != packing.ATTENTION:
        model.set_attn_implementation(packing.ATTENTION)
    fused = _compiled_layers(model, cache)(step)
    try:
        fused()
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # The compiler's errors share no narrower class.
        _faults.append(str(error).partition("\n")[0])
        say(f"Sampling goes on without compiled layers: {_faults[0]}")
        return step
    return fused


@contextmanager
def _compiled_layers(model: Any, cache: Any) -> Iterator[None]:
    forwards = {layer: layer.forward for layer in _layers(model)}
    try:
        for layer, states in zip(forwards, cache.layers, strict=True):
            layer.forward = partial(_forward, layer, cache, _OwnCache(states))
        yield
    finally:
        for layer, forward in forwards.items():
            layer.forward = forward

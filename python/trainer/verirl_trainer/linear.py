"""Faster linear layers: oneDNN on a CPU, lean adapters, and weights made ready for sampling."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import MethodType
from typing import Any

import torch
from peft.tuners.lora import Linear as LoraLinear
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

# torch takes fp32 products from MKL, which runs at under half of oneDNN's speed on AMD processors.
_HAS_BOTH = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
# oneDNN puts a weight into its own order at every call, unless that was done before.
MIN_REORDERED_WEIGHTS = 100_000
TYPICAL_ROWS = 16


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return result


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs if weight.requires_grad else None, weight)
        return _product(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), wanted = context.saved_tensors, context.needs_input_grad
        rows = grad.flatten(0, -2)
        return (
            _product(grad, weight.T) if wanted[0] else None,
            _transposed_product(rows, inputs.flatten(0, -2)) if wanted[1] else None,
            rows.sum(dim=0) if wanted[2] else None,
        )


def _transposed_product(left: Tensor, right: Tensor) -> Tensor:
    """left.T @ right. oneDNN copies its first operand, so the narrower one goes there."""
    narrow_left = left.shape[1] <= right.shape[1]
    return _product(left.T, right.T) if narrow_left else _product(right.T, left.T).T


def _suits_onednn(weight: Tensor) -> bool:
    plain_fp32 = weight.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return _HAS_BOTH and weight.is_cpu and plain_fp32


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if not _suits_onednn(weight):
        return nn.functional.linear(inputs, weight, bias)
    if not torch.is_grad_enabled():
        return _product(inputs, weight, bias)
    result: Tensor = _OneDnnLinear.apply(inputs, weight, bias)
    return result


def _weight(layer: Any) -> Tensor:
    weight: Tensor = layer.weight.T if type(layer) is Conv1D else layer.weight
    return weight


def _is_plain(layer: Any) -> bool:
    """Not a subclass, which may hold quantized weights."""
    return type(layer) in (nn.Linear, Conv1D)


def _forward(layer: Any, inputs: Tensor) -> Tensor:
    return _linear(inputs, _weight(layer), layer.bias)


def _is_plain_lora(layer: Any) -> bool:
    if type(layer) is not LoraLinear or layer.lora_variant or any(layer.lora_bias.values()):
        return False
    return _is_plain(layer.base_layer)


def _adapted_forward(layer: Any, inputs: Tensor) -> Tensor:
    """Adds the adapter's product in place. peft copies the inputs twice, and the outputs too."""
    if layer.disable_adapters or layer.merged:
        plain: Tensor = LoraLinear.forward(layer, inputs)
        return plain
    [name], rows = layer.active_adapters, inputs.flatten(0, -2)
    outputs: Tensor = layer.base_layer(rows)
    low, up = layer.lora_A[name](rows), layer.lora_B[name].weight.to(outputs.dtype)
    return outputs.addmm_(low, up.T, alpha=layer.scaling[name]).view(*inputs.shape[:-1], -1)


def use_fastest_products(model: Any) -> None:
    for layer in model.modules():
        if _is_plain_lora(layer):
            layer.forward = MethodType(_adapted_forward, layer)
        elif _is_plain(layer) and layer.weight.is_cpu:
            layer.forward = MethodType(_forward, layer)


def _ready_layers(module: Any) -> Iterator[tuple[Any, Any, Tensor]]:
    """Each layer that is one product, with its base layer and its whole weight."""
    if _is_plain(module):
        yield module, module, _weight(module)
    elif _is_plain_lora(module):
        [name], base = module.active_adapters, module.base_layer
        down, up = module.lora_A[name].weight, module.lora_B[name].weight
        weight = _weight(base)
        merged = _linear(up * module.scaling[name], down.T, None).add_(weight)
        yield module, base, merged.to(weight.dtype)
    else:
        for child in module.children():
            yield from _ready_layers(child)


def _ready_forward(layer: Any, inputs: Tensor) -> Tensor:
    return _linear(inputs, *layer.ready)


@contextmanager
def ready_weights(model: Any) -> Iterator[None]:
    """Run linear layers on copies with LoRA folded in, and in the precision of autocast.

    Merging in place and subtracting afterwards would leave rounding errors in the frozen model.
    """
    device, forwards = model.device.type, {}
    try:
        for layer, base, weight in _ready_layers(model):
            casts = torch.is_autocast_enabled(device)
            dtype = torch.get_autocast_dtype(device) if casts else weight.dtype
            bias = None if base.bias is None else base.bias.to(dtype)
            forwards[layer] = layer.forward
            if _suits_onednn(weight) and weight.numel() >= MIN_REORDERED_WEIGHTS:
                weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), TYPICAL_ROWS)
            # Held by the layer: compiled code would take a partial's tensors for constants.
            layer.ready = weight.to(dtype), bias
            layer.forward = MethodType(_ready_forward, layer)
        yield
    finally:
        for layer, forward in forwards.items():
            layer.forward, layer.ready = forward, None

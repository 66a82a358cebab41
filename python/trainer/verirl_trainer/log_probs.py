"""The log-probabilities of sampled tokens under the current weights, with gradients."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from verirl_trainer.packing import Packing
from verirl_trainer.tensors import model_inputs, pad

IGNORED = -100  # The label that a loss skips.
# Packing copies the attention's inputs and outputs, which a smaller saving would not repay.
MIN_SAVED_SHARE = 0.2
# Logits are turned into fp32 this many at a time, so that the copies stay small.
LOGITS_AT_ONCE = 2**22


def completion_log_probs(
    model: Any,
    prompts: Sequence[Sequence[int]],
    completions: Sequence[Sequence[int]],
    *,
    temperature: float,
    pack: bool,
    fused_head: bool,
) -> Tensor:
    """(rows, longest completion), 0 past each row's end.

    `pack` needs the attention of `packing`. `fused_head` needs TRL's head, at this temperature: it
    never holds all the logits, but is slow without a GPU.
    """
    device = next(model.parameters()).device
    targets, real = pad(completions, device)
    real = real.bool()
    padded = len(prompts) * (max(map(len, prompts)) + targets.shape[1] - 1)
    packed = sum(len(prompt) - 1 for prompt in set(map(tuple, prompts))) + sum(
        map(len, completions)
    )
    pack = pack and packed <= (1 - MIN_SAVED_SHARE) * padded

    inputs: dict[str, Any]
    if pack:
        packing, labels = Packing.of(prompts, completions, device), targets[real][None]
        inputs = {
            "input_ids": packing.token_ids,
            "position_ids": packing.positions,
            # Without one, transformers would build a square mask from the positions.
            "attention_mask": torch.ones_like(packing.token_ids),
            "packing": packing,
        }
    else:
        prompt_ids, prompt_mask = pad(prompts, device, side="left")
        # Padding after a completion needs no mask: no real token looks ahead at it.
        mask = torch.cat([prompt_mask, torch.ones_like(targets[:, 1:])], dim=1)
        inputs = model_inputs(torch.cat([prompt_ids, targets[:, :-1]], dim=1), mask)
        labels = targets.masked_fill(~real, IGNORED)

    scored = _last_log_probs(model, inputs, labels, temperature, fused_head)
    return scored.new_zeros(real.shape).masked_scatter(real, scored) if pack else scored


def _last_log_probs(
    model: Any, inputs: dict[str, Any], labels: Tensor, temperature: float, fused_head: bool
) -> Tensor:
    """The log-probability of each of `labels`, which the last positions of `inputs` predict."""
    count = labels.shape[1]
    if fused_head:
        shifted = torch.full_like(inputs["input_ids"], IGNORED)
        shifted[:, -count:] = labels
        output = model(**inputs, shift_labels=shifted, fused_lm_head=True)
        log_probs: Tensor = output.log_probs[:, -count:]
        return log_probs
    logits = model(**inputs, use_cache=False, logits_to_keep=count).logits[:, -count:].flatten(0, 1)
    size = max(LOGITS_AT_ONCE // logits.shape[1], 1)
    losses = [
        cross_entropy(part.float() / temperature, wanted, reduction="none")
        for part, wanted in zip(
            logits.split(size), torch.split(labels.flatten(), size), strict=True
        )
    ]
    return -torch.cat(losses).view_as(labels)

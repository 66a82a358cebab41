"""The log-probabilities of sampled tokens under the current weights, with gradients."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer

from verirl_trainer.tensors import distinct_prompts, model_inputs, pad

IGNORED = -100  # The label that TRL's fused head skips.
# A second call into the model has a fixed cost, which fewer saved tokens would not repay.
MIN_SHARED_TOKENS = 32


def why_prompts_cannot_be_shared(model: Any, activation_checkpointing: bool) -> str | None:
    """Sharing passes gradients through the key-value cache, which not every model can do."""
    if activation_checkpointing:
        return "activation checkpointing drops the key-value cache"
    if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
        return "the model has layers other than full attention"
    return None


def completion_log_probs(
    model: Any,
    prompts: Sequence[Sequence[int]],
    completions: Sequence[Sequence[int]],
    *,
    backbone: Any = None,
) -> Tensor:
    """(rows, longest completion), 0 past each row's end. `model` has TRL's fused head.

    Given the model's `backbone`, each distinct prompt runs once for all of its rows.
    """
    device = next(model.parameters()).device
    targets, target_mask = pad(completions, device)
    distinct, owner = distinct_prompts(prompts, device)
    prompt_ids, prompt_mask = pad(distinct, device, side="left")
    # Padding after a completion needs no mask: no real token looks ahead at it.
    mask = torch.cat([prompt_mask[owner], torch.ones_like(targets[:, 1:])], dim=1)

    cache = None
    saved_tokens = (len(prompts) - len(distinct)) * (prompt_ids.shape[1] - 1)
    if backbone is not None and saved_tokens >= MIN_SHARED_TOKENS:
        # The last prompt token stays with each row, since its output predicts the first target.
        cache = DynamicCache(config=backbone.config)
        backbone(
            **model_inputs(prompt_ids[:, :-1], prompt_mask[:, :-1]), cache=cache, use_cache=True
        )
        cache.reorder_cache(owner)
        prompt_ids = prompt_ids[:, -1:]
    token_ids = torch.cat([prompt_ids[owner], targets[:, :-1]], dim=1)
    labels = torch.full_like(token_ids, IGNORED)
    labels[:, -targets.shape[1] :] = targets.masked_fill(target_mask == 0, IGNORED)
    output = model(
        **model_inputs(token_ids, mask), cache=cache, shift_labels=labels, fused_lm_head=True
    )
    log_probs: Tensor = output.log_probs[:, -targets.shape[1] :]
    return log_probs

"""Rows laid end to end with no padding, and each distinct prompt only once.

Attention is the one place where tokens meet, so only there are they spread back into rows. It joins
transformers' own models through their attention interface.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache, DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from verirl_trainer.tensors import distinct_prompts, pad

ATTENTION = "verirl_sdpa"


@dataclass
class Packing:
    """First the distinct prompts without their last tokens; then each row's own tokens."""

    token_ids: Tensor
    positions: Tensor
    rows: Tensor
    """(rows, longest row): where each token of a row lies in the pack."""
    places: Tensor
    """(tokens,): where each token of the pack first stands in the flattened rows."""

    @classmethod
    def of(
        cls,
        prompts: Sequence[Sequence[int]],
        completions: Sequence[Sequence[int]],
        device: torch.device,
    ) -> Self:
        distinct, owner = distinct_prompts(prompts)
        # A prompt's last token stays with each row, since its output predicts the row's first.
        pieces = [prompt[:-1] for prompt in distinct]
        pieces += [(a[-1], *b[:-1]) for a, b in zip(prompts, completions, strict=True)]
        tokens = np.array([token for piece in pieces for token in piece])
        spans = np.split(np.arange(len(tokens)), np.cumsum([len(piece) for piece in pieces]))
        own = spans[len(distinct) : -1]
        joined = [np.concatenate([spans[i], span]) for i, span in zip(owner, own, strict=True)]
        rows, _ = pad(
            joined, torch.device("cpu")
        )  # Padding repeats token 0, after its first place.
        places = torch.from_numpy(np.unique(rows.numpy(), return_index=True)[1]).to(device)
        token_ids = torch.from_numpy(tokens).to(device)
        return cls(token_ids[None], places[None] % rows.shape[1], rows.to(device), places)

    def spread(self, states: Tensor) -> Tensor:
        """(1, heads, tokens, width) -> (rows, heads, longest row, width)."""
        by_token = states[0].transpose(0, 1).index_select(0, self.rows.flatten())
        return by_token.view(*self.rows.shape, *by_token.shape[1:]).transpose(1, 2)


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    packing: Packing | None = None,
    **options: Any,
) -> Any:
    if packing is None and query.shape[2] == 1 and torch.compiler.is_compiling():
        # Under compilation, transformers would copy the cache for each head that shares it.
        grouped = query.reshape(*key.shape[:2], -1, query.shape[3])
        options["is_causal"] = False
        output, _ = sdpa_attention_forward(None, grouped, key, value, attention_mask, **options)
        return output.transpose(1, 2).reshape(len(query), 1, query.shape[1], -1), None
    if packing is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    # Padding after a row needs no mask: no real token looks ahead at it.
    rows = map(packing.spread, (query, key, value))
    output, _ = sdpa_attention_forward(module, *rows, None, **options)
    return output.flatten(0, 1).index_select(0, packing.places)[None], None


AttentionInterface.register(ATTENTION, _attention)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)


def why_shortcuts_do_not_fit(model: Any) -> str | None:
    """Packing and the static cache both need plain, full attention in every layer."""
    if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
        return "the model has layers other than full attention"
    replaceable = model.config._attn_implementation in ("sdpa", ATTENTION)
    if not replaceable or not model.is_backend_compatible():
        return "the model has an attention of its own"
    return None

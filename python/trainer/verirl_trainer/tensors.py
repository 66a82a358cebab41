"""From ragged lists of tokens to padded tensors."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def pad(
    rows: Sequence[Any],
    device: torch.device,
    *,
    side: Literal["left", "right"] = "right",
    dtype: type = np.int64,
) -> tuple[Tensor, Tensor]:
    """The rows padded with zeros, and a mask that is 1 on their own values: both (rows, width)."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    if side == "left":
        mask = mask[:, ::-1]
    values: NDArray[Any] = np.zeros(mask.shape, dtype)
    values[mask] = np.concatenate(rows)
    return torch.from_numpy(values).to(device), torch.from_numpy(mask.astype(np.int64)).to(device)


def model_inputs(token_ids: Tensor, mask: Tensor) -> dict[str, Tensor]:
    """`token_ids` are the last columns of `mask`. Positions count from a row's first real token."""
    positions = (mask.cumsum(dim=1)[:, -token_ids.shape[1] :] - 1).clamp(min=0)
    return {"input_ids": token_ids, "attention_mask": mask, "position_ids": positions}


def distinct_prompts(prompts: Sequence[Sequence[int]]) -> tuple[list[tuple[int, ...]], list[int]]:
    """The different prompts, and for each given one its index among them."""
    index: dict[tuple[int, ...], int] = {}
    owner = [index.setdefault(tuple(prompt), len(index)) for prompt in prompts]
    return list(index), owner

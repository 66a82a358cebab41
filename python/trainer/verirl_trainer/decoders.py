"""One token a row at a time, on a cache in which each distinct prompt has run once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer

from verirl_trainer import fusion, graphs
from verirl_trainer.tensors import distinct_prompts, model_inputs, pad

# Dropping rows copies the cache, so it waits until this share of them has finished.
DROP_FINISHED_AT = 0.25
CACHE_GROWTH = 256
# A GPU's attention kernels want the cache's width to be a multiple of this.
ALIGNMENT = 16


class Decoder:
    """transformers' own growing cache, which suits every architecture."""

    def __init__(self, model: Any, prompts: Sequence[Sequence[int]], max_tokens: int) -> None:
        self.model, self.cache = model, DynamicCache(config=model.config)
        self.max_length = max(map(len, prompts)) + max_tokens
        distinct, owners = distinct_prompts(prompts)
        prompt_ids, self.mask = pad(distinct, model.device, side="left")
        owner = torch.tensor(owners, device=model.device)
        self.first_logits = self._run(model_inputs(prompt_ids, self.mask))[owner]
        self.keep(owner)

    def _run(self, inputs: dict[str, Tensor]) -> Tensor:
        output = self.model(**inputs, cache=self.cache, use_cache=True, logits_to_keep=1)
        logits: Tensor = output.logits[:, -1]
        return logits

    def should_count(self) -> bool:
        """Whether to look now how many rows have finished."""
        return True

    def should_drop(self, running: int) -> bool:
        return running <= (1 - DROP_FINISHED_AT) * len(self.mask)

    def keep(self, rows: Tensor) -> None:
        self.mask = self.mask[rows]
        self.cache.reorder_cache(rows)

    def next_logits(self, tokens: Tensor) -> Tensor:
        self.mask = torch.nn.functional.pad(self.mask, (0, 1), value=1)
        return self._run(model_inputs(tokens, self.mask))


class _StaticLayer(DynamicLayer):  # type: ignore[misc]
    """Written in place at `column`, and read up to `width`."""

    def __init__(self, keys: Tensor, values: Tensor, column: Tensor) -> None:
        super().__init__()
        self.keys, self.values, self.column, self.width = keys, values, column, keys.shape[2]

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> Any:
        self.keys.index_copy_(2, self.column, keys.to(self.keys.dtype))
        self.values.index_copy_(2, self.column, values)
        return self.keys[:, :, : self.width], self.values[:, :, : self.width]


class StaticDecoder(Decoder):
    """Keeps every input and the cache at a fixed address, so that a GPU can replay a step.

    The cache is allocated anew only to drop rows, or to grow by `CACHE_GROWTH` columns.
    """

    replay: Callable[[], Tensor] | None

    def __init__(self, model: Any, prompts: Sequence[Sequence[int]], max_tokens: int) -> None:
        self.length = max(map(len, prompts))
        self.recorded = graphs.can_record(model.device)
        super().__init__(model, prompts, max_tokens)

    def should_count(self) -> bool:
        # Counting waits for the GPU, which then waits for the next step to be sent.
        return not self.recorded or self.length % ALIGNMENT == 0

    def should_drop(self, running: int) -> bool:
        if self.recorded:  # A new recording costs more than finished rows do, until one is due.
            return self.length == self.mask.shape[1]
        return super().should_drop(running)

    def keep(self, rows: Tensor) -> None:
        room = min(self.length + CACHE_GROWTH, self.max_length)
        room += -room % ALIGNMENT

        def moved(old: Tensor, axis: int) -> Tensor:
            shape = [len(rows), *old.shape[1:]]
            shape[axis] = room
            new = old.new_zeros(shape)
            new.narrow(axis, 0, self.length).copy_(old.narrow(axis, 0, self.length)[rows])
            return new

        self.replay, self.mask = None, moved(self.mask.bool(), 1)
        self.positions = self.mask.sum(dim=1, keepdim=True)
        self.tokens, self.column = torch.zeros_like(self.positions), rows.new_zeros(1)
        for index, old in enumerate(self.cache.layers):
            # Rotary positions leave keys in fp32, and autocast would convert them at every step.
            states = moved(old.keys.to(old.values.dtype), 2), moved(old.values, 2)
            self.cache.layers[index] = _StaticLayer(*states, self.column)

    def _step(self, width: int) -> Tensor:
        for layer in self.cache.layers:
            layer.width = width
        # Each layer would turn a boolean mask into this.
        mask = self.mask[:, None, None, :width].log().to(self.cache.layers[0].values.dtype)
        return self._run(
            {"input_ids": self.tokens, "position_ids": self.positions, "attention_mask": mask}
        )

    def next_logits(self, tokens: Tensor) -> Tensor:
        if self.length == self.mask.shape[1]:
            self.keep(torch.arange(len(tokens), device=tokens.device))
        self.tokens.copy_(tokens)
        self.column.fill_(self.length)
        self.mask[:, self.length] = True
        self.length += 1
        if self.recorded and not self.replay:
            step = partial(self._step, self.mask.shape[1])
            self.replay = graphs.record(fusion.fuse(step, self.model, self.cache))
            self.recorded = self.replay is not None
        logits = self.replay() if self.replay else self._step(self.length)
        self.positions += 1
        return logits

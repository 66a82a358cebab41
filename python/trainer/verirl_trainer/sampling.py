"""Decoding with transformers' own models: each distinct prompt runs once; finished rows leave."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from peft.tuners.lora import Linear as LoraLinear
from torch import Tensor
from transformers import DynamicCache, DynamicLayer

from verirl_trainer.tensors import distinct_prompts, model_inputs, pad

# Dropping rows copies the cache, so it waits until this share of them has finished.
DROP_FINISHED_AT = 0.25
CACHE_GROWTH = 128


@dataclass(slots=True)
class Sample:
    """A completion's tokens, the end token included, and their log-probabilities when drawn."""

    token_ids: list[int]
    log_probs: list[float]


class _InPlaceLayer(DynamicLayer):  # type: ignore[misc]
    """A cache layer with room to spare: the stock one copies its whole past for each new token."""

    keys: Tensor
    values: Tensor
    room: list[Tensor] | None = None

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> Any:
        start = self.get_seq_length()
        end = start + keys.shape[2]
        if not start:
            return super().update(keys, values)
        if self.room is None or end > self.room[0].shape[2]:
            self.room = []
            for past in (self.keys, self.values):
                self.room.append(past.new_empty(*past.shape[:2], end + CACHE_GROWTH, past.shape[3]))
                self.room[-1][:, :, :start] = past
        self.room[0][:, :, start:end], self.room[1][:, :, start:end] = keys, values
        self.keys, self.values = (room[:, :, :end] for room in self.room)
        return self.keys, self.values

    def reorder_cache(self, rows: Tensor) -> None:
        super().reorder_cache(rows)
        self.room = None


@contextmanager
def _for_inference(model: Any) -> Iterator[None]:
    """Evaluation mode, with LoRA folded into copies of the weights.

    Unmerging by subtraction would leave rounding errors in the frozen model.
    """
    training = model.training
    layers = [module for module in model.modules() if type(module) is LoraLinear]
    frozen = [layer.get_base_layer().weight.data for layer in layers]
    try:
        for layer, weight in zip(layers, frozen, strict=True):
            layer.get_base_layer().weight.data = weight.clone()
            layer.merge()
        model.eval()
        yield
    finally:
        model.train(training)
        for layer, weight in zip(layers, frozen, strict=True):
            layer.get_base_layer().weight.data = weight
            layer.merged_adapters.clear()


def _draw(logits: Tensor, temperature: float, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """(rows, vocabulary) -> a token and its log-probability for each row, both (rows, 1)."""
    log_probs = torch.log_softmax(logits.float() / (temperature or 1.0), dim=-1)
    if not temperature:
        tokens = log_probs.argmax(dim=-1, keepdim=True)
    else:
        # Inverting the distribution takes one random number a row; multinomial takes one a token.
        mass = log_probs.exp().cumsum(dim=-1, dtype=torch.float64)
        point = torch.rand(len(mass), 1, generator=generator, device=mass.device, dtype=mass.dtype)
        tokens = torch.searchsorted(mass, point * mass[:, -1:], right=True)
        tokens.clamp_(max=mass.shape[1] - 1)
    return tokens, log_probs.gather(1, tokens)


def _decode(
    model: Any,
    prompts: Sequence[Sequence[int]],
    max_tokens: int,
    end_ids: Sequence[int],
    temperature: float,
    generator: torch.Generator,
) -> list[Sample]:
    device = model.device
    distinct, owner = distinct_prompts(prompts, device)
    prompt_ids, mask = pad(distinct, device, side="left")
    cache = DynamicCache(config=model.config)
    cache.layers = [_InPlaceLayer() if type(x) is DynamicLayer else x for x in cache.layers]

    def next_logits(token_ids: Tensor, mask: Tensor) -> Tensor:
        inputs = model_inputs(token_ids, mask)
        output = model(**inputs, cache=cache, use_cache=True, logits_to_keep=1)
        logits: Tensor = output.logits[:, -1]
        return logits

    logits, mask = next_logits(prompt_ids, mask)[owner], mask[owner]
    cache.reorder_cache(owner)
    ends = torch.tensor(end_ids, device=device)
    rows = torch.arange(len(prompts), device=device)
    running = torch.ones(len(prompts), dtype=torch.bool, device=device)
    lengths = torch.zeros_like(rows)
    token_ids = rows.new_zeros(len(prompts), max_tokens)
    log_probs = torch.zeros(len(prompts), max_tokens, device=device)
    for step in range(max_tokens):
        tokens, chances = _draw(logits, temperature, generator)
        token_ids[rows, step], log_probs[rows, step] = tokens[:, 0], chances[:, 0]
        lengths[rows] += running
        running &= (tokens != ends).all(dim=1)
        left = int(running.sum())
        if not left or step + 1 == max_tokens:
            break
        if left <= (1 - DROP_FINISHED_AT) * len(rows):
            kept = running.nonzero()[:, 0]
            rows, running, tokens, mask = rows[kept], running[kept], tokens[kept], mask[kept]
            cache.reorder_cache(kept)
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        logits = next_logits(tokens, mask)
    if log_probs.isnan().any():
        raise ValueError("The model's output is NaN: training diverged. Lower the learning rate.")
    columns = zip(token_ids.tolist(), log_probs.tolist(), lengths.tolist(), strict=True)
    return [Sample(ids[:length], chances[:length]) for ids, chances, length in columns]


@torch.no_grad()
def sample(
    model: Any,
    prompts: Sequence[Sequence[int]],
    *,
    max_tokens: int,
    end_ids: Sequence[int],
    seed: int,
    batch_size: int,
    temperature: float = 1.0,
) -> list[Sample]:
    """One completion for each prompt; greedy at temperature 0. Global randomness is left alone."""
    generator = torch.Generator(model.device).manual_seed(seed)
    samples = []
    with _for_inference(model):
        for start in range(0, len(prompts), batch_size):
            batch = prompts[start : start + batch_size]
            samples += _decode(model, batch, max_tokens, end_ids, temperature, generator)
    return samples

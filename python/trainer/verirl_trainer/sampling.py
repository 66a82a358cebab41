"""Decoding with transformers' own models: each distinct prompt runs once; finished rows leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from verirl_trainer.decoders import Decoder, StaticDecoder
from verirl_trainer.linear import ready_weights
from verirl_trainer.packing import why_shortcuts_do_not_fit


@dataclass(slots=True)
class Sample:
    """A completion's tokens, the end token included, and their log-probabilities when drawn."""

    token_ids: list[int]
    log_probs: list[float]


def _draw(logits: Tensor, temperature: float, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """(rows, vocabulary) -> a token and its log-probability for each row, both (rows, 1)."""
    log_probs = torch.log_softmax(logits.float() / (temperature or 1.0), dim=-1)
    if not temperature:
        tokens = log_probs.argmax(dim=-1, keepdim=True)
    elif logits.is_cuda:
        # A GPU draws a number for every token far sooner than it sums along a row.
        waits = torch.empty_like(log_probs).exponential_(generator=generator)
        tokens = (log_probs.exp() / waits).argmax(dim=-1, keepdim=True)
    else:
        # Inverting the distribution takes one random number a row; multinomial takes one a token.
        mass = log_probs.exp().cumsum(dim=-1, dtype=torch.float64)
        point = torch.rand(len(mass), 1, generator=generator, device=mass.device, dtype=mass.dtype)
        tokens = torch.searchsorted(mass, point * mass[:, -1:], right=True)
        tokens.clamp_(max=mass.shape[1] - 1)
    return tokens, log_probs.gather(1, tokens)


def _decode(
    decoder: Decoder,
    max_tokens: int,
    end_ids: Sequence[int],
    temperature: float,
    generator: torch.Generator,
) -> list[Sample]:
    logits = decoder.first_logits
    count, device = len(logits), logits.device
    ends = torch.tensor(end_ids, device=device)
    rows = torch.arange(count, device=device)
    running = torch.ones(count, dtype=torch.bool, device=device)
    lengths = torch.zeros_like(rows)
    token_ids = rows.new_zeros(count, max_tokens)
    log_probs = torch.zeros(count, max_tokens, device=device)
    for step in range(max_tokens):
        tokens, chances = _draw(logits, temperature, generator)
        token_ids[rows, step], log_probs[rows, step] = tokens[:, 0], chances[:, 0]
        lengths[rows] += running
        running &= (tokens != ends).all(dim=1)
        if step + 1 == max_tokens:
            break
        if decoder.should_count():
            if not (left := int(running.sum())):
                break
            if decoder.should_drop(left):
                kept = running.nonzero()[:, 0]
                rows, running, tokens = rows[kept], running[kept], tokens[kept]
                decoder.keep(kept)
        logits = decoder.next_logits(tokens)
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
    shortcuts: bool = True,
) -> list[Sample]:
    """One completion for each prompt; greedy at temperature 0. Global randomness is left alone."""
    generator = torch.Generator(model.device).manual_seed(seed)
    kind = StaticDecoder if shortcuts and not why_shortcuts_do_not_fit(model) else Decoder
    samples, training = [], model.training
    try:
        with ready_weights(model.eval()):
            for start in range(0, len(prompts), batch_size):
                decoder = kind(model, prompts[start : start + batch_size], max_tokens)
                samples += _decode(decoder, max_tokens, end_ids, temperature, generator)
                del decoder  # Its cache would stay beside the next one's.
    finally:
        model.train(training)
    return samples

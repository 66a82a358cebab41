"""Policy objectives: pure functions of (rows, tokens) tensors, to a loss and a mask per token.

`log_probs` are the current policy's, and `sampled` those of the policy that drew the tokens. The
mask marks tokens whose gradient the objective blocks.
"""

import torch
from torch import Tensor

from verirl_trainer.recipe import Dppo, Objective

_EDGE = 1e-6  # Keeps the logarithm of 1 - p finite.


def clipped_loss(
    log_probs: Tensor, sampled: Tensor, advantages: Tensor, low: float, high: float
) -> tuple[Tensor, Tensor]:
    """PPO's clipped surrogate (arXiv 1707.06347); DAPO (arXiv 2503.14476) raises `high`."""
    ratio = torch.exp(log_probs - sampled)
    free, clipped = ratio * advantages, ratio.clamp(1 - low, 1 + high) * advantages
    return -torch.minimum(free, clipped), clipped < free


def dppo_loss(
    log_probs: Tensor, sampled: Tensor, advantages: Tensor, settings: Dppo
) -> tuple[Tensor, Tensor]:
    """DPPO (arXiv 2602.04879): block a token that has moved too far the advantage's way."""
    now, then = log_probs.detach().exp(), sampled.exp()
    distance = (now - then).abs() if settings.divergence == "tv" else binary_kl(then, now)
    blocked = (distance > settings.limit) & (advantages * (now - then) > 0)
    ratio = torch.exp(log_probs.detach() - sampled).clamp(max=settings.ratio_cap)
    return -(~blocked * advantages * ratio * log_probs), blocked


def binary_kl(p: Tensor, q: Tensor) -> Tensor:
    """KL(Bernoulli(p) || Bernoulli(q))."""
    rest_p, rest_q = (1 - p).clamp(min=_EDGE), (1 - q).clamp(min=_EDGE)
    return torch.xlogy(p, p) - torch.xlogy(p, q) + rest_p * torch.log(rest_p / rest_q)


def policy_loss(
    objective: Objective, log_probs: Tensor, sampled: Tensor, advantages: Tensor
) -> tuple[Tensor, Tensor]:
    if isinstance(objective, Dppo):
        return dppo_loss(log_probs, sampled, advantages, objective)
    return clipped_loss(log_probs, sampled, advantages, objective.clip_low, objective.clip_high)


def reference_kl(log_probs: Tensor, sampled: Tensor, reference: Tensor) -> Tensor:
    """GRPO's estimate of KL(policy || reference), weighted by the ratio so that it is unbiased."""
    gap = reference - log_probs
    return (gap.exp() - gap - 1) * torch.exp(log_probs - sampled)

"""Each objective against its formula, written out token by token with its derivative."""

import math

import pytest
import torch

from verirl_trainer.objectives import policy_loss, reference_kl
from verirl_trainer.recipe import Dapo, Dppo, Ppo


def clip_formula(low, high):
    def formula(p, mu, advantage):
        ratio = p / mu
        bound = 1 + high if advantage > 0 else 1 - low
        blocked = ratio > bound if advantage > 0 else ratio < bound
        if blocked:
            return -bound * advantage, 0.0, True
        return -ratio * advantage, -ratio * advantage, False

    return formula


def dppo_formula(too_far, cap):
    def formula(p, mu, advantage):
        blocked = too_far(p, mu) and (p > mu if advantage > 0 else p < mu)
        slope = 0.0 if blocked else -advantage * min(p / mu, cap)
        return slope * math.log(p), slope, blocked

    return formula


def bernoulli_kl(p, mu):
    return mu * math.log(mu / p) + (1 - mu) * math.log((1 - mu) / (1 - p))


@pytest.mark.parametrize(
    ("objective", "formula"),
    [
        (Ppo(), clip_formula(0.2, 0.2)),
        (Dapo(), clip_formula(0.2, 0.28)),
        (Dppo(), dppo_formula(lambda p, mu: abs(p - mu) > 0.15, 1e4)),
        (Dppo(ratio_cap=3), dppo_formula(lambda p, mu: abs(p - mu) > 0.15, 3)),
        (Dppo(divergence="kl"), dppo_formula(lambda p, mu: bernoulli_kl(p, mu) > 0.05, 1e4)),
    ],
)
def test_loss_gradient_and_mask_follow_the_formula(objective, formula):
    rng = torch.Generator().manual_seed(0)
    p, mu = torch.rand(2, 2000, generator=rng, dtype=torch.float64) ** 2 * 0.99 + 0.001
    advantages = torch.randn(2000, generator=rng, dtype=torch.float64)
    log_probs = p.log().requires_grad_()
    loss, blocked = policy_loss(objective, log_probs, mu.log(), advantages)
    loss.sum().backward()

    losses, slopes, masks = zip(
        *map(formula, p.tolist(), mu.tolist(), advantages.tolist(), strict=True), strict=True
    )
    assert loss.tolist() == pytest.approx(losses)
    assert log_probs.grad.tolist() == pytest.approx(slopes)
    assert blocked.tolist() == list(masks)
    assert 0.1 < blocked.double().mean() < 0.9


def test_a_certain_token_is_not_blocked_or_nan_under_binary_kl():
    certain = torch.zeros(1, requires_grad=True)
    loss, blocked = policy_loss(Dppo(divergence="kl"), certain, torch.zeros(1), torch.ones(1))
    loss.backward()
    assert (blocked.item(), certain.grad.item()) == (False, -1)


def test_the_kl_term_has_the_true_value_and_gradient_in_expectation():
    logits = torch.randn(3, 5, generator=torch.Generator().manual_seed(0), requires_grad=True)
    policy, sampler, reference = logits.log_softmax(dim=1)
    sampler, reference = sampler.detach(), reference.detach()
    estimate = (sampler.exp() * reference_kl(policy, sampler, reference)).sum()
    exact = (policy.exp() * (policy - reference)).sum()
    torch.testing.assert_close(estimate, exact)
    torch.testing.assert_close(
        *(torch.autograd.grad(x, logits, retain_graph=True) for x in (estimate, exact))
    )

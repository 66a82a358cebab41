"""The sampler and the shared-prompt pass against transformers' plain paths."""

import copy

import pytest
import torch
from trl.trainer.utils import add_fused_lm_head

from verirl_trainer import log_probs, sampling

KINDS = ["gpt2", "llama", "lora", "sliding", "qwen3.5"]
PROMPTS = [[0, 3, 4, 5, 6, 7, 8, 2, 9] * 2] * 4 + [[0, 9, 2]] * 3 + [[0]]
END = 1


def plain_log_probs(model, prompt, completion, temperature=1.0):
    logits = model(torch.tensor([prompt + completion])).logits[0, len(prompt) - 1 : -1]
    return (logits / temperature).log_softmax(-1)[range(len(completion)), completion]


def draw(model, prompts=PROMPTS, **options):
    defaults = {"max_tokens": 20, "end_ids": [END], "seed": 0, "batch_size": 6}
    return sampling.sample(model, prompts, **defaults | options)


@pytest.mark.parametrize("kind", KINDS)
def test_sampled_log_probabilities_are_the_models(tiny_model, kind, monkeypatch):
    monkeypatch.setattr(sampling, "CACHE_GROWTH", 3)
    model = tiny_model(kind)
    samples = draw(model, temperature=2.0)
    assert len({len(one.token_ids) for one in samples}) > 1
    for prompt, one in zip(PROMPTS, samples, strict=True):
        assert END not in one.token_ids[:-1]
        assert one.token_ids[-1] == END or len(one.token_ids) == 20
        expected = plain_log_probs(model, prompt, one.token_ids, 2.0).tolist()
        assert one.log_probs == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_greedy_output_is_that_of_generate(tiny_model, kind):
    model = tiny_model(kind)
    for prompt, one in zip(PROMPTS, draw(model, temperature=0), strict=True):
        ids = torch.tensor([prompt])
        plain = model.generate(
            input_ids=ids, attention_mask=torch.ones_like(ids), max_new_tokens=20, do_sample=False
        )
        assert one.token_ids == plain[0, len(prompt) :].tolist()


def test_tokens_are_drawn_with_the_models_probabilities(tiny_model):
    model = tiny_model("gpt2")
    drawn = [one.token_ids[0] for one in draw(model, [[0]] * 20_000, max_tokens=1, batch_size=5000)]
    expected = model(torch.tensor([[0]])).logits[0, 0].softmax(-1)
    assert (torch.tensor(drawn).bincount(minlength=12) / 20_000 - expected).abs().max() < 0.012


def test_sampling_repeats_by_seed_and_changes_nothing(tiny_model):
    model = tiny_model("lora").train()
    before, randomness = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    assert draw(model) == draw(model) != draw(model, seed=1)
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert model.training
    assert torch.equal(torch.get_rng_state(), randomness)


@pytest.mark.parametrize("kind", KINDS)
def test_batched_and_shared_passes_give_the_plain_gradients(tiny_model, kind):
    model = tiny_model(kind)
    inner = model.get_base_model() if kind == "lora" else model
    add_fused_lm_head(inner)
    completions = [one.token_ids for one in draw(model)]
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    obstacle = log_probs.why_prompts_cannot_be_shared(model, False)
    assert (obstacle is not None) == (kind in ("sliding", "qwen3.5"))

    plain = torch.stack(
        [plain_log_probs(model, *row).sum() for row in zip(PROMPTS, completions, strict=True)]
    )
    expected = torch.autograd.grad(plain.sum(), trained)
    tokens_run = []
    embeddings = inner.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, inputs, __: tokens_run.append(inputs[0].numel()))
    for backbone in [None] if obstacle else [None, inner.base_model]:
        ours = log_probs.completion_log_probs(model, PROMPTS, completions, backbone=backbone).sum(1)
        torch.testing.assert_close(ours, plain, rtol=1e-3, atol=1e-3)
        for got, wanted in zip(torch.autograd.grad(ours.sum(), trained), expected, strict=True):
            assert (got - wanted).norm() <= 5e-3 * wanted.norm() + 1e-4
    assert obstacle or sum(tokens_run[1:]) < tokens_run[0]

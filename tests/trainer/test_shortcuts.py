"""The sampler and the packed pass against transformers' plain paths."""

import copy

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.utils.rnn import pad_sequence
from trl.trainer.utils import add_fused_lm_head

from verirl_trainer import decoders, fusion, graphs, linear, log_probs, packing, sampling

KINDS = ["gpt2", "llama", "lora", "sliding", "qwen3.5"]
PROMPTS = [[0, 3, 4, 5, 6, 7, 8, 2, 9] * 2] * 4 + [[0, 9, 2]] * 3 + [[0]]
END = 1
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def plain_log_probs(model, prompt, completion, temperature=1.0):
    tokens = torch.tensor([prompt + completion], device=model.device)
    logits = model(tokens).logits[0, len(prompt) - 1 : -1]
    return (logits / temperature).log_softmax(-1)[range(len(completion)), completion]


def draw(model, prompts=PROMPTS, **options):
    defaults = {"max_tokens": 20, "end_ids": [END], "seed": 0, "batch_size": 6}
    return sampling.sample(model, prompts, **defaults | options)


def assert_same_samples(got, expected):
    assert [one.token_ids for one in got] == [one.token_ids for one in expected]
    for one, other in zip(got, expected, strict=True):
        assert one.log_probs == pytest.approx(other.log_probs, abs=2e-3)


@on_each_device
@pytest.mark.parametrize("kind", KINDS)
def test_sampled_log_probabilities_are_the_models(tiny_model, kind, device, monkeypatch):
    monkeypatch.setattr(decoders, "CACHE_GROWTH", 3)
    monkeypatch.setattr(decoders, "ALIGNMENT", 2)
    monkeypatch.setattr(linear, "MIN_REORDERED_WEIGHTS", 1000)
    model = tiny_model(kind).to(device)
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


@on_each_device
def test_tokens_are_drawn_with_the_models_probabilities(tiny_model, device):
    model = tiny_model("gpt2")
    expected = model(torch.tensor([[0]])).logits[0, 0].softmax(-1)
    model.to(device)
    drawn = [one.token_ids[0] for one in draw(model, [[0]] * 20_000, max_tokens=1, batch_size=5000)]
    assert (torch.tensor(drawn).bincount(minlength=12) / 20_000 - expected).abs().max() < 0.012


def test_sampling_repeats_by_seed_and_changes_nothing(tiny_model):
    model = tiny_model("lora").train()
    before, randomness = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    assert draw(model) == draw(model) != draw(model, seed=1)
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert model.training
    assert torch.equal(torch.get_rng_state(), randomness)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "lora"])
def test_a_recorded_step_can_be_replayed(tiny_model, kind, monkeypatch):
    """A trace, like a CUDA graph, holds the tensors and forgets the Python around them."""
    model, recordings = tiny_model(kind), []
    expected = draw(model, temperature=0)

    def record(step):
        recordings.append(make_fx(step)())
        return recordings[-1]

    monkeypatch.setattr(decoders, "CACHE_GROWTH", 7)
    monkeypatch.setattr(graphs, "can_record", lambda _: True)
    monkeypatch.setattr(graphs, "record", record)
    assert_same_samples(draw(model, temperature=0), expected)
    assert 0 < len(recordings) <= 6


@pytest.fixture
def compile_with(monkeypatch):
    """Compiled layers on a CPU, where sampling would not ask for them."""

    def use(backend):
        torch.compiler.reset()
        compiled = torch.compile(fusion._run_layer, backend=backend, fullgraph=True)
        monkeypatch.setattr(fusion, "_compiled", lambda: compiled)
        monkeypatch.setattr(fusion, "_faults", [])
        monkeypatch.setattr(fusion, "MIN_LAYERS", 1)
        monkeypatch.setattr(graphs, "can_record", lambda _: True)
        monkeypatch.setattr(graphs, "record", lambda step: step)

    return use


@pytest.mark.parametrize("kind", ["gpt2", "llama", "lora"])
def test_one_compilation_serves_every_layer_and_round(tiny_model, kind, compile_with):
    model, backend = tiny_model(kind, layers=4), CompileCounterWithBackend("aot_eager")
    compile_with(backend)
    for _ in range(2):
        expected = draw(model, temperature=0, shortcuts=False)
        assert_same_samples(draw(model, temperature=0, batch_size=8), expected)
        for weight in model.parameters():
            weight.data *= 0.8
    assert backend.frame_count == 1
    assert not fusion._faults


def test_sampling_goes_on_without_a_compiler(tiny_model, compile_with, capsys):
    model = tiny_model("llama")
    expected = draw(model, temperature=0)
    compile_with(lambda *_: 1 / 0)
    assert_same_samples(draw(model, temperature=0), expected)
    assert capsys.readouterr().err.count("without compiled layers") == 1


@needs_gpu
@pytest.mark.parametrize("layers", [2, fusion.MIN_LAYERS], ids=["graphs", "compiled"])
@pytest.mark.parametrize("kind", ["gpt2", "llama", "lora"])
def test_a_gpu_gives_the_plain_samples(tiny_model, kind, layers, monkeypatch):
    torch.compiler.reset()
    monkeypatch.setattr(decoders, "CACHE_GROWTH", 7)
    model, options = tiny_model(kind, layers=layers).cuda(), {"temperature": 0, "max_tokens": 40}
    assert_same_samples(draw(model, **options), draw(model, **options, shortcuts=False))
    assert graphs.can_record(model.device)
    assert not fusion._faults


@on_each_device
@pytest.mark.parametrize("fused_head", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_padded_and_packed_passes_give_the_plain_gradients(tiny_model, kind, fused_head, device):
    model = tiny_model(kind).to(device)
    completions = [one.token_ids for one in draw(model)]
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    rows = zip(PROMPTS, completions, strict=True)
    plain = pad_sequence([plain_log_probs(model, *row, 2.0) for row in rows], batch_first=True)
    scale = torch.randn_like(plain)
    expected = torch.autograd.grad((plain * scale).sum(), trained)

    obstacle = packing.why_shortcuts_do_not_fit(model)
    assert (obstacle is not None) == (kind in ("sliding", "qwen3.5"))
    add_fused_lm_head(model.get_base_model() if kind == "lora" else model, temperature=2.0)
    linear.use_fastest_products(model)
    tokens_run = []
    embeddings = model.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, inputs, __: tokens_run.append(inputs[0].numel()))
    for pack in [False] if obstacle else [False, True]:
        if pack:
            model.set_attn_implementation(packing.ATTENTION)
        ours = log_probs.completion_log_probs(
            model, PROMPTS, completions, temperature=2.0, pack=pack, fused_head=fused_head
        )
        torch.testing.assert_close(ours, plain, rtol=1e-3, atol=1e-3)
        gradients = torch.autograd.grad((ours * scale).sum(), trained)
        for got, wanted in zip(gradients, expected, strict=True):
            assert (got - wanted).norm() <= 5e-3 * wanted.norm() + 1e-4
    # Three distinct prompts, and not a token of padding.
    assert obstacle or tokens_run[1] == 17 + 2 + 0 + sum(map(len, completions))

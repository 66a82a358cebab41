"""Real steps with a real pretrained model, and with the Qwen3.5 architecture."""

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoTokenizer

from verirl.runs import Run
from verirl_trainer.policy import Policy
from verirl_trainer.recipe_file import check_recipe
from verirl_trainer.record import Record
from verirl_trainer.tasks import Task
from verirl_trainer.training import train

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
FEW = {
    "steps": 2,
    "learning_rate": 1e-4,
    "ramp_steps": 0,
    "groups": 2,
    "group_size": 6,
    "max_tokens": 4,
}


class EvenLength(Task):
    """An untrained model gets this right half of the time, so two steps have a gradient."""

    def problems(self):
        return [{"prompt": "Name a bird."}, {"prompt": "Say any long word."}]

    def warmup_examples(self, count, seed):
        return [("Name a bird.", "Wren")]

    def verify(self, problem, completion):
        return float(len(completion) % 2 == 0)


def recipe(model, **tables):
    tables = {"grpo": FEW, "snapshots": {"samples": 0}} | tables
    return check_recipe({"task": EvenLength(name="even"), "model": model, **tables}, "test")


def metric(run, name):
    return [row[name] for row in Run(run).rows("metrics") if row["phase"] == "grpo"]


@pytest.mark.filterwarnings("error:.*autograd kernel was not registered")
@pytest.mark.parametrize("quantize", [False, True], ids=["lora", "qlora"])
def test_adapters_move_and_stay_in_fp32(tmp_path, weights, quantize):
    warmup = {"steps": 1, "learning_rate": 1e-4, "batch_size": 1}
    model = {"name": SMOLLM, "lora": {"rank": 4}, "quantize": quantize}
    run = train(recipe(model, warmup=warmup, grpo=FEW | {"beta": 0.01}), tmp_path / "run")
    before, after = weights(run / "warmup"), weights(run / "model")
    assert {weight.dtype for weight in after.values()} == {torch.float32}
    assert all(not torch.equal(before[name], after[name]) for name in after)
    first, second = metric(run, "kl")
    assert first == pytest.approx(0, abs=1e-6)
    assert second > 0
    if not quantize:
        assert metric(run, "clipped_share")[0] == 0
        assert list(AutoPeftModelForCausalLM.from_pretrained(run / "model").peft_config) == [
            "default"
        ]


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_lora_with_a_kl_term_goes_on_from_a_checkpoint(run_smoke, weights, monkeypatch):
    overrides = ["model.lora.rank=2", "grpo.beta=0.1", "grpo.steps=8", "grpo.checkpoint_every=6"]
    whole = run_smoke(*overrides)
    with monkeypatch.context() as patch:
        patch.setattr(Record, "announce_once", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_smoke(*overrides, name="broken")
    broken = run_smoke(*overrides, name="broken")
    torch.testing.assert_close(weights(broken / "model"), weights(whole / "model"), rtol=0, atol=0)
    assert metric(broken, "kl") == metric(whole, "kl")


def test_the_qwen3_5_architecture_trains_by_the_plain_path(tiny_model, tmp_path, capsys):
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM)
    tiny_model("qwen3.5", len(tokenizer)).save_pretrained(tmp_path / "qwen")
    tokenizer.save_pretrained(tmp_path / "qwen")
    model = {"name": str(tmp_path / "qwen"), "lora": {"rank": 2}}
    run = train(recipe(model), tmp_path / "run")
    assert min(metric(run, "grad_norm")) > 0
    assert "layers other than full attention" in capsys.readouterr().err


def test_sampling_leaves_a_quantized_models_gradients_as_they_were(tiny_model, tmp_path):
    tiny_model("llama").save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(SMOLLM).save_pretrained(tmp_path)
    policy = Policy.start(recipe({"name": str(tmp_path), "lora": {}, "quantize": True}), [])
    trained = [weight for weight in policy.model.train().parameters() if weight.requires_grad]

    def gradients():
        tokens = torch.tensor([[0, 3, 4, 5]])
        return torch.autograd.grad(policy.model(tokens, labels=tokens).loss, trained)

    before = gradients()
    policy.sample([[0, 3]], seed=0, max_tokens=2, temperature=1)
    torch.testing.assert_close(gradients(), before)


def test_activation_checkpointing_gives_the_same_gradients(run_smoke):
    plain, saving = run_smoke(), run_smoke("model.activation_checkpointing=true", name="saving")
    assert metric(saving, "grad_norm") == pytest.approx(metric(plain, "grad_norm"), rel=1e-4)


@pytest.mark.parametrize("text", ["EQ: 6 × 7 = 42\nANS: 42", "𝑥 ≈ 3 🙂 日本\n#  . #", " a . b"])
def test_token_offsets_cover_the_decoded_text(tiny_model, text):
    policy = Policy(tiny_model("llama"), AutoTokenizer.from_pretrained(SMOLLM), None)
    encoded = policy.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    ids = [*encoded["input_ids"], policy.tokenizer.eos_token_id]
    *offsets, end = policy.token_offsets(ids)
    assert policy.decode([ids]) == [text]
    assert end == (len(text), len(text))
    assert "".join(text[a:b] for a, b in dict.fromkeys(offsets)) == text
    for (start, stop), (own_start, own_stop) in zip(
        offsets, encoded["offset_mapping"], strict=True
    ):
        assert start <= own_start <= own_stop <= stop

from pathlib import Path

import pytest

from verirl_trainer.libraries import load_libraries
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.training import train

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """Tiny models gain nothing from more, and a fixed count makes runs repeat bit for bit."""
    load_libraries()
    import torch

    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def smoke_run(tmp_path_factory):
    return train(load_recipe(ROOT / "recipes/smoke.toml"), tmp_path_factory.mktemp("smoke") / "run")


@pytest.fixture(scope="session")
def warm_start(smoke_run):
    """Overrides for a few GRPO steps of the smoke recipe, from its warm-up."""
    return [
        "warmup=false",
        f"model.name={smoke_run / 'warmup'}",
        "grpo.steps=4",
        "snapshots.samples=0",
    ]


@pytest.fixture
def run_smoke(warm_start, tmp_path):
    def run(*overrides, name="run"):
        recipe = load_recipe(ROOT / "recipes/smoke.toml", [*warm_start, *overrides])
        return train(recipe, tmp_path / name)

    return run


@pytest.fixture(scope="session")
def weights():
    from safetensors.torch import load_file

    def read(folder):
        [file] = Path(folder).glob("*.safetensors")
        return load_file(file)

    return read


@pytest.fixture(scope="session")
def tiny_model():
    """Real architectures at a tiny size, with random weights."""
    import torch
    import transformers as tf
    from peft import LoraConfig, get_peft_model

    def build(kind, vocab_size=12, layers=2):
        torch.manual_seed(0)
        shape = {
            "vocab_size": vocab_size,
            "hidden_size": 32,
            "num_hidden_layers": layers,
            "num_attention_heads": 4,
            "initializer_range": 0.3,
            "bos_token_id": 0,
            "eos_token_id": 1,
        }
        modern = {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8, **shape}
        if kind == "gpt2":
            config = tf.GPT2Config(**shape)
        elif kind == "sliding":
            config = tf.MistralConfig(sliding_window=6, **modern)
        elif kind == "qwen3.5":
            linear = {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
            linear |= {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
            types = ["linear_attention", "full_attention"]
            config = tf.Qwen3_5TextConfig(layer_types=types, **linear, **modern)
        else:
            config = tf.LlamaConfig(**modern)
        model = tf.AutoModelForCausalLM.from_config(config).eval()
        if kind == "lora":
            lora = LoraConfig(target_modules="all-linear", init_lora_weights=False)
            return get_peft_model(model, lora)
        return model

    return build


@pytest.fixture
def stock(smoke_run, tmp_path, monkeypatch):
    """A stock `GRPOTrainer` on the smoke recipe's warm-up, with 32 rows a step."""
    from datasets import Dataset
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from trl import GRPOConfig, GRPOTrainer

    monkeypatch.setenv("CI", "true")  # A stock trainer sends telemetry otherwise.

    def build(rewards, prompt="<s>", **options):
        tokenizer = AutoTokenizer.from_pretrained(smoke_run / "warmup", padding_side="left")
        tokenizer.chat_template = "<s>{% for m in messages %}{{ m.content }}{% endfor %}"
        defaults = {
            "per_device_train_batch_size": 32,
            "max_completion_length": 20,
            "max_steps": 1,
            "logging_steps": 1,
            "use_cpu": True,
            "bf16": False,
            "disable_dropout": True,
            "activation_checkpointing": False,
            "save_strategy": "no",
        }
        config = GRPOConfig(str(tmp_path / "stock"), **defaults | options)
        model = AutoModelForCausalLM.from_pretrained(smoke_run / "warmup")
        data = Dataset.from_dict({"prompt": [prompt] * 8, "answer": [4] * 8})
        return GRPOTrainer(model, rewards, config, data, processing_class=tokenizer)

    return build

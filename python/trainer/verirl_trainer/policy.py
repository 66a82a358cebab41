"""A causal language model with its tokenizer: loading, prompting, sampling and saving."""

import copy
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import torch
from accelerate import PartialState
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model
from safetensors import SafetensorError
from tokenizers.decoders import DecodeStream
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    BitsAndBytesConfig,
    set_seed,
)

from verirl.runs import MANIFEST
from verirl_trainer import scratch
from verirl_trainer.linear import use_fastest_products
from verirl_trainer.recipe import Model, Recipe
from verirl_trainer.sampling import Sample, sample
from verirl_trainer.stopping import saving
from verirl_trainer.tasks import Problem

# Room in a scratch model's context for prompts longer than any that it has seen.
SPARE_CONTEXT = 64
# On a CPU, a narrower model loses more time to the casts than bf16 saves.
MIN_BF16_WIDTH = 256


def uses_bf16(settings: Model, config: Any) -> bool:
    """Only where the hardware multiplies bf16 itself."""
    if settings.precision != "mixed":
        return False
    if torch.accelerator.is_available():
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    wide = getattr(config.get_text_config(), "hidden_size", 0) >= MIN_BF16_WIDTH
    return wide and torch.cpu._is_avx512_bf16_supported()


@dataclass
class Policy:
    model: Any
    tokenizer: Any
    recipe: Recipe

    def __post_init__(self) -> None:
        for module in self.model.modules():
            # Dropout would put noise into the ratio of new to old probabilities.
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
            if isinstance(getattr(module, "attention_dropout", None), float):
                module.attention_dropout = 0.0
            if hasattr(module, "support_avx512bf16_for_cpu"):
                # bitsandbytes would repack weights when sampling, for a kernel without gradients.
                module.support_avx512bf16_for_cpu = False
        use_fastest_products(self.model)
        self.tokenizer.clean_up_tokenization_spaces = False  # It would eat the floor before a goal.

    @classmethod
    def start(cls, recipe: Recipe, examples: Sequence[tuple[str, str]]) -> Self:
        """The policy before training: the named model, or a new one that fits the examples."""
        set_seed(recipe.seed)
        if recipe.model.name:
            return cls.load(recipe.model.name, recipe)
        prompts = {prompt for prompt, _ in examples}
        prompts.update(
            p["prompt"] for p in recipe.task.training_problems + recipe.task.held_out_problems
        )
        completions = [completion for _, completion in examples]
        tokenizer = scratch.build_tokenizer([*prompts, *completions], recipe.task.token_pattern())
        longest = max(map(len, prompts)) + max(recipe.decoding.max_tokens, *map(len, completions))
        model = scratch.build_model(recipe.model.scratch, tokenizer, longest + SPARE_CONTEXT)
        return cls(model.to(PartialState().device), tokenizer, recipe)

    @classmethod
    def load(cls, source: str | Path, recipe: Recipe) -> Self:
        """A Hugging Face name, a folder with a model or an adapter, or a finished run."""
        if (Path(source) / MANIFEST).is_file():
            source = Path(source) / "model"
            if not source.is_dir():
                raise ValueError(f"The run {source.parent} has no model yet. Let it finish first.")
        source = str(Path(source).resolve() if Path(source).exists() else source)
        return cls(load_model(source, recipe.model), _pretrained(AutoTokenizer, source), recipe)

    def save(self, folder: Path) -> None:
        """Write a folder that plain transformers or peft loads. It appears whole or not at all."""
        partial = folder.with_suffix(".partial")
        adapters = {"selected_adapters": ["default"]} if isinstance(self.model, PeftModel) else {}
        with saving(folder):
            self.model.save_pretrained(partial, **adapters)
            self.tokenizer.save_pretrained(partial)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)

    def to_train(self) -> Any:
        """FSDP takes a model apart, so it gets a copy, and this one stays whole for sampling."""
        return copy.deepcopy(self.model) if self.recipe.model.fsdp else self.model

    @property
    def bf16(self) -> bool:
        return uses_bf16(self.recipe.model, self.model.config)

    @cached_property
    def end_ids(self) -> list[int]:
        listed = self.model.generation_config.eos_token_id
        ids = [self.tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])]
        return [token for token in ids if token is not None]

    def render(self, prompt: str) -> str:
        """The whole text that the model reads for a task's prompt, special tokens included."""
        tokenizer = self.tokenizer
        start: str = tokenizer.bos_token or ""
        if not tokenizer.init_kwargs.get("reads_instructions", True):
            return start + prompt
        request = "\n\n".join(filter(None, [self.recipe.task.instructions(), prompt]))
        if not tokenizer.chat_template:
            return f"{start}{request}\n"
        chat = [{"role": "user", "content": request}]
        return str(tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True))

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        distinct = list(dict.fromkeys(texts))
        encoded = self.tokenizer(distinct, add_special_tokens=False, return_attention_mask=False)
        token_ids = dict(zip(distinct, encoded["input_ids"], strict=True))
        return [token_ids[text] for text in texts]

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return list(self.tokenizer.decode(rows, skip_special_tokens=True))

    def token_offsets(self, token_ids: Sequence[int]) -> list[tuple[int, int]]:
        """Each token's range in the decoded text. Tokens that make one character share it."""
        stream, offsets, end = DecodeStream(skip_special_tokens=True), list[tuple[int, int]](), 0
        for count, token in enumerate(token_ids, 1):
            if text := stream.step(self.tokenizer.backend_tokenizer, token):
                offsets += [(end, end + len(text))] * (count - len(offsets))
                end += len(text)
        return offsets + [(end, end)] * (len(token_ids) - len(offsets))

    def require_room(self, tokens: int, what: str) -> None:
        context = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        if context and tokens > context:
            raise ValueError(
                f"{what} takes {tokens} tokens, and the model's context holds {context}. "
                "Shorten it, or use another model."
            )

    def sample(
        self, prompts: Sequence[list[int]], *, seed: int, max_tokens: int, temperature: float
    ) -> list[Sample]:
        self.require_room(max(map(len, prompts)) + max_tokens, "A prompt with max_tokens after it")
        with torch.autocast(self.model.device.type, torch.bfloat16, self.bf16, cache_enabled=False):
            return sample(
                self.model,
                prompts,
                max_tokens=max_tokens,
                end_ids=self.end_ids,
                seed=seed,
                batch_size=self.recipe.decoding.sampling_batch_size,
                temperature=temperature,
                shortcuts=self.recipe.decoding.shortcuts,
            )

    def complete(
        self,
        problems: Sequence[Problem],
        *,
        seed: int,
        max_tokens: int | None = None,
        temperature: float = 1.0,
    ) -> list[list[int]]:
        """The tokens of one completion for each problem."""
        prompts = self.encode([self.render(problem["prompt"]) for problem in problems])
        limit = max_tokens or self.recipe.decoding.max_tokens
        samples = self.sample(prompts, seed=seed, max_tokens=limit, temperature=temperature)
        return [one.token_ids for one in samples]


def load_model(source: str, settings: Model) -> Any:
    if (Path(source) / "adapter_config.json").is_file():
        base = _load_weights(PeftConfig.from_pretrained(source).base_model_name_or_path, settings)
        model = _pretrained(PeftModel, base, source, is_trainable=True)
    else:
        model = _load_weights(source, settings)
        if lora := settings.lora:
            shape = {"r": lora.rank, "lora_alpha": lora.alpha, "target_modules": lora.targets}
            model = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", **shape))
    return model


def _load_weights(name: str, settings: Model) -> Any:
    config = _pretrained(AutoConfig, name)
    # Weights that are trained stay in fp32, or small updates would round away.
    dtype = torch.bfloat16 if settings.lora and uses_bf16(settings, config) else torch.float32
    options = {"dtype": dtype, "device_map": {"": PartialState().device}}
    if settings.quantize:
        if not find_spec("bitsandbytes"):
            raise ValueError("model.quantize needs bitsandbytes: pip install bitsandbytes")
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
    return _pretrained(AutoModelForCausalLM, name, **options)


def _pretrained(kind: Any, *source: Any, **options: Any) -> Any:
    try:
        return kind.from_pretrained(*source, **options)
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise ValueError(f"The model {source[-1]!r} could not be loaded. {error}") from None

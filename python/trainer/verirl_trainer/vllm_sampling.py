"""Rollouts from vLLM. TRL starts the engine, or finds the server, and keeps its weights in sync."""

import math
from collections import Counter
from typing import Any

from accelerate.utils import gather_object
from transformers import set_seed

from verirl_trainer.recipe import Vllm
from verirl_trainer.sampling import Sample
from verirl_trainer.tensors import distinct_prompts


def trl_settings(settings: Vllm | None) -> dict[str, Any]:
    if settings is None:
        return {}
    return {
        "use_vllm": True,
        "vllm_mode": "server" if settings.server else "colocate",
        "vllm_server_base_url": settings.server,
        "vllm_gpu_memory_utilization": settings.memory_share,
        "vllm_max_model_length": settings.context,
        # Our loss takes the sampler's probabilities as the old policy's; this would count twice.
        "vllm_importance_sampling_correction": False,
    }


def sample(engine: Any, prompts: list[list[int]], seed: int) -> list[Sample]:
    """One completion for each of this process's prompts. `engine` is TRL's `VLLMGeneration`."""
    if engine.mode == "server":
        return _ask_server(engine, prompts, seed)
    # The engine lives in this process and draws from its generators. A seed among its sampling
    # options would give all copies of a prompt the same completion.
    set_seed(seed)
    return _generate(engine, prompts, 1)


def _ask_server(engine: Any, prompts: list[list[int]], seed: int) -> list[Sample]:
    """A server takes one seed a request, so all copies of a prompt must be asked for as one."""
    if engine.accelerator.is_main_process and engine.temperature != 1:
        mode = engine.vllm_client.get_server_info()["model_config"]["logprobs_mode"]
        if mode != "processed_logprobs":
            raise ValueError(
                f"The vLLM server gives {mode}, which ignore grpo.temperature. "
                "Start it with --logprobs-mode processed_logprobs."
            )
    distinct, owners = distinct_prompts(gather_object(prompts))
    copies = max(Counter(owners).values())
    engine.generation_kwargs["seed"] = seed
    asked = [list(prompt) for prompt in distinct for _ in range(copies)]
    drawn = gather_object(
        _generate(engine, asked if engine.accelerator.is_main_process else [], copies)
    )
    unused = [iter(drawn[start : start + copies]) for start in range(0, len(drawn), copies)]
    first = engine.accelerator.process_index * len(prompts)
    return [next(unused[owner]) for owner in owners][first : first + len(prompts)]


def _generate(engine: Any, prompts: list[list[int]], copies: int) -> list[Sample]:
    _, token_ids, log_probs, *_ = engine.generate(prompts, None, copies)
    return [
        Sample(list(tokens), [math.nan if top[0] is None else top[0] for top in chances])
        for tokens, chances in zip(token_ids, log_probs, strict=True)
    ]

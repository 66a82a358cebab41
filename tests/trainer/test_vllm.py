"""Our side of vLLM, through TRL's real configuration and `VLLMGeneration`.

A stand-in takes the server's place. The last test runs a real engine, if one is installed.
"""

from importlib.util import find_spec

import pytest
import torch
from transformers import AutoModelForCausalLM
from trl.generation import vllm_generation

from verirl.runs import Run
from verirl_trainer import sampling, training

URL = "http://127.0.0.1:9"


def column(run, log, name):
    return [row[name] for row in Run(run).rows(log) if name in row]


@pytest.fixture
def server(smoke_run, monkeypatch):
    class Server:
        """Samples from the weights that it was last sent, and seeds each request alike."""

        model = AutoModelForCausalLM.from_pretrained(smoke_run / "warmup")
        logprobs_mode = "processed_logprobs"

        def __init__(self, base_url, **_):
            assert base_url == URL

        def get_server_info(self):
            return {"model_config": {"logprobs_mode": self.logprobs_mode}}

        def update_named_params(self, _, weights):
            self.model.load_state_dict(dict(weights))

        def generate(self, prompts, n, max_tokens, generation_kwargs, **_):
            options = {"max_tokens": max_tokens, "batch_size": n, "seed": generation_kwargs["seed"]}
            ends = generation_kwargs["stop_token_ids"]
            drawn = [
                one
                for prompt in prompts
                for one in sampling.sample(self.model, [prompt] * n, end_ids=ends, **options)
            ]
            return {
                "prompt_ids": prompts,
                "completion_ids": [one.token_ids for one in drawn],
                # The first token of a board is all but certain, and its probability goes missing.
                "logprobs": [[[None], *([x] for x in one.log_probs[1:])] for one in drawn],
            }

        def _nothing(self, **_):
            pass

        init_communicator = reset_prefix_cache = reset_encoder_cache = _nothing

    monkeypatch.setattr(vllm_generation, "VLLMClient", Server)
    monkeypatch.setattr(vllm_generation, "is_vllm_available", lambda **version: not version)
    monkeypatch.setattr(training, "find_spec", lambda _: True)
    return Server


def test_a_server_with_synced_weights_trains_as_our_own_sampler_does(server, run_smoke):
    served, own = run_smoke(f"grpo.vllm.server={URL}", name="served"), run_smoke()
    assert column(served, "rollouts", "completion") == column(own, "rollouts", "completion")
    norms = column(own, "metrics", "grad_norm")
    assert column(served, "metrics", "grad_norm") == pytest.approx(norms, rel=0.02)


def test_a_server_whose_probabilities_ignore_the_temperature_is_refused(server, run_smoke):
    server.logprobs_mode = "raw_logprobs"
    with pytest.raises(ValueError, match="processed_logprobs"):
        run_smoke(f"grpo.vllm.server={URL}", "grpo.temperature=0.7")


def test_without_vllm_a_recipe_says_how_to_install_it(run_smoke, monkeypatch):
    monkeypatch.setattr(training, "find_spec", lambda _: None)
    with pytest.raises(ValueError, match="pip install 'vllm"):
        run_smoke("grpo.vllm={}")


@pytest.mark.skipif(not find_spec("vllm"), reason="needs vLLM")
def test_a_real_engine_follows_the_weights(run_smoke):
    share = 0.3 if torch.cuda.is_available() else 0.1
    run = run_smoke(f"grpo.vllm.memory_share={share}", "grpo.steps=20", "grpo.learning_rate=2e-3")
    texts = column(run, "rollouts", "completion")
    assert len(set(texts[:64])) > 48
    # A round's first step is on-policy only if the engine has the latest weights.
    clipped = column(run, "metrics", "clipped_share")
    assert max(clipped[::2]) < 0.005 < max(clipped[1::2])
